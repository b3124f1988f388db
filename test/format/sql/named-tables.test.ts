import { symlinkSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { prepareQuery, runQuery } from "../../../format/engine/query/query";
import { openSession } from "../../../format/engine/session/session";
import { parseStatements } from "../../../format/sql/statements/statements";
import { localStorage } from "../../../format/storage/local/local";
import { discoverTables } from "../../../format/tables/discovery";
import { scopeOf } from "../../../server/service/scope";
import { targetLocation } from "../../../server/service/targets";
import { TableService } from "../../../server/service/service";
import { signal, tableAt, temporaryFolder } from "../../support/tables";

const opened = new Set();
const service = new TableService({
  ...localStorage,
  localCopy: async (location) => (opened.add(location), location),
});
let folder, tables;

const rowsOf = async (sql, scope = { tables }) =>
  (await service.query(undefined, parseStatements(sql)[0].query, signal, undefined, scopeOf(service, scope)))
    .rows;

beforeAll(async () => {
  folder = temporaryFolder();
  const at = (name) => tableAt(path.join(folder, name));
  await at("sales.db/orders").run(`CREATE TABLE t (id INT, who INT) PARTITIONED BY (id);
    INSERT INTO t VALUES (1, 1), (2, 2); ALTER TABLE t CREATE BRANCH early; INSERT INTO t VALUES (3, 3), (4, 9)`);
  await at("crm/people").run(`CREATE TABLE t (id INT, name STRING) USING delta PARTITIONED BY (id)
    TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
    INSERT INTO t VALUES (1, 'a'), (2, 'b'); INSERT INTO t VALUES (3, 'c')`);
  for (const [name, id] of [
    ["eu/stock", 1],
    ["us/stock", 2],
  ])
    await at(name).run(`CREATE TABLE t (id INT); INSERT INTO t VALUES (${id})`);
  tables = await discoverTables(localStorage, [folder], signal);
});

test.each([
  ["SELECT name FROM orders JOIN people ON people.id = who ORDER BY 1", ["a", "b", "c"]],
  ["SELECT id FROM orders EXCEPT SELECT id FROM sales.orders VERSION AS OF 'early' ORDER BY 1", [3, 4]],
  ["SELECT max(sales.orders.branch_early.id) FROM sales.orders.branch_early", [2]],
  ["SELECT max(people.id) FROM crm.people VERSION AS OF 1", [2]],
  ["SELECT max(id) FROM ORDERS TIMESTAMP AS OF '2999-01-01'", [4]],
  ["SELECT name FROM table_changes('crm.people', 2)", ["c"]],
  ["SELECT count(*) FROM sales.orders.snapshots", ["2"]],
  ["DESCRIBE crm.people", ["id", "name"]],
  ["SELECT eu.stock.id * 10 + us.stock.id FROM eu.stock, us.stock", [12]],
  ["WITH people AS (SELECT id + 1 AS id FROM people) SELECT max(id) FROM people", [4]],
  ["WITH RECURSIVE n(i) AS (SELECT id FROM eu.stock UNION SELECT i + 1 FROM n WHERE i < 2) FROM n", [1, 2]],
  ["SELECT count(*) FROM orders USING SAMPLE 100.0 PERCENT (bernoulli)", ["4"]],
  ["SELECT column_name FROM (SUMMARIZE people)", ["id", "name"]],
  ["SELECT name.upper() FROM people WHERE id = 1", ["A"]],
  ["SELECT p::VARCHAR FROM people p WHERE id = 1", ["{'id': 1, 'name': a}"]],
  ["SELECT p.concat() FROM people p WHERE id = 1", ["{'id': 1, 'name': a}"]],
  ["SELECT count(*) FROM orders NATURAL JOIN people", ["3"]],
  ["SELECT 'it''s \\' || e'\\n' || 1.50 || 1e3 FROM eu.stock", ["it's \\\n1.501000.0"]],
])("%s", async (sql, expected) => expect((await rowsOf(sql)).map(([value]) => value)).toEqual(expected));

test.each([
  ["o JOIN people p ON p.id = o.who WHERE o.id = 1 AND p.id <= 2", 1, 2, 1],
  ["o JOIN people p ON p.id = o.who AND p.id = 3 AND o.id > 2", 2, 1, 1],
  ["o, people p WHERE who = 9 AND name = 'a'", 1, 1, 1],
  ["o LEFT JOIN people p ON p.id = o.who WHERE o.id > 2 AND p.id IS NULL", 2, 3, 1],
  ["o LEFT JOIN people p ON p.id = o.who AND p.id = 1 AND o.id = 1", 4, 1, 4],
  ["o RIGHT JOIN people p ON p.id = o.who WHERE o.id IS NULL AND p.id = 1", 4, 1, 0],
  ["o FULL JOIN people p ON p.id = o.who AND o.id = 1 WHERE p.id IS NULL", 4, 3, 3],
  ["o ANTI JOIN people p ON p.id = o.who AND o.id = 1 WHERE id > 1", 3, 3, 3],
  ["o ASOF JOIN people p ON o.who >= p.id WHERE p.id = 1", 4, 3, 1],
  ["o JOIN people p USING (id) WHERE id = 2", 1, 3, 1],
])("orders %s opens %i and %i files", async (from, orders, people, count) => {
  opened.clear();
  expect(await rowsOf(`SELECT count(*) FROM orders ${from}`)).toEqual([[String(count)]]);
  const countIn = (name) => [...opened].filter((file) => file.includes(`/${name}/`)).length;
  expect([countIn("orders"), countIn("people")]).toEqual([orders, people]);
});

test("only the columns that a query names are planned", async () => {
  await using session = await openSession(signal, scopeOf(service, { tables }));
  await prepareQuery(session, undefined, "SELECT name FROM people");
  expect(
    await session.rows("SELECT DISTINCT column_name FROM duckdb_columns() WHERE table_name = 'people'"),
  ).toEqual([["name"]]);
});

test("a hidden column is there when named, and never in a star", async () => {
  const table = await service.open(path.join(folder, "eu/stock"));
  const hiddenFields = [{ id: 99, name: "_row_id", type: { kind: "int" }, initialDefault: 7 }];
  const stateAt = async (at) => ({ ...(await table.stateAt(at, signal)), hiddenFields });
  const rows = async (sql) => (await runQuery({ ...table, stateAt }, sql, signal)).rows;
  expect(await rows("SELECT *, _row_id FROM t")).toEqual([[1, 7]]);
  expect(await rows("FROM t WHERE _row_id = 7")).toEqual([[1]]);
  expect(await rows("SELECT a.*, * FROM t a JOIN t b ON a._row_id = b._row_id")).toEqual([[1, 1, 1]]);
});

test("queries prepared in one transaction keep their own rows, and know whether they read the target", async () => {
  const link = path.join(temporaryFolder(), "link");
  symlinkSync(path.join(folder, "sales.db/orders"), link);
  const scope = scopeOf(service, { tables: [...tables, { name: "link", location: link }] });
  await using session = await openSession(signal, scope);
  const target = await scope.tableNamed(["orders"]);
  await session.run("BEGIN");
  const prepared = [];
  for (const from of [
    "orders WHERE id = 1",
    "sales.orders WHERE id = 2",
    "link WHERE id = 4",
    "people WHERE id = 3",
  ])
    prepared.push(await prepareQuery(session, target, `SELECT id FROM ${from}`));
  expect(prepared.map(({ readsTable }) => readsTable)).toEqual([true, true, true, false]);
  expect(await session.rows(prepared.map(({ sql }) => `(${sql})`).join(" UNION ALL "))).toEqual([
    [1],
    [2],
    [4],
    [3],
  ]);
  await session.run("COMMIT");
});

test.each([
  ["FROM ordres", "There is no table named ordres.", "Did you mean orders?"],
  ["FROM peple.history", "There is no table named peple.history.", "Did you mean people?"],
  ["FROM stock", "More than one table is named stock.", "Say which: eu.stock, us.stock."],
  ["FROM t", "There is no table named t.", expect.stringContaining("orders, people")],
])("%s is refused", (sql, message, remedy) => expect(rowsOf(sql)).rejects.toMatchObject({ message, remedy }));

test("a new table goes beside its namespace's tables, or beside the file", () => {
  const placeOf = (name) =>
    path.relative(
      folder,
      targetLocation({ tables, folder: `${folder}/sql` }, parseStatements(`CREATE TABLE ${name} (a INT)`)[0]),
    );
  expect(["fresh", "sales.fresh", "other.fresh", "people"].map(placeOf)).toEqual([
    "sql/fresh",
    "sales.db/fresh",
    "sql/other/fresh",
    "crm/people",
  ]);
  expect(() => placeOf("`../up`")).toThrow("cannot be the name");
});
