// A partitioning or sort order that a table could be rewritten with, for what-if estimates.
import type { ColumnStatistics, RowLayout, WriteOptions } from "./file-layout";
import type { PartitionFieldDefinition, SortFieldDefinition } from "./operation";
import type { Predicate } from "./predicate";
import type { Field, Scalar } from "./schema";

export interface LayoutProposal {
  /** Absent for the table's own. Empty for none. */
  readonly partitionBy?: readonly PartitionFieldDefinition[];
  /** Absent for the table's own, unless there is a Z-order. Empty for none. */
  readonly sortBy?: readonly SortFieldDefinition[];
  readonly zorderBy?: readonly (readonly string[])[];
  /** Absent for the table's own. */
  readonly targetFileBytes?: number;
}

/** A file that a rewrite would write. */
export interface ProposedFile {
  /** One value for each of the layout's partition keys. */
  readonly partition: readonly (Scalar | null)[];
  /** By field id, for the columns that the filters name. */
  readonly statistics: ReadonlyMap<number, ColumnStatistics>;
}

/** A proposal that has been validated against one table, and bound to its columns. */
export interface ProposedLayout {
  readonly layout: RowLayout;
  /** Whether a Z-order ranks values within each partition, and not over the whole table. */
  readonly ranksByPartition: boolean;
  /** The columns that a rewrite reads. */
  readonly fields: readonly Field[];
  readonly targetBytes: number;
  /** How the rewrite would write its files. */
  readonly writing: WriteOptions;
  /** The statements that would apply the layout to the table `t`. */
  readonly statements: readonly string[];
  /** Such as `region=eu`. */
  partitionName(values: ProposedFile["partition"]): string;
  /** Whether a scan would read the file, given the statistics that the table keeps. */
  reads(file: ProposedFile, filter: Predicate): boolean;
}

/** A proposal as typed. Each list is SQL, such as `day(ts), region`: empty for none, absent for the table's own. */
export interface ProposalText {
  readonly partitionBy?: string;
  readonly sortBy?: string;
  readonly zorderBy?: string;
  /** Such as `128MB`. */
  readonly targetSize?: string;
}
