import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { applyChanges } from "../../../../format/codec/json/edits";
import { parseJsonTree } from "../../../../format/codec/json/tree";
import { misspeltType } from "../../../../format/delta/rules/document/corrections";
import { deltaLinter } from "../../../../format/delta/rules/linter";
import { metadataFixes } from "../../../../format/iceberg/rules";
import { columns, field } from "../../../../format/iceberg/rules/document/examples";
import { logPath } from "../../../support/delta";
import { faultsOf } from "../../../support/faults";
import { newTable, tableAt, work } from "../../../support/tables";

const REPAIR = "FSCK REPAIR TABLE t";
const ROWS = "INSERT INTO t VALUES (1, 'a', NULL, NULL); INSERT INTO t VALUES (2, 'b', NULL, NULL)";
const COLUMNS = "(id BIGINT, city STRING, at TIMESTAMP, tags ARRAY<STRING>)";

function replaceIn(file, from, to) {
  const text = readFileSync(file, "utf8");
  expect(text).toMatch(from);
  writeFileSync(file, text.replace(from, to));
}

async function expectCorrected({ location }, file, title) {
  const [table, stored] = [tableAt(location), readFileSync(file, "utf8")];
  await using plan = await table.plan(REPAIR);
  expect(plan.preview.summary).toBe(`${title}.`);
  expect(plan.preview.warnings.join()).not.toMatch(/lost|left with/);
  expect(await plan.apply(work)).toMatchObject({ kind: "committed" });
  expect(await table.column("SELECT id FROM t ORDER BY id")).toEqual(["1", "2"]);
  expect(readFileSync(file, "utf8")).toBe(stored);
  expect(await table.run(REPAIR)).toMatchObject({ kind: "unchanged" });
  await table.run("INSERT INTO t (id) VALUES (3)");
  return table;
}

test.each([
  ["lnog", "long"],
  ["strng", "string"],
  ["BIGINT", "long"],
  ["decmal(9,2)", "decimal(9, 2)"],
  ["fixed(16)", "fixed[16]"],
  ["timestamp_tz", "timestamptz"],
  // Each of these could be either of two types, or is some other system's own.
  ...["timestampz", "timestamp_ms", "int8", "uint", "decimal", "decmal(99,2)", "money"].map((word) => [word]),
  ...["timestampntz", "timestamp_ntz_ns", "ulong"].map((word) => [word]),
])("by its spelling alone, the Iceberg type %s is %s", (written, meant) => {
  const fixes = metadataFixes(columns(2, field(1, "a", `"${written}"`))).filter(({ corrects }) => corrects);
  expect(fixes.map(({ changes }) => changes[0].text)).toEqual(meant === undefined ? [] : [meant]);
});

test.each([
  ["timestamptz", "timestamp"],
  ["timestamp_ltz", "timestamp"],
  ["timestmp_ntz", "timestamp_ntz"],
  ["bytes", "binary"],
  ["timestamp_tz"],
  ["ushort"],
])("by its spelling alone, the Delta type %s is %s", (written, meant) => {
  expect(misspeltType(parseJsonTree(`"${written}"`).root).spelled).toBe(meant);
});

test.each([
  ["iceberg", "integer", (table) => table.metadataFile()],
  ["delta", "int", (table) => logPath(table, 0)],
])("in %s, a type that the data files do not hold is not committed", async (format, written, fileOf) => {
  const table = await newTable(`CREATE TABLE t USING ${format} AS SELECT CAST(1 AS BIGINT) AS id`);
  replaceIn(await fileOf(table), /(?<=")long(?=\\?")/, written);
  await expect(tableAt(table.location).plan(REPAIR)).rejects.toThrow(/id would get the type int, .* as long/);
});

describe("Iceberg", () => {
  const create = () =>
    newTable(
      `CREATE TABLE t ${COLUMNS} PARTITIONED BY (bucket(4, id)) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
       ALTER TABLE t WRITE ORDERED BY city DESC; ${ROWS}`,
    );

  test.each([
    ["long", "lnog"],
    ["long", "integer"],
    ["timestamptz", "timestampz"],
    ["list", "array"],
    ["bucket[4]", "bucket(4)"],
    ["bucket[4]", "hash"],
    ["desc", "descending"],
    ["nulls-last", "nulls_last"],
    ["branch", "brnach"],
    ["append", "apend"],
    ["merge-on-read", "merge_on_read"],
    ["required", "requried"],
  ])("%s written as %s is corrected, and no row is lost", async (meant, written) => {
    const table = await create();
    const file = await table.metadataFile();
    replaceIn(file, `"${meant}"`, `"${written}"`);
    expect(await faultsOf(await expectCorrected(table, file, `Change "${written}" to "${meant}"`))).toEqual(
      [],
    );
  });

  test("a type that REPLACE TABLE changed is not taken from the schema before", async () => {
    const table = await newTable("CREATE TABLE t (id STRING); REPLACE TABLE t (id BIGINT)");
    replaceIn(await table.metadataFile(), '"long"', '"lnog"');
    await expect(tableAt(table.location).plan(REPAIR)).rejects.toMatchObject({
      offer: { operations: [{ acceptLoss: true }] },
    });
  });

  test("a type that a new schema may have widened is not guessed", async () => {
    const table = await newTable("CREATE TABLE t (id INT); ALTER TABLE t ALTER COLUMN id TYPE BIGINT");
    replaceIn(await table.metadataFile(), '"long"', '"number"');
    await expect(tableAt(table.location).plan(REPAIR)).rejects.toMatchObject({
      offer: { operations: [{ acceptLoss: true }] },
    });
  });
});

describe("Delta", () => {
  const create = (more = "") =>
    newTable(
      `CREATE TABLE t ${COLUMNS} USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name'); ${ROWS}${more}`,
    );

  test.each([
    ["long", "lnog"],
    ["long", "bigint"],
    ["array", "aray"],
    ["name", "nmae", '"delta.columnMapping.mode":"name"'],
  ])("%s written as %s is corrected, and no row is lost", async (meant, written, text = `\\"${meant}\\"`) => {
    const table = await create();
    replaceIn(logPath(table, 0), text, text.replace(meant, written));
    const repaired = await expectCorrected(table, logPath(table, 0), `Change "${written}" to "${meant}"`);
    expect(await repaired.rows("DESCRIBE HISTORY t")).toHaveLength(5);
  });

  test("the version before decides, where the spelling would mislead", async () => {
    const table = await create("; ALTER TABLE t ADD COLUMN extra STRING");
    replaceIn(logPath(table, 3), '\\"long\\"', '\\"int\\"');
    await expectCorrected(table, logPath(table, 3), 'Change "int" to "long"');
  });

  test("a fix to a loose commit's text keeps the schema's escapes", async () => {
    const text = readFileSync(logPath(await create(), 0), "utf8");
    const broken = text.replace('\\"long\\"', '\\"lnog\\"');
    const [{ fix }] = deltaLinter.lintText(broken, "0.json");
    expect(applyChanges(broken, fix.changes)).toBe(text);
  });
});
