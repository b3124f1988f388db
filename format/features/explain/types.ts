// Explain's request and result. This file has only types, so that views can import it.
import type { VersionSelector } from "../../model/operation";
import type { PruningStage } from "../../model/pruning-report";

export type ReadReason =
  "matches" | "old-spec" | "no-statistics" | "may-hold-nan" | "overlap" | "cannot-prune";

interface ReadCount {
  readonly total: number;
  readonly read: number;
}

/** A count of files, and their total size. */
export interface FileTotals {
  readonly files: number;
  readonly bytes: number;
}

export interface Example {
  /** A data file's path, or a manifest's at the stage `manifests`. It is relative if it is under the table's folder. */
  readonly path: string;
  /** Such as `day(event_ts) is 2026-03-01`. Empty when no value played a part. */
  readonly evidence: string;
}

interface RuledOut extends FileTotals {
  /** Each file counts once, under the first term that rules it out. */
  readonly term: string;
  /** Data manifests, at that stage only. */
  readonly manifests?: number;
  readonly examples: readonly Example[];
}

export interface PruningStep {
  readonly stage: PruningStage;
  readonly title: string;
  readonly before: FileTotals;
  readonly after: FileTotals;
  readonly ruledOut: readonly RuledOut[];
}

export interface MustRead extends FileTotals {
  readonly reason: ReadReason;
  readonly term?: string;
  /** Sentences about these files, with the remedy where there is one. */
  readonly message: string;
  readonly examples: readonly Example[];
}

export interface Explanation {
  readonly filter: string;
  readonly versionId?: string;
  /** Data and delete manifests. Absent for Delta. */
  readonly manifests?: ReadCount;
  /** Data files, and their whole sizes. */
  readonly files: ReadCount;
  readonly bytes: ReadCount;
  /** The delete files and files of deletion vectors that must be opened as well. */
  readonly deletes: FileTotals;
  /** `obstacle` says why a term rules nothing out. */
  readonly terms: readonly { readonly text: string; readonly obstacle?: string }[];
  readonly steps: readonly PruningStep[];
  /** The files that are read, each under one reason, the most bytes first. */
  readonly mustRead: readonly MustRead[];
}

export interface ExplainRequest {
  /** A condition in the grid's SQL. It may be empty. */
  readonly filter: string;
  readonly at?: VersionSelector;
}
