// Rows into Parquet files in a temporary folder. The format decides where they go from there.
import path from "node:path";
import { readdir, rm } from "node:fs/promises";
import { collect, sumOf } from "../../base/collections";
import { notFound, present } from "../../base/errors";
import { readParquetFooter } from "../../codec/parquet/footer";
import type { ColumnStatistics, ParquetCodec, WriteOptions } from "../../model/file-layout";
import type { SourceSize } from "../../model/scan";
import { type Field, allFields, childrenOf } from "../../model/schema";
import { type StoredLeaf, storedFields, storedLeaves } from "../../model/storable";
import { quoteName, quoteText, withSqlNames } from "../../sql/duckdb/sql-text";
import { localStorage, stagingFolderIn } from "../../storage/local/local";
import { POSITION_DELETE_FIELDS } from "../read/position-deletes";
import { projectField } from "../read/projection";
import type { Session } from "../session/session";
import { measureColumns } from "./column-statistics";
import { PROBED_ROWS, SMALLEST_ROW_GROUP, nextCut } from "./file-cuts";
import { ensureMatchesSchema } from "./new-file-check";
import type { StagedPartition } from "./staging";

export interface WrittenFile {
  readonly localPath: string;
  readonly rowCount: number;
  readonly sizeBytes: number;
  readonly rowGroupOffsets: readonly number[];
  /** By field id. */
  readonly columnBytes: ReadonlyMap<number, number>;
  readonly statistics: ReadonlyMap<number, ColumnStatistics>;
}

const LARGEST_ROW_GROUP = 122_880;
/** A file that comes out this many times the target is written again, in parts. */
const OVERSIZED = 1.8;

function fieldIds(fields: readonly Field[], storesId: (field: Field) => boolean): string {
  const entries = fields.flatMap((field) => {
    const parts = [
      storesId(field) ? `__duckdb_field_id: ${field.id}` : "",
      fieldIds(childrenOf(field.type), storesId),
    ].filter(Boolean);
    return parts.length === 0 ? [] : [`${quoteName(field.name)}: {${parts.join(", ")}}`];
  });
  return entries.join(", ");
}

/** A geometry without a CRS has the default one, which DuckDB would otherwise write out in full. */
function geometrySql(sql: string, crs: string | undefined): string {
  return crs === undefined || crs.toUpperCase() === "OGC:CRS84"
    ? sql
    : `st_setcrs(${sql}, ${quoteText(crs)})`;
}

/** Writes one file, and returns its path. */
export async function copyRows(
  session: Session,
  rows: string,
  options: WriteOptions & { readonly target?: string },
  ...extra: string[]
): Promise<string> {
  const { fields, rowFields = fields, storesId = () => true, codec } = options;
  const target = options.target ?? session.scratchPath();
  const [named, available] = [withSqlNames(storedFields(fields)), withSqlNames(rowFields)];
  const context = { location: "A row", constantSql: () => undefined, geometrySql };
  const columns = named.map((field) => {
    const sql = projectField(field, available, (at) => `c${at}`, context);
    // Readers find an object's keys by bisection, and DuckDB sorts them only when asked.
    return `${field.type.kind === "variant" ? `variant_normalize(${sql})` : sql} AS ${quoteName(field.name)}`;
  });
  const variants = named.filter(({ type }) => type.kind === "variant");
  const ids = fieldIds(named, storesId);
  const settings = [
    "FORMAT parquet",
    `COMPRESSION '${codec}'`,
    ...(ids === "" ? [] : [`FIELD_IDS {${ids}}`]),
    // Not every engine reads shredded variants.
    ...(variants.length === 0
      ? []
      : [`SHREDDING {${variants.map(({ name }) => `${quoteName(name)}: 'NULL'`).join(", ")}}`]),
    // This is how DuckDB is asked for Parquet's own geometry type.
    "GEOPARQUET_VERSION 'NONE'",
    ...extra,
  ];
  await session.run(
    `COPY (SELECT ${columns.join(", ")} FROM (${rows})) TO ${quoteText(target)} (${settings.join(", ")})`,
  );
  return target;
}

/** Measures and checks a file that DuckDB has written. Undefined if it has no rows. */
async function finish(
  session: Session,
  written: string,
  { fields: declared, storesId, codec, wholeBounds = false }: WriteOptions,
): Promise<WrittenFile | undefined> {
  const fields = storedFields(declared);
  if ((await localStorage.stat(written)) === undefined) {
    throw notFound(
      `${written} was deleted while it was being written, perhaps by a clean-up.`,
      "Run the statement again. Nothing was committed.",
    );
  }
  let footer = await readParquetFooter(localStorage, written);
  if (footer.rowCount === 0) return undefined;
  const statistics = await measureColumns(session, written, footer, fields, wholeBounds);

  let localPath = written;
  if (allFields(fields).some(({ field }) => field.type.kind === "fixed")) {
    const { rewriteFixedColumns: rewriteExactly } = await import("./exact-parquet");
    localPath = session.scratchPath();
    await rewriteExactly(written, localPath, fields, codec, session.signal);
    await rm(written);
    footer = await readParquetFooter(localStorage, localPath);
  }
  ensureMatchesSchema(footer, fields, storesId);
  const { rowCount, sizeBytes, rowGroups } = footer;
  const bytesOf = ({ index, width }: StoredLeaf): number =>
    sumOf(
      rowGroups.flatMap(({ chunks }) => chunks.slice(index, index + width)),
      (chunk) => chunk.compressedBytes,
    );
  return {
    localPath,
    rowCount,
    sizeBytes,
    rowGroupOffsets: rowGroups.map(({ offset }) => offset),
    columnBytes: new Map(storedLeaves(fields).map((leaf) => [leaf.field.id, bytesOf(leaf)])),
    statistics,
  };
}

