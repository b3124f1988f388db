// DuckDB writes fixed-length binary as variable-length, which other readers refuse. This rewrites it with parquet-wasm.
import * as arrow from "apache-arrow";
import * as parquet from "parquet-wasm/node";
import { createWriteStream, openAsBlob } from "node:fs";
import { pipeline } from "node:stream/promises";
import { ReadableStream } from "node:stream/web";
import { present } from "../../base/errors";
import type { ParquetCodec } from "../../model/file-layout";
import { type Field, childrenOf } from "../../model/schema";

const ROWS_PER_BATCH = 16_384;
const ROWS_PER_GROUP = 122_880;

const CODECS = {
  zstd: parquet.Compression.ZSTD,
  gzip: parquet.Compression.GZIP,
  snappy: parquet.Compression.SNAPPY,
  brotli: parquet.Compression.BROTLI,
  lz4_raw: parquet.Compression.LZ4_RAW,
  uncompressed: parquet.Compression.UNCOMPRESSED,
} as const;

function packed(data: arrow.Data, width: number): arrow.Data {
  const offsets = data.valueOffsets as Int32Array;
  const source = data.values as Uint8Array;
  const values = new Uint8Array(data.length * width);
  for (let row = 0; row < data.length; row++) {
    if (data.getValid(row)) values.set(source.subarray(offsets[row], offsets[row + 1]), row * width);
  }
  const { length, nullCount, nullBitmap } = data;
  return arrow.makeData({
    type: new arrow.FixedSizeBinary(width),
    length,
    nullCount,
    nullBitmap,
    data: values,
  });
}

/** The same container with its children converted, and its type changed to match. */
function withChildren(
  data: arrow.Data,
  convert: (child: arrow.Data, index: number) => arrow.Data,
): arrow.Data {
  const children = data.children.map(convert);
  const members = data.type.children;
  const fields = children.map((child, index) =>
    present(members[index], "a member").clone({ type: child.type }),
  );
  const first = present(fields[0], "a member");
  let type: arrow.DataType = new arrow.Struct(fields);
  if (arrow.DataType.isList(data.type)) type = new arrow.List(first);
  if (arrow.DataType.isMap(data.type)) {
    const pair = first.type.children.map((member) => member.clone<arrow.DataType>({}));
    const entries = new arrow.Struct<{ key: arrow.DataType; value: arrow.DataType }>(pair);
    type = new arrow.Map_(new arrow.Field(first.name, entries));
  }
  return data.clone(type, data.offset, data.length, data.nullCount, undefined, children);
}

function withMembers(data: arrow.Data, fields: readonly Field[]): arrow.Data {
  return withChildren(data, (child, index) => exact(child, present(fields[index], "a field")));
}

function exact(data: arrow.Data, { type }: Field): arrow.Data {
  if (type.kind === "fixed") return packed(data, type.length);
  // Arrow holds a map's keys and values in a struct of entries.
  if (type.kind === "map") return withChildren(data, (entries) => withMembers(entries, childrenOf(type)));
  return type.kind === "struct" || type.kind === "list" ? withMembers(data, childrenOf(type)) : data;
}

/** Copies a file a batch at a time, so that its size is not limited by memory. */
export async function rewriteFixedColumns(
  from: string,
  to: string,
  fields: readonly Field[],
  codec: ParquetCodec,
  signal: AbortSignal,
): Promise<void> {
  const file = await parquet.ParquetFile.fromFile(await openAsBlob(from));
  async function* batches(): AsyncGenerator<parquet.RecordBatch> {
    for await (const stored of (await file.stream({
      batchSize: ROWS_PER_BATCH,
    })) as AsyncIterable<parquet.RecordBatch>) {
      for (const batch of arrow.tableFromIPC(stored.intoIPCStream()).batches) {
        const { type, length, children } = withMembers(batch.data, fields);
        const data = arrow.makeData({ type: new arrow.Struct(type.children), length, children });
        const table = new arrow.Table(new arrow.RecordBatch(new arrow.Schema(type.children), data));
        const converted = parquet.Table.fromIPCStream(arrow.tableToIPC(table, "stream"));
        yield* converted.recordBatches();
        converted.free();
      }
    }
  }
  try {
    const properties = new parquet.WriterPropertiesBuilder()
      .setCompression(CODECS[codec])
      .setMaxRowGroupSize(ROWS_PER_GROUP)
      .build();
    const bytes = await parquet.transformParquetStream(ReadableStream.from(batches()), properties);
    await pipeline(bytes as AsyncIterable<Uint8Array>, createWriteStream(to), { signal });
  } finally {
    file.free();
  }
}
