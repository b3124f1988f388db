// Scans the rows of many files in few queries.
import { groupBy } from "../../../../collections";
import type { Measure } from "../../../../engine/row-checks";
import type { Derived } from "../../../../engine/staging";
import { TableError, corrupt, present } from "../../../../errors";
import { type Field, fieldById, isRepeated } from "../../../../schema";
import { fileKey } from "../../../manifests/model";
import { specWithId } from "../../../manifests/read";
import { columnIdentifier } from "../../../metadata/name-mapping";
import { applyTransform, suits } from "../../../metadata/transforms";
import { readableFile } from "../../../scan/scan";
import { boundedFields } from "./columns";
import type { Walk } from "./files";
import type { Site } from "./site";
import { identifyPositions } from "./stored-files";
import type { LiveEntry } from "./visit";

export interface ScannedFile extends LiveEntry {
  /** Undefined when a reader could only guess which column is which. */
  readonly columns: readonly Field[] | undefined;
}

export interface RowScanner {
  /** Scans once enough files wait. */
  add(file: ScannedFile): Promise<void>;
  flush(): Promise<void>;
}

const BATCH_FILES = 500;
const BATCH_BYTES = 1024 ** 3;
/** Avro rows pass through memory, where Parquet rows stream. */
const AVRO_WEIGHT = 32;

/** The engine calls a failed cast or a page that does not decode `invalid`, since it blames the statement. */
function fail({ judge }: Walk, site: Site, error: TableError): void {
  judge.fail(site, error.code === "invalid" ? corrupt(site.location, error.message) : error);
}

async function scanPositions(walk: Walk, files: readonly ScannedFile[]): Promise<void> {
  const { source, judge, work, contents } = walk;
  const { readDeletedPositions } = await import("../../../../engine/row-checks");
  const results = await readDeletedPositions(
    { storage: source.storage, identify: identifyPositions },
    files.map(({ entry }) => ({ ...readableFile(source, entry.file), constants: undefined })),
    work.signal,
  );
  for (const [index, { site, entry }] of files.entries()) {
    const result = present(results[index], "a result");
    if (result instanceof TableError) fail(walk, site, result);
    else {
      contents.set(fileKey(entry.file), { paths: result.paths });
      judge.show({ kind: "positions", site, ...result });
    }
  }
}

/** The files have one spec and are read in one schema. */
async function scanColumns(walk: Walk, files: readonly ScannedFile[]): Promise<void> {
  const { source, judge, work } = walk;
  const { fields, entry: first } = present(files[0], "a file");
  const sources = specWithId(source, first.file.specId).fields.flatMap((partition) => {
    const placed = fieldById(fields, partition.sourceId);
    const isComputable =
      placed !== undefined && !isRepeated(placed) && suits(partition.transform, placed.field.type);
    return isComputable && partition.transform.kind !== "void" ? [{ partition, field: placed.field }] : [];
  });
  const leaves = [...new Set([...boundedFields(fields), ...sources].map(({ field }) => field))];
  // Every other transform keeps order, so a column's least and greatest values speak for the rest.
  const bucketed = sources.filter(({ partition }) => partition.transform.kind === "bucket");
  const measured = [
    ...leaves.map(({ id, type }): Derived => ({ fieldId: id, type })),
    ...bucketed.map(({ partition, field }): Derived => ({
      fieldId: field.id,
      type: { kind: "int" },
      compute: (value) => applyTransform(partition.transform, field.type, value),
    })),
  ];
  const { measureFiles } = await import("../../../../engine/row-checks");
  const results = await measureFiles(
    { storage: source.storage, identify: columnIdentifier(source.metadata) },
    files.map(({ entry }) => readableFile(source, entry.file)),
    fields,
    measured,
    work.signal,
  );

  for (const [index, { columns = [], ...file }] of files.entries()) {
    const result = present(results[index], "a result");
    if (result instanceof TableError) {
      fail(walk, file.site, result);
      continue;
    }
    const ifStored = (field: Field, key: number, at: number): [number, Measure][] =>
      fieldById(columns, field.id) === undefined ? [] : [[key, present(result[at], "a measure")]];
    judge.show({
      kind: "rows",
      ...file,
      columns: new Map(leaves.flatMap((field, at) => ifStored(field, field.id, at))),
      buckets: new Map(
        bucketed.flatMap(({ partition, field }, at) => ifStored(field, partition.id, leaves.length + at)),
      ),
      isManifestSound: !judge.hasError(file.site.parent),
    });
  }
}

/** A scanner serves one snapshot, and so one schema. */
export function rowScanner(walk: Walk): RowScanner {
  let waiting: ScannedFile[] = [];
  let bytes = 0;

  async function flush(): Promise<void> {
    const groups = groupBy(waiting, ({ entry: { file } }) =>
      file.content === "position-deletes" ? undefined : file.specId,
    );
    [waiting, bytes] = [[], 0];
    for (const [specId, files] of groups) {
      try {
        await (specId === undefined ? scanPositions : scanColumns)(walk, files);
      } catch (error) {
        // The engine did not start, which says nothing of any file.
        walk.work.signal.throwIfAborted();
        walk.judge.skip(present(files[0], "a file").site.at, "The content of the table's rows", error);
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
