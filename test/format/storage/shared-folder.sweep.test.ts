// A team's folder gives each new file its group and its default ACL, which teammates need to read what is committed.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, chownSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { exportRows } from "../../../server/service/export";
import { KINDS } from "../../support/kinds";
import { tableAt, temporaryFolder, work } from "../../support/tables";
import { plant } from "../../support/cleanup";

const TEAM = process.getuid?.() === 0 ? 4321 : process.getgroups?.().find((id) => id !== process.getgid());
const hasAcls = spawnSync("setfacl", ["--version"]).status === 0;

/** Writes every kind of file that ends up in a user's folder, and lists them with their folders. */
async function filesWrittenIn(folder, { format, create }) {
  // Without partitions, a compaction's files take another way into the table.
  const compacted = await tableAt(path.join(folder, "flat")).run(
    `${create("(id INT)")}; ${"INSERT INTO t VALUES (1);".repeat(5)} OPTIMIZE t`,
  );
  expect(compacted.kind).toBe("committed");
  const table = tableAt(path.join(folder, "t"));
  const feed = format === "delta" ? [["delta.enableChangeDataFeed", true]] : [];
  await table.run(
    `${create("(id INT, part INT)", "PARTITIONED BY (part)", feed)}; INSERT INTO t VALUES (1, 1), (2, 1), (3, 2);
     DELETE FROM t WHERE id = 1`,
  );
  plant(table, "orphan.parquet");
  const sweep = { kind: format === "delta" ? "vacuum" : "remove-orphans", quarantine: true };
  await using plan = await table.service.plan(table.location, sweep, work);
  expect((await plan.apply(work)).kind).toBe("committed");
  for (const name of ["rows.csv", "rows.parquet"]) {
    const rows = { table: table.location, statement: "SELECT * FROM t" };
    await exportRows(table.service, { file: path.join(folder, name), rows }, work);
  }
  return readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name));
}

describe.each(KINDS.filter(({ name }) => name.endsWith("merge-on-read")))("$name", (kind) => {
  test.skipIf(TEAM === undefined)("every file gets the folder's group", async () => {
    const folder = temporaryFolder();
    chownSync(folder, process.getuid(), TEAM);
    chmodSync(folder, 0o2770);
    const files = await filesWrittenIn(folder, kind);
    expect(files.filter((file) => statSync(file).gid !== TEAM)).toEqual([]);
  });

  test.skipIf(!hasAcls)("every file gets the folder's default ACL", async () => {
    const folder = temporaryFolder();
    execFileSync("setfacl", ["--default", "--modify", "user:4321:rwX", folder]);
    const files = await filesWrittenIn(folder, kind);
    // An entry that the file's mask cuts down is followed by what is left of it.
    const isShared = (file) =>
      /^user:4321:rw.($|.*effective:rw)/m.test(execFileSync("getfacl", ["-np", file]));
    expect(files.filter((file) => !isShared(file))).toEqual([]);
  });
});
