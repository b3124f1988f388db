// Footers that DuckDB would misread by itself. Each file has `id`, from 1, and `v`, whose right values are `cells`.
import { copyFileSync } from "node:fs";
import path from "node:path";
import { bool, byte, bytes, deltaOver, editedParquet, i32, i64, struct } from "./parquet-footers";

const CONVERTED = { utf8: 0, mapKeyValue: 2, enum: 4, json: 19, bson: 20 };
const LOGICAL = { string: 1, map: 2, list: 3, decimal: 5, date: 6, integer: 10, geometry: 17 };

/** Big-endian, with a reference system, and as DuckDB would write all three. */
const POINTS = [
  "000000000140080000000000004010000000000000",
  "0101000020110f000000000000000008400000000000001040",
  "010100000000000000000008400000000000001040",
];

export const LEGACY_KEYS = { "org.apache.spark.version": "3.4.0", "org.apache.spark.legacyDateTime": "" };

/** Bounds as parquet-mr wrote them before 1.10, in the fields that are now deprecated. */
export const deprecatedBounds =
  (min, max) =>
  ({ footer, statistics }) => {
    Object.assign(footer, { 6: bytes("parquet-mr version 1.8.3 (build 0)"), 7: undefined });
    statistics("v", { 1: max, 2: min, 3: i64(0) });
  };

const twoLevel = (name) => ({
  type: "ARRAY<STRUCT<x: INT>>",
  values: ["[1, NULL]", "[]", "NULL", "[3]"],
  edit({ rename }) {
    rename("list", name);
    rename("element", "x");
  },
  cells: [[{ x: 1 }, { x: null }], [], null, [{ x: 3 }]],
});

const blobs = (hex) => ({ type: "BINARY", values: hex.map((each) => `unhex('${each}')`), cells: hex });

