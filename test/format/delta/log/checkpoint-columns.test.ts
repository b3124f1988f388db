// The reader of columns must give what the reader of records gives, or leave the file to it.
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import fc from "fast-check";
import * as parquet from "parquet-wasm/node";
import { describe, expect, test } from "vitest";
import { readParquetFooter } from "../../../../format/codec/parquet/footer";
import { readParquetRecords } from "../../../../format/codec/parquet/records";
import { openParquetTree } from "../../../../format/codec/parquet/column-reader";
import { readCheckpointColumns } from "../../../../format/delta/log/checkpoint-file";
import { recordCount } from "../../../../format/delta/log/values";
import { localStorage } from "../../../../format/storage/local/local";
import { temporaryFolder } from "../../../support/tables";

async function written(query, options = "COMPRESSION snappy") {
  const file = path.join(temporaryFolder(), "rows.parquet");
  const instance = await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false" });
  await (await instance.connect()).run(`COPY (${query}) TO '${file}' (${options})`);
  instance.closeSync();
  return file;
}

function recordsOf(bytes, isDeferred = () => false) {
  const { rowCount, read } = openParquetTree(bytes, isDeferred);
  return Array.from({ length: rowCount }, (_, row) => read(row));
}

const VARIED = `SELECT CASE WHEN n % 7 > 0 THEN {
    path: 'é/' || n, few: 'v' || n % 3, size: n * 45035996273705, low: -n::INT, flag: n % 3 = 0,
    pairs: CASE n % 4 WHEN 0 THEN NULL WHEN 1 THEN MAP {} ELSE MAP {'a': 'x' || n, 'b': NULL} END,
    names: CASE n % 3 WHEN 0 THEN NULL WHEN 1 THEN [] ELSE ['p', NULL, 'q' || n] END,
    nested: CASE WHEN n % 5 > 0 THEN {
      day: DATE '1969-12-01' + n::INT, moment: TIMESTAMP '1969-12-31' + to_microseconds(n * 86400001),
      coarse: TIMESTAMP_MS '2020-01-01 00:00:00.123', small: (n / -100)::DECIMAL(5, 2), large: (n / -8)::DECIMAL(30, 3),
      single: (n / 10)::FLOAT, ratio: 1 / (n % 4), bytes: 'x'::BLOB, nothing: NULL::VARCHAR
    } END
  } END AS add, n AS place FROM range(300) AS numbers(n)`;

describe("the columns of a Parquet file", () => {
  test.each(["snappy", "zstd", "gzip", "uncompressed"])("give its records, with %s", async (codec) => {
    const bytes = readFileSync(await written(VARIED, `COMPRESSION '${codec}'`));
    expect(recordsOf(bytes, () => codec === "snappy")).toEqual(readParquetRecords(bytes, "f"));
  });

  test("keep a U+FEFF that starts a value, as its records do", async () => {
    const bytes = readFileSync(await written("SELECT MAP {'city': chr(65279) || 'Oslo'} AS pairs"));
    const expected = [{ pairs: { city: "\uFEFFOslo" } }];
    expect([recordsOf(bytes), readParquetRecords(bytes, "f")]).toEqual([expected, expected]);
  });

  test.each(["V1", "V2"])("give its records from many pages of %s", async (version) => {
    const properties = new parquet.WriterPropertiesBuilder()
      .setWriterVersion(parquet.WriterVersion[version])
      .setCompression(parquet.Compression.SNAPPY)
      .setEncoding(parquet.Encoding.PLAIN)
      .setDictionaryPageSizeLimit(500)
      .setDataPageSizeLimit(300)
      .setMaxRowGroupSize(200)
      .setWriteBatchSize(20);
    const table = parquet.readParquet(readFileSync(await written(VARIED)));
    const bytes = Buffer.from(parquet.writeParquet(table, properties.build()));
    const expected = readParquetRecords(bytes, "f");
    expect(recordsOf(bytes)).toEqual(expected);
    const { read } = openParquetTree(bytes, () => true);
    for (const row of fc.sample(fc.nat(299), { seed: 1, numRuns: 200 }))
      expect(read(row)).toEqual(expected[row]);
  });
});

describe("a checkpoint", () => {
  const adds = (count) =>
    `SELECT {path: 'f' || n, size: n, stats: '{"numRecords":' || n || '}'} AS add FROM range(${count}) AS numbers(n)`;

  async function withDamagedColumn(count, column) {
    const file = await written(adds(count));
    const [{ offset }] = (await readParquetFooter(localStorage, file)).rowGroups[0].chunks[column].ranges;
    const bytes = readFileSync(file).fill(0xff, offset + 100, offset + 200);
    writeFileSync(file, bytes);
    return readCheckpointColumns(bytes, "/t", file);
  }

  test("in an uncommon encoding is left to the reader of records", async () => {
    const bytes = readFileSync(await written(adds(3000), "PARQUET_VERSION V2"));
    expect(readCheckpointColumns(bytes, "/t", "f")).toBeUndefined();
    expect(readParquetRecords(bytes, "f")).toHaveLength(3000);
  });

  test("with damaged paths, or a small one with damaged statistics, is left to it too", async () => {
    expect(await withDamagedColumn(10_001, 0)).toBeUndefined();
    expect(await withDamagedColumn(1000, 2)).toBeUndefined();
  });

  test("that is large and has damaged statistics lists its files, whose actions cannot be copied", async () => {
    const { added } = await withDamagedColumn(10_001, 2);
    expect(added).toHaveLength(10_001);
    expect([added[7].location, added[7].sizeBytes, recordCount(added[7])]).toEqual(["/t/f7", 7, undefined]);
    expect(() => added[7].native).toThrow(/rows\.parquet/);
  });
});
