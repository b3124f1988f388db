// Writes data files, change data files and deletion vectors, and builds the actions that add them.
import { randomUUID } from "node:crypto";
import { sumOf } from "../../base/collections";
import { unsupported } from "../../base/errors";
import { type Json, type JsonObject, printJson } from "../../base/json";
import type { NewFiles } from "../../common/commit/new-files";
import {
  type Session,
  type StagedPartition,
  type WrittenFile,
  stageRows,
  writePartition,
} from "../../engine";
import type { ColumnStatistics, WriteOptions } from "../../model/file-layout";
import type { SourceSize } from "../../model/scan";
import { type Field, type Scalar, fieldByPath, leafFields, mapFields } from "../../model/schema";
import type { Work } from "../../model/work";
import { splitDottedName } from "../../sql/tokens";
import { joinLocation, partitionFolder } from "../../storage/location";
import type { Action, LogFile, TableMetadata } from "../log/actions";
import { mappingIdOf, physicalName } from "../log/schema";
import { targetFileBytes } from "../log/table-properties";
import { boundToJson, partitionValue, partitionValueText, statisticsOf, zonelessText } from "../log/values";
import { CHANGE_TYPE } from "../scan/changes";
import { FRAME_BYTES, encodeZ85 } from "../scan/vectors";
import type { EncodedVector } from "../../codec/puffin/deletion-vector";

/** Where new files go, and the metadata that they are written for. */
export interface Destination {
  readonly root: string;
  readonly metadata: TableMetadata;
  readonly files: NewFiles;
}

export interface NewFile {
  readonly action: Action;
  readonly rowCount: number;
  readonly sizeBytes: number;
}

/** `moved` files hold rows that the table already has. `change` files belong to the change data feed. */
type FileRole = "data" | "moved" | "change";

/** Data files hold neither partition columns nor void ones, and use physical names. */
export function writeOptions(metadata: TableMetadata, role: FileRole): WriteOptions {
  const extra = role === "change" ? [CHANGE_TYPE] : [];
  const stored = metadata.fields.filter(
    (field) => !metadata.partitionFields.includes(field) && field.type.kind !== "unknown",
  );
  const physical = mapFields(stored, (field) => ({ ...field, name: physicalName(field, metadata.mapping) }));
  return {
    fields: [...physical, ...extra],
    rowFields: [...metadata.fields, ...extra],
    storesId: (field) => metadata.mapping !== "none" && mappingIdOf(field) !== undefined,
    codec: "zstd",
    targetBytes: targetFileBytes(metadata),
  };
}

