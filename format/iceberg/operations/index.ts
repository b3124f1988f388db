import type { Refusal } from "../../errors";
import type { Plan, Work } from "../../plan";
import type { Change, ChangeKind, Table } from "../../table";
import { dataRefusal, writeRefusal } from "../commit/writability";
import type { TableSource } from "../source";
import { changePartitioning, setSortOrder } from "./partitioning";
import { type Base, type Edit, planEdit } from "./plans";
import { setProperties, unsetProperties } from "./properties";
import { createRef, dropRef, rollBack } from "./refs";
import { addColumns, alterColumn, dropColumns, renameColumn } from "./schema";

export function refusalOf(source: TableSource, kind: ChangeKind): Refusal | undefined {
  return writeRefusal(source) ?? (kind === "insert" || kind === "compact" ? dataRefusal(source) : undefined);
}

function editOf(
  source: TableSource,
  change: Exclude<Change, { kind: "insert" | "compact" }>,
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
  // Only these two move rows, and so only they load the engine.
  if (change.kind === "insert") return (await import("./insert")).planInsert(base, table, change, work);
  if (change.kind === "compact") return (await import("./compact")).planCompaction(base, change, work);
  return planEdit(base, (source, signal) => editOf(source, change, signal), work.signal);
}
