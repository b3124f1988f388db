import { DecodeError } from "../../base/errors";
import type { PartitionTuple } from "../metadata/partitioning";

export const ENTRY_STATUSES = ["existing", "added", "deleted"] as const;
export const FILE_CONTENTS = ["data", "position-deletes", "equality-deletes"] as const;
export const MANIFEST_CONTENTS = ["data", "deletes"] as const;

export interface PartitionSummary {
  readonly containsNull: boolean;
  readonly containsNaN?: boolean;
  readonly lower?: Uint8Array;
  readonly upper?: Uint8Array;
}

/** Undefined counts are unknown, which v1 allows. */
export type StatusCounts = Readonly<Record<(typeof ENTRY_STATUSES)[number], number | undefined>>;

/** An entry of a manifest list. */
export interface Manifest {
  readonly path: string;
  readonly sizeBytes: number;
  readonly specId: number;
  readonly content: (typeof MANIFEST_CONTENTS)[number];
  readonly sequenceNumber: bigint;
  readonly minSequenceNumber: bigint;
  readonly addedSnapshotId: bigint;
  readonly files: StatusCounts;
  readonly rows: StatusCounts;
  readonly partitions?: readonly PartitionSummary[];
  readonly keyMetadata?: Uint8Array;
  readonly firstRowId?: bigint;
}

/** By field id. Bounds stay encoded, because their type depends on the schema that reads them. */
export interface Metrics {
  readonly columnSizes: ReadonlyMap<number, bigint>;
  readonly valueCounts: ReadonlyMap<number, bigint>;
  readonly nullCounts: ReadonlyMap<number, bigint>;
  readonly nanCounts: ReadonlyMap<number, bigint>;
  readonly lowerBounds: ReadonlyMap<number, Uint8Array>;
  readonly upperBounds: ReadonlyMap<number, Uint8Array>;
}

/** Metrics that are decoded one value at a time, for callers that need a few columns of many files. */
export type MetricLookups = { readonly [Name in keyof Metrics]: Pick<Metrics[Name], "get"> };

/** A data file, a delete file or a deletion vector. */
export interface ContentFile {
  readonly content: (typeof FILE_CONTENTS)[number];
  readonly path: string;
  /** In lower case. */
  readonly format: string;
  readonly specId: number;
  readonly partition: PartitionTuple;
  readonly recordCount: number;
  readonly sizeBytes: number;
  /** Decoded on each call. Statistics are most of a manifest, and most reads never look at them. */
  readonly metrics: { (use: "lookups"): MetricLookups; (): Metrics };
  readonly keyMetadata?: Uint8Array;
  readonly splitOffsets?: readonly bigint[];
  readonly equalityIds?: readonly number[];
  readonly sortOrderId?: number;
  readonly firstRowId?: bigint;
  readonly referencedDataFile?: string;
  readonly contentOffset?: number;
  readonly contentSize?: number;
}

/** As read, with inherited values filled in. */
export interface ManifestEntry {
  readonly status: (typeof ENTRY_STATUSES)[number];
  readonly snapshotId: bigint;
  /** The data sequence number, which decides what deletes apply. A compacted file's is lower than its commit's. */
  readonly sequenceNumber: bigint;
  readonly fileSequenceNumber?: bigint;
  readonly file: ContentFile;
}

/** A manifest that is valid Avro but not valid Iceberg. `aspect` lets the linter choose the rule to report. */
export class ManifestError extends DecodeError {
  constructor(
    readonly aspect: "tuple" | "summary" | "content" | "sequence",
    problem: string,
  ) {
    super(problem);
  }
}

export function isDeletionVector(file: ContentFile): boolean {
  return file.content === "position-deletes" && file.format === "puffin";
}

/** Several deletion vectors share one Puffin file, so a path alone does not identify an entry. */
export function fileKey(file: ContentFile): string {
  return file.contentOffset === undefined ? file.path : `${file.path}\0${file.contentOffset}`;
}

export function mayHaveLiveFiles({ files }: Manifest): boolean {
  return files.added !== 0 || files.existing !== 0;
}

/** Deletion vectors share a Puffin file, so each counts only its own bytes. */
export function contentBytes(file: ContentFile): number {
  return file.contentSize ?? file.sizeBytes;
}
