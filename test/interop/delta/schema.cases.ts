// Changes to a table's definition, read at every version.
import { expect, it } from "vitest";
import { where } from "../support/values";
import { expectChecksum, expectRows, expectSameDescriptions } from "./support/agreement";

const set = (key, value) => `ALTER TABLE t SET TBLPROPERTIES ('delta.${key}' = '${value}')`;
const reshaped = (shape) => (rows) => rows.map(shape);
const appended = (row) => (rows) => [...rows, row];

export function schemaTests(lake) {
  /** A step is a statement, what it does to the rows, and options for reading that version. */
  async function walk(table, firstRows, steps, except = []) {
    let rows = firstRows;
    for (const [statement, change = (same) => same, options = {}] of steps) {
      await table.run(statement);
      rows = change(rows);
      await expectRows(table, rows, { ...options, except, step: `after ${statement}` });
    }
    return rows;
  }

  it("adds, moves, comments and loosens columns, and partitions anew", async () => {
    const table = await lake.ours(
      "CREATE TABLE t (id INT, name STRING NOT NULL, home STRUCT<zip: INT>) USING delta",
      "INSERT INTO t VALUES (1, 'a b', named_struct('zip', 10))",
    );
    const rows = await walk(
      table,
      [{ id: 1, name: "a b", home: { zip: 10 } }],
      [
        [
          "ALTER TABLE t ADD COLUMNS (seen TIMESTAMP AFTER id, home.street STRING FIRST)",
          reshaped(({ id, name, home }) => ({ id, seen: null, name, home: { street: null, ...home } })),
        ],
        ["ALTER TABLE t ALTER COLUMN name FIRST", reshaped(({ name, ...rest }) => ({ name, ...rest }))],
        ["ALTER TABLE t ALTER COLUMN name COMMENT '이름'"],
        ["ALTER TABLE t ALTER COLUMN name DROP NOT NULL"],
        ["INSERT INTO t (id) VALUES (2)", appended({ name: null, id: 2, seen: null, home: null })],
        [
          "REPLACE TABLE t PARTITIONED BY (name) AS SELECT * FROM t",
          undefined,
          { filters: [where("name", "STRING", "IS NULL")] },
        ],
        ["ALTER TABLE t ADD CONSTRAINT positive CHECK (id > 0)"],
      ],
    );
    expect(await table.spark.records("DESCRIBE t")).toContainEqual({
      col_name: "name",
      data_type: "string",
      comment: "이름",
    });
    await expect(table.spark.run("INSERT INTO t (id) VALUES (0)")).rejects.toThrow(
      /CHECK constraint positive/,
    );
    await expect(table.deltaRs("append", { rows: [{ id: 0 }] })).rejects.toThrow(/invalid data/i);

    await table.run(`ALTER TABLE t DROP CONSTRAINT positive; ${set("appendOnly", true)}`);
    await expect(table.spark.run("DELETE FROM t")).rejects.toThrow(/only allow appends/);
    await table.deltaRs("append", { rows: [{ id: 0 }] });
    await expectRows(table, [...rows, { name: null, id: 0, seen: null, home: null }]);

    await table.run("ALTER TABLE t UNSET TBLPROPERTIES ('delta.appendOnly')");
    await table.spark.run("DELETE FROM t WHERE id = 0");
    await expectRows(table, rows, { step: "after appendOnly is unset" });
  });

  it("widens, renames and drops by rewriting, which keeps delta-rs and the table's rules", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (id INT NOT NULL, n INT COMMENT 'count', day INT, note STRING, home STRUCT<zip: INT, old: INT>)
       USING delta PARTITIONED BY (day) TBLPROPERTIES ('delta.checkpointInterval' = '4')`,
      "ALTER TABLE t ADD CONSTRAINT positive CHECK (id > 0)",
      "INSERT INTO t VALUES (1, 2, 3, 'gone', named_struct('zip', 10, 'old', 11))",
    );
    const rewrite = (clause) => `ALTER TABLE t ${clause} WITH REWRITE`;
    const rows = await walk(
      table,
      [{ id: 1, n: 2, day: 3, note: "gone", home: { zip: 10, old: 11 } }],
      [
        [rewrite("ALTER COLUMN n TYPE BIGINT"), reshaped((row) => ({ ...row, n: "2" }))],
        [rewrite("ALTER COLUMN day TYPE DECIMAL(12, 2)"), reshaped((row) => ({ ...row, day: "3.00" }))],
        [
          rewrite("DROP COLUMNS (note, home.old)"),
          reshaped(({ id, n, day }) => ({ id, n, day, home: { zip: 10 } })),
        ],
        [rewrite("RENAME COLUMN home.zip TO code"), reshaped((row) => ({ ...row, home: { code: 10 } }))],
        [
          rewrite("RENAME COLUMN day TO part"),
          reshaped(({ id, n, day, home }) => ({ id, n, part: day, home })),
        ],
      ],
    );
    expect(await table.spark.records("DESCRIBE t")).toContainEqual({
      col_name: "n",
      data_type: "bigint",
      comment: "count",
    });
    await expect(table.deltaRs("append", { rows: [{ id: 0 }] })).rejects.toThrow(/invalid data/i);
    await table.deltaRs("append", { rows: [{ id: 2 }] });
    await expectRows(table, [...rows, { id: 2, n: null, part: null, home: null }]);
  });

  it("renames and drops through column mapping", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (id INT, city STRING, note STRING, home STRUCT<zip: INT, old: INT>) USING delta
       PARTITIONED BY (city) TBLPROPERTIES ('delta.checkpointInterval' = '7')`,
      "INSERT INTO t VALUES (1, '서울', 'gone', named_struct('zip', 10, 'old', 11))",
    );
    const filters = [where("사는 곳", "STRING", "=", "서울"), where("note", "STRING", "IS NULL")];
    const rows = await walk(
      table,
      [{ id: 1, city: "서울", note: "gone", home: { zip: 10, old: 11 } }],
      [
        [set("columnMapping.mode", "name")],
        [
          "ALTER TABLE t RENAME COLUMN city TO `사는 곳`",
          reshaped(({ id, city, ...rest }) => ({ id, "사는 곳": city, ...rest })),
        ],
        [
          "ALTER TABLE t RENAME COLUMN home.zip TO code",
          reshaped((row) => ({ ...row, home: { code: 10, old: 11 } })),
        ],
        [
          "ALTER TABLE t DROP COLUMNS (note, home.old)",
          reshaped(({ id }) => ({ id, "사는 곳": "서울", home: { code: 10 } })),
        ],
        ["ALTER TABLE t ADD COLUMN note STRING", reshaped((row) => ({ ...row, note: null }))],
        [
          "INSERT INTO t VALUES (2, 'x=y', named_struct('code', 20), 'new')",
          appended({ id: 2, "사는 곳": "x=y", home: { code: 20 }, note: "new" }),
        ],
      ],
    );
    await expectRows(table.checkpointAlone(7), rows, { filters });
    await table.spark.run("ALTER TABLE t ADD COLUMN extra INT", "UPDATE t SET extra = id");
    await expectRows(
      table,
      rows.map((row) => ({ ...row, extra: row.id })),
    );
  });

  it("widens types, and stores commit times", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (id INT, n INT, f FLOAT, d DECIMAL(5, 2), born DATE) USING delta
       TBLPROPERTIES ('delta.checkpointInterval' = '9', 'delta.checkpoint.writeStatsAsStruct' = 'true')`,
      "INSERT INTO t VALUES (1, 2147483647, 0.1, 999.99, DATE '2024-02-29')",
    );
    const midnight = "2024-02-29T00:00:00.000000";
    const widened = (name, type, cell) => [
      `ALTER TABLE t ALTER COLUMN ${name} TYPE ${type}`,
      reshaped((row) => ({ ...row, [name]: cell })),
      { filters: [where(name, type, "=", cell)] },
    ];
    const wide = { id: 2, n: "2147483648", f: 0.1, d: "12345678.0001", born: "2024-02-29T00:00:00.000001" };
    const rows = await walk(
      table,
      [{ id: 1, n: 2147483647, f: 0.1, d: "999.99", born: "2024-02-29" }],
      [
        [set("enableInCommitTimestamps", true)],
        [`${set("enableTypeWidening", true)}; ${set("feature.timestampNtz", "supported")}`],
        widened("n", "BIGINT", "2147483647"),
        widened("f", "DOUBLE", Math.fround(0.1)),
        widened("d", "DECIMAL(12, 4)", "999.9900"),
        widened("born", "TIMESTAMP_NTZ", midnight),
        [`INSERT INTO t VALUES (2, ${wide.n}, 0.1, ${wide.d}, TIMESTAMP_NTZ '${wide.born}')`, appended(wide)],
      ],
      ["delta-rs"],
    );
    const filters = [where("f", "DOUBLE", ">", 0.1), where("born", "TIMESTAMP_NTZ", "<=", midnight)];
    await expectRows(table.checkpointAlone(9), rows, { filters, except: ["delta-rs"] });
    await expectChecksum(table);
    await expectSameDescriptions(table);
  });
}
