import { spawn } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { CancellationTokenSource, createMessageConnection } from "vscode-jsonrpc/node";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { CLI } from "../../support/bundles";
import { newTable, tableAt, temporaryFolder } from "../../support/tables";

const PAGE = { offset: 0, limit: 50 };

async function startServer(initializationOptions) {
  const child = spawn(process.execPath, [CLI, "lsp", "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
  const connection = createMessageConnection(child.stdout, child.stdin);
  const heard = [];
  connection.onNotification((method, params) => void heard.push({ method, ...params }));
  connection.listen();
  await connection.sendRequest("initialize", {
    processId: null,
    rootUri: null,
    capabilities: {},
    initializationOptions,
  });
  return {
    connection,
    heard,
    ask: (name, params, ...token) => connection.sendRequest(`lakescope/${name}`, params, ...token),
    stop: () => child.kill(),
  };
}

describe("a trusted server", () => {
  let server;
  beforeAll(async () => (server = await startServer()));
  afterAll(() => server.stop());

  test("finds tables by their shortest distinct names, and looks neither inside them nor through links", async () => {
    const root = temporaryFolder();
    for (const name of ["sales.db/orders", "hr/orders", "hr/people", "node_modules/x", ".hidden/y"]) {
      await tableAt(path.join(root, name)).run("CREATE TABLE t (id INT)");
    }
    cpSync(path.join(root, "hr/orders"), path.join(root, "hr/people/data/nested"), { recursive: true });
    symlinkSync(root, path.join(root, "loop"));
    mkdirSync(path.join(root, "other/metadata"), { recursive: true });
    writeFileSync(path.join(root, "other/metadata/app.metadata.json"), "{}");
    expect((await server.ask("discover", { folders: [root] })).map(({ name }) => name)).toEqual([
      "hr.orders",
      "people",
      "sales.orders",
    ]);
  });

  test("walks from a table down to a column's statistics, a page at a time", async () => {
    const { location: table } = await newTable(
      "CREATE TABLE t (n INT, ts TIMESTAMP) PARTITIONED BY (day(ts)); INSERT INTO t SELECT range, DATE '2026-03-01' + range::INT FROM range(5)",
    );
    const keys = ["snapshots"];
    const trail = [];
    for (let depth = 0; depth < 5; depth++) {
      const [node] = (await server.ask("children", { table, path: keys, ...PAGE })).items;
      trail.push(node);
      keys.push(node.key);
    }
    expect(trail).toMatchObject([
      { label: "#1 append", description: "main · just now · +5 rows, +5 files" },
      { label: "Manifest List" },
      { description: "5 added · ts_day=2026-03-01 … 2026-03-05" },
      { description: expect.stringMatching(/^1 row · \d+ B · ts_day=2026-03-01$/) },
      { label: "n", description: "0", hasChildren: false },
    ]);
    expect(
      await server.ask("children", { table, path: keys.slice(0, 4), offset: 3, limit: 10 }),
    ).toMatchObject({ total: 5, items: [{ key: "3" }, { key: "4" }] });

    const manifest = JSON.parse((await server.ask("document", { table, ...trail[2].document })).text);
    expect(manifest.entries[1]).toMatchObject({
      status: "added",
      partition: { ts_day: "2026-03-02" },
      columns: [{ name: "n", lower_bound: "1" }, {}],
    });
  });

  test("previews, applies with progress, and follows outside commits", async () => {
    const outside = await newTable("CREATE TABLE t (id INT)");
    const table = outside.location;
    const { revision } = await server.ask("describe", { table });
    const { planId, summary } = await server.ask("plan", {
      table,
      operation: { kind: "insert", source: "VALUES (1)" },
    });
    expect([summary, (await server.ask("describe", { table })).revision]).toEqual([
      "Insert 1 row.",
      revision,
    ]);

    expect((await server.ask("apply", { planId, progressId: "p" })).kind).toBe("committed");
    expect(server.heard).toContainEqual({
      method: "lakescope/progress",
      progressId: "p",
      message: "Committing",
    });
    expect((await server.ask("apply", { planId })).kind).toBe("stale");

    await outside.run("INSERT INTO t VALUES (2)");
    expect(await server.ask("rows", { table, ...PAGE })).toMatchObject({
      rows: [[1], [2]],
      revision: expect.not.stringContaining(revision),
    });
  });

  test.each([2n ** 53n + 1n, 2n ** 63n - 1n])("carries the snapshot id %s as text", async (big) => {
    const outside = await newTable(
      "CREATE TABLE t (id INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)",
    );
    const [table, id, file] = [outside.location, String(big), await outside.metadataFile()];
    writeFileSync(
      file,
      readFileSync(file, "utf8").replaceAll(`": ${(await outside.snapshotIds())[0]}`, `": ${id}`),
    );

    expect((await server.ask("versions", { table, ...PAGE })).items[1].id).toBe(id);
    expect(await server.ask("rows", { table, at: { kind: "version", id }, ...PAGE })).toMatchObject({
      versionId: id,
      rows: [[1]],
    });
    const { planId, diff } = await server.ask("plan", {
      table,
      operation: { kind: "roll-back", to: { kind: "version", id } },
    });
    expect(diff.after).toContain(`"current-snapshot-id": ${id},`);
    expect((await server.ask("apply", { planId })).result.rows[0][1]).toBe(id);
  });

  test("failures carry a code and a remedy", async () => {
    const table = temporaryFolder();
    await expect(server.ask("describe", { table })).rejects.toMatchObject({
      data: { code: "not-found", remedy: expect.stringContaining("metadata") },
    });
    await expect(
      server.ask("plan", { table, operation: { kind: "rename-column", column: "a" } }),
    ).rejects.toMatchObject({
      message: expect.stringContaining("operation.column"),
      data: { code: "invalid" },
    });
  });

  test("lints while a query runs, and the query can be cancelled", async () => {
    const { location: table } = await newTable("CREATE TABLE t (id INT)");
    const cancellation = new CancellationTokenSource();
    const endless = server.ask(
      "statement",
      { table, statement: "SELECT sum(hash(range)) FROM range(1000000000000)", limit: 1 },
      cancellation.token,
    );
    const uri = "file:///t/metadata/v1.metadata.json";
    await server.connection.sendNotification("textDocument/didOpen", {
      textDocument: { uri, languageId: "iceberg-metadata", version: 1, text: "{" },
    });
    await vi.waitFor(
      () =>
        expect(server.heard).toContainEqual(
          expect.objectContaining({ uri, diagnostics: [expect.objectContaining({ code: "json-invalid" })] }),
        ),
      20_000,
    );
    cancellation.cancel();
    await expect(endless).rejects.toMatchObject({ data: { code: "cancelled" } });
  });
});

test("an untrusted server browses, and changes nothing until it is trusted", async () => {
  const server = await startServer({ trusted: false });
  onTestFinished(server.stop);
  const { location: table } = await newTable("CREATE TABLE t (id INT)");
  const statement = { table, statement: "INSERT INTO t VALUES (1)", limit: 1 };
  expect((await server.ask("children", { table, path: [], ...PAGE })).total).toBe(7);
  for (const [name, params] of Object.entries({
    statement,
    plan: { table, operation: { kind: "compact" } },
    demo: { folder: temporaryFolder() },
  })) {
    await expect(server.ask(name, params)).rejects.toThrow("untrusted");
  }
  await server.connection.sendNotification("lakescope/trust", { trusted: true });
  expect((await server.ask("statement", statement)).kind).toBe("change");
});
