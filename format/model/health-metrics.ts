// The input of the health checks. Each format measures its own tables, and writes each fix as SQL on the table `t`.

/** How many commits the checks of trends and of the write mode read. */
export const RECENT_COMMITS = 20;

export interface FileCounts {
  readonly dataFiles: number;
  /** A deletion vector counts as one. */
  readonly deleteFiles: number;
}

export interface FileAndRowCounts extends FileCounts {
  /** The rows in the data files, deleted ones included. */
  readonly rows: number;
  readonly deletedRows: number;
}

export interface PartitionMetrics extends FileAndRowCounts {
  /** The partition's values, for display. Empty for an unpartitioned table. */
  readonly name: string;
  /** A condition that selects the partition, and perhaps others too. Empty if it would select the whole table. */
  readonly where: string;
  readonly fileSizes: readonly number[];
}

/** A commit that updated or deleted rows. */
export interface RowChangeMetrics {
  readonly mode: "copy-on-write" | "merge-on-read";
  /** A lower bound. */
  readonly changedRows: number;
  /** The rows that it rewrote. */
  readonly copiedRows: number;
}

export interface CommitMetrics {
  /** The table's totals after the commit, if the commit records them. */
  readonly totals?: FileCounts;
  readonly change?: RowChangeMetrics;
}

/** A count that can grow too high, and the statement that reduces it. */
interface CountAndFix {
  readonly count: number;
  readonly fix: string;
}

export interface HealthMetrics {
  readonly targetFileBytes: number;
  /** Compaction merges the files that are smaller than this. */
  readonly smallFileBytes: number;
  /** What the format calls a delete file. */
  readonly deleteNoun: string;
  /** True with equality deletes, each of which may match any number of rows. */
  readonly isDeletedEstimate: boolean;
  /** The totals of the current version, without dangling deletes. */
  readonly whole: FileAndRowCounts;
  readonly partitions: readonly PartitionMetrics[];
  /** Newest first. */
  readonly recent: readonly CommitMetrics[];
  /** The mode of the next row change, and the statement that switches it. Absent unless one setting decides it. */
  readonly writeMode?: { readonly mode: RowChangeMetrics["mode"]; readonly fix: string };
  readonly compact: (where: string) => string;
  readonly applyDeletes: (where: string) => string;
  readonly removeOrphans: string;

  // A format leaves out those of the following that do not apply to it.

  readonly danglingDeletes?: CountAndFix;
  readonly oldSpecFiles?: CountAndFix;
  /** `needed` is how many would hold the same entries. */
  readonly manifests?: CountAndFix & { readonly needed: number };
  /** `times` are of the snapshots that no ref needs, newest first. `keptSinceMs` is the table's retention cutoff. */
  readonly snapshots?: {
    readonly times: readonly number[];
    readonly keptSinceMs: number;
    readonly expire: (olderThanMs?: number) => string;
  };
  /** The metadata files of a table whose commits never delete old ones. */
  readonly keptMetadataFiles?: CountAndFix;
  /** Metadata or log files that nothing needs, and that are old enough for clean-up. */
  readonly staleMetadataFiles?: CountAndFix;
  readonly commitsSinceCheckpoint?: CountAndFix & { readonly interval: number };
}
