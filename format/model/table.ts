import type { FeatureUse } from "./feature-use";
import type { Survey } from "./pruning-report";
import type { Vitals } from "./health-metrics";
import type { Proposal, Rearrangement } from "./layout-proposal";
import type { Inventory } from "./inventory";
import type { Session } from "../engine/session/session";
import type { Refusal } from "../base/errors";
import type { Severity } from "./finding";
import type { History } from "./history";
import type { CatalogChange } from "./catalog-change";
import type { Operation, OperationOf, Term, VersionSelector } from "./operation";
import type { DocumentRef, OutlineNode, Page, PageRequest, TableDocument } from "./outline";
import type { Plan, Work } from "./plan";
import type { Scan, SourceRows } from "./scan";
import type { Field } from "./schema";
import type { Storage } from "../storage/storage";
import type { Value } from "./value";

export type FormatName = "iceberg" | "delta";

/** One commit: an Iceberg snapshot, or a Delta version. */
export interface TableVersion {
  /** In decimal. */
  readonly id: string;
  readonly timestampMs: number;
  readonly operation: string;
  /** What the commit did, in a few words: `+1,200 rows, +3 files`. */
  readonly description: string;
  readonly isCurrent: boolean;
  /** Whether the current version is this one or descends from it. */
  readonly isAncestor: boolean;
}

export interface TableRef {
  readonly name: string;
  readonly type: "branch" | "tag";
  readonly versionId: string;
}

/** The rows of a table at one version, and the schema to read them with. */
export interface TableState extends Scan {
  /** Absent when nothing has been committed yet. */
  readonly versionId?: string;
}

/** Rows that come from metadata, such as `t.snapshots`. */
export interface Inspection {
  readonly fields: readonly Field[];
  readonly rows: readonly (readonly Value[])[];
}

/** A field, with the changes that are legal for it, so that pickers offer nothing else. */
export interface ColumnChoices {
  readonly path: readonly string[];
  readonly type: string;
  readonly required: boolean;
  readonly comment?: string;
  /** Whether fields can be added under it. */
  readonly isStruct: boolean;
  /** False for the element, key or value of a collection, which cannot be renamed, moved or commented. */
  readonly isNamed: boolean;
  readonly canDrop: boolean;
  readonly canMakeOptional: boolean;
  /** Types that it may be widened to, as SQL writes them. */
  readonly widerTypes: readonly string[];
  /** Transforms that it may be partitioned or sorted by. */
  readonly transforms: readonly Term["transform"][];
}

export interface TableChoices {
  /** Every field at every depth, parents first. */
  readonly columns: readonly ColumnChoices[];
  /** Types that a new column may have, as SQL writes them. */
  readonly columnTypes: readonly string[];
  /** `text` is the term as SQL writes it: `day(event_ts)`. */
  readonly partitioning: readonly { readonly name: string; readonly text: string; readonly term: Term }[];
  /** As SQL writes it, or empty. */
  readonly sortOrder: string;
  /** CHECK constraints as `[name, condition]`. */
  readonly constraints: readonly (readonly [string, string])[];
  readonly properties: readonly (readonly [string, string])[];
  readonly knownProperties: readonly { readonly key: string; readonly description: string }[];
}

/** A change to a table that can be opened. */
export type Change = Exclude<
  Operation,
  CatalogChange | { kind: "create-table" | "convert-to-delta" | "repair" }
>;
export type ChangeKind = Change["kind"];

/** Written as an object, so that the compiler notices a kind that is missing. */
export const CHANGE_KINDS = Object.keys({
  insert: true,
  overwrite: true,
  delete: true,
  update: true,
  merge: true,
  upsert: true,
  "add-files": true,
  "set-identifier-fields": true,
  "fast-forward": true,
  "cherry-pick": true,
  "add-columns": true,
  "rename-column": true,
  "drop-columns": true,
  "alter-column": true,
  "add-partition-field": true,
  "drop-partition-field": true,
  "replace-partition-field": true,
  "set-partitioning": true,
  repartition: true,
  "set-sort-order": true,
  "add-constraint": true,
  "drop-constraint": true,
  "set-properties": true,
  "unset-properties": true,
  "create-ref": true,
  "drop-ref": true,
  "roll-back": true,
  revert: true,
  "restore-rows": true,
  compact: true,
  "rewrite-deletes": true,
  "rewrite-manifests": true,
  checkpoint: true,
  "generate-manifests": true,
  "expire-snapshots": true,
  "remove-orphans": true,
  vacuum: true,
  "clean-log": true,
  "restore-quarantine": true,
  "purge-quarantine": true,
  maintain: true,
  "adopt-copy": true,
} satisfies Record<ChangeKind, true>) as readonly ChangeKind[];

