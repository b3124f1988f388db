import fc from "fast-check";
import { expect, test } from "vitest";
import { TableError } from "../../../format/base/errors";
import { operationSchema } from "../../../format/model/operation";
import { typeText } from "../../../format/model/schema";
import { toEngineSql } from "../../../format/sql/dialect";
import { parseScript, parseStatements } from "../../../format/sql/statements/statements";
import { parseType } from "../../../format/sql/types";

const STATEMENTS = [
  [
    "create table t (id bigint not null comment 'it''s', `a b` array<int>) using ICEBERG partitioned by (days(ts), bucket(id, 16)) tblproperties (a.b = 1, \"c\" \"d\")",
    {
      kind: "create-table",
      format: "iceberg",
      columns: [
        { path: ["id"], type: "bigint", required: true, comment: "it's" },
        { path: ["a b"], type: "array<int>" },
      ],
      partitioning: [
        { column: ["ts"], transform: "day" },
        { column: ["id"], transform: "bucket", size: 16 },
      ],
      properties: [
        ["a.b", "1"],
        ["c", "d"],
      ],
    },
  ],
  [
    "INSERT INTO t (a, b) VALUES (1, ';')",
    { kind: "insert", columns: ["a", "b"], source: "VALUES (1, ';')" },
  ],
  ["INSERT INTO t (SELECT 1 -- one\n)", { kind: "insert", columns: undefined, source: "(SELECT 1 )" }],
  [
    "ALTER TABLE t ADD COLUMNS (p.z DOUBLE AFTER y, q INT FIRST)",
    { columns: [{ path: ["p", "z"], position: { after: "y" } }, { position: "first" }] },
  ],
  [
    "ALTER TABLE t ALTER COLUMN a TYPE DECIMAL(12,2) COMMENT 'x'",
    { kind: "alter-column", type: "DECIMAL(12,2)", comment: "x" },
  ],
  [
    "ALTER TABLE t REPLACE PARTITION FIELD ts_day WITH hour(ts) AS h",
    { field: { column: ["ts_day"] }, replacement: { transform: "hour", name: "h" } },
  ],
  [
    "ALTER TABLE t WRITE LOCALLY ORDERED BY a DESC, b NULLS LAST",
    { distribution: undefined, fields: [{ descending: true, nullsFirst: false }, { nullsFirst: false }] },
  ],
  [
    "ALTER TABLE t CREATE OR REPLACE TAG `a-b` AS OF VERSION 9223372036854775807 RETAIN 1 DAYS",
    { name: "a-b", at: { id: "9223372036854775807" }, maxRefAgeMs: 86_400_000 },
  ],
  [
    "CALL cat.system.rollback_to_snapshot(snapshot_id => 9007199254740993L, table => 't')",
    { kind: "roll-back", to: { id: "9007199254740993" } },
  ],
  [
    "CALL system.rewrite_data_files('t', NULL, NULL, map('a', 'b'), 'x = 1')",
    { kind: "compact", where: "x = 1", options: [["a", "b"]] },
  ],
  [
    "MERGE INTO t x USING (SELECT 1 AS id) s ON x.id = s.id WHEN MATCHED AND s.id > 0 THEN UPDATE SET a = 1 WHEN NOT MATCHED THEN INSERT * WHEN NOT MATCHED BY SOURCE THEN DELETE",
    {
      kind: "merge",
      alias: "x",
      source: "(SELECT 1 AS id) s",
      on: "x.id = s.id",
      clauses: [
        { when: "matched", condition: "s.id > 0", assignments: [{ column: ["a"], value: "1" }] },
        { when: "not-matched", action: "insert", assignments: undefined },
        { when: "not-matched-by-source", action: "delete" },
      ],
    },
  ],
  [
    "INSERT OVERWRITE t.branch_b PARTITION (a = 1, b) SELECT 2",
    { kind: "overwrite", branch: "b", dynamic: true, partition: [{ column: "a", value: "1" }] },
  ],
  ["UPSERT INTO t (a) VALUES (1)", { kind: "upsert", columns: ["a"], source: "VALUES (1)" }],
  ["CREATE TABLE t USING delta AS SELECT 1 AS a", { kind: "create-table", source: "SELECT 1 AS a" }],
  ["CALL system.fast_forward('t', 'main', 'b')", { kind: "fast-forward", branch: "main", to: "b" }],
];

