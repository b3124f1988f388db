// What goes wrong around a running server gives a message, and the server carries on.
import { chmodSync, cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { getPriority } from "node:os";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startLspEditor } from "../../support/lsp-editor";
import { newTable, temporaryFolder } from "../../support/tables";

const PAGE = { offset: 0, limit: 50 };
const INSERT = { statement: "INSERT INTO t VALUES (2)", limit: 1 };
const isWindows = process.platform === "win32";

const oneRow = (format) => newTable(`CREATE TABLE t (id INT) USING ${format}; INSERT INTO t VALUES (1)`);

test.skipIf(isWindows)("the table process starts on first use, and again after it is killed", async () => {
  const scratch = temporaryFolder();
  const editor = await startLspEditor({}, { env: { TMPDIR: scratch } });
  const { location: table } = await oneRow("iceberg");
  expect(editor.workerIds()).toEqual([]);

  const { planId } = await editor.ask("statement", { table, ...INSERT });
  const statement = "SELECT sum(hash(range)) FROM range(1000000000000)";
  const endless = editor.ask("statement", { table, statement, limit: 1 });
  await editor.ask("describe", { table });
  const [worker] = editor.workerIds();
  expect(readdirSync(scratch)).toHaveLength(1);

  process.kill(worker, "SIGKILL");
  await expect(endless).rejects.toMatchObject({
    message: expect.stringContaining("stopped unexpectedly"),
    data: { remedy: expect.stringContaining("restarts by itself") },
  });
  await vi.waitFor(() => expect(readdirSync(scratch)).toEqual([]), { timeout: 30_000 });
  expect(await editor.ask("apply", { planId })).toMatchObject({ kind: "stale" });
  expect((await editor.ask("rows", { table, ...PAGE })).rows).toEqual([[1]]);
});

test.skipIf(isWindows)(
  "a long commit yields to the editor, and its outcome is unknown if it is killed",
  async () => {
    const editor = await startLspEditor();
    const { location: table } = await oneRow("delta");
    const { planId } = await editor.ask("statement", { table, ...INSERT });
    const [worker] = editor.workerIds();
    expect(getPriority(worker)).toBe(getPriority());

    process.kill(worker, "SIGSTOP");
    const outcome = editor.ask("apply", { planId });
    try {
      await vi.waitFor(() => expect(getPriority(worker)).toBeGreaterThanOrEqual(10), { timeout: 30_000 });
    } finally {
      process.kill(worker, "SIGKILL");
    }
    expect(await outcome).toMatchObject({ kind: "unknown", remedy: expect.stringContaining("history") });
  },
);

describe.each(["iceberg", "delta"])("%s", (format) => {
  test("a table that is deleted while open is said to be gone, and no pending change brings it back", async () => {
    const editor = await startLspEditor();
    const { location: table } = await oneRow(format);
    const backup = path.join(temporaryFolder(), "t");
    cpSync(table, backup, { recursive: true });
    const pending = [];
    for (const statement of [INSERT.statement, "ALTER TABLE t ADD COLUMN b INT", "UPDATE t SET id = 3"])
      pending.push(await editor.ask("statement", { table, statement, limit: 1 }));

    rmSync(table, { recursive: true });
    for (const name of ["describe", "children", "rows", "rowCount", "versions", "health"]) {
      await expect(editor.ask(name, { table, path: [], ...PAGE }), name).rejects.toMatchObject({
        message: `There is no table at ${table}.`,
        data: { code: "not-found" },
      });
    }
    for (const { planId } of pending) {
      const answer = await editor
        .ask("apply", { planId })
        .catch(({ message, data }) => ({ ...data, message }));
      expect(answer.kind ?? answer.code, answer.message).toMatch(/^(stale|not-found)$/);
      expect(existsSync(table)).toBe(false);
    }

    cpSync(backup, table, { recursive: true });
    expect((await editor.ask("rows", { table, ...PAGE })).rows).toEqual([[1]]);
  });

  test.skipIf(isWindows)(
    "a read-only folder can be read, and refuses a change until it is writable",
    async () => {
      // Root obeys a folder's mode only without this capability.
      const launcher =
        process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] : [];
      const editor = await startLspEditor({}, { launcher });
      const { location: table, files } = await oneRow(format);
      const inner = readdirSync(table, { withFileTypes: true }).filter((entry) => entry.isDirectory());
      const folders = [table, ...inner.map(({ name }) => path.join(table, name))];
      const setModes = (mode) => folders.forEach((folder) => chmodSync(folder, mode));
      const run = async (statement) => {
        const { planId } = await editor.ask("statement", { table, statement, limit: 1 });
        return editor.ask("apply", { planId });
      };
      const before = files();
      setModes(0o555);
      onTestFinished(() => setModes(0o755));

      for (const statement of [INSERT.statement, "ALTER TABLE t ADD COLUMN b INT"]) {
        await expect(run(statement)).rejects.toMatchObject({
          message: expect.stringMatching(/^Cannot write .*\/t\/.*: permission is denied\.$/),
          data: { code: "io", remedy: expect.stringContaining("permissions") },
        });
      }
      expect(files()).toEqual(before);
      expect((await editor.ask("rows", { table, ...PAGE })).rows).toEqual([[1]]);
      setModes(0o755);
      expect(await run(INSERT.statement)).toMatchObject({ kind: "committed" });
    },
  );
});
