// What goes wrong around the command line: its output, its terminal and its temporary folder.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CLI } from "../../support/bundles";
import { startLspEditor } from "../../support/lsp-editor";
import { newTable, temporaryFolder } from "../../support/tables";

const oneRow = () => newTable("CREATE TABLE t (id INT) USING delta; INSERT INTO t VALUES (1)");

describe.skipIf(!existsSync("/dev/full"))("on a full disk", () => {
  /** `full` has the numbers of the streams that cannot be written. */
  function run(full, ...args) {
    const device = openSync("/dev/full", "w");
    const stdio = [0, 1, 2].map((stream) => (full.includes(stream) ? device : "pipe"));
    const result = spawnSync(process.execPath, [CLI, ...args], { stdio, encoding: "utf8" });
    closeSync(device);
    return result;
  }

  test("output that is lost after a commit is status 4, in two lines", async () => {
    const table = await oneRow();
    const { status, stderr } = run([1], "sql", table.location, "INSERT INTO t VALUES (2)");
    expect(stderr).toMatch(
      /^lakescope: Standard output could not be written: ENOSPC.*\nChanges were made.*\n$/,
    );
    expect(status).toBe(4);
    expect(run([1, 2], "sql", table.location, "INSERT INTO t VALUES (3)").status).toBe(4);
    expect(run([2], "sql", table.location, "INSERT INTO t VALUES (4); SELECT nothing FROM t").status).toBe(4);
    expect(await table.column("SELECT id FROM t ORDER BY id")).toEqual([1, 2, 3, 4]);
  });

  test("a script stops at the rows that it could not print, with status 2", async () => {
    const table = await oneRow();
    expect(run([1], "sql", table.location, "SELECT * FROM t; DELETE FROM t").status).toBe(2);
    expect(await table.column("SELECT id FROM t")).toEqual([1]);
  });

  test("a file that takes only a part of the output is a failure", async () => {
    const { location } = await oneRow();
    const file = path.join(temporaryFolder(), "rows.txt");
    const command = [process.execPath, CLI, "sql", location, "SELECT * FROM range(5000)"];
    const { status, stderr } = spawnSync("sh", ["-c", 'ulimit -f 1; exec "$@" > "$0"', file, ...command]);
    expect(String(stderr)).toContain("Standard output could not be written: EFBIG");
    expect(status).toBe(2);
  });
});

describe.skipIf(process.platform === "win32")("a change that has written its files", () => {
  /** A module for Node to load first. It holds up each data file until the process has had `signal`. */
  function pausing(signal) {
    const file = path.join(temporaryFolder(), "pause.cjs");
    writeFileSync(
      file,
      `const fs = require("node:fs/promises"), { open } = fs;
       fs.open = async (name, flags) => {
         const handle = await open(name, flags);
         if (flags === "wx" && name.endsWith(".parquet")) {
           const alive = setInterval(() => {}, 1000);
           await new Promise((resolve) => {
             // It listens only if the program does, and so does not keep the signal from ending the process.
             if (process.listenerCount("${signal}") > 0) process.once("${signal}", resolve);
             require("node:fs").writeFileSync(${JSON.stringify(`${file}.paused`)}, "");
           });
           clearInterval(alive);
         }
         return handle;
       };`,
    );
    const paused = () =>
      vi.waitFor(() => expect(existsSync(`${file}.paused`)).toBe(true), { timeout: 60_000 });
    return { env: { NODE_OPTIONS: `--require ${JSON.stringify(file)}`, TMPDIR: temporaryFolder() }, paused };
  }

  test.each(["SIGINT", "SIGTERM", "SIGHUP"])("removes them on %s", async (signal) => {
    const table = await oneRow();
    const before = table.files();
    const { env, paused } = pausing(signal);
    const args = [CLI, "sql", table.location, "INSERT INTO t VALUES (2)"];
    const child = spawn(process.execPath, args, { env: { ...process.env, ...env } });
    onTestFinished(() => void child.kill("SIGKILL"));
    await paused();
    expect(table.files()).toHaveLength(before.length + 1);
    child.kill(signal);
    expect(await once(child, "close")).toEqual([2, null]);
    expect(table.files()).toEqual(before);
    expect(readdirSync(env.TMPDIR)).toEqual([]);
  });

  test("removes them when the language server's terminal closes", async () => {
    const table = await oneRow();
    const before = table.files();
    const { env, paused } = pausing("SIGHUP");
    const editor = await startLspEditor({}, { env });
    const insert = { table: table.location, statement: "INSERT INTO t VALUES (2)", limit: 1 };
    const outcome = editor.ask("apply", await editor.ask("statement", insert)).catch(() => undefined);
    await paused();
    process.kill(editor.workerIds()[0], "SIGHUP");
    await outcome;
    expect(table.files()).toEqual(before);
  });
});

test("a temporary folder that does not exist is named, with the remedy", async () => {
  const { location } = await oneRow();
  const folder = path.join(temporaryFolder(), "gone");
  const { status, stderr } = spawnSync(process.execPath, [CLI, "sql", location, "SELECT * FROM t"], {
    env: { ...process.env, TMPDIR: folder, TEMP: folder, NODE_DISABLE_COMPILE_CACHE: "1" },
    encoding: "utf8",
  });
  expect(stderr).toMatch(
    /^lakescope: The temporary folder .*gone cannot be used: it does not exist\.\nSet T/,
  );
  expect(status).toBe(2);
});