/** `filters` maps a condition to the ids that meet it. */
export const ODD_FILES = {
  "text bounded as signed bytes": {
    type: "STRING",
    values: ["'mü'", "'mz'", "'n'"],
    edit: deprecatedBounds(bytes("mü"), bytes("n")),
    cells: ["mü", "mz", "n"],
    filters: { "v = 'mz'": [2], "v <> 'mz'": [1, 3], "v < 'mü'": [2], "v = (SELECT min(v) FROM t)": [2] },
  },
  "text bounded by the garbage of parquet-mr 1.6": {
    type: "STRING",
    values: ["'a'", "'b'", "'c'"],
    edit: deprecatedBounds(bytes("c"), bytes("c")),
    cells: ["a", "b", "c"],
    filters: { "v = 'a'": [1], "v = 'c'": [3] },
  },
  "bounds with no column order": {
    type: "STRING",
    values: ["'a'", "'B'", "'c'"],
    edit({ footer, statistics }) {
      footer[7] = undefined;
      statistics("v", { 5: bytes("c"), 6: bytes("a") });
    },
    cells: ["a", "B", "c"],
    filters: { "v = 'B'": [2] },
  },
  "decimals bounded as signed bytes": {
    type: "DECIMAL(20, 0)",
    values: ["1::DECIMAL(20, 0)", "200", "100"],
    edit: deprecatedBounds(...["c8", "64"].map((last) => bytes(last.padStart(32, "0"), "hex"))),
    cells: ["1", "200", "100"],
    filters: { "v = 1": [1], "v > 100": [2] },
  },
  "unsigned integers bounded as signed": {
    type: "BIGINT",
    values: ["1::UINTEGER", "4000000000", "7"],
    edit: deprecatedBounds(bytes("00286bee", "hex"), bytes("07000000", "hex")),
    cells: ["1", "4000000000", "7"],
    filters: { "v = 1": [1], "v > 7": [2], "v - 2 < 0": [1] },
  },
  "floats whose bounds a NaN has spoiled": {
    type: "DOUBLE",
    values: ["1::DOUBLE", "'NaN'", "5"],
    edit: ({ statistics }) =>
      statistics("v", { 5: bytes("000000000000f87f", "hex"), 6: bytes("0000000000001440", "hex") }),
    cells: [1, "NaN", 5],
    filters: { "v = 1": [1], "v > 5": [2] },
  },
  "a two-level list named array": twoLevel("array"),
  "a two-level list named after its column": twoLevel("v_tuple"),
  "a list with only a logical type": {
    type: "ARRAY<INT>",
    values: ["[1, NULL]", "[]", "NULL"],
    edit: ({ annotate }) => annotate("v", undefined, { [LOGICAL.list]: struct() }),
    cells: [[1, null], [], null],
  },
  "a map marked MAP_KEY_VALUE": {
    type: "MAP<STRING, INT>",
    values: ["MAP {'a': 1}", "NULL", "MAP {'b': NULL}"],
    edit: ({ annotate }) => annotate("v", CONVERTED.mapKeyValue),
    cells: [[{ key: "a", value: 1 }], null, [{ key: "b", value: null }]],
  },
  "a decimal with only a logical type": {
    type: "DECIMAL(9, 2)",
    values: ["150", "-5", "NULL"],
    edit: ({ annotate }) => annotate("v", undefined, { [LOGICAL.decimal]: struct({ 1: i32(2), 2: i32(9) }) }),
    cells: ["1.50", "-0.05", null],
    filters: { "v = 1.5": [1] },
  },
  "an unsigned integer with only a logical type": {
    type: "BIGINT",
    values: ["1::UINTEGER", "4000000000", "NULL"],
    edit: ({ annotate }) =>
      annotate("v", undefined, { [LOGICAL.integer]: struct({ 1: byte(32), 2: bool(false) }) }),
    cells: ["1", "4000000000", null],
  },
  "narrow integers in a struct": {
    type: "STRUCT<n: INT>",
    values: ["{'n': 127::TINYINT}", "{'n': -128}", "NULL"],
    cells: [{ n: 127 }, { n: -128 }, null],
    filters: { "v.n + v.n = 254": [1] },
  },
  "a date with no annotation": {
    type: "DATE",
    values: ["0", "365", "NULL"],
    cells: ["1970-01-01", "1971-01-01", null],
  },
  "nanoseconds that the table counts as a long": {
    type: "BIGINT",
    values: ["make_timestamp_ns(1001)", "make_timestamp_ns(-1)", "NULL"],
    cells: ["1001", "-1", null],
  },
  "GeoParquet's key over binary": {
    ...blobs(POINTS),
    edit: ({ keys }) =>
      keys({
        geo: JSON.stringify({
          version: "1.0.0",
          primary_column: "v",
          columns: { v: { encoding: "WKB", geometry_types: [] } },
        }),
      }),
    filters: { [`v = X'${POINTS[2]}'`]: [3] },
  },
  "a geometry annotation over binary": {
    ...blobs(POINTS),
    edit: ({ annotate }) => annotate("v", undefined, { [LOGICAL.geometry]: struct() }),
  },
  "a text annotation over binary": {
    ...blobs(["ff", "61", "c3"]),
    edit: ({ annotate }) => annotate("v", CONVERTED.utf8),
  },
  "BSON over binary": {
    ...blobs(["0500000000", "ff", ""]),
    edit: ({ annotate }) => annotate("v", CONVERTED.bson),
  },
  "JSON over text": {
    type: "ARRAY<STRING>",
    values: [`['{"a": 1}']`, "['no JSON']", "NULL"],
    edit: ({ annotate }) => annotate("element", CONVERTED.json),
    cells: [['{"a": 1}'], ["no JSON"], null],
  },
  "ENUM over text": {
    type: "STRING",
    values: ["'b'", "'a'", "NULL"],
    edit: ({ annotate }) => annotate("v", CONVERTED.enum),
    cells: ["b", "a", null],
  },
  "dates in the legacy calendar": {
    type: "DATE",
    // The first day of the era, a day that only the Julian calendar has, and each side of the reform.
    values: [-719_164, -354_221, -141_428, -141_427].map((day) => `DATE '1970-01-01' + (${day})`),
    edit: ({ keys }) => keys(LEGACY_KEYS),
    cells: ["0001-01-01", "1000-03-01", "1582-10-04", "1582-10-15"],
    filters: { "v = DATE '0001-01-01'": [1], "v < DATE '1582-10-05'": [1, 2, 3] },
  },
  "nested instants in the legacy calendar of another zone": {
    type: "MAP<STRING, ARRAY<STRUCT<at: TIMESTAMP>>>",
    values: ["1000-01-06 08:00:00", "1850-01-01 08:00:00", "2026-01-01 08:00:00"].map(
      (time) => `MAP {'k': [{'at': TIMESTAMPTZ '${time}'}, NULL]}`,
    ),
    edit: ({ keys }) => keys({ ...LEGACY_KEYS, "org.apache.spark.timeZone": "America/Los_Angeles" }),
    cells: ["1000-01-01T07:52:58", "1850-01-01T07:52:58", "2026-01-01T08:00:00"].map((time) => [
      { key: "k", value: [{ at: `${time}.000000Z` }, null] },
    ]),
  },
};

export const valuesQuery = (values) =>
  `SELECT * FROM (VALUES ${values.map((value, index) => `(${index + 1}, ${value})`).join(", ")}) AS rows(id, v)`;

/** The table has the file `copies` times, so that a compaction has something to do. */
export async function oddTable(table, { type, values, edit }, copies = 1) {
  const names = Array.from({ length: copies }, (_, index) => `${index}.parquet`);
  const first = await editedParquet(
    path.join(table.location, names[0]),
    valuesQuery(values),
    edit,
    "WRITE_BLOOM_FILTER false",
  );
  for (const name of names.slice(1)) copyFileSync(first, path.join(table.location, name));
  return deltaOver(table, names, { id: "INT", v: type });
}
