// Which deletes apply to which data file.
import { groupBy } from "../../base/collections";
import { corrupt } from "../../base/errors";
import { DELETED_PATH } from "../../model/scan";
import type { Scalar } from "../../model/schema";
import { compareScalars } from "../../model/value";
import { type ManifestEntry, isDeletionVector } from "../manifests/model";
import { isUnpartitioned, partitionKey } from "../metadata/partitioning";
import { type TableSource, specWithId } from "../metadata/source";
import { decodeBound } from "../metadata/values";

interface Deletes {
  /** When there is a vector, it already holds every earlier position delete. */
  readonly vector?: ManifestEntry;
  readonly positions: readonly ManifestEntry[];
  readonly equalities: readonly ManifestEntry[];
}

export interface DeleteIndex {
  readonly deletesFor: (data: ManifestEntry) => Deletes;
  /** Deletes that name this data file but are in another partition. Engines disagree on whether they apply. */
  readonly misplacedFor: (data: ManifestEntry) => readonly ManifestEntry[];
  /** The one data file that a position delete is for, if there is only one. */
  readonly targetOf: (deletes: ManifestEntry) => string | undefined;
  /** An equality delete under an unpartitioned spec applies to every partition of every spec. */
  readonly isGlobal: (deletes: ManifestEntry) => boolean;
}

export function partitionKeyOf({ file }: ManifestEntry): string {
  return partitionKey(file.specId, file.partition);
}

export function allDeletes({ vector, positions, equalities }: Deletes): ManifestEntry[] {
  return [...(vector === undefined ? [] : [vector]), ...positions, ...equalities];
}

/** The deletes that any engine may apply to the data file: those that apply by the spec, and misplaced ones. */
export function possibleDeletes(index: DeleteIndex, data: ManifestEntry): ManifestEntry[] {
  return [...allDeletes(index.deletesFor(data)), ...index.misplacedFor(data)];
}

/** The paths of the data files that a position delete may name. */
export interface PathRange {
  readonly lower?: Scalar;
  readonly upper?: Scalar;
}

export function isInRange(path: string, { lower = path, upper = path }: PathRange = {}): boolean {
  return compareScalars(lower, path) <= 0 && compareScalars(upper, path) >= 0;
}

export function onlyPathIn({ lower, upper }: PathRange = {}): string | undefined {
  return typeof lower === "string" && lower === upper ? lower : undefined;
}

export function pathRangeOf({ file }: ManifestEntry): PathRange {
  if (file.referencedDataFile !== undefined)
    return { lower: file.referencedDataFile, upper: file.referencedDataFile };
  const { lowerBounds, upperBounds } = file.metrics("lookups");
  const [lower, upper] = [lowerBounds, upperBounds].map((bounds) => {
    const bound = bounds.get(DELETED_PATH.id);
    return bound && decodeBound({ kind: "string" }, bound);
  });
  return { lower, upper };
}

export function indexDeletes(source: TableSource, deletes: readonly ManifestEntry[]): DeleteIndex {
  const positional = deletes.filter(({ file }) => file.content === "position-deletes");
  const equalities = deletes.filter(({ file }) => file.content === "equality-deletes");
  const ranges = new Map(positional.map((entry) => [entry, pathRangeOf(entry)]));

  const targetOf = (entry: ManifestEntry): string | undefined => onlyPathIn(ranges.get(entry));
  const isGlobal = ({ file }: ManifestEntry): boolean => isUnpartitioned(specWithId(source, file.specId));

  const byTarget = groupBy(positional, targetOf);
  const untargeted = groupBy(byTarget.get(undefined) ?? [], partitionKeyOf);
  const equalitiesByScope = groupBy(equalities, (entry) =>
    isGlobal(entry) ? undefined : partitionKeyOf(entry),
  );
  const targeting = (data: ManifestEntry): ManifestEntry[] =>
    (byTarget.get(data.file.path) ?? []).filter((entry) => data.sequenceNumber <= entry.sequenceNumber);

  function deletesFor(data: ManifestEntry): Deletes {
    if (deletes.length === 0) return { positions: [], equalities: [] };
    const key = partitionKeyOf(data);
    const { path } = data.file;
    const mayName = (entry: ManifestEntry): boolean => isInRange(path, ranges.get(entry));
    const positions = [
      ...targeting(data).filter((entry) => partitionKeyOf(entry) === key),
      ...(untargeted.get(key) ?? []).filter(
        (entry) => data.sequenceNumber <= entry.sequenceNumber && mayName(entry),
      ),
    ];
    const [vector, second] = positions.filter(({ file }) => isDeletionVector(file));
    if (second !== undefined) throw corrupt(source.metadataFile, `two deletion vectors refer to ${path}`);
    return {
      vector,
      positions: vector === undefined ? positions : [],
      equalities: [...(equalitiesByScope.get(undefined) ?? []), ...(equalitiesByScope.get(key) ?? [])].filter(
        (entry) => data.sequenceNumber < entry.sequenceNumber,
      ),
    };
  }

  return {
    deletesFor,
    misplacedFor: (data) => targeting(data).filter((entry) => partitionKeyOf(entry) !== partitionKeyOf(data)),
    targetOf,
    isGlobal,
  };
}
