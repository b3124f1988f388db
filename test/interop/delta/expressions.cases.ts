// Constraints and generated columns are Spark SQL, so each form that Lakescope evaluates must give Spark's value.
import { expect, it } from "vitest";
import { translateSparkExpression } from "../../../format/sql/spark-expression";
import { parseType } from "../../../format/sql/types";
import { definitions, insertInto } from "../support/values";

const COLUMNS = {
  id: "INT",
  i: "INT",
  big: "BIGINT",
  f: "FLOAT",
  x: "DOUBLE",
  d: "DECIMAL(9, 3)",
  s: "STRING",
  ts: "TIMESTAMP",
  born: "DATE",
  ok: "BOOLEAN",
  "a b": "STRUCT<n: INT>",
};

const ROWS = [
  [
    0,
    -7,
    "9007199254740993",
    0.1,
    -2.5,
    "-1.005",
    " Straße\u00A0",
    "2023-12-31T23:59:59.999999Z",
    "2024-02-29",
    true,
    { n: 1 },
  ],
  [1, 0, "-1", 2.5, "NaN", "2.500", "😀İΟΣ", "1969-12-31T23:59:59.999999Z", "0001-01-01", false, { n: null }],
  [2, null, null, null, null, null, null, null, null, null, null],
].map((cells) => Object.fromEntries(Object.keys(COLUMNS).map((name, index) => [name, cells[index]])));

/** An expression, then its value on each row. The last is null unless given. */
const CASES = [
  ["i + 2 * 3 - -1", 0, 7],
  ["i / 2", -3.5, 0],
  ["i % 3", -1, 0],
  ["7 / i", -1, null],
  ["7 % i", 0, null],
  ["big + 1", "9007199254740994", 0],
  ["d * 2", -2.01, 5],
  ["f / 0.5", Math.fround(0.1) * 2, 5],
  ["x % 2", -0.5, "NaN"],
  ["-x", 2.5, "NaN"],
  ["f > 0.1", true, true],
  ["x > 1e300", false, true],
  ["x = x", true, true],
  ["i == 0", false, true],
  ["i != 0", true, false],
  ["i <> 0", true, false],
  ["i <= -7", true, false],
  ["i >= 0", false, true],
  ["s < '\uFFFD'", true, false],
  ["i <=> NULL", false, false, true],
  ["i IS NULL", false, false, true],
  ["i IS NOT NULL", true, true, false],
  ["ok IS TRUE", true, false, false],
  ["ok IS NOT TRUE", false, true, true],
  ["ok IS FALSE", false, true, false],
  ["ok IS NOT FALSE", true, false, true],
  ["NOT ok OR i < 0 AND FALSE", false, true],
  ["ok OR TRUE", true, true, true],
  ["i IN (0, NULL)", null, true],
  ["i NOT IN (0, 1)", true, false],
  ["i BETWEEN -7 AND -1", true, false],
  ["i NOT BETWEEN -7 AND -1", false, true],
  ["s LIKE '_İ%'", false, true],
  ['s NOT LIKE "%stra%"', true, true],
  ["s || 'x'", " Straße\u00A0x", "😀İΟΣx"],
  ["concat('#', i, ok, born)", "#-7true2024-02-29", "#0false0001-01-01"],
  ["CASE WHEN i < 0 THEN 'low' WHEN ok THEN 'ok' END", "low", null],
  ["CASE WHEN ok THEN 1 ELSE 2 END", 1, 2, 2],
  ["`a b`.n", 1, null],
  ["abs(i)", 7, 0],
  ["coalesce(i, 5)", -7, 0, 5],
  ["nullif(i, 0)", -7, null],
  ["isnan(x)", false, true, false],
  ["length(s)", 8, 4],
  ["char_length(s)", 8, 4],
  ["lower(substr(s, 3, 1) || 'ÉЖ')", "téж", "οéж"],
  ["upper(substr(s, 1, 4) || 'éж')", " STRÉЖ", "😀İΟΣÉЖ"],
  ["trim(s)", "Straße\u00A0", "😀İΟΣ"],
  ["substring(s, 2, 2)", "St", "İΟ"],
  ["substr(s, 5)", "aße\u00A0", ""],
  ["year(ts)", 2023, 1969],
  ["quarter(born)", 1, 1],
  ["month(born)", 2, 1],
  ["day(ts)", 31, 31],
  ["dayofmonth(born)", 29, 1],
  ["hour(ts)", 23, 23],
  ["minute(ts)", 59, 59],
  ["date(ts)", "2023-12-31", "1969-12-31"],
  ["to_date(ts)", "2023-12-31", "1969-12-31"],
  ["date_trunc('WEEK', ts)", "2023-12-25T00:00:00.000000Z", "1969-12-29T00:00:00.000000Z"],
  ["date_trunc('second', ts)", "2023-12-31T23:59:59.000000Z", "1969-12-31T23:59:59.000000Z"],
  ["date_trunc('quarter', born)", "2024-01-01T00:00:00.000000Z", "0001-01-01T00:00:00.000000Z"],
  ["date_format(born, 'yyyy')", "2024", "0001"],
  ["date_format(ts, 'yyyy-MM')", "2023-12", "1969-12"],
  ["date_format(born, 'yyyy-MM-dd')", "2024-02-29", "0001-01-01"],
  ["date_format(ts, 'yyyyMMdd')", "20231231", "19691231"],
  ["date_format(ts, 'yyyy-MM-dd-HH')", "2023-12-31-23", "1969-12-31-23"],
  ["CAST(d AS INT)", -1, 2],
  ["CAST(f AS TINYINT)", 0, 2],
  ["CAST(big AS BIGINT)", "9007199254740993", -1],
  ["CAST(d AS DECIMAL(5, 2))", -1.01, 2.5],
  ["CAST(f AS DECIMAL(5, 0))", 0, 3],
  ["CAST(1.005e0 AS DECIMAL(5, 2))", 1.01, 1.01, 1.01],
  ["CAST(f AS DOUBLE)", Math.fround(0.1), 2.5],
  ["CAST(ts AS DATE)", "2023-12-31", "1969-12-31"],
  ["CAST(born AS TIMESTAMP)", "2024-02-29T00:00:00.000000Z", "0001-01-01T00:00:00.000000Z"],
  ["born >= DATE '2024-02-29'", true, false],
  ["ts < TIMESTAMP '1970-01-01 00:00:00'", false, true],
];

