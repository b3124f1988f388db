// Scans the rows of many files in few queries.
import { groupBy } from "../../../../base/collections";
import { mapConcurrently } from "../../../../base/concurrency";
import { TableError, corrupt, present } from "../../../../base/errors";
import { rowsFault } from "../../../../common/lint/table-rule";
import type { MeasuredColumn } from "../../../../engine";
import type { DerivedValue } from "../../../../model/file-layout";
import { type Field, type ResolvedField, allFields, fieldById, isRepeated } from "../../../../model/schema";
import { fileKey } from "../../../manifests/model";
import { readLiveEntries, readManifestList } from "../../../manifests/read";
import { type Snapshot, lastKnownField, lineageFields } from "../../../metadata/metadata";
import { columnIdentifier } from "../../../metadata/name-mapping";
import { specWithId } from "../../../metadata/source";
import { applyTransform, canTransform } from "../../../metadata/transforms";
import { readableFile } from "../../../scan/scan";
import { boundedFields } from "./columns";
import type { WalkContext } from "./rule-runner";
import type { Site } from "./site";
import type { LiveEntry } from "./visit";

interface ScannedFile extends LiveEntry {
  /** Undefined when a reader could only guess which column is which. */
  readonly columns: readonly Field[] | undefined;
}

export interface RowScanner {
  /** Queues the file, and scans the queue once it is full. */
  add(file: ScannedFile): Promise<void>;
  flush(): Promise<void>;
}

const BATCH_FILES = 500;
const BATCH_BYTES = 1024 ** 3;
/** Avro rows pass through memory, where Parquet rows stream. */
const AVRO_WEIGHT = 32;

function fail({ runner }: WalkContext, site: Site, error: TableError): void {
  const fault = rowsFault(site.location, error);
  if (fault === undefined || fault.code === "corrupt") runner.fail(site, fault ?? error);
  else runner.fail(site, corrupt(site.location, `it${fault.message.slice(site.location.length)}`));
}

/** Dropped columns that queries still read, because an equality delete uses them. */
async function droppedKeys(
  { source, work }: WalkContext,
  snapshot: Snapshot,
  fields: readonly Field[],
): Promise<ResolvedField[]> {
  const { metadata } = source;
  const live = new Set(allFields(fields).map(({ field }) => field.id));
  const hasDropped = metadata.schemas.some((schema) =>
    allFields(schema.fields).some(({ field }) => !live.has(field.id)),
  );
  if (!hasDropped) return [];
  // The walk reports a manifest that cannot be read.
  const manifests = await readManifestList(source, snapshot, work.signal).catch(() => []);
  const entries = await mapConcurrently(
    manifests.filter(({ content }) => content === "deletes"),
    work.signal,
    (manifest) => readLiveEntries(source, manifest).catch(() => []),
  );
  const ids = new Set(entries.flat().flatMap(({ file }) => file.equalityIds ?? []));
  return [...ids].filter((id) => !live.has(id)).flatMap((id) => lastKnownField(metadata, id) ?? []);
}

async function scanPositions(walk: WalkContext, files: readonly ScannedFile[]): Promise<void> {
  const { source, runner, work, contents } = walk;
  const { summarizePositionDeletes } = await import("../../../../engine");
  const results = await summarizePositionDeletes(
    source.storage,
    files.map(({ entry }) => ({ ...readableFile(source, entry.file), constants: undefined })),
    work.signal,
  );
  for (const [index, { site, entry }] of files.entries()) {
    const result = present(results[index], "a result");
    if (result instanceof TableError) fail(walk, site, result);
    else {
      contents.set(fileKey(entry.file), { paths: result.paths });
      runner.check({ kind: "positions", site, ...result });
    }
  }
}

/** The files have one spec and are read in one schema. */
async function scanColumns(
  walk: WalkContext,
  files: readonly ScannedFile[],
  keys: readonly ResolvedField[],
): Promise<void> {
  const { source, runner, work } = walk;
  const { fields, entry: first } = present(files[0], "a file");
  const sources = specWithId(source, first.file.specId).fields.flatMap((partition) => {
    const placed = fieldById(fields, partition.sourceId);
    const isComputable =
      placed !== undefined && !isRepeated(placed) && canTransform(partition.transform, placed.field.type);
    return isComputable && partition.transform.kind !== "void" ? [{ partition, field: placed.field }] : [];
  });
  const leaves = [...new Set([...boundedFields(fields), ...sources].map(({ field }) => field))];
  // Every other transform preserves order, so checking a column's least and greatest values is enough.
  const bucketed = sources.filter(({ partition }) => partition.transform.kind === "bucket");
  const measured = [
    ...leaves.map(({ id, type }): DerivedValue => ({ fieldId: id, type })),
    ...bucketed.map(({ partition, field }): DerivedValue => ({
      fieldId: field.id,
      type: { kind: "int" },
      compute: (value) => applyTransform(partition.transform, field.type, value),
    })),
  ];
  const { keyColumn, measureFiles } = await import("../../../../engine");
  const results = await measureFiles(
    { storage: source.storage, identify: columnIdentifier(source.metadata) },
    files.map(({ entry }) => readableFile(source, entry.file)),
    [...fields, ...lineageFields(source.metadata), ...keys.map(keyColumn)],
    measured,
    work.signal,
  );

  for (const [index, { columns = [], ...file }] of files.entries()) {
    const result = present(results[index], "a result");
    if (result instanceof TableError) {
      fail(walk, file.site, result);
      continue;
    }
    const ifStored = (field: Field, key: number, at: number): [number, MeasuredColumn][] =>
      fieldById(columns, field.id) === undefined ? [] : [[key, present(result[at], "a measure")]];
    runner.check({
      kind: "rows",
      ...file,
      columns: new Map(leaves.flatMap((field, at) => ifStored(field, field.id, at))),
      buckets: new Map(
        bucketed.flatMap(({ partition, field }, at) => ifStored(field, partition.id, leaves.length + at)),
      ),
      isManifestSound: !runner.hasError(file.site.parent),
    });
  }
}

/** A scanner serves one snapshot, and so one schema. */
export function rowScanner(walk: WalkContext, snapshot: Snapshot): RowScanner {
  let keys: readonly ResolvedField[] | undefined;
  let waiting: ScannedFile[] = [];
  let bytes = 0;

  async function flush(): Promise<void> {
    const groups = groupBy(waiting, ({ entry: { file } }) =>
      file.content === "position-deletes" ? undefined : file.specId,
    );
    [waiting, bytes] = [[], 0];
    for (const [specId, files] of groups) {
      try {
        keys ??= await droppedKeys(walk, snapshot, present(files[0], "a file").fields);
        await (specId === undefined ? scanPositions(walk, files) : scanColumns(walk, files, keys));
      } catch (error) {
        // The engine failed to start, which is no evidence against any file.
        walk.work.signal.throwIfAborted();
        walk.runner.skip(present(files[0], "a file").site.at, "The content of the table's rows", error);
      }
    }
  }

  return {
    flush,
    async add(file) {
      const { format, sizeBytes } = file.entry.file;
      waiting.push(file);
      bytes += sizeBytes * (format === "avro" ? AVRO_WEIGHT : 1);
      if (waiting.length >= BATCH_FILES || bytes >= BATCH_BYTES) await flush();
    },
  };
}
