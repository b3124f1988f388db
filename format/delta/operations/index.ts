import type { FormatChange } from "../../model/operation-traits";
import type { Plan } from "../../model/plan";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import { ensureNoRefusal } from "../../common/plans";
import { planEdit } from "../commit/plans";
import { type NOT_IN_DELTA, REFS, noPartitionEvolution, refusalOf } from "../commit/refusals";
import type { DeltaSource } from "../log/source";
import { planRestore } from "./rows/restore";
import { dropConstraint, planAddConstraint } from "./schema/constraints";
import { setProperties, unsetProperties } from "./schema/properties";
import { planColumnChange, withRewriteOffered } from "./schema/rewrite";
import { addColumns, alterColumn, dropColumns, renameColumn } from "./schema/schema";

function ensureAllowed(
  source: DeltaSource,
  change: FormatChange,
): asserts change is Exclude<FormatChange, { kind: keyof typeof NOT_IN_DELTA }> {
  const isOnBranch = "branch" in change && change.branch !== undefined;
  ensureNoRefusal("read-only", isOnBranch ? REFS : refusalOf(source, change.kind));
}

/** Changes that move rows are imported where they are needed, because they load the engine. */
export async function planChange(
  source: DeltaSource,
  table: Table,
  change: FormatChange,
  work: Work,
): Promise<Plan> {
  ensureAllowed(source, change);
  const { snapshot } = source;
  if (change.kind === "insert" || change.kind === "overwrite")
    await (await import("../constraints/time-zone")).ensureGeneratedInZone(snapshot, work);
  switch (change.kind) {
    case "overwrite":
      return (await import("./rows/overwrite")).planOverwrite(source, table, change, work);
    case "insert":
      return (await import("./rows/write-rows")).planInsert(source, table, change, work);
    case "replace-table":
      return (await import("./create/replace")).planReplace(source, table, change, work);
    case "repartition":
      return (await import("./rows/rewrite-table")).planRepartition(source, change, work);
    case "rewrite-columns":
      return (await import("./rows/rewrite-table")).planColumnRewrite(source, change, work);
    case "delete":
    case "update":
    case "merge":
    case "revert":
    case "restore-rows":
      return (await import("./rows/change-rows")).planRowChange(source, table, change, work);
    case "checkpoint":
      return (await import("./cleanup/checkpoint")).planCheckpoint(source, work);
    case "generate-manifests":
      return (await import("./cleanup/generate")).planManifests(source);
    case "vacuum":
      return (await import("./cleanup/vacuum")).planVacuum(source, change, work);
    case "clean-log":
      return (await import("./cleanup/log")).planLogCleanUp(source, change, work);
    case "restore-quarantine":
    case "purge-quarantine":
      return (await import("./cleanup/listing")).planQuarantine(source, change, work);
    case "rewrite-deletes":
      return (await import("./compaction/optimize")).planPurge(source, change, work);
    case "compact":
      return (await import("./compaction/optimize")).planOptimize(source, change, work);
    case "roll-back":
      return planRestore(source, change, work.signal);
    case "add-constraint":
      return planAddConstraint(source, change, work);
    case "drop-constraint":
      return planEdit(source, dropConstraint(snapshot, change));
    case "add-columns":
      return planEdit(source, addColumns(snapshot, change));
    case "rename-column":
      return planColumnChange(source, change, renameColumn);
    case "drop-columns":
      return planColumnChange(source, change, dropColumns);
    case "alter-column":
      return planColumnChange(source, change, alterColumn);
    case "set-properties":
      return withRewriteOffered(planEdit(source, setProperties(snapshot, change)), source, change.neededFor);
    case "unset-properties":
      return planEdit(source, unsetProperties(snapshot, change));
    case "add-partition-field":
    case "drop-partition-field":
    case "replace-partition-field":
    case "set-partitioning":
      throw noPartitionEvolution(snapshot.metadata, change);
  }
}
