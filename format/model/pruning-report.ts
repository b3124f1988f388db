// How a scan prunes a version's files. Each format reports this, and Explain and what-if are built on it.
import type { Predicate } from "./predicate";
import type { FieldRange } from "./pruning";
import type { ScanFile } from "./scan";
import type { TableState } from "./version";

/** In the order in which a scan tries them. */
export type PruningStage = "manifests" | "partitions" | "bounds";

/** A partition field's values in a file, or in all the files of a manifest. */
export interface PartitionRange {
  /** As SQL writes it: `day(event_ts)`. */
  readonly name: string;
  /** Such as `is 2026-03-01`. */
  readonly text: string;
}

export interface ReportedManifest {
  readonly location: string;
  /** Whether the scan opens it. */
  readonly isRead: boolean;
  /** The partition fields that come from a column. */
  partitionsOf(fieldId: number): PartitionRange[];
}

export interface ReportedFile {
  readonly location: string;
  readonly sizeBytes: number;
  readonly manifest?: ReportedManifest;
  /** The stage at which the scan's own pruning skips the file for a filter. Undefined when it must be read. */
  ruledOutAt(filter: Predicate): PruningStage | undefined;
  partitionsOf(fieldId: number): PartitionRange[];
  /** What the file's statistics say of a column. */
  rangeOf(fieldId: number): FieldRange | undefined;
  /** The file's partition spec as text, if it lacks a field on this column that the current spec has. */
  olderPartitioning(fieldId: number): string | undefined;
  /** These two are valid only for a file that `filesFor`'s filter keeps. A deletion vector's size is its blob's. */
  deletes(): { readonly location: string; readonly offset?: number; readonly sizeBytes: number }[];
  scanFile(): ScanFile;
}

export interface ReportedFiles {
  /** Data and delete manifests alike. Absent from a format that has none. */
  readonly manifests?: readonly ReportedManifest[];
  /** Every data file, read or not, in the scan's order. */
  readonly files: AsyncIterable<ReportedFile> | Iterable<ReportedFile>;
}

export interface PruningReport {
  readonly state: TableState;
  filesFor(filter: Predicate): Promise<ReportedFiles>;
}

/** Such as `is 3 to 9, or null`. */
export function rangeText(
  { lower, upper, mayHaveValues, mayHaveNull }: FieldRange,
  textOf: (value: NonNullable<FieldRange["lower"]>) => string,
): string {
  if (!mayHaveValues) return mayHaveNull ? "is always null" : "is always NaN";
  const [from = "", to = ""] = [lower, upper].map((bound) => (bound === undefined ? "" : textOf(bound)));
  if (lower === undefined && upper === undefined)
    return mayHaveNull ? "has no bounds" : "has no bounds, and no nulls";
  let span = from === to ? from : `${from} to ${to}`;
  if (lower === undefined || upper === undefined)
    span = lower === undefined ? `at most ${to}` : `at least ${from}`;
  return `is ${span}${mayHaveNull ? ", or null" : ""}`;
}
