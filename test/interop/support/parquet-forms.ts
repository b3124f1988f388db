// Every type, at the top and nested, in each form of Parquet that Spark and pyarrow can be told to write.
import path from "node:path";
import { expect } from "vitest";
import { temporaryFolder } from "../../support/tables";
import { linesOf, literal } from "./values";

/** Each has a column, and a member of the same name in structs, lists and maps. */
const LEAVES = {
  flag: ["BOOLEAN", true, false, false, true],
  tiny: ["TINYINT", -128, 0, 127, 5],
  small: ["SMALLINT", 0, 32767, 200, 7],
  whole: ["INT", -2147483647, 0, 2147483647, 7],
  big: ["BIGINT", "9007199254740993", "0", "9223372036854775807", "4000000000"],
  single: ["FLOAT", "NaN", 1.5, -0, 0],
  real: ["DOUBLE", -0, -0, "-Infinity", "NaN"],
  price: ["DECIMAL(9, 2)", "-1.28", "2.00", "0.00", "9999999.99"],
  amount: ["DECIMAL(18, 4)", "-0.0001", "0.0200", "99999999999999.9999", "1.0000"],
  wide: [
    "DECIMAL(38, 10)",
    "-1.0000000001",
    "0.0000000200",
    "1234567890123456789012345678.0123456789",
    "0.0000000100",
  ],
  text: ["STRING", "mü", "mz", "", "😀"],
  blob: ["BINARY", "ff00", "7f", "", "000000000140080000000000004010000000000000"],
  day: ["DATE", "0001-01-05", "1582-10-04", "1000-03-01", "2026-03-01"],
  instant: [
    "TIMESTAMP",
    "0001-01-05T00:00:00.000000Z",
    "1582-10-04T12:00:00.001000Z",
    "1899-12-31T23:59:59.999999Z",
    "2026-03-01T01:02:03.456789Z",
  ],
  clock: [
    "TIMESTAMP_NTZ",
    "0001-01-03T00:00:00.000000",
    "1500-01-01T00:00:00.000000",
    "1969-12-31T23:59:59.999999",
    "2026-03-01T01:02:03.456789",
  ],
};
const ROWS = 5;

const typed = (type, cell) => `CAST(${literal(type, cell ?? null)} AS ${type})`;

/** A list that is built from values which cannot be null has required elements, and so two levels in the legacy format. */
function rowsQuery(firstId, leftOut) {
  const names = Object.keys(LEAVES);
  const rows = Array.from(
    { length: ROWS },
    (_, row) =>
      `(${firstId + row}, ${Object.values(LEAVES)
        .map(([type, ...cells]) => typed(type, cells[row]))
        .join(", ")})`,
  );
  const unlessThird = (sql) => `CASE WHEN id % ${ROWS} <> 3 THEN ${sql} END`;
  const all = `struct(${names.join(", ")})`;
  const nested = {
    record: unlessThird(all),
    records: unlessThird(`slice(array(${all}, ${all}), 1, id % 3)`),
    singles: unlessThird("slice(array(struct(day), struct(day)), 1, id % 3)"),
    ids: "array(id, id)",
    days: "array(day, NULL)",
    grid: "array(array(id), slice(array(id), 1, 0))",
    deep: "array(struct(array(struct(instant)) AS more))",
    maps: "array(map('k', instant))",
    lookup: unlessThird(`map(id, ${all})`),
    calendar: "map(coalesce(day, DATE '1200-01-01'), array(text))",
  };
  const columns = Object.entries(nested)
    .filter(([name]) => !leftOut.includes(name))
    .map(([name, sql]) => `${sql} AS ${name}`);
  return `SELECT *, ${columns.join(", ")} FROM VALUES ${rows.join(", ")} AS given(id, ${names.join(", ")})`;
}

const LEGACY_FORMAT = { "spark.sql.parquet.writeLegacyFormat": "true" };
const timestamps = (type) => ({ "spark.sql.parquet.outputTimestampType": type });
const rebased = (what) => ({ [`spark.sql.parquet.${what}RebaseModeInWrite`]: "LEGACY" });
const LEGACY_CALENDAR = { ...rebased("datetime"), ...rebased("int96") };
const zone = (name) => ({ "spark.sql.session.timeZone": name });
const encoded = (column_encoding) => ({ use_dictionary: false, column_encoding });
const GEO = {
  version: "1.0.0",
  primary_column: "blob",
  columns: { blob: { encoding: "WKB", geometry_types: [] } },
};

