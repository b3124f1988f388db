// Awkward values of every type, in Lakescope's JSON form.
import { bareType, where } from "./values";

const LONG_TEXT = "한글😀é".repeat(90);
const LAST_CHARACTER = "\u{10FFFF}";

const TIMESTAMPS = [
  "0001-01-01T00:00:00.000000",
  "1582-10-10T12:00:00.000001",
  "1969-12-31T23:59:59.999999",
  "1970-01-01T00:00:00.000000",
  "2024-02-29T23:59:59.999999",
  "2024-03-01T00:00:00.000001",
  "9999-12-31T23:59:59.999999",
];

const decimals = (precision, scale) => {
  const largest = `${"9".repeat(precision - scale)}.${"9".repeat(scale)}`;
  const padded = (text) => text.padEnd(text.indexOf(".") + 1 + scale, "0");
  const least = `0.${"1".padStart(scale, "0")}`;
  return [`-${largest}`, padded("-1.28"), `-${least}`, padded("0."), least, padded("1.28"), largest];
};

/** Each column has its type, then seven values. */
export const PRIMITIVES = {
  flag: ["BOOLEAN", [false, false, false, true, true, true, true]],
  small: ["INT", [-2147483648, -11, -1, 0, 10, 34, 2147483647]],
  big: [
    "BIGINT",
    ["-9223372036854775808", "-9007199254740993", "-1", "0", "10", "9007199254740993", "9223372036854775807"],
  ],
  single: ["FLOAT", ["-Infinity", -3.4028235e38, -0, 0, 0.1, "Infinity", "NaN"]],
  wide: ["DOUBLE", ["-Infinity", 5e-324, 0, -0, "NaN", 1.7976931348623157e308, "Infinity"]],
  price: ["DECIMAL(9, 2)", decimals(9, 2)],
  amount: ["DECIMAL(18, 6)", decimals(18, 6)],
  total: ["DECIMAL(20, 2)", decimals(20, 2)],
  huge: ["DECIMAL(38, 10)", decimals(38, 10)],
  born: ["DATE", TIMESTAMPS.map((timestamp) => timestamp.slice(0, 10))],
  local: ["TIMESTAMP_NTZ", TIMESTAMPS],
  instant: ["TIMESTAMP", TIMESTAMPS.map((timestamp) => `${timestamp}Z`)],
  label: [
    "STRING",
    [
      "",
      "a b%20c=d/e+it's",
      "null",
      `${LONG_TEXT}끝`,
      "\uD7FF".repeat(17),
      "\uFFFD",
      LAST_CHARACTER.repeat(17),
    ],
  ],
  bytes: ["BINARY", ["", "00", "5c7834312700", "7f", "80", `80${"ff".repeat(300)}`, "ff".repeat(17)]],
};

/** Iceberg has these types, and Spark cannot declare them. */
export const ICEBERG_PRIMITIVES = {
  code: ["FIXED(3)", ["000000", "0000ff", "010203", "7fffff", "800000", "c0ffee", "ffffff"]],
  token: [
    "UUID",
    ["0", "1", "5", "7", "8", "a", "f"].map((digit) => `${digit}0000000-1111-4222-8333-44444444444${digit}`),
  ],
  clock: [
    "TIME",
    [
      "00:00:00.000000",
      "00:00:00.000001",
      "01:02:03.000400",
      "11:59:59.999999",
      "12:00:00.000000",
      "22:31:08.500000",
      "23:59:59.999999",
    ],
  ],
};

export function pick(samples, ...names) {
  return Object.fromEntries(names.map((name) => [name, samples[name]]));
}

/** A table with an `id` and the given columns: a row for each value, then a row of nulls. */
export function sampleTable(samples) {
  const entries = Object.entries(samples);
  const length = Math.max(...entries.map(([, [, values]]) => values.length)) + 1;
  const cellsAt = (index) =>
    entries.map(([name, [type, values]]) => [
      name,
      values[bareType(type) === type ? index : index % values.length] ?? null,
    ]);
  return {
    columns: { id: "INT NOT NULL", ...Object.fromEntries(entries.map(([name, [type]]) => [name, type])) },
    rows: Array.from({ length }, (_, id) => ({ id, ...Object.fromEntries(cellsAt(id)) })),
  };
}

/**
 * A file is found by `=` on one of its values only if its partition and both its bounds are right.
 * Spark takes long over each filter, so they are dealt into two halves, which format versions share out.
 */
export function sampleFilters(samples, half) {
  return Object.entries(samples).flatMap(([name, [type, values]]) =>
    [
      ...[...new Set(values)].map((value) => where(name, type, "=", value)),
      where(name, type, "IS NULL"),
      where(name, type, "<", values[3]),
    ].filter((_, index) => index % 2 === half),
  );
}

const POINT = "STRUCT<x: DOUBLE, seen: TIMESTAMP, deep: STRUCT<price: DECIMAL(9, 2), bytes: BINARY>>";
const point = { x: -0, seen: "1969-12-31T23:59:59.999999Z", deep: { price: "-0.01", bytes: "00ff" } };
const hollowPoint = { x: null, seen: null, deep: null };

export const NESTED = {
  point: [POINT, [point, hollowPoint, { ...hollowPoint, x: "NaN", deep: { price: null, bytes: null } }]],
  numbers: ["ARRAY<BIGINT>", [["9223372036854775807", null, "-1"], [], [null]]],
  grid: ["ARRAY<ARRAY<STRING>>", [[["가", null], [], null], [[]], [[""]]]],
  points: [`ARRAY<${POINT}>`, [[point, null, hollowPoint], [], [point]]],
  counts: [
    "MAP<STRING, INT>",
    [
      [
        { key: "", value: null },
        { key: "é", value: 1 },
      ],
      [],
      [{ key: "k", value: -1 }],
    ],
  ],
  diary: [
    `MAP<DATE, ARRAY<${POINT}>>`,
    [
      [{ key: "1969-12-31", value: [point] }],
      [{ key: "2024-02-29", value: null }],
      [{ key: "0001-01-01", value: [] }],
    ],
  ],
  keyed: [
    "MAP<STRUCT<a: INT, b: STRING>, MAP<INT, FLOAT>>",
    [
      [{ key: { a: 1, b: null }, value: [{ key: 2, value: 0.1 }] }],
      [],
      [{ key: { a: null, b: "b" }, value: [] }],
    ],
  ],
};

/** Required at every depth, under both required and optional parents. */
export const REQUIRED = {
  name: ["STRING NOT NULL", ["a", "b"]],
  always: [
    "STRUCT<n: BIGINT NOT NULL, below: STRUCT<s: STRING NOT NULL> NOT NULL> NOT NULL",
    [
      { n: "1", below: { s: "x" } },
      { n: "2", below: { s: "y" } },
    ],
  ],
  maybe: [
    "STRUCT<n: INT NOT NULL, below: STRUCT<s: STRING NOT NULL>>",
    [
      { n: 1, below: { s: "x" } },
      { n: 2, below: null },
    ],
  ],
  items: ["ARRAY<STRUCT<n: INT NOT NULL> NOT NULL> NOT NULL", [[{ n: 1 }, { n: 2 }], []]],
  lookup: [
    "MAP<STRING, ARRAY<INT NOT NULL> NOT NULL>",
    [[{ key: "k", value: [1] }], [{ key: "e", value: [] }]],
  ],
};