/** Streams a query with the columns `c0, c1, …` into files. `expected` is the count and size of the rows as stored now. */
export async function* writeRows(
  session: Session,
  rows: string,
  expected: SourceSize,
  options: WriteOptions,
): AsyncGenerator<WrittenFile> {
  await using staging = options.folder === undefined ? undefined : await stagingFolderIn(options.folder);
  const placed = { ...options, target: staging && path.join(staging.path, "rows") };
  let paths: string[];
  if (expected.sizeBytes <= options.targetBytes) {
    paths = [await copyRows(session, rows, placed)];
  } else {
    // A file can end only where a row group does, so a small target needs small groups.
    const rowsPerFile = (expected.rowCount * options.targetBytes) / expected.sizeBytes;
    const groupRows = Math.round(Math.min(LARGEST_ROW_GROUP, Math.max(SMALLEST_ROW_GROUP, rowsPerFile / 8)));
    const settings = [`FILE_SIZE_BYTES ${options.targetBytes}`, `ROW_GROUP_SIZE ${groupRows}`];
    const folder = await copyRows(session, rows, placed, ...settings);
    paths = (await readdir(folder)).map((name) => path.join(folder, name));
  }
  for (const written of paths) {
    const file = await finish(session, written, options);
    if (file !== undefined) yield file;
  }
}

/** How many rows the file that starts at `offset` should take, judging their size by the last file written. */
async function nextFileRows(
  partition: StagedPartition,
  offset: number,
  last: WrittenFile,
  targetBytes: number,
): Promise<number> {
  const left = partition.rowCount - offset;
  const fitting = (last.rowCount * targetBytes) / last.sizeBytes;
  const { share, least, most } = nextCut(left, fitting, partition.isZOrder === true);
  if (share >= left) return left;
  const end = await partition.breakNear?.(offset + share, offset + least, offset + most);
  return end === undefined ? share : end - offset;
}

/** One COPY for each file, because DuckDB loses the order of rows when it splits them among files itself. */
export async function* writePartition(
  session: Session,
  partition: StagedPartition,
  options: WriteOptions,
): AsyncGenerator<WrittenFile> {
  const write = async (offset: number, count: number): Promise<WrittenFile> =>
    present(
      await finish(session, await copyRows(session, partition.slice(offset, count), options), options),
      "a file with rows",
    );
  const rowsAt = (offset: number, last: WrittenFile): Promise<number> =>
    nextFileRows(partition, offset, last, options.targetBytes);

  if (partition.rowCount === 0) return;
  if (partition.streamed !== undefined) {
    yield* writeRows(session, partition.streamed.sql, partition.streamed, options);
    return;
  }
  let file = await write(0, PROBED_ROWS);
  const firstRows = await rowsAt(0, file);
  if (firstRows !== file.rowCount) {
    await rm(file.localPath);
    file = await write(0, firstRows);
  }
  for (let offset = 0; ;) {
    // Sorted rows can differ in size from those before them, as when the nulls come first.
    const count = file.sizeBytes > OVERSIZED * options.targetBytes ? await rowsAt(offset, file) : Infinity;
    if (count < file.rowCount) {
      await rm(file.localPath);
      file = await write(offset, count);
      continue;
    }
    yield file;
    offset += file.rowCount;
    if (offset >= partition.rowCount) return;
    file = await write(offset, await rowsAt(offset, file));
  }
}

/**
 * `rows` has the data file's path as `c0` and the position as `c1`, and must not be empty. They are sorted, as readers
 * need.
 */
export async function writePositionDeletes(
  session: Session,
  rows: string,
  codec: ParquetCodec,
): Promise<WrittenFile> {
  // Readers match a delete file to its data file by the bounds of the paths, so those must be whole.
  const options = { fields: POSITION_DELETE_FIELDS, codec, targetBytes: Infinity, wholeBounds: true };
  const sorted = `SELECT c0, c1 FROM (${rows}) ORDER BY c0, c1`;
  const [file] = await collect(writeRows(session, sorted, { rowCount: 0, sizeBytes: 0 }, options));
  return present(file, "a position delete file");
}
