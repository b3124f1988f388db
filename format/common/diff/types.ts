// What diff, blame and the commit graph answer, as plain data. This file loads nothing, so that views can share it.
import type { CommitDetails, FileChange, CommitTotals } from "../../model/history";
import type { ChangedRows } from "../../model/preview";
import type { TableRef } from "../../model/version";

/** What was added has no `before`, and what was removed no `after`. */
export interface DefinitionChange {
  readonly subject: "column" | "property" | "setting";
  readonly name: string;
  readonly before?: string;
  readonly after?: string;
}

export interface FileTally {
  readonly dataFiles: number;
  readonly deleteFiles: number;
  readonly bytes: number;
}

/** What paired removed and added rows as updates. */
export type Pairing = Required<Pick<ChangedRows, "key" | "pairedBy">>;

export interface Diff extends Required<ChangedRows> {
  /** Absent before the first commit. */
  readonly from?: string;
  readonly to?: string;
  readonly definition: readonly DefinitionChange[];
  readonly files: {
    readonly added: FileTally;
    readonly removed: FileTally;
    /** How many data files had to be read. */
    readonly read: number;
    /** The first of those added and removed. */
    readonly list: readonly FileChange[];
  };
  readonly warnings: readonly string[];
}

/** With no key, each commit has a pairing of its own. */
export interface BlamedCommit extends Required<Omit<ChangedRows, "columns">> {
  readonly commit: CommitDetails;
}

export interface Blame extends Pick<ChangedRows, "columns">, Pairing {
  /** The condition that was searched for. */
  readonly where: string;
  /** Newest first. */
  readonly commits: readonly BlamedCommit[];
  /** Of the commits looked at: those that change no row, those that statistics ruled out, and those that were read. */
  readonly searched: { readonly passed: number; readonly ruledOut: number; readonly read: number };
  readonly warnings: readonly string[];
}

export interface GraphRow extends CommitDetails {
  /** The ancestors of the current version are in lane 0. */
  readonly lane: number;
  readonly refs: readonly Pick<TableRef, "name" | "type">[];
}

/** From a commit down its own lane, and over to its parent's at the end. Rows outside the page are moved to its edge. */
export interface GraphEdge {
  readonly fromRow: number;
  readonly fromLane: number;
  readonly toRow: number;
  readonly toLane: number;
}

export interface GraphPage {
  readonly total: number;
  readonly laneCount: number;
  readonly rows: readonly GraphRow[];
  readonly edges: readonly GraphEdge[];
}

export interface TrendPoint extends CommitTotals {
  /** Its row in the graph. */
  readonly row: number;
}