/** DuckDB's own value differs from Spark's, which is given for each row as above. */
const REFUSED = [
  ["lower(s)", " straße\u00A0", "😀i̇ος"],
  ["upper(s)", " STRASSE\u00A0", "😀İΟΣ"],
  ["substring(s, 2, -1)", "", ""],
  ["concat('', ts)", "2023-12-31 23:59:59.999999", "1969-12-31 23:59:59.999999"],
  ["'x' || x * 1e9", "x-2.5E9", "xNaN"],
  ["i / 3.0", -2.333333, 0],
];

/** A result is cast to its column's type when it is stored, so only the number counts, not its width or scale. */
const plain = (cell) => (cell === null ? null : String(cell).replace(/^(-?\d+)(?:\.0+|(\.\d*?)0+)$/, "$1$2"));
const line = (expression, cells) => `${expression} → ${JSON.stringify(cells.map(plain))}`;

export function expressionTests(lake) {
  it("evaluates each form as Spark does, or refuses it", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (${definitions(COLUMNS)}) USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name')`,
      insertInto(COLUMNS, ROWS),
    );
    const cases = [...CASES, ...REFUSED];
    const expected = cases.map(([expression, first, second, last = null]) =>
      line(expression, [first, second, last]),
    );

    const fields = Object.entries(COLUMNS).map(([name, type], id) => ({ id, name, type: parseType(type) }));
    const ours = [];
    for (const [expression] of CASES) {
      const { sql } = translateSparkExpression(expression, "The expression", fields);
      ours.push(
        line(expression, await table.column(`SELECT ${sql} FROM t ORDER BY id`).catch((error) => [error])),
      );
    }
    expect.soft(ours, "Lakescope").toEqual(expected.slice(0, CASES.length));
    for (const [expression] of REFUSED) {
      const adding = table.run(`ALTER TABLE t ADD CONSTRAINT c CHECK (id = 2 OR ${expression} IS NOT NULL)`);
      await expect.soft(adding, expression).rejects.toThrow(/as Spark (does|would)/);
    }

    // With ANSI mode on, a division by zero is an error, and so has no value to compare.
    await table.spark.run("SET spark.sql.ansi.enabled = false");
    const sparks = await table.spark
      .records(
        `SELECT ${cases.map(([expression], index) => `${expression} AS e${index}`)} FROM t ORDER BY id`,
      )
      .finally(() => table.spark.run("RESET spark.sql.ansi.enabled"));
    const cellsOf = (index) => sparks.map((record) => record[`e${index}`]);
    expect(
      cases.map(([expression], index) => line(expression, cellsOf(index))),
      "Spark",
    ).toEqual(expected);
  });
}
