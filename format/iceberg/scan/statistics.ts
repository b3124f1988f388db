// A snapshot's column statistics: the metrics in its manifests, and the distinct counts of its Puffin sketches.
import { getOrCreate, maxOf, sumOf } from "../../base/collections";
import { mapAhead } from "../../base/concurrency";
import { type Json, type JsonObject, isArray, isObject, numberDigits } from "../../base/json";
import { ensureNoRefusal } from "../../common/plans";
import { type ResolvedField, allFields } from "../../model/schema";
import type { ColumnStatistics, FileStatistics, TableStatistics } from "../../model/statistics";
import { isComposite } from "../../model/value";
import type { Work } from "../../model/work";
import type { ManifestEntry } from "../manifests/model";
import { readLiveEntries, readManifestList } from "../manifests/read";
import { NAME_MAPPING_PROPERTY } from "../metadata/known-properties";
import { type Metadata, type Snapshot, ancestorsOf } from "../metadata/metadata";
import type { TableSource } from "../metadata/source";
import { decodeBound } from "../metadata/values";
import { type ResolvedVersion, summaryCount } from "../metadata/versions";
import type { DeleteIndex } from "./delete-index";
import { dataManifests, readDeletes, readableFile, stateOf } from "./scan";

/** An earlier snapshot's sketches are used until this share of the rows has changed. */
const MOST_CHANGED_SHARE = 0.1;
const CHANGED_ROWS = ["added-records", "deleted-records", "added-position-deletes", "added-equality-deletes"];

function objectsIn(json: Json | undefined): JsonObject[] {
  return isArray(json) ? json.filter(isObject) : [];
}

/** The metadata repeats each sketch's `ndv`, so no Puffin file is opened. */
function sketchedCounts(blobs: readonly JsonObject[], snapshot: Snapshot): Map<number, number> {
  const counts = new Map<number, number>();
  for (const { type, fields, properties, "snapshot-id": id } of blobs) {
    if (type !== "apache-datasketches-theta-v1" || numberDigits(id) !== String(snapshot.id)) continue;
    const ndv = isObject(properties) ? properties.ndv : undefined;
    if (isArray(fields) && fields.length === 1 && typeof ndv === "string" && /^\d+$/.test(ndv))
      counts.set(Number(numberDigits(fields[0])), Number(ndv));
  }
  return counts;
}

function distinctCounts(metadata: Metadata, head: Snapshot | undefined): Map<number, number> {
  const blobs = objectsIn(metadata.document.statistics).flatMap((file) => objectsIn(file["blob-metadata"]));
  let allowance = MOST_CHANGED_SHARE * ((head && summaryCount(head, "total-records")) ?? 0);
  for (const snapshot of ancestorsOf(metadata, head)) {
    const counts = sketchedCounts(blobs, snapshot);
    if (counts.size > 0) return counts;
    if (snapshot.summary.get("operation") === "replace") continue;
    const changed = sumOf(CHANGED_ROWS, (key) => summaryCount(snapshot, key) ?? 0);
    allowance -= changed;
    // A summary need not count rows, so no count is no proof that nothing changed.
    if (changed === 0 || allowance < 0) break;
  }
  return new Map();
}

/** Returns a function that gives the highest field id that a snapshot's own files can hold. Ids only ever grow. */
function highestIdFinder(metadata: Metadata): (snapshotId: bigint) => number {
  // A name mapping can give a later column to a file that was imported earlier.
  if (metadata.properties.has(NAME_MAPPING_PROPERTY)) return () => Infinity;
  const known = new Map<number | undefined, number>();
  function highestUpTo(schemaId: number | undefined): number {
    if (schemaId === undefined || !metadata.schemas.some(({ id }) => id === schemaId)) return Infinity;
    const fields = metadata.schemas.flatMap((schema) =>
      schema.id <= schemaId ? allFields(schema.fields) : [],
    );
    return maxOf(
      fields.map(({ field }) => field.id),
      0,
    );
  }
  return (snapshotId) => {
    const schemaId = metadata.snapshots.get(snapshotId)?.schemaId;
    return getOrCreate(known, schemaId, () => highestUpTo(schemaId));
  };
}

/** What a column reads as in a file that lacks it. Inside a struct, a default depends on whether the struct is null. */
function absentColumn({ field, ancestors }: ResolvedField): ColumnStatistics {
  const { initialDefault = null } = field;
  if (ancestors.length === 0) return isComposite(initialDefault) ? {} : { constant: initialDefault };
  return [...ancestors, field].every((each) => (each.initialDefault ?? null) === null)
    ? { constant: null }
    : {};
}

/** Only a vector's count is exact. A delete file may repeat a position, or name other data files. */
function deletedRows(index: DeleteIndex, entry: ManifestEntry): FileStatistics["deleted"] {
  const { vector, positions, equalities } = index.deletesFor(entry);
  const least = Math.max(0, vector?.file.recordCount ?? 0);
  const counts = (vector === undefined ? positions : [vector]).map(({ file }) => file.recordCount);
  const isCounted = equalities.length === 0 && counts.every((count) => count >= 0);
  return [least, isCounted ? sumOf(counts, (count) => count) : Infinity];
}

function countOf(stored: bigint | undefined): number | undefined {
  return stored === undefined ? undefined : Number(stored);
}

export function tableStatistics(
  source: TableSource,
  version: ResolvedVersion,
  { signal, report }: Work,
): TableStatistics {
  const highestIdOf = highestIdFinder(source.metadata);

  function fileStatistics(index: DeleteIndex, entry: ManifestEntry): FileStatistics {
    const { recordCount, constants } = readableFile(source, entry.file);
    const { columnSizes, nullCounts, nanCounts, lowerBounds, upperBounds } = entry.file.metrics("lookups");
    const highestId = highestIdOf(entry.snapshotId);
    function column(leaf: ResolvedField): ColumnStatistics {
      const { id, type } = leaf.field;
      const constant = constants.get(id);
      if (constant !== undefined && !isComposite(constant)) return { constant };
      const nulls = countOf(nullCounts.get(id));
      if (id > highestId && nulls === undefined && columnSizes.get(id) === undefined)
        return absentColumn(leaf);
      // Engines disagree on how uuids are ordered.
      if (type.kind === "uuid") return { nulls };
      // The specification promises only that bounds enclose the values, so none is called tight.
      const [lower, upper] = [lowerBounds.get(id), upperBounds.get(id)];
      return {
        nulls,
        nans: countOf(nanCounts.get(id)),
        lower: lower && decodeBound(type, lower),
        upper: upper && decodeBound(type, upper),
      };
    }
    return { rows: recordCount, deleted: deletedRows(index, entry), column };
  }

  async function* files(): AsyncGenerator<FileStatistics> {
    ensureNoRefusal("invalid", source.ambiguity);
    const manifests = await readManifestList(source, version.snapshot, signal);
    const index = await readDeletes(source, manifests, signal);
    const data = dataManifests(manifests);
    let done = 0;
    for await (const entries of mapAhead(data, signal, (manifest) => readLiveEntries(source, manifest))) {
      report({ message: "Reading manifests", fraction: done++ / data.length });
      for (const entry of entries) yield fileStatistics(index, entry);
    }
  }
  return {
    state: stateOf(source, version),
    distinctCounts: distinctCounts(source.metadata, version.snapshot),
    files: files(),
  };
}
