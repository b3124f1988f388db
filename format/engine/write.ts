// Rows into Parquet files in the session's scratch folder. The format decides where they go from there.
import { readdir, rm } from "node:fs/promises";
import path from "node:path";
import { readParquetFooter } from "../codec/parquet-footer";
import { sumOf } from "../collections";
import { type Field, allFields, childrenOf } from "../schema";
import { localStorage } from "../storage/local";
import { type ColumnStatistics, measureColumns } from "./column-statistics";
import type { ParquetCodec } from "./exact-parquet";
import { namedColumns } from "./query";
import type { Session } from "./session";
import { quoteName, quoteText, withSqlNames } from "./sql-text";
import type { StagedPartition } from "./staging";

export interface WriteOptions {
  readonly fields: readonly Field[];
  readonly codec: ParquetCodec;
  readonly targetBytes: number;
  /** Whether the bounds of long text and bytes must be actual values, which takes a second pass. */
  readonly wholeBounds?: boolean;
}

export interface WrittenFile {
  readonly localPath: string;
  readonly rowCount: number;
  readonly sizeBytes: number;
  readonly rowGroupOffsets: readonly number[];
  /** By field id. */
  readonly columnBytes: ReadonlyMap<number, number>;
  readonly statistics: ReadonlyMap<number, ColumnStatistics>;
}

const SMALLEST_ROW_GROUP = 2048;
const LARGEST_ROW_GROUP = 122_880;
const SAMPLE_ROWS = 20_000;

function fieldIds(fields: readonly Field[]): string {
  return fields
    .map(({ id, name, type }) => {
      const children = childrenOf(type);
      return `${quoteName(name)}: ${children.length === 0 ? id : `{__duckdb_field_id: ${id}, ${fieldIds(children)}}`}`;
    })
    .join(", ");
}

async function copy(
  session: Session,
  rows: string,
  { fields, codec }: WriteOptions,
  ...extra: string[]
): Promise<string> {
  const target = session.scratchPath();
  const named = withSqlNames(fields);
  const options = ["FORMAT parquet", `COMPRESSION '${codec}'`, `FIELD_IDS {${fieldIds(named)}}`, ...extra];
  await session.run(
    `COPY (SELECT ${namedColumns(named)} FROM (${rows})) TO ${quoteText(target)} (${options.join(", ")})`,
  );
  return target;
}

/** Undefined for a file with no rows, which is not worth keeping. */
async function finish(
  session: Session,
  written: string,
  { fields, codec, wholeBounds = false }: WriteOptions,
): Promise<WrittenFile | undefined> {
  let footer = await readParquetFooter(localStorage, written);
  if (footer.rowCount === 0) return undefined;
  const statistics = await measureColumns(session, written, footer, fields, wholeBounds);

  let localPath = written;
  if (allFields(fields).some(({ field }) => field.type.kind === "fixed")) {
    const { rewriteExactly } = await import("./exact-parquet");
    localPath = session.scratchPath();
    await rewriteExactly(written, localPath, fields, codec, session.signal);
    await rm(written);
    footer = await readParquetFooter(localStorage, localPath);
  }
  const { rowCount, sizeBytes, rowGroups, leaves } = footer;
  const bytesOf = (index: number): number =>
    sumOf(rowGroups, ({ chunks }) => chunks[index]?.compressedBytes ?? 0);
  return {
    localPath,
    rowCount,
    sizeBytes,
    rowGroupOffsets: rowGroups.map(({ offset }) => offset),
    columnBytes: new Map(leaves.map(({ field }, index) => [field.id, bytesOf(index)])),
    statistics,
  };
}

/** Streams a query with the columns `c0, c1, …` into files. `expected` is what the same rows take today. */
export async function* writeRows(
  session: Session,
  rows: string,
  expected: { readonly rowCount: number; readonly sizeBytes: number },
  options: WriteOptions,
): AsyncGenerator<WrittenFile> {
  let paths: string[];
  if (expected.sizeBytes <= options.targetBytes) {
    paths = [await copy(session, rows, options)];
  } else {
    // A file can end only where a row group does, so a small target needs small groups.
    const rowsPerFile = (expected.rowCount * options.targetBytes) / expected.sizeBytes;
    const groupRows = Math.round(Math.min(LARGEST_ROW_GROUP, Math.max(SMALLEST_ROW_GROUP, rowsPerFile / 8)));
    const folder = await copy(
      session,
      rows,
      options,
      `FILE_SIZE_BYTES ${options.targetBytes}`,
      `ROW_GROUP_SIZE ${groupRows}`,
    );
    paths = (await readdir(folder)).map((name) => path.join(folder, name));
  }
  for (const written of paths) {
    const file = await finish(session, written, options);
    if (file !== undefined) yield file;
  }
}

/** One COPY for each file, because DuckDB loses the order of rows when it splits them among files itself. */
export async function* writePartition(
  session: Session,
  partition: StagedPartition,
  options: WriteOptions,
): AsyncGenerator<WrittenFile> {
  const sample = await finish(
    session,
    await copy(session, partition.slice(0, SAMPLE_ROWS), options),
    options,
  );
  if (sample === undefined) return;
  const fileCount = Math.max(
    1,
    Math.round((sample.sizeBytes * partition.rowCount) / sample.rowCount / options.targetBytes),
  );
  const rowsPerFile = Math.max(SMALLEST_ROW_GROUP, Math.ceil(partition.rowCount / fileCount));
  if (sample.rowCount === partition.rowCount && rowsPerFile >= partition.rowCount) {
    yield sample;
    return;
  }
  await rm(sample.localPath);
  for (let offset = 0; offset < partition.rowCount; offset += rowsPerFile) {
    const file = await finish(
      session,
      await copy(session, partition.slice(offset, rowsPerFile), options),
      options,
    );
    if (file !== undefined) yield file;
  }
}
