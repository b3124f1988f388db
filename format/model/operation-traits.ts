// What each kind of operation does. Refusals, checks and the confirmation before files are deleted all read this table.
// It is separate from operation.ts, so that using it does not load that file's zod schemas.
import type { Operation, OperationKind, OperationOf } from "./operation";

export interface OperationTraits {
  /** What it is planned against. A `folder` holds no table yet, and a `damaged-table` may not open. */
  readonly target: "table" | "folder" | "damaged-table" | "catalog";
  /** `housekeeping` changes no row and no column of any version. */
  readonly changes: "data" | "columns" | "refs" | "definition" | "properties" | "housekeeping" | "names";
  /** How much of the table planning reads. A plan from the `definition` alone is cheap enough to make as one types. */
  readonly planReads: "definition" | "metadata" | "rows";
  /** Whether it commits data files or delete files. */
  readonly writesFiles: boolean;
  /** Whether it stores values that the table does not hold now, so that defaults and identity columns apply. */
  readonly writesValues: boolean;
  /** Whether it changes or removes rows, which an append-only table refuses. */
  readonly removesRows: boolean | "by-its-clauses";
  /** Deleting files cannot be undone, so it is confirmed first. */
  readonly deletesFiles: false | "always" | "unless-quarantined" | "from-quarantine";
}

const WRITES_NOTHING = {
  target: "table",
  writesFiles: false,
  writesValues: false,
  removesRows: false,
  deletesFiles: false,
} as const;

const REWRITE = { ...WRITES_NOTHING, changes: "data", planReads: "metadata", writesFiles: true } as const;
const APPEND = { ...REWRITE, writesValues: true } as const;
const ROW_CHANGE = { ...APPEND, planReads: "rows", removesRows: true } as const;
const COLUMNS = { ...WRITES_NOTHING, changes: "columns", planReads: "definition" } as const;
const REFS = { ...COLUMNS, changes: "refs" } as const;
const DEFINITION = { ...COLUMNS, changes: "definition" } as const;
const PROPERTIES = { ...COLUMNS, changes: "properties" } as const;
const METADATA = { ...DEFINITION, planReads: "metadata" } as const;
const HOUSEKEEPING = { ...METADATA, changes: "housekeeping" } as const;
const CATALOG = { ...METADATA, target: "catalog", changes: "names" } as const;

/** The compiler refuses a kind that is missing, and one that leaves a trait out. */
const TRAITS = {
  insert: APPEND,
  "add-files": APPEND,
  overwrite: ROW_CHANGE,
  delete: { ...ROW_CHANGE, writesValues: false },
  update: ROW_CHANGE,
  merge: { ...ROW_CHANGE, removesRows: "by-its-clauses" },
  upsert: ROW_CHANGE,
  revert: ROW_CHANGE,
  "restore-rows": { ...ROW_CHANGE, removesRows: false },
  compact: REWRITE,
  "rewrite-deletes": REWRITE,
  "replace-table": { ...ROW_CHANGE, changes: "definition" },
  repartition: { ...REWRITE, changes: "definition", removesRows: true },
  "rewrite-columns": { ...REWRITE, changes: "columns", planReads: "rows", removesRows: true },

  "add-columns": COLUMNS,
  "rename-column": COLUMNS,
  "drop-columns": COLUMNS,
  "alter-column": COLUMNS,
  "set-identifier-fields": METADATA,
  "add-partition-field": DEFINITION,
  "drop-partition-field": DEFINITION,
  "replace-partition-field": DEFINITION,
  "set-partitioning": DEFINITION,
  "set-sort-order": DEFINITION,
  "add-constraint": { ...DEFINITION, planReads: "rows" },
  "drop-constraint": DEFINITION,
  "set-properties": PROPERTIES,
  "unset-properties": PROPERTIES,

  "create-ref": REFS,
  "drop-ref": REFS,
  "fast-forward": REFS,
  "cherry-pick": { ...METADATA, changes: "data" },
  "publish-changes": { ...METADATA, changes: "data" },
  // Delta's RESTORE takes the schema back too.
  "roll-back": { ...METADATA, removesRows: true },

  "rewrite-manifests": HOUSEKEEPING,
  checkpoint: HOUSEKEEPING,
  "generate-manifests": HOUSEKEEPING,
  "expire-snapshots": { ...HOUSEKEEPING, deletesFiles: "always" },
  "clean-log": { ...HOUSEKEEPING, deletesFiles: "always" },
  "remove-orphans": { ...HOUSEKEEPING, deletesFiles: "unless-quarantined" },
  vacuum: { ...HOUSEKEEPING, deletesFiles: "unless-quarantined" },
  // Each of its steps is an operation, and is refused or allowed by its own traits.
  maintain: { ...HOUSEKEEPING, deletesFiles: "unless-quarantined" },
  "restore-quarantine": HOUSEKEEPING,
  "purge-quarantine": { ...HOUSEKEEPING, deletesFiles: "from-quarantine" },

  "adopt-copy": METADATA,
  "rewrite-table-path": HOUSEKEEPING,
  repair: { ...METADATA, target: "damaged-table" },
  "create-table": { ...APPEND, target: "folder", changes: "definition" },
  "convert-to-delta": { ...APPEND, target: "folder", changes: "definition" },
  "create-namespace": CATALOG,
  "drop-namespace": CATALOG,
  "register-table": CATALOG,
  "rename-table": CATALOG,
  "drop-table": CATALOG,
} as const satisfies Record<OperationKind, OperationTraits>;

export function traitsOf(kind: OperationKind): OperationTraits {
  return TRAITS[kind];
}

/** The operations that have all of these traits. */
export type OperationWith<Traits extends Partial<OperationTraits>> = OperationOf<
  { [Kind in OperationKind]: (typeof TRAITS)[Kind] extends Traits ? Kind : never }[OperationKind]
>;

/** A change to a table that can be opened. */
export type Change = OperationWith<{ target: "table" }>;
export type ChangeKind = Change["kind"];
/** Maintenance is made of other changes, so no format plans it. */
export type FormatChange = Exclude<Change, { kind: "maintain" }>;
export type CatalogChange = OperationWith<{ target: "catalog" }>;

export const CHANGE_KINDS = (Object.keys(TRAITS) as OperationKind[]).filter(
  (kind): kind is ChangeKind => TRAITS[kind].target === "table",
);

export function isChange(operation: Operation): operation is Change {
  return traitsOf(operation.kind).target === "table";
}

/** Whether a statement's source may add columns to its table. */
export function evolvesSchema(operation: Operation): boolean {
  if (operation.kind === "insert" && operation.schemaEvolution === true) return true;
  return "mergeSchema" in operation && operation.mergeSchema === true;
}

export function isCatalogChange(operation: Operation): operation is CatalogChange {
  return traitsOf(operation.kind).target === "catalog";
}

export function canQuarantine(
  operation: Operation,
): operation is OperationWith<{ deletesFiles: "unless-quarantined" }> {
  return traitsOf(operation.kind).deletesFiles === "unless-quarantined";
}
