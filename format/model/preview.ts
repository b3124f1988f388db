// What a change will do, as plain data that each front end draws in its own way.
import type { Offer } from "../base/errors";
import type { Operation } from "./operation";
import type { ResultColumn, ResultSet } from "./result";
import type { Cell } from "./value";
import type { VersionRange } from "./version";

/** What the user sees and approves before a change is applied. */
export interface Preview {
  /** One sentence: what will happen. */
  readonly summary: string;
  /** Further facts, a line each: files, bytes, partitions. */
  readonly details: readonly string[];
  /** What is lost, or what the user should check. */
  readonly warnings: readonly string[];
  /** The table's metadata before and after, as formatted JSON. Long histories are cut to their ends. */
  readonly diff?: { readonly before: string; readonly after: string };
  /** The few totals that the change is about, such as rows, files and bytes. */
  readonly figures?: readonly Figure[];
  /** The counts of the rows that change, and the first few. The plan's `readRows` gives the rest. */
  readonly rows?: ChangedRows;
  /** Parts of the table before and after, such as its columns. The part that was asked for comes first. */
  readonly comparisons?: readonly Comparison[];
  /** How the sizes of the data files are spread, from the smallest band up. */
  readonly fileSizes?: readonly SizeBand[];
  /** The snapshots or files that are removed. */
  readonly listing?: Listing;
  /** The versions that can no longer be read afterwards, if `listing` is not those. */
  readonly versionsLost?: Listing;
  /** The versions whose diff shows every row that is lost. */
  readonly compare?: VersionRange;
  /** The bytes of table files that the change reads. They decide whether to suggest running it on Spark. */
  readonly bytesRead?: number;
  /** Something worth doing first, such as tagging what would be lost. */
  readonly offer?: Offer<Operation>;
  /** Another way to the same end, such as one that needs no upgrade. Taking it discards this change. */
  readonly alternative?: Offer<Operation>;
  /** False when the table is already in the requested state, so that applying commits nothing. */
  readonly changesTable: boolean;
  /** The same change as statements for Spark. */
  readonly sparkSql?: string;
  /** Why there is no `sparkSql`. */
  readonly sparkRefusal?: string;
  /** Whether a configured Spark could make the change instead. */
  readonly canRunOnSpark?: boolean;
  /** Present when applying runs the change on Spark. */
  readonly engine?: "spark";
}

/** A total before and after. One that is only an amount, such as the bytes that are freed, has no `before`. */
export interface Figure {
  /** Such as `Data files`. */
  readonly name: string;
  readonly unit?: "bytes";
  readonly before?: number;
  readonly after: number;
  /** Whether `after` is known only once the files are written. */
  readonly isEstimate?: boolean;
}

export interface ChangedRow {
  readonly change: "inserted" | "deleted" | "updated";
  /** The row as it is afterwards, or for a deleted one as it was. */
  readonly cells: readonly Cell[];
  /** For an update: the row as it was, and the positions of the cells that differ. */
  readonly before?: readonly Cell[];
  readonly changed?: readonly number[];
}

export interface ChangedRows {
  readonly inserted: number;
  readonly deleted: number;
  readonly updated: number;
  /** The columns that updates are paired by. With none, an update is a delete and an insert. */
  readonly key: readonly string[];
  /** What paired them: the first of these that there is. Absent if the change itself says which row becomes which. */
  readonly pairedBy?: "key" | "identifier-fields" | "row-id" | "unique-column" | "none";
  readonly columns: readonly ResultColumn[];
  /** The first few changed rows. */
  readonly rows: readonly ChangedRow[];
}

/** A row with no `change` stays as it is. */
export type PreviewRow = ChangedRow | { readonly change?: undefined; readonly cells: readonly Cell[] };

export interface Comparison {
  /** Such as `Columns`. */
  readonly title: string;
  readonly columns: readonly ResultColumn[];
  readonly rows: readonly PreviewRow[];
  /** What a reader must know, such as that the sizes afterwards are estimates, or that the list is cut. */
  readonly note?: string;
}

/** How many data files are of a size from `fromBytes` up to the next band's. */
export interface SizeBand {
  readonly fromBytes: number;
  readonly before: number;
  readonly after: number;
}

/** A planner lists everything. The plan store hands a front end only the first rows, and sets `total`. */
export interface Listing extends ResultSet {
  readonly title: string;
  readonly total?: number;
}
