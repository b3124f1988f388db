// test/interop compares the manifests themselves with Spark's.
import { renameSync, rmSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { localStorage } from "../../../../format/storage/local/local";
import { commitOf, writeCommit } from "../../../support/delta";
import { GENERATE, MANIFESTS_ON, manifestsOf } from "../../../support/symlink-manifests";
import { newTable, tableAt } from "../../../support/tables";
import { age, at, failing } from "../../../support/cleanup";

const VECTORS = "'delta.enableDeletionVectors' = 'true'";
const MAPPING = "'delta.columnMapping.mode' = 'name'";
const create = (properties) =>
  `CREATE TABLE t (id INT, part STRING) USING delta PARTITIONED BY (part) TBLPROPERTIES (${properties})`;
const filled = (properties = MANIFESTS_ON) =>
  newTable(`${create(properties)}; INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'b')`);
const set = (properties) => `ALTER TABLE t SET TBLPROPERTIES (${properties})`;
const filesIn = (table) =>
  Object.values(manifestsOf(table)).flatMap((lines) => lines.map((line) => line.slice(5)));

/** What a reader of the manifests sees. */
async function idsSeen(table) {
  const files = filesIn(table).map((file) =>
    table.column(`SELECT id FROM '${file.replace(/^\/(?=\w:)/, "")}'`),
  );
  return (await Promise.all(files)).flat().sort();
}

/** Sets properties as a writer does that checks nothing. */
function configure(table, version, configuration) {
  writeCommit(table, version, { metaData: { ...commitOf(table, 0).metaData[0], configuration } });
}

test("a commit rewrites only the partitions that it changed, and VACUUM leaves the manifests", async () => {
  const table = await filled();
  const written = [];
  const overwrite = (file, bytes) => (written.push(file), localStorage.overwrite(file, bytes));
  await tableAt(table.location, { ...localStorage, overwrite }).run("DELETE FROM t WHERE id = 1");
  expect(written).toEqual([at(table, "_symlink_format_manifest/part=a/manifest")]);
  await table.run("DELETE FROM t WHERE id = 3");
  age(table, table.files(), 40);
  await table.run("VACUUM t");
  expect(Object.keys(manifestsOf(table))).toEqual(["_symlink_format_manifest/part=a/manifest"]);
  expect(await idsSeen(table)).toEqual([2]);
});

test("without the property they stay as generated, and turning it on catches up", async () => {
  const table = await filled("'a' = 'b'");
  expect(manifestsOf(table)).toEqual({});
  await table.run(`${GENERATE}; DELETE FROM t WHERE id = 3`);
  expect(await idsSeen(table)).toEqual([1, 2, 3]);
  await table.run(set(MANIFESTS_ON));
  expect(await idsSeen(table)).toEqual([1, 2]);
});

test("a repair takes a lost file out of them", async () => {
  const table = await filled();
  rmSync(
    at(
      table,
      table.files().find((file) => file.startsWith("part=b")),
    ),
  );
  await table.run("FSCK REPAIR TABLE t");
  expect(await idsSeen(table)).toEqual([1, 2]);
});

test("a slow writer does not put its manifest back over a later commit's", async () => {
  const table = await filled();
  let other;
  async function overwrite(file, bytes) {
    await (other ??= table.run("DELETE FROM t WHERE id = 2"));
    await localStorage.overwrite(file, bytes);
  }
  await tableAt(table.location, { ...localStorage, overwrite }).run("INSERT INTO t VALUES (4, 'a')");
  expect(await idsSeen(table)).toEqual([1, 3, 4]);
});

test("a failure to write them is told beside the commit, and GENERATE finishes the job", async () => {
  const table = await filled();
  const storage = failing("overwrite", (file) => file.endsWith("/manifest"));
  expect(await tableAt(table.location, storage).run("DELETE FROM t WHERE id = 1")).toMatchObject({
    kind: "committed",
    unfinished: {
      message: expect.stringContaining("Version 2 is"),
      remedy: expect.stringContaining(GENERATE),
    },
  });
  await table.run(GENERATE);
  expect(await idsSeen(table)).toEqual([2, 3]);
});

describe("refusals", () => {
  test.each([
    [VECTORS, "deletion vectors"],
    [MAPPING, "column mapping"],
  ])("they cannot be combined with %s, in either order", async (other, message) => {
    await expect(newTable(create(`${MANIFESTS_ON}, ${other}`))).rejects.toThrow(message);
    await expect((await filled()).plan(set(other))).rejects.toThrow(message);
    const table = await filled(other);
    await table.run("DELETE FROM t WHERE id = 1");
    for (const statement of [set(MANIFESTS_ON), GENERATE])
      await expect(table.plan(statement)).rejects.toThrow(message);
  });

  test("deletion vectors are in the way until they are purged", async () => {
    const table = await filled(VECTORS);
    await table.run(`DELETE FROM t WHERE id = 1; ${set(VECTORS.replace("true", "false"))}`);
    await expect(table.plan(set(MANIFESTS_ON))).rejects.toThrow("deletion vectors");
    await table.run(`REORG TABLE t APPLY (PURGE); ${set(MANIFESTS_ON)}`);
    expect(await idsSeen(table)).toEqual([2, 3]);
  });

  test("where another writer has combined them, rows do not change until one is turned off", async () => {
    const table = await filled(VECTORS);
    const key = "delta.compatibility.symlinkFormatManifest.enabled";
    configure(table, 2, { "delta.enableDeletionVectors": "true", [key]: "true" });
    await expect(table.plan("DELETE FROM t WHERE id = 1")).rejects.toThrow("deletion vectors");
    await table.run(`${set(VECTORS.replace("true", "false"))}; DELETE FROM t WHERE id = 1`);
    expect(await idsSeen(table)).toEqual([2, 3]);
  });

  test.skipIf(process.platform === "win32")("nothing is written or deleted through a link", async () => {
    const table = await filled();
    renameSync(at(table, "_symlink_format_manifest"), at(table, "../theirs"));
    symlinkSync("../theirs", at(table, "_symlink_format_manifest"));
    expect((await table.run("DELETE FROM t")).unfinished.message).toContain("is a link");
    await expect(table.plan(GENERATE)).rejects.toThrow("is a link");
    expect(tableAt(at(table, "../theirs")).files()).toHaveLength(2);
  });

  test("Iceberg has none, and there is no other mode", async () => {
    const table = await newTable("CREATE TABLE t (id INT)");
    await expect(table.plan(GENERATE)).rejects.toThrow("Only Delta tables");
    await expect(table.plan("GENERATE other FOR TABLE t")).rejects.toThrow("symlink_format_manifest");
  });
});
