import { expect, test } from "vitest";
import { newTable, work } from "../../support/tables";

const MAPPED = "TBLPROPERTIES ('delta.columnMapping.mode' = 'name')";
const FORMATS = ["USING iceberg", `USING delta ${MAPPED}`];

async function people(using) {
  const table = await newTable(`CREATE TABLE t (id INT, name STRING) ${using}`);
  await table.run("INSERT INTO t VALUES (1, 'b'), (2, 'a')");
  const read = (params) =>
    table.service.rows({ table: table.location, offset: 0, limit: 9, ...params }, work.signal);
  return { table, read };
}

test.each(FORMATS)("later pages and the count are of the first page's revision: %s", async (using) => {
  const { table, read } = await people(using);
  const { revision, rows } = await read();
  await table.run("INSERT INTO t VALUES (3, 'c')");
  expect((await read()).rows).toHaveLength(3);
  expect(await read({ revision })).toMatchObject({ revision, rows });
  expect((await table.service.rowCount({ table: table.location, revision }, work.signal)).rows).toBe(2);
  expect((await read({ revision: "forgotten" })).rows).toHaveLength(3);
});

test.each(FORMATS)(
  "a sort follows its column through a rename and a move, and ends with it: %s",
  async (using) => {
    const { table, read } = await people(using);
    const sort = [{ column: 1, id: (await read()).columnIds[1], descending: false }];
    await table.run("ALTER TABLE t RENAME COLUMN name TO nick");
    await table.run("ALTER TABLE t ALTER COLUMN nick FIRST");
    const page = await read({ sort });
    expect(page.sort).toMatchObject([{ column: 0, name: "nick" }]);
    expect(page.rows.flat()).toEqual(["a", 2, "b", 1]);

    await table.run("ALTER TABLE t DROP COLUMN nick; ALTER TABLE t ADD COLUMN name STRING");
    const after = await read({ sort });
    expect([after.sort, after.rows.flat()]).toEqual([[], [1, null, 2, null]]);
  },
);
