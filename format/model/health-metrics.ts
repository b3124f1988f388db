// What a table's health is judged by. Each format measures itself, and spells its own fixes as statements on `t`.

/** How far back trends and habits are read. */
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
  /** As people read it. Empty for an unpartitioned table. */
  readonly name: string;
  /** A condition that all of its rows meet. It may take in other partitions too, and is empty if it takes in all. */
  readonly where: string;
  readonly fileSizes: readonly number[];
}

/** A commit that updated or deleted rows. */
export interface RowChange {
  readonly mode: "copy-on-write" | "merge-on-read";
  /** At least so many. */
  readonly changedRows: number;
  /** The rows that it wrote again. */
  readonly copiedRows: number;
}

export interface CommitMetrics {
  /** The table's totals after it. Absent when it does not record them. */
  readonly totals?: FileCounts;
  readonly change?: RowChange;
}

/** Something of which there can be too much, and the statement that cuts it down. */
export interface Excess {
  readonly count: number;
  readonly fix: string;
}

export interface HealthMetrics {
  readonly targetFileBytes: number;
  /** Compaction merges the files that are smaller than this. */
  readonly smallFileBytes: number;
  /** What the format calls a delete file. */
  readonly deleteNoun: string;
  /** True when deletes name keys, which may each match any number of rows. */
  readonly isDeletedEstimate: boolean;
  /** The current version, leaving out deletes that apply to nothing. */
  readonly whole: FileAndRowCounts;
  readonly partitions: readonly PartitionMetrics[];
  /** Newest first. */
  readonly recent: readonly CommitMetrics[];
  /** The mode that the next change of rows would take, and how to take the other. Absent if that is not one choice. */
  readonly writeMode?: { readonly mode: RowChange["mode"]; readonly fix: string };
  readonly compact: (where: string) => string;
  readonly applyDeletes: (where: string) => string;
  readonly removeOrphans: string;

  // The rest are absent from a format that has no such thing.

  readonly danglingDeletes?: Excess;
  readonly oldSpecFiles?: Excess;
  /** `needed` is how many would hold the same entries. */
  readonly manifests?: Excess & { readonly needed: number };
  /** `times` are those of the snapshots that expiry may take, newest first. `keptSinceMs` is the table's own cutoff. */
  readonly snapshots?: {
    readonly times: readonly number[];
    readonly keptSinceMs: number;
    readonly expire: (olderThanMs?: number) => string;
  };
  /** Metadata files, when commits delete none of them. */
  readonly keptMetadataFiles?: Excess;
  /** Metadata or log files that nothing needs, and that are old enough for clean-up. */
  readonly staleMetadataFiles?: Excess;
  readonly commitsSinceCheckpoint?: Excess & { readonly interval: number };
}
