import { TableError } from "../../errors";
import type { Plan, Work } from "../../plan";
import type { Change, Table } from "../../table";
import { resolveVersion } from "../log/history";
import type { DeltaSource } from "../log/source";
import { dropConstraint, planAddConstraint } from "./constraints";
import { planEdit } from "./plans";
import { setProperties, unsetProperties } from "./properties";
import { type NOT_IN_DELTA, REFS, noPartitionEvolution, refusalOf } from "./refusals";
import { planRestore } from "./restore";
import { addColumns, alterColumn, dropColumns, renameColumn } from "./schema";

function ensureAllowed(
  source: DeltaSource,
  change: Change,
): asserts change is Exclude<Change, { kind: keyof typeof NOT_IN_DELTA }> {
  const refusal = "branch" in change && change.branch !== undefined ? REFS : refusalOf(source, change.kind);
  if (refusal !== undefined) throw new TableError({ code: "read-only", ...refusal });
}

/** Changes that move rows are imported where they are needed, because they load the engine. */
export async function planChange(
  source: DeltaSource,
  table: Table,
  change: Change,
  work: Work,
): Promise<Plan> {
  ensureAllowed(source, change);
  const { snapshot } = source;
  if (change.kind === "insert" || change.kind === "overwrite")
    await (await import("./time-zone")).ensureGeneratedInUtc(snapshot, work.signal);
  switch (change.kind) {
    case "overwrite":
      return (await import("./overwrite")).planOverwrite(source, table, change, work);
    case "insert":
      return (await import("./write-rows")).planInsert(source, table, change, work);
    case "repartition":
      return (await import("./write-rows")).planRepartition(source, change, work);
    case "delete":
    case "update":
    case "merge":
    case "revert":
    case "restore-rows":
      return (await import("./change-rows")).planRowChange(source, table, change, work);
    case "checkpoint":
      return (await import("../cleanup/checkpoint")).planCheckpoint(source, work);
    case "generate-manifests":
      return (await import("./generate")).planManifests(source);
    case "vacuum":
      return (await import("../cleanup/vacuum")).planVacuum(source, change, work);
    case "clean-log":
      return (await import("../cleanup/log")).planLogCleanUp(source, change, work);
    case "restore-quarantine":
    case "purge-quarantine":
      return (await import("../cleanup/quarantine")).planQuarantine(source, change, work);
    case "maintain":
      return (await import("../../maintain")).planMaintenance(table, change, work);
    case "rewrite-deletes":
      return (await import("./optimize")).planPurge(source, change, work);
    case "compact":
      return (await import("./optimize")).planOptimize(source, change, work);
    case "roll-back": {
      const plan = await planRestore(source, change, work.signal);
      const targetId = String(await resolveVersion(source, change.to, work.signal));
      return (await import("../../analysis/changes/going-back")).withLosses(plan, table, targetId, work);
    }
    case "add-constraint":
      return planAddConstraint(source, change, work);
    case "drop-constraint":
      return planEdit(source, dropConstraint(snapshot, change));
    case "add-columns":
      return planEdit(source, addColumns(snapshot, change));
    case "rename-column":
      return planEdit(source, renameColumn(snapshot, change));
    case "drop-columns":
      return planEdit(source, dropColumns(snapshot, change));
    case "alter-column":
      return planEdit(source, alterColumn(snapshot, change));
    case "set-properties":
      return planEdit(source, setProperties(snapshot, change));
    case "unset-properties":
      return planEdit(source, unsetProperties(snapshot, change));
    case "add-partition-field":
    case "drop-partition-field":
    case "replace-partition-field":
    case "set-partitioning":
      throw noPartitionEvolution(snapshot.metadata, change);
  }
}
