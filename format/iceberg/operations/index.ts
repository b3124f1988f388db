import { type Refusal, TableError } from "../../errors";
import type { Plan, Work } from "../../plan";
import type { Change, ChangeKind, Table } from "../../table";
import { adoptionRefusal, dataRefusal, writeRefusal } from "../commit/writability";
import type { TableSource } from "../source";
import { changePartitioning, setSortOrder } from "./partitioning";
import { type Base, type Edit, planEdit } from "./plans";
import { setProperties, unsetProperties } from "./properties";
import { createRef, dropRef, rollBack } from "./refs";
import { addColumns, alterColumn, dropColumns, renameColumn } from "./schema";

const ROW_CHANGES = {
  message: "Lakescope cannot overwrite, update or delete the rows of an Iceberg table.",
  remedy: "Make the change with Spark or PyIceberg.",
};
const CONSTRAINTS = {
  message: "Iceberg has no CHECK constraints.",
  remedy: "Check the rows before writing them.",
};

const NOT_OFFERED = {
  overwrite: ROW_CHANGES,
  delete: ROW_CHANGES,
  update: ROW_CHANGES,
  "add-constraint": CONSTRAINTS,
  "drop-constraint": CONSTRAINTS,
  repartition: {
    message: "An Iceberg table does not need replacing to change its partitioning.",
    remedy: "Use ALTER TABLE t SET PARTITION SPEC (…), then compact the table.",
  },
} as const satisfies Partial<Record<ChangeKind, Refusal>>;

type Offered = Exclude<Change, { kind: keyof typeof NOT_OFFERED | "adopt-copy" }>;

export function refusalOf(source: TableSource, kind: ChangeKind): Refusal | undefined {
  if (kind === "adopt-copy") return adoptionRefusal(source);
  const never = (NOT_OFFERED as Partial<Record<ChangeKind, Refusal>>)[kind];
  return (
    writeRefusal(source) ??
    never ??
    (kind === "insert" || kind === "compact" ? dataRefusal(source) : undefined)
  );
}

function ensureAllowed(source: TableSource, change: Change): asserts change is Offered {
  const refusal = refusalOf(source, change.kind);
  if (refusal !== undefined) throw new TableError({ code: "read-only", ...refusal });
}

function editOf(
  source: TableSource,
  change: Exclude<Offered, { kind: "insert" | "compact" }>,
  signal: AbortSignal,
): Edit | Promise<Edit> {
  const { metadata } = source;
  switch (change.kind) {
    case "add-columns":
      return addColumns(metadata, change);
    case "rename-column":
      return renameColumn(metadata, change);
    case "drop-columns":
      return dropColumns(source, change, signal);
    case "alter-column":
      return alterColumn(metadata, change);
    case "add-partition-field":
    case "drop-partition-field":
    case "replace-partition-field":
    case "set-partitioning":
      return changePartitioning(metadata, change);
    case "set-sort-order":
      return setSortOrder(metadata, change);
    case "set-properties":
      return setProperties(metadata, change);
    case "unset-properties":
      return unsetProperties(metadata, change);
    case "create-ref":
      return createRef(metadata, change);
    case "drop-ref":
      return dropRef(metadata, change);
    case "roll-back":
      return rollBack(source, change, signal);
  }
}

export async function planChange(base: Base, table: Table, change: Change, work: Work): Promise<Plan> {
  if (change.kind === "adopt-copy") return (await import("../adoption/plan")).planAdoption(base.source, work);
  ensureAllowed(base.source, change);
  // Only these two move rows, and so only they load the engine.
  if (change.kind === "insert") return (await import("./insert")).planInsert(base, table, change, work);
  if (change.kind === "compact") return (await import("./compact")).planCompaction(base, change, work);
  return planEdit(base, (source, signal) => editOf(source, change, signal), work.signal);
}
