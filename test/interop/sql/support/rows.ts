// Rows of nulls, extremes and odd text, over which expressions are judged. Each value is in Spark's SQL.
const texts = (...values) => values.map((value) => `'${value}'`);

/** By name: the column's type, and its values. Each also gets a null. */
const COLUMNS = {
  b: ["BOOLEAN", ["true", "false"]],
  y: ["TINYINT", texts(0, 1, -1, 127, -128, 5)],
  i: ["INT", texts(0, 1, -1, 2, 7, -7, 100, 2147483647, -2147483648, 16777217)],
  k: ["INT", texts(0, 1, 2, 3, -1, -2, 5, 12, -30, 40, 4)],
  l: [
    "BIGINT",
    texts(0, 1, -3, 1700000000, "9223372036854775807", "-9223372036854775808", "9007199254740993", 255),
  ],
  f: ["FLOAT", texts(0, 0.1, -2.5, 16777216, 3.4e38, "NaN", "-Infinity", 1e-7)],
  x: [
    "DOUBLE",
    texts(0, "-0.0", 0.5, 2.5, -1.7, 1e10, 1.25e-5, 1.7e308, "NaN", "Infinity", 1234567.891, 2.675),
  ],
  amt: ["DECIMAL(10, 2)", texts(0, 0.05, 10.55, -2.5, 99.99, 99999999.99, -0.01)],
  big: [
    "DECIMAL(38, 10)",
    texts(0, 1.5, "-0.0000000001", "9999999999999999999999999999.9999999999", "12345678901234567.125"),
  ],
  s: [
    "STRING",
    texts(
      "",
      "a",
      "Hello World",
      "  pad\\t",
      "a,b,,c",
      "ß İ ǆ ΑΣ",
      "👍🏽é e\\u0301",
      "it\\'s \\\\ 100%_",
      "a\\nb",
      "bob_1 22",
      "aaa",
      '{"a":1,"b":[1,"x",null]}',
    ),
  ],
  u: ["STRING", texts("", "a", ",", "l", " ", "%", "é", "aa", "o W")],
  num: [
    "STRING",
    texts(
      "1",
      " 42 ",
      "-7",
      "1.7",
      "1e3",
      "+5",
      "NaN",
      "0x10",
      "1_000",
      "99999999999999999999",
      "true",
      "",
      ".5",
      "1d",
    ),
  ],
  day: [
    "STRING",
    texts(
      "2026-03-01",
      "2026-3-1",
      "2026",
      "2026-02-30",
      "2026-03-01 23:30:00",
      "2026-03-01T10:00:00.123456789Z",
      "2026-03-08 02:30:00+09:00",
      "01/02/2026",
      " 2024-02-29 ",
      "2026-11-01 01:30",
    ),
  ],
  bin: ["BINARY", ["X''", "X'41'", "X'00FF80'", "X'C3A9616263'"]],
  d: [
    "DATE",
    texts(
      "2026-03-01",
      "2026-01-31",
      "2024-02-29",
      "1969-12-31",
      "0001-01-01",
      "9999-12-31",
      "1582-10-10",
      "2021-01-03",
    ),
  ],
  ts: [
    "TIMESTAMP",
    texts(
      "2026-03-01 23:30:00",
      "2026-01-31 10:00:00.5",
      "1969-12-31 23:59:59.999999",
      "2026-03-08 03:30:00",
      "2026-11-01 01:30:00",
      "1970-01-01 00:00:00",
      "9999-12-31 12:00:00",
      "1500-06-15 08:05:09.012",
    ),
  ],
  ntz: [
    "TIMESTAMP_NTZ",
    texts("2026-03-08 02:30:00", "2026-11-01 01:30:00", "1969-07-20 20:17:40.25", "2024-12-30 00:00:00"),
  ],
  ints: [
    "ARRAY<INT>",
    [
      "array()",
      "array(1)",
      "array(3, 1, 2)",
      "array(1, NULL, 1, 7)",
      "array(NULL)",
      "array(2147483647, 2, 2)",
    ],
  ],
  tags: [
    "ARRAY<STRING>",
    ["array()", "array('a', 'b', 'c')", "array('b', NULL, '', 'b')", "array('é', 'Z')"],
  ],
  m: ["MAP<STRING, INT>", ["map()", "map('a', 1)", "map('b', NULL, 'a', 2, '', 3)"]],
  st: ["STRUCT<a: INT, b: STRING>", ["struct(1, 'x')", "struct(NULL, 'y')", "struct(1, NULL)"]],
};

const ROW_COUNT = 30;

/** Each column steps through its values at its own pace, so that they meet in many combinations. */
function cellAt([type, values], column, row) {
  const count = values.length + 1;
  return `CAST(${values[(row + Math.floor(row / count) * column) % count] ?? "NULL"} AS ${type})`;
}

/** A query for the rows. */
export function rowsQuery(columns = COLUMNS, rowCount = ROW_COUNT) {
  const rows = Array.from(
    { length: rowCount },
    (_, row) =>
      `(${[row, ...Object.values(columns).map((each, column) => cellAt(each, column, row))].join(", ")})`,
  );
  return `SELECT * FROM VALUES ${rows.join(", ")} AS v(id, ${Object.keys(columns).join(", ")})`;
}
