// Text that is not UTF-8 is refused by file and column, by queries, changes and lint alike.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { writeAvro } from "../../../../format/codec/avro/container";
import { deltaLinter } from "../../../../format/delta/rules/linter";
import { localStorage } from "../../../../format/storage/local/local";
import { ALL, rewriteData } from "../../../support/compaction";
import { parquetFile } from "../../../support/data-files";
import { commitOf, writeCommit } from "../../../support/delta";
import { dataFiles, deleteKeys } from "../../../support/deletes";
import { damageable, reblocked } from "../../../support/iceberg-damage";
import { newTable, tableAt, work } from "../../../support/tables";

/** Turns the `#` of every `caf#` into Latin-1's é. */
const spoiled = (bytes) => Buffer.from(bytes.toString("latin1").replaceAll("caf#", "caf\xe9"), "latin1");
const UNCOMPRESSED = "'write.parquet.compression-codec' = 'uncompressed'";
const NOT_UTF8 = "its column v holds text that is not valid UTF-8";

const SHAPES = [
  ["STRING", "'caf#'"],
  ["STRUCT<a: INT, s: STRING>", "{'a': 1, 's': 'caf#'}"],
  ["ARRAY<STRING>", "['caf#']"],
  ["MAP<STRING, INT>", "MAP {'caf#': 1}"],
  ["ARRAY<STRUCT<m: MAP<INT, STRING>>>", "[{'m': MAP {1: 'caf#'}}]"],
];

async function expectRefusals(table, file, ...changes) {
  const message = `${file} is damaged: ${NOT_UTF8}.`;
  await expect(table.rows("SELECT * FROM t")).rejects.toMatchObject({ code: "corrupt", message });
  const before = table.files();
  for (const change of changes) await expect(table.run(change)).rejects.toThrow(message);
  expect(table.files()).toEqual(before);
}

describe("in Delta", () => {
  // The last is text that its file does not label as text.
  it.each([...SHAPES, ["STRING", "'caf#'::BLOB"]])("%s as %s", async (type, value) => {
    const table = await newTable(`CREATE TABLE t (id INT, ok STRING, v ${type}) USING delta
      TBLPROPERTIES ('delta.columnMapping.mode' = 'name'); INSERT INTO t (id) VALUES (0)`);
    const { fields } = JSON.parse(commitOf(table, 0).metaData[0].schemaString);
    const physical = ({ metadata }) => metadata["delta.columnMapping.physicalName"];
    const members = (json) => [json, json.elementType].flatMap((each) => each?.fields ?? []);
    const stored = members(fields[2].type).reduce(
      (sql, member) => sql.replace(`'${member.name}':`, `'${physical(member)}':`),
      value,
    );
    const file = await parquetFile(
      `FROM (SELECT range::INT, 'é', ${stored} FROM range(1, 3)) AS rows(${fields.map((field) => `"${physical(field)}"`)})`,
      "COMPRESSION uncompressed",
      `${table.location}/bad.parquet`,
    );
    writeFileSync(file, spoiled(readFileSync(file)));
    const add = { path: "bad.parquet", partitionValues: {}, modificationTime: 1, dataChange: true };
    writeCommit(table, 2, { add: { ...add, size: statSync(file).size } });

    expect(await deltaLinter.checkTable(localStorage, table.location, "rows", work)).toMatchObject([
      { rule: "delta-data-unreadable", message: expect.stringContaining(`${file} is damaged: ${NOT_UTF8}`) },
    ]);
    await expectRefusals(table, file, "DELETE FROM t WHERE id = 1", "OPTIMIZE t");
    expect(await table.column("SELECT id FROM t ORDER BY id")).toEqual([0, 1, 2]);
  });
});

describe("in Iceberg", () => {
  const finding = (file) => ({
    rule: "data-file-mismatch",
    severity: "error",
    message: expect.stringContaining(`${file.slice(file.indexOf("/data/") + 1)} cannot be read: ${NOT_UTF8}`),
  });

  it.each(SHAPES)("%s", async (type, value) => {
    const table = await newTable(`CREATE TABLE t (id INT, v ${type}) TBLPROPERTIES (${UNCOMPRESSED});
      INSERT INTO t (id) VALUES (0); INSERT INTO t VALUES (1, ${value}), (2, ${value})`);
    const damaged = damageable(table.location);
    damaged.editFile(spoiled);
    expect(await damaged.lint()).toMatchObject([finding(damaged.file())]);
    await expectRefusals(
      tableAt(table.location),
      damaged.file(),
      "DELETE FROM t WHERE id = 1",
      rewriteData(ALL),
    );
  });

  it("a dropped column counts only while an equality delete goes by it", async () => {
    const table = await newTable(`CREATE TABLE t (id INT, v STRING) TBLPROPERTIES (${UNCOMPRESSED});
      INSERT INTO t VALUES (1, 'caf#'); ALTER TABLE t DROP COLUMN v`);
    const file = damageable(table.location).file();
    writeFileSync(file, spoiled(readFileSync(file)));
    expect(await damageable(table.location).lint()).toEqual([]);
    await deleteKeys(table, 2, "'tea'");
    expect(await damageable(table.location).lint()).toMatchObject([finding(file)]);
    await expectRefusals(table, file);
  });

  it.each([
    ["is refused", "caf#"],
    ["is not taken for a real U+FFFD", "caf\uFFFD"],
  ])("in an Avro file it %s", async (_, text) => {
    const table = await newTable(`CREATE TABLE t (id INT, v STRING); INSERT INTO t VALUES (1, '${text}')`);
    const damaged = damageable(table.location);
    const fields = [
      { name: "id", type: "int", "field-id": 1 },
      { name: "v", type: ["null", "string"], "field-id": 2 },
    ];
    writeFileSync(damaged.file(), writeAvro({ type: "record", name: "row", fields }, {}, [[1, text]]));
    damaged.editFile(() => spoiled(reblocked(damaged.file())));
    damaged.editEntry((file) => (file.file_format = "AVRO"));
    expect(await dataFiles(table)).toMatchObject([{ format: "avro" }]);
    const avro = tableAt(table.location);
    if (text === "caf#") {
      expect(await damaged.lint()).toMatchObject([finding(damaged.file())]);
      await expectRefusals(avro, damaged.file(), rewriteData(ALL));
    } else expect(await avro.column("SELECT v FROM t")).toEqual([text]);
  });
});
