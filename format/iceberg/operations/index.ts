import type { Refusal } from "../../base/errors";
import { inEditor } from "../../base/remedy-actions";
import {
  type ChangeKind,
  type FormatChange,
  type OperationWith,
  traitsOf,
} from "../../model/operation-traits";
import { totalsFigures } from "../../common/rows/figures";
import { summaryTotals } from "../views/totals";
import { type Plan, withRollbackTarget } from "../../model/plan";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import { ensureNoRefusal } from "../../common/plans";
import { type CommitBase, type Edit, planEdit } from "../commit/plans";
import { adoptionRefusal, dataRefusal, featureRefusal, writeRefusal } from "../commit/writability";
import type { TableSource } from "../metadata/source";
import { cleanUpRefusal } from "./cleanup/refusals";
import { fastForward, planCherryPick, planPublication } from "./refs/branches";
import { createRef, dropRef, rollBack, rollBackTarget } from "./refs/refs";
import { addColumns, alterColumn, dropColumns, renameColumn, setIdentifierFields } from "./schema/schema";
import { changePartitioning, setSortOrder } from "./schema/partitioning";
import { setProperties, unsetProperties } from "./schema/properties";

const CONSTRAINTS = {
  message: "Iceberg has no CHECK constraints.",
  remedy: "Check the rows before writing them.",
};

const NOT_OFFERED = {
  "add-constraint": CONSTRAINTS,
  "drop-constraint": CONSTRAINTS,
  vacuum: {
    message: "Iceberg has no VACUUM.",
    remedy: "Use CALL system.expire_snapshots('t'), then CALL system.remove_orphan_files('t').",
    ...inEditor("expireSnapshots", "Expire its snapshots, then remove orphan files."),
  },
  checkpoint: {
    message: "Iceberg has no checkpoints.",
    remedy: "Use CALL system.rewrite_manifests('t').",
    ...inEditor("rewriteManifests", "Rewriting its manifests makes planning quicker."),
  },
  "generate-manifests": {
    message: "Only Delta tables have symlink manifests.",
    remedy: "Read the table with the engine's own Iceberg connector.",
  },
  "clean-log": {
    message: "Iceberg has no log to clean.",
    remedy: "Set write.metadata.delete-after-commit.enabled to delete old metadata files at each commit.",
  },
  repartition: {
    message: "An Iceberg table does not need replacing to change its partitioning.",
    remedy: "Use ALTER TABLE t SET PARTITION SPEC (…), then compact the table.",
    ...inEditor("setPartitioning", "Set its partitioning, then compact the table."),
  },
  "rewrite-columns": {
    message: "An Iceberg table renames, drops and widens columns with no upgrade and no rewrite.",
    remedy: "Leave out WITH REWRITE.",
  },
} as const satisfies Partial<Record<ChangeKind, Refusal>>;

type Offered = Exclude<FormatChange, { kind: keyof typeof NOT_OFFERED | "adopt-copy" }>;

/** The changes that only edit the metadata file. */
type MetadataEdit = Exclude<
  Offered,
  OperationWith<{ changes: "data" | "housekeeping" }> | { kind: "replace-table" }
>;

export function refusalOf(source: TableSource, kind: ChangeKind): Refusal | undefined {
  if (kind === "adopt-copy") return adoptionRefusal(source);
  // It only reads the table.
  if (kind === "rewrite-table-path") return featureRefusal(source);
  const notOffered = (NOT_OFFERED as Partial<Record<ChangeKind, Refusal>>)[kind];
  return (
    writeRefusal(source) ??
    notOffered ??
    cleanUpRefusal(source, kind) ??
    (traitsOf(kind).writesFiles ? dataRefusal(source) : undefined)
  );
}

function ensureAllowed(source: TableSource, change: FormatChange): asserts change is Offered {
  ensureNoRefusal("read-only", refusalOf(source, change.kind));
}

function editOf(source: TableSource, change: MetadataEdit, signal: AbortSignal): Edit | Promise<Edit> {
  const { metadata } = source;
  switch (change.kind) {
    case "add-columns":
      return addColumns(metadata, change);
    case "rename-column":
      return renameColumn(metadata, change);
    case "drop-columns":
      return dropColumns(source, change, signal);
    case "alter-column":
      return alterColumn(source, change, signal);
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
    case "set-identifier-fields":
      return setIdentifierFields(metadata, change);
    case "fast-forward":
      return fastForward(metadata, change);
    case "roll-back":
      return rollBack(source, change, signal);
  }
}

export async function planChange(
  base: CommitBase,
  table: Table,
  change: FormatChange,
  work: Work,
): Promise<Plan> {
  if (change.kind === "adopt-copy") return (await import("./adoption/plan")).planAdoption(base.source, work);
  ensureAllowed(base.source, change);
  // Changes that move rows are imported where they are needed, because they load the engine.
  switch (change.kind) {
    case "insert":
      return (await import("./rows/insert")).planInsert(base, table, change, work);
    case "overwrite":
      return (await import("./rows/overwrite")).planOverwrite(base, table, change, work);
    case "replace-table":
      return (await import("./create/replace")).planReplace(base, table, change, work);
    case "upsert":
      return (await import("./rows/upsert")).planUpsert(base, table, change, work);
    case "delete":
    case "update":
    case "merge":
    case "revert":
    case "restore-rows":
      return (await import("./rows/change-rows")).planRowChange(base, table, change, work);
    case "add-files":
      return (await import("./rows/add-files")).planAddFiles(base, change, work);
    case "compact":
      return (await import("./compaction/compact")).planCompaction(base, change, work);
    case "rewrite-deletes":
      return (await import("./compaction/rewrite-deletes")).planDeleteRewrite(base, change, work);
    case "rewrite-manifests":
      return (await import("./compaction/rewrite-manifests")).planManifestRewrite(base, change, work);
    case "expire-snapshots":
      return (await import("./cleanup/expiry")).planExpiry(base, change, work);
    case "remove-orphans":
      return (await import("./cleanup/orphans")).planOrphanRemoval(base, change, work);
    case "restore-quarantine":
    case "purge-quarantine":
      return (await import("./cleanup/listing")).planQuarantine(base, change, work);
    case "roll-back": {
      const plan = await planEdit(base, (source, signal) => editOf(source, change, signal), work.signal);
      const { metadata } = base.source;
      const target = rollBackTarget(metadata, change);
      const figures = totalsFigures(summaryTotals(metadata.currentSnapshot), summaryTotals(target));
      return withRollbackTarget(plan, String(target.id), figures);
    }
    case "rewrite-table-path":
      return (await import("./table-path/plan")).planPathRewrite(base.source, change, work);
    case "publish-changes":
      return planPublication(base, change, work);
    case "cherry-pick":
      return planCherryPick(base, change, work);
    default:
      return planEdit(base, (source, signal) => editOf(source, change, signal), work.signal);
  }
}
