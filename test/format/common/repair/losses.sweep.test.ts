// What a repair gives up by itself, what only on a wish, and what it says when it can do nothing.
import { cpSync, readFileSync, renameSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { metadataFixes } from "../../../../format/iceberg/rules";
import { isTruncated } from "../../../../format/common/repair/losses";
import { lintPaths } from "../../../../server/service/lint";
import { localStorage } from "../../../../format/storage/local/local";
import { commitOf, logPath } from "../../../support/delta";
import { WISH, faultsOf, icebergScript } from "../../../support/faults";
import { newTable, tableAt, temporaryFolder, work } from "../../../support/tables";

const REPAIR = "FSCK REPAIR TABLE t";
const INSERTS = "INSERT INTO t VALUES (1); INSERT INTO t VALUES (2); INSERT INTO t VALUES (3)";
const DELTA = `CREATE TABLE t (id INT) USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name'); ${INSERTS}`;
const ICEBERG = `CREATE TABLE t (id INT); ${INSERTS}`;

const ids = (table) => table.column("SELECT id FROM t ORDER BY id");
const version = (table, number) => path.join(table.location, `metadata/v${number}.metadata.json`);
const rewrite = (file, edit) => writeFileSync(file, edit(readFileSync(file, "utf8")));
const parquetFiles = (table) =>
  table
    .files()
    .filter((name) => /^(?!_delta).*\.parquet$/.test(name))
    .map((name) => path.join(table.location, name));

async function expectWishNeeded(table, message) {
  await expect(table.plan(REPAIR)).rejects.toMatchObject({
    message: expect.stringMatching(message),
    offer: { operations: [{ kind: "repair", acceptLoss: true }] },
  });
}

test.each([
  ["", "document", true],
  ["\0\0\0\0", "lines", true],
  ["<html>Not found</html>", "document", true],
  ['{"a": 1, "b": "x', "document", true],
  ['{"a": [1, tr\0\0', "document", true],
  [gzipSync('{"a": 1}').subarray(0, 14), "document", true],
  ['{"a":1}\n{"b":{"c"', "lines", true],
  ['{"a": 1}', "document", false],
  ['{"a": 1} x', "document", false],
  ["{'a': 1}", "document", false],
  ['{"a": {"b": 1, "c": 2}', "document", false],
  [Buffer.from('{"a": 1}', "utf16le"), "document", false],
  ['{\n"a": 1\n}\n', "lines", false],
  ['{"a":\n{"b":1}\n', "lines", false],
])("%j as %s is a wreck: %s", (stored, layout, expected) => {
  expect(isTruncated(Buffer.from(stored), layout)).toBe(expected);
});

test.each([
  ["1.5e3", "1500"],
  ["1700000000000.000", "1700000000000"],
  ["1.5", undefined],
  ["1.00000000000000000001", undefined],
  ["9007199254740993.0", undefined],
])("the float %s is mended to %s", (float, digits) => {
  const [fix] = metadataFixes(`{"format-version": 2, "last-updated-ms": ${float}}`);
  expect(fix?.changes[0].text).toBe(digits);
});

describe.each([
  [
    "Iceberg",
    ICEBERG,
    (table) => version(table, 5),
    "CALL system.rewrite_data_files(table => 't', options => map('rewrite-all', 'true'))",
  ],
  ["Delta", DELTA, (table) => logPath(table, 4), "OPTIMIZE t"],
])("in %s", (_, script, fourthCommit, compaction) => {
  test("dropping every data file needs the wish", async () => {
    const table = await newTable(script);
    for (const file of parquetFiles(table)) rmSync(file);
    await expectWishNeeded(table, /All 3 data files are missing.*left with 0 rows/);
    await table.run(WISH);
    expect(await ids(table)).toEqual([]);
  });

  test("dropping a file behind a dangling link needs the wish", async () => {
    const table = await newTable(script);
    const [file] = parquetFiles(table);
    rmSync(file);
    symlinkSync(path.join(temporaryFolder(), "unmounted"), file);
    await expectWishNeeded(table, /link that leads to nothing.*left with 2 rows/);
  });

  test("returning to a version whose files were cleaned up needs the wish", async () => {
    const table = await newTable(script);
    const [old] = parquetFiles(table);
    await table.run(compaction);
    rmSync(old);
    truncateSync(fourthCommit(table), 0);
    await expectWishNeeded(table, /version to return to lacks 1 data file/);
  });

  test("an error that nothing mends is a failure that names it", async () => {
    const table = await newTable(script);
    truncateSync(parquetFiles(table)[0], 0);
    const [rule] = await faultsOf(table, ["error"]);
    await expect(table.plan(REPAIR)).rejects.toMatchObject({
      message: expect.stringContaining(`1 error (${rule})`),
      offer: undefined,
    });
  });
});

describe("Delta", () => {
  test.each([1, 3])("says how to re-save a pretty-printed commit %i", async (number) => {
    const table = await newTable(DELTA);
    const stored = readFileSync(logPath(table, number), "utf8");
    const lines = stored.trim().split("\n");
    writeFileSync(
      logPath(table, number),
      lines.map((line) => JSON.stringify(JSON.parse(line), null, 2)).join("\n"),
    );
    await expectWishNeeded(
      table,
      new RegExp(`saved wrongly.*one action a line.*left with ${number - 1} rows`),
    );
  });

  test("says how to re-save a commit with a byte-order mark", async () => {
    const table = await newTable(DELTA);
    rewrite(logPath(table, 1), (text) => `\uFEFF${text}`);
    await expect(table.plan(REPAIR)).rejects.toThrow(/01\.json: .*byte-order mark.*Save it as plain UTF-8/);
  });

  test("gives up several newest commits that are all wrecks", async () => {
    const table = await newTable(DELTA);
    truncateSync(logPath(table, 2), 30);
    truncateSync(logPath(table, 3), 0);
    await table.run(REPAIR);
    expect(await ids(table)).toEqual([1]);
  });

  test.each([
    ["its text", (file) => (rewrite(file, (text) => `${text}{"x`), rmSync(file.replace(/json$/, "crc")))],
    ["its checksum", (file) => truncateSync(file, 0)],
  ])("keeps the column ids of a commit that it gives up, by %s", async (_, damage) => {
    const table = await newTable(`${DELTA}; ALTER TABLE t ADD COLUMNS (a INT, b INT)`);
    damage(logPath(table, 4));
    await using plan = await table.plan(REPAIR);
    expect(plan.preview.warnings[0]).toContain("The schema and the properties go back too.");
    await plan.apply(work);
    expect(commitOf(table, 5).metaData[0].configuration["delta.columnMapping.maxColumnId"]).toBe("3");
  });
});

describe("Iceberg", () => {
  test("a version that is whole but does not load is given up only on the wish", async () => {
    const table = await newTable(ICEBERG);
    rewrite(version(table, 4), (text) => text.replace('"location"', '"place"'));
    await expectWishNeeded(table, /not cut short.*left with 2 rows/);
    await table.run(WISH);
    expect(await ids(table)).toEqual([1, 2]);
  });

  test("returns to the newest version that loads, though it has an error", async () => {
    const table = await newTable(ICEBERG);
    for (const number of [2, 3])
      rewrite(version(table, number), (text) =>
        text.replace('"schema-id"', '"identifier-field-ids": [1], $&'),
      );
    truncateSync(version(table, 4), 50);
    await using plan = await table.plan(REPAIR);
    expect(plan.preview.warnings.slice(1)).toEqual([
      "The table is left with 2 rows.",
      expect.stringContaining("identifier-field-invalid"),
    ]);
  });

  test("an absent counter is no lower than the version before had it", async () => {
    const table = await newTable(ICEBERG);
    rewrite(version(table, 3), (text) => text.replace('"last-column-id": 1', '"last-column-id": 7'));
    rewrite(version(table, 4), (text) => text.replace('"last-column-id": 1,', ""));
    await table.run(REPAIR);
    expect((await table.metadata())["last-column-id"]).toBe(7);
  });

  test("a dangling data folder needs the wish, even with one file", async () => {
    const table = await newTable(
      "CREATE TABLE t (id INT, p INT) PARTITIONED BY (p); INSERT INTO t VALUES (1, 1)",
    );
    rmSync(path.join(table.location, "data"), { recursive: true });
    symlinkSync(path.join(temporaryFolder(), "unmounted"), path.join(table.location, "data"));
    await expectWishNeeded(table, /data is a link/);
  });

  test("a byte-order mark is one finding in a table, and none outside", async () => {
    const table = await newTable(ICEBERG);
    rewrite(version(table, 4), (text) => Buffer.from(`\uFEFF${text}`, "utf16le"));
    const loose = path.join(temporaryFolder(), "v4.metadata.json");
    cpSync(version(table, 4), loose);
    const checked = await lintPaths(localStorage, [table.location, version(table, 4), loose], "files", work);
    const finding = { rule: "json-invalid", message: expect.stringContaining("UTF-16") };
    expect(checked.map(({ findings }) => findings)).toMatchObject([[finding], [finding], []]);
  });

  test("a missing file's remedy is Repair Table only where that works", async () => {
    const table = await newTable(ICEBERG);
    rmSync(parquetFiles(table)[0]);
    const copy = tableAt(path.join(temporaryFolder(), "copy"));
    cpSync(table.location, copy.location, { recursive: true });
    const messageIn = async ({ service, location }) =>
      (await service.lint(location, "files", work)).findings.find(({ rule }) => rule === "file-missing")
        .message;
    expect(await messageIn(table)).toMatch(/Repair Table.*drops its entry/);
    expect(await messageIn(copy)).not.toContain("Repair Table");
  });

  test("a damaged copy has a way out that works", async () => {
    const copy = tableAt(path.join(temporaryFolder(), "copy"));
    cpSync((await newTable(icebergScript(2))).location, copy.location, { recursive: true });
    truncateSync(version(copy, 4), 300);
    for (const statement of [REPAIR, "CALL system.adopt_copy('t')"]) {
      const { remedy } = await copy.plan(statement).catch((error) => error);
      expect(remedy).toContain("move v4.metadata.json out of the folder");
      expect(remedy).not.toContain("Repair");
    }
    renameSync(version(copy, 4), path.join(temporaryFolder(), "away"));
    await copy.run("CALL system.adopt_copy('t')");
    expect(await ids(copy)).toEqual([1, 2, 3]);
  });
});