test.each([
  [
    "DELETE FROM sales.orders WHERE orders.id = 1",
    { table: ["sales", "orders"], operation: { alias: "orders" } },
  ],
  ["UPDATE orders.branch_b SET a = 1", { table: ["orders"], operation: { alias: "orders", branch: "b" } }],
  ["UPDATE orders o SET a = 1", { operation: { alias: "o" } }],
  ["CALL system.adopt_copy('sales.`my.orders`')", { table: ["sales", "my.orders"] }],
  ["DESCRIBE HISTORY sales.`a b`", { query: "SELECT * FROM sales.`a b`.history" }],
  ["DESCRIBE history", { query: "SELECT * FROM history.columns" }],
])("%s names its table", (sql, expected) => expect(parseStatements(sql)[0]).toMatchObject(expected));

test.each(STATEMENTS)("%s", (sql, expected) => {
  const [{ operation }] = parseScript(sql);
  expect(operation).toMatchObject(expected);
  expect(operationSchema.parse(operation)).toEqual(operation);
});

test("a script is split only at semicolons outside quotes and comments", () => {
  const script = "/* a; /* b; */ */ SELECT ';', \";\", $$;$$, e'\\';' -- c;\n;; FROM t;";
  expect(parseScript(script).map(({ text }) => text)).toEqual([
    "SELECT ';', \";\", $$;$$, e'\\';'",
    "FROM t",
  ]);
});

test.each([
  ["", "no statement"],
  ["SELECT 1;\nALTER TABLE t RENAME COLUMN a b", "Expected TO, but found b at line 2, column 31"],
  ["ALTER TABLE t ADD COLUMN a", "Expected a type, but the statement ends"],
  ["ALTER TABLE t ADD COLUMN a STRNG", "STRNG is not a column type"],
  ["ALTER TABLE orders DROP COLUMN a", "no table named orders"],
  ["ALTER TABLE t ADD PARTITION FIELD bucket(a)", "wrong arguments"],
  ["INSERT INTO t VALUES ('a)", "quote at line 1, column 23 is never closed"],
  ["MERGE INTO t", "Expected USING"],
  ["SELEKT 1", "but found SELEKT at line 1"],
  ["DELETE FROM t WHER id = 1", "Expected WHERE"],
  ["ALTER TABLE t.branch_b DROP COLUMN a", "Only rows can be changed on a branch"],
  ["CALL system.nope('t')", "no procedure named nope"],
  ["CALL system.rollback_to_snapshot('t')", "needs the argument snapshot_id"],
])("%j is refused", (sql, reason) => expect(() => parseScript(sql)).toThrow(reason));

test("a statement with words missing is parsed or refused, never a crash", () => {
  const damaged = fc
    .constantFrom(...STATEMENTS)
    .chain(([sql]) => fc.subarray(sql.split(/\b/)).map((words) => words.join("")));
  for (const sql of fc.sample(damaged, { seed: 1, numRuns: 2000 })) {
    try {
      expect(parseScript(sql).length).toBeGreaterThan(0);
    } catch (error) {
      expect(error, sql).toBeInstanceOf(TableError);
    }
  }
});

test.each([
  ["TIMESTAMP", "timestamptz"],
  ["timestamp_ntz", "timestamp"],
  ["VARCHAR(20)", "string"],
  ["DECIMAL", "decimal(10, 0)"],
  ["fixed[4]", "fixed[4]"],
  ["MAP<STRING,ARRAY<STRUCT<a: LONG, b SMALLINT>>>", "map<string, list<struct<a: long, b: short>>>"],
])("the type %s is %s", (text, expected) => expect(typeText(parseType(text))).toBe(expected));

test.each([
  ['SELECT `a"b`', 'SELECT "a""b"'],
  ["SELECT array(1, array()), ARRAY(SELECT 1)", "SELECT [1, []], ARRAY(SELECT 1)"],
  [
    "SELECT map('a', 1, 'b', 2), map(['a'], [1]), named_struct('x', 1)",
    "SELECT MAP {'a': 1, 'b': 2}, map(['a'], [1]), {'x': 1}",
  ],
  [
    "SELECT TIMESTAMP '2026-03-01', TIMESTAMP '2026-03-01 10:00+09', timestamp",
    "SELECT TIMESTAMP '2026-03-01', TIMESTAMPTZ '2026-03-01 10:00+09', timestamp",
  ],
  ["SELECT 't VERSION AS OF 1'", "SELECT 't VERSION AS OF 1'"],
])("%s reaches the engine as %s", (query, sql) => expect(toEngineSql(query).sql).toBe(sql));
