// Which files a compaction rewrites, by the options and defaults of Spark's rewrite_data_files.
import { groupBy, inBins, sumOf } from "../../collections";
import { invalid } from "../../errors";
import type { ManifestEntry } from "../manifests/model";
import type { Metadata } from "../metadata/metadata";
import { targetFileBytes } from "../metadata/settings";
import { type DeleteIndex, allDeletes, partitionKeyOf } from "../scan/delete-index";

export interface CompactionOptions {
  readonly targetBytes: number;
  readonly minBytes: number;
  readonly maxBytes: number;
  readonly minInputFiles: number;
  readonly maxGroupBytes: number;
  readonly deleteFileThreshold: number;
  readonly deleteRatioThreshold: number;
  readonly rewriteAll: boolean;
  readonly removeDanglingDeletes: boolean;
}

export interface FileGroup {
  readonly entries: readonly ManifestEntry[];
  /** Whether its files have an earlier spec, so that their rows must be partitioned again. */
  readonly changesSpec: boolean;
}

export function compactionOptions(
  metadata: Metadata,
  given: readonly (readonly [string, string])[] = [],
): CompactionOptions {
  const texts = new Map(given);
  const known: string[] = [];
  function read(key: string, pattern: RegExp, expected: string): string | undefined {
    known.push(key);
    const text = texts.get(key)?.trim().toLowerCase();
    if (text !== undefined && !pattern.test(text))
      throw invalid(`The option ${key} cannot be ${text}.`, `Give ${expected}.`);
    return text;
  }
  const positive = (key: string, otherwise: number): number =>
    Number(read(key, /^[1-9]\d{0,17}$/, "a whole number above 0") ?? otherwise);
  const whole = (key: string, otherwise: number): number =>
    Number(read(key, /^\d{1,18}$/, "a whole number") ?? otherwise);
  const flag = (key: string): boolean => read(key, /^(true|false)$/, "true or false") === "true";

  const targetBytes = positive("target-file-size-bytes", targetFileBytes(metadata));
  const options = {
    targetBytes,
    minBytes: whole("min-file-size-bytes", targetBytes * 0.75),
    maxBytes: positive("max-file-size-bytes", targetBytes * 1.8),
    minInputFiles: positive("min-input-files", 5),
    maxGroupBytes: positive("max-file-group-size-bytes", 100 * 1024 ** 3),
    deleteFileThreshold: whole("delete-file-threshold", Infinity),
    deleteRatioThreshold: Number(
      read("delete-ratio-threshold", /^(0?\.\d*[1-9]\d*|1(\.0*)?)$/, "a number above 0 and up to 1") ?? 0.3,
    ),
    rewriteAll: flag("rewrite-all"),
    removeDanglingDeletes: flag("remove-dangling-deletes"),
  };
  const unknown = [...texts.keys()].find((key) => !known.includes(key));
  if (unknown !== undefined)
    throw invalid(`Lakescope has no compaction option ${unknown}.`, `It has ${known.join(", ")}.`);
  if (options.minBytes >= targetBytes || options.maxBytes <= targetBytes) {
    throw invalid(
      "The target file size must lie between the minimum and the maximum.",
      "Change one of the three size options.",
    );
  }
  return options;
}

function sizeOf({ file }: ManifestEntry): number {
  return file.sizeBytes;
}

export function chooseGroups(
  metadata: Metadata,
  data: readonly ManifestEntry[],
  index: DeleteIndex,
  options: CompactionOptions,
): FileGroup[] {
  function hasManyDeletes(entry: ManifestEntry): boolean {
    const deletes = allDeletes(index.deletesFor(entry));
    // Only deletes that are for this file alone say how many of its rows are gone.
    const deletedRows = sumOf(deletes, (other) =>
      index.targetOf(other) === undefined ? 0 : other.file.recordCount,
    );
    return (
      deletes.length >= options.deleteFileThreshold ||
      (deletedRows > 0 && deletedRows / entry.file.recordCount >= options.deleteRatioThreshold)
    );
  }
  const isMisSized = ({ file }: ManifestEntry): boolean =>
    file.sizeBytes < options.minBytes || file.sizeBytes > options.maxBytes;

  function isWorthRewriting(entries: readonly ManifestEntry[]): boolean {
    const bytes = sumOf(entries, ({ file }) => file.sizeBytes);
    const isMerge =
      entries.length > 1 && (entries.length >= options.minInputFiles || bytes > options.targetBytes);
    return options.rewriteAll || isMerge || bytes > options.maxBytes || entries.some(hasManyDeletes);
  }

  const oldestFirst = data
    .toReversed()
    .sort((left, right) => Number(left.sequenceNumber - right.sequenceNumber));
  const isOnOldSpec = ({ file }: ManifestEntry): boolean => file.specId !== metadata.spec.id;
  const candidates = oldestFirst.filter(
    (entry) => !isOnOldSpec(entry) && (options.rewriteAll || isMisSized(entry) || hasManyDeletes(entry)),
  );
  const inPlace = [...groupBy(candidates, partitionKeyOf).values()].flatMap((entries) =>
    inBins(entries, options.maxGroupBytes, sizeOf),
  );
  return [
    ...inBins(oldestFirst.filter(isOnOldSpec), options.maxGroupBytes, sizeOf).map((entries) => ({
      entries,
      changesSpec: true,
    })),
    ...inPlace.filter(isWorthRewriting).map((entries) => ({ entries, changesSpec: false })),
  ];
}
