import path from "node:path";
import { expect, test } from "vitest";
import { parquetFile } from "../../../../support/data-files";
import { newTable, temporaryFolder } from "../../../../support/tables";

const COMPACT = "CALL system.rewrite_data_files(table => 't', options => map('rewrite-all', 'true'))";
const KEY = "schema.name-mapping.default";

async function imported() {
  const folder = temporaryFolder();
  await parquetFile(
    "SELECT range::INT AS id, 'x' AS v, {'a': 1, 'b': 2} AS s, [1] AS l FROM range(2)",
    "",
    path.join(folder, "a.parquet"),
  );
  const table = await newTable(`CREATE TABLE t (id INT, v STRING, s STRUCT<a: INT, b: INT>, l ARRAY<INT>);
    CALL system.add_files('t', '${folder}')`);
  return { table, mapping: (await table.metadata()).properties[KEY] };
}

const mapped = (mapping) => `ALTER TABLE t SET TBLPROPERTIES ('${KEY}' = '${mapping}')`;

test.each([
  ["v", "v", COMPACT],
  ["b", "s.b", COMPACT],
  ["v", "v", "DELETE FROM t WHERE id = 0"],
  ["v", "v", "INSERT INTO t REPLACE WHERE id = 0 SELECT * FROM t WHERE id = 0"],
])("a mapping without %s keeps %s from being lost by %s", async (name, column, statement) => {
  const { table, mapping } = await imported();
  const row = await table.rows("FROM t WHERE id = 1");
  await table.run(mapped(mapping.replace(`"${name}"`, `"${name.toUpperCase()}"`)));
  await expect(table.plan(statement)).rejects.toThrow(`has a column ${column} that`);

  await table.run(mapped(mapping));
  expect((await table.run(statement)).kind).toBe("committed");
  expect(await table.rows("FROM t WHERE id = 1")).toEqual(row);
});

test("a column that was dropped does not stop a rewrite", async () => {
  const { table } = await imported();
  expect((await table.run(`ALTER TABLE t DROP COLUMN v; ${COMPACT}`)).kind).toBe("committed");
});