export const FORMS = {
  "Spark's defaults": { settings: {} },
  "Spark's legacy format": { settings: LEGACY_FORMAT },
  "Spark's legacy calendar": { settings: LEGACY_CALENDAR },
  "Spark's legacy calendar for INT96 alone, in Los Angeles": {
    settings: { ...rebased("int96"), ...zone("America/Los_Angeles") },
  },
  "Spark's legacy calendar for dates alone": { settings: rebased("datetime") },
  "Spark's legacy format and calendar, in microseconds, in Seoul": {
    settings: {
      ...LEGACY_FORMAT,
      ...LEGACY_CALENDAR,
      ...timestamps("TIMESTAMP_MICROS"),
      ...zone("Asia/Seoul"),
    },
  },
  "Spark's legacy calendar in milliseconds": {
    settings: { ...LEGACY_CALENDAR, ...timestamps("TIMESTAMP_MILLIS") },
  },
  "Spark's microseconds, with bloom filters": {
    settings: timestamps("TIMESTAMP_MICROS"),
    options: {
      "parquet.bloom.filter.enabled": "true",
      "parquet.bloom.filter.max.bytes": "1024",
      "parquet.enable.dictionary": "false",
      compression: "zstd",
    },
  },
  "Spark's version 2 pages": {
    settings: {},
    options: { "parquet.writer.version": "v2", compression: "gzip" },
  },
  "Spark's version 2 pages, with no dictionary, in the legacy format": {
    settings: LEGACY_FORMAT,
    options: { "parquet.writer.version": "v2", "parquet.enable.dictionary": "false", compression: "lz4_raw" },
  },
  "pyarrow's defaults": {},
  "pyarrow's format 1.0, with its own names in lists": {
    options: { version: "1.0", use_compliant_nested_type: false },
  },
  "pyarrow's version 2 pages, with page indexes and decimals as integers": {
    options: {
      data_page_version: "2.0",
      write_page_index: true,
      store_decimal_as_integer: true,
      compression: "zstd",
    },
  },
  "pyarrow's INT96, with no statistics": {
    options: { use_deprecated_int96_timestamps: true, write_statistics: false, compression: "none" },
  },
  "pyarrow's delta encodings": {
    options: encoded({
      ...Object.fromEntries(
        ["tiny", "whole", "big", "day", "instant"].map((name) => [name, "DELTA_BINARY_PACKED"]),
      ),
      text: "DELTA_BYTE_ARRAY",
      wide: "DELTA_BYTE_ARRAY",
      blob: "DELTA_LENGTH_BYTE_ARRAY",
      flag: "RLE",
    }),
  },
  "pyarrow's split byte streams": {
    options: encoded({
      single: "BYTE_STREAM_SPLIT",
      real: "BYTE_STREAM_SPLIT",
      whole: "BYTE_STREAM_SPLIT",
      big: "BYTE_STREAM_SPLIT",
    }),
    isUnvectorized: true,
  },
  "pyarrow's JSON, unsigned integers, milliseconds and GeoParquet key": {
    casts: { text: "json", small: "uint16", big: "uint32", instant: "timestamp[ms, UTC]" },
    keys: { geo: JSON.stringify(GEO) },
  },
  "pyarrow's narrower types and dictionaries": {
    casts: { text: "dictionary", whole: "int16", big: "int32", real: "float32" },
  },
};

/** What pyarrow starts from, by its query. */
const plainFiles = new Map();

const FILTERS = Object.entries(LEAVES).flatMap(([name, [type, ...cells]]) => [
  ...["=", "=", "<", ">"].map((operator, row) => `${name} ${operator} ${typed(type, cells[row])}`),
  `${name} <> ${typed(type, cells[1])}`,
  `record.${name} >= ${typed(type, cells[0])}`,
  `record.${name} IS NULL`,
]);

/** Writes two files under `folder`, and returns their names, their columns' types and filters on them. `leftOut` are nested columns. */
export async function writeForm(call, folder, form, leftOut = []) {
  const { settings, options = {}, casts = {}, keys = {} } = form;
  const names = ["a.parquet", "b.parquet"];
  let columns;
  for (const [index, name] of names.entries()) {
    const [query, target] = [rowsQuery(index * ROWS, leftOut), path.join(folder, name)];
    if (settings !== undefined)
      columns = await call("write_with_spark", { query, target, settings, options });
    else {
      if (!plainFiles.has(query)) {
        const source = path.join(temporaryFolder(), name);
        const plain = { query, target: source, settings: timestamps("TIMESTAMP_MICROS"), options: {} };
        plainFiles.set(query, { source, types: await call("write_with_spark", plain) });
      }
      const { source, types } = plainFiles.get(query);
      await call("write_with_pyarrow", { source, target, options, casts, keys });
      columns = types;
    }
  }
  return { names, columns, filters: FILTERS };
}

/** Spark tests each row, so that its own skipping has no say. Returns its rows. */
async function expectSparksRows(table, filters, step, from = "t") {
  const found = await table.spark.records(`SELECT *, array(${filters.join(", ")}) AS met FROM ${from}`);
  const rows = found.map(({ met, ...row }) => row);
  expect.soft(linesOf(await table.records("SELECT * FROM t")), `rows ${step}`).toEqual(linesOf(rows));

  const described = (filter, ids) => `${filter} → ${ids.toSorted()}`;
  const ours = [];
  for (const filter of filters)
    ours.push(described(filter, await table.column(`SELECT id FROM t WHERE ${filter}`)));
  const sparks = filters.map((filter, index) =>
    described(
      filter,
      found.filter(({ met }) => met[index]).map(({ id }) => id),
    ),
  );
  expect.soft(ours, `filters ${step}`).toEqual(sparks);
  return rows;
}

/** The DELETE rewrites one of the files, and the compaction the other. `writtenAs` is what Spark reads before. */
export async function expectRewriteToKeep(
  table,
  filters,
  compaction,
  { writtenAs = "t", beforeRewrite = () => undefined } = {},
) {
  const before = await expectSparksRows(table, filters, "as written", writtenAs);
  expect(before).toHaveLength(2 * ROWS);
  await beforeRewrite();
  await table.run(`DELETE FROM t WHERE id = 1; ${compaction}`);
  const after = await expectSparksRows(table, filters, "after a rewrite");
  expect(linesOf(after)).toEqual(linesOf(before.filter(({ id }) => id !== 1)));
}