/** A table as it stood when it was opened. It never changes: open it again to see later commits. */
export interface Table {
  readonly format: FormatName;
  /** The folder or file that it was opened by. */
  readonly location: string;
  /** The folder that holds its files, and the way to them. */
  readonly root: string;
  readonly storage: Storage;
  /** Differs whenever anything about the table differs. */
  readonly revision: string;
  /** A few words for a list: `Iceberg v2`. */
  readonly description: string;
  /** Exact values as `[name, value]`: identity, location, how the current version was chosen. */
  readonly facts: readonly (readonly [string, string])[];
  /** The folder in which a commit makes a file appear. */
  readonly commitFolder: string;

  /** The table as it stands now, which is this same object if it has not changed. */
  reopen(): Promise<Table>;

  /** Newest first. */
  versions(page: PageRequest, signal: AbortSignal): Promise<Page<TableVersion>>;
  refs(): readonly TableRef[];
  history(): Promise<History>;
  stateAt(at: VersionSelector | undefined, signal: AbortSignal): Promise<TableState>;
  /** The rows that changed from one version to another, both included, with columns that say how and when. */
  changes(from: VersionSelector, to: VersionSelector | undefined, signal: AbortSignal): Promise<Scan>;
  /** Throws `not-found`, listing the names that exist, for any other name. */
  inspect(name: string, signal: AbortSignal): Promise<Inspection>;

  /** The children of the node that `path` addresses. The empty path is the table itself. */
  outline(path: readonly string[], page: PageRequest, signal: AbortSignal): Promise<Page<OutlineNode>>;
  document(ref: DocumentRef, signal: AbortSignal): Promise<TableDocument>;

  /** Every file under the table's folder, and why it is there. Throws if any part of the metadata cannot be read. */
  inventory(work: Work): Promise<Inventory>;
  /** What its health is judged by. It reads metadata only, and lists no folder of data. */
  vitals(work: Work): Promise<Vitals>;
  /** A version's data files, with what pruning makes of each. It reads metadata only. */
  survey(at: VersionSelector | undefined, work: Work): Promise<Survey>;
  /** How a full rewrite would lay out its rows. Throws, with the reason, for a layout that it cannot have. */
  rearrangement(proposal: Proposal): Promise<Rearrangement>;
  /** What it asks of the engines that read it or write to it. */
  features(work: Work): Promise<readonly FeatureUse[]>;

  /** Why no change of this kind can be made, or undefined if one can. Menus follow this. */
  refusal(kind: ChangeKind): Refusal | undefined;
  choices(): TableChoices;
  /** Throws, with the reason, for an illegal change. */
  plan(change: Change, work: Work): Promise<Plan>;
}

/** What the rest of the product needs from a table format. */
export interface TableFormat {
  readonly name: FormatName;
  /** The subfolder that marks a folder as one of this format's tables. */
  readonly markerFolder: string;
  /** Whether a file of this name in the marker folder is a commit. */
  isCommitFile(name: string): boolean;
  /** Whether the current version rests on a file of the marker folder. It parses none, as they may be damaged. */
  isCurrentFile(storage: Storage, root: string, file: string): Promise<boolean>;
  /** Returns `previous` itself when the table has not changed since it was opened. */
  open(storage: Storage, location: string, previous?: Table): Promise<Table>;
  planCreate(storage: Storage, location: string, operation: OperationOf<"create-table">): Plan;
  /** Creates the table with its first rows, in one commit. Without columns, `operation` takes those of the rows. */
  planCreateFilled(
    storage: Storage,
    location: string,
    operation: OperationOf<"create-table">,
    session: Session,
    rows: SourceRows,
  ): Promise<Plan>;
  /** The table may be too damaged to open. */
  planRepair(storage: Storage, root: string, operation: OperationOf<"repair">, work: Work): Promise<Plan>;
  /** Whether a repair can commit a document rule's fix, which takes a format that rewrites its document whole. */
  readonly appliesFixes: boolean;
  /** By rule, the severity of those of its findings that a repair can mend. */
  readonly repairedRules: Readonly<Record<string, Severity>>;
}