/** The ids of the fields that files have statistics for. */
export function indexedFieldIds(metadata: TableMetadata): Set<number> {
  const stored = leafFields(writeOptions(metadata, "data").fields);
  // An owner may list columns to keep the others' values out of the log.
  const listed = metadata.configuration.get("delta.dataSkippingStatsColumns");
  if (listed !== undefined) {
    const names = listed.match(/(?:`[^`]*`|[^,])+/g) ?? [];
    const ids = names.map((name) => fieldByPath(metadata.fields, splitDottedName(name.trim()))?.field.id);
    const chosen = stored.filter(({ field, ancestors }) =>
      [field, ...ancestors].some(({ id }) => ids.includes(id)),
    );
    return new Set(chosen.map(({ field }) => field.id));
  }
  // Without a limit every column has statistics. They cost nothing, as they come from the file's footer.
  const limit = Number(metadata.configuration.get("delta.dataSkippingNumIndexedCols") ?? -1);
  return new Set(stored.slice(0, limit < 0 ? undefined : limit).map(({ field }) => field.id));
}

/** The `stats` of an `add` action. `statisticsOf` is undefined for a column that is to have none. */
export function statisticsText(
  fields: readonly Field[],
  rowCount: number,
  statisticsOf: (field: Field) => ColumnStatistics | undefined,
): string {
  function section(
    members: readonly Field[],
    valueOf: (field: Field, statistics: ColumnStatistics) => Json | undefined,
  ): JsonObject {
    const entries = members.map((field) => {
      if (field.type.kind === "struct") return [field.name, section(field.type.fields, valueOf)] as const;
      const statistics = statisticsOf(field);
      return [field.name, statistics && valueOf(field, statistics)] as const;
    });
    return Object.fromEntries(
      entries.filter(([, value]) => value !== undefined && printJson(value) !== "{}"),
    );
  }
  const bounds = (side: "lower" | "upper"): JsonObject =>
    section(fields, ({ type }, { lower, upper, nanCount = 0 }) => {
      // JSON has no infinity, and readers take a maximum to be above NaN.
      const isFinite = [lower, upper].every((bound) => typeof bound !== "number" || Number.isFinite(bound));
      const bound = side === "lower" ? lower : upper;
      return bound === undefined || nanCount > 0 || !isFinite ? undefined : boundToJson(type, bound, side);
    });
  return printJson({
    numRecords: rowCount,
    minValues: bounds("lower"),
    maxValues: bounds("upper"),
    nullCount: section(fields, (_, { nullCount }) => nullCount),
  });
}

/** Moves a written file into the table. `partition` has the log's text for each partition column, in order. */
export async function adoptFile(
  { root, metadata, files }: Destination,
  written: WrittenFile,
  partition: readonly (string | null)[],
  role: FileRole,
): Promise<NewFile> {
  const pairs = metadata.partitionFields.map(
    (field, index) => [physicalName(field, metadata.mapping), partition[index] ?? null] as const,
  );
  // These characters all stand for themselves in a URI, so the path needs no escaping.
  const folders = pairs.map(([name, value]) =>
    partitionFolder([name, value ?? "__HIVE_DEFAULT_PARTITION__"]),
  );
  const path = [
    ...(role === "change" ? ["_change_data"] : []),
    ...folders,
    `${role === "change" ? "cdc" : "part"}-${randomUUID()}.zstd.parquet`,
  ].join("/");
  await files.adopt(written.localPath, joinLocation(root, path));

  const { rowCount, sizeBytes } = written;
  const file = { path, partitionValues: Object.fromEntries(pairs), size: sizeBytes };
  if (role === "change") return { action: { cdc: { ...file, dataChange: false } }, rowCount, sizeBytes };
  const indexed = indexedFieldIds(metadata);
  const stats = statisticsText(writeOptions(metadata, "data").fields, rowCount, ({ id }) =>
    indexed.has(id) ? written.statistics.get(id) : undefined,
  );
  const add = { ...file, modificationTime: Date.now(), dataChange: role === "data", stats };
  return { action: { add }, rowCount, sizeBytes };
}

export interface Staged {
  readonly role: FileRole;
  readonly partitions: readonly (StagedPartition & { readonly texts: readonly (string | null)[] })[];
  readonly rowCount: number;
}

/** Formats a partition value as the files that its rows come from did, which matters for timestamps with no zone. */
function partitionFormatter(
  metadata: TableMetadata,
  origins: readonly LogFile[],
  field: Field,
): (value: Scalar | null) => string | null {
  const texts = new Map<string | null, string | null>();
  for (const file of field.type.kind === "timestamptz" ? origins : []) {
    const canonical = partitionValueText(field, partitionValue(file, field, metadata) ?? null);
    const stored = zonelessText(file, field, metadata) ?? canonical;
    const isMixed = texts.has(canonical) && texts.get(canonical) !== stored;
    if (isMixed && metadata.timeZone === undefined) {
      throw unsupported(
        `Some files give ${field.name} = ${canonical ?? ""} with a time zone and some without, so they may not be one partition.`,
        "Put SET TIME ZONE before the statement, with the zone that wrote them.",
      );
    }
    texts.set(canonical, isMixed ? canonical : stored);
  }
  return (value) => texts.get(partitionValueText(field, value)) ?? partitionValueText(field, value);
}

/**
 * `rows` has the table's columns, then for change files the change type, then `file` and `pos`. `origins` are the files
 * that the rows come from, if any. `extent` is as for `stageRows`.
 */
export async function stage(
  session: Session,
  metadata: TableMetadata,
  rows: string,
  role: FileRole,
  origins: readonly LogFile[] = [],
  extent?: SourceSize,
): Promise<Staged> {
  const formatters = metadata.partitionFields.map((field) => partitionFormatter(metadata, origins, field));
  const partitionBy = metadata.partitionFields.map(({ id, type }) => ({ fieldId: id, type }));
  const fields = writeOptions(metadata, role).rowFields ?? [];
  const staged = await stageRows(session, rows, fields, { partitionBy, sortBy: [] }, extent);
  const partitions = staged.map((partition) => ({
    ...partition,
    texts: formatters.map((format, index) => format(partition.values[index] ?? null)),
  }));
  return { role, partitions, rowCount: sumOf(partitions, ({ rowCount }) => rowCount) };
}

/** Like `writeOptions`, and names the folder too if every file of this role goes into the same one. */
export function writeOptionsAt({ root, metadata }: Destination, role: FileRole): WriteOptions {
  const isInRoot = role !== "change" && metadata.partitionFields.length === 0;
  return { ...writeOptions(metadata, role), folder: isInRoot ? root : undefined };
}

export async function writeStaged(
  session: Session,
  destination: Destination,
  staged: Staged,
  work: Work,
): Promise<NewFile[]> {
  session.signal = work.signal;
  const options = writeOptionsAt(destination, staged.role);
  const added: NewFile[] = [];
  let done = 0;
  for (const partition of staged.partitions) {
    work.report({
      message: staged.role === "change" ? "Writing change files" : "Writing data files",
      fraction: done / staged.rowCount,
    });
    for await (const written of writePartition(session, partition, options)) {
      added.push(await adoptFile(destination, written, partition.texts, staged.role));
      done += written.rowCount;
    }
  }
  if (done !== staged.rowCount) throw new Error(`${done} rows were written of ${staged.rowCount}`);
  return added;
}

const VECTOR_FILE_VERSION = Buffer.of(1);

interface FileWithDeletes {
  readonly file: LogFile;
  /** Before any deletes. */
  readonly rowCount: number;
  readonly vector: EncodedVector;
}

/** Writes the vectors to one new file, and returns the actions that add their data files again with them. */
export async function writeVectors(
  { root, files }: Destination,
  changed: readonly FileWithDeletes[],
): Promise<Action[]> {
  if (changed.length === 0) return [];
  const uuid = randomUUID();
  await files.create(
    joinLocation(root, `deletion_vector_${uuid}.bin`),
    Buffer.concat([VECTOR_FILE_VERSION, ...changed.map(({ vector }) => vector.framed)]),
  );
  let end = VECTOR_FILE_VERSION.length;
  return changed.map(({ file, rowCount, vector: { framed, cardinality } }) => {
    const deletionVector = {
      storageType: "u",
      pathOrInlineDv: encodeZ85(Buffer.from(uuid.replaceAll("-", ""), "hex")),
      offset: (end += framed.length) - framed.length,
      sizeInBytes: framed.length - FRAME_BYTES,
      cardinality,
    };
    // The bounds may now be those of deleted rows. The `_parsed` members belong only in checkpoints.
    const stats = printJson({ ...statisticsOf(file), numRecords: rowCount, tightBounds: false });
    const { stats_parsed, partitionValues_parsed, ...add } = file.native;
    return { add: { partitionValues: {}, ...add, dataChange: true, stats, deletionVector } };
  });
}
