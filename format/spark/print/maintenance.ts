// Compaction and clean-up, as Spark SQL.
import type { OperationOf } from "../../model/operation";
import type { OperationWith } from "../../model/operation-traits";
import { notInSpark, pathsSql, sparkText, untranslatable, words } from "./text";
import { type Translator, tableSql, callSql, mapSql } from "./translator";
import { sortFieldsSql } from "./definitions";
import { isRelative } from "../../storage/location";

type Rewrite = OperationOf<"compact" | "rewrite-deletes">;
type Maintenance =
  Rewrite | Exclude<OperationWith<{ changes: "housekeeping" }>, { kind: "rewrite-table-path" }>;

function orderSql(order: Exclude<OperationOf<"compact">["order"], "table" | undefined>): string {
  return "zorderBy" in order ? `zorder(${pathsSql(order.zorderBy)})` : sortFieldsSql(order.sortBy);
}

async function rewriteSql(translator: Translator, change: Rewrite): Promise<string> {
  if (change.kind === "compact" && change.applyDeletes !== undefined)
    throw notInSpark("compaction that goes by Health's limits", "Run the fixes that Health prints.");
  const where = change.where && (await translator.expression(change.where));
  const options = mapSql(change.options);
  const order = change.kind === "compact" ? change.order : undefined;
  if (translator.target.format === "iceberg") {
    const name = change.kind === "compact" ? "rewrite_data_files" : "rewrite_position_delete_files";
    return callSql(translator, name, {
      strategy: order && "'sort'",
      sort_order: typeof order === "object" ? sparkText(orderSql(order)) : undefined,
      options,
      where: where && sparkText(where),
    });
  }
  if (options !== undefined) throw notInSpark("options for a Delta table's compaction", "Leave them out.");
  const chosen = words(tableSql(translator.target), where && `WHERE ${where}`);
  if (change.kind === "rewrite-deletes") return `REORG TABLE ${chosen} APPLY (PURGE)`;
  if (order === undefined) return `OPTIMIZE ${chosen}`;
  if (order === "table" || "sortBy" in order) throw notInSpark("OPTIMIZE that sorts", "Use ZORDER BY.");
  return `OPTIMIZE ${chosen} ZORDER BY (${pathsSql(order.zorderBy)})`;
}

export function timestampSql(translator: Translator, text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  translator.needsZone();
  return `TIMESTAMP ${sparkText(text)}`;
}

export function maintenanceSql(translator: Translator, change: Maintenance): string | Promise<string> {
  // Spark would permanently delete the files that were meant to be quarantined.
  if ("quarantine" in change && change.quarantine === true)
    throw notInSpark("quarantine", "Delete the files instead.");
  switch (change.kind) {
    case "compact":
    case "rewrite-deletes":
      return rewriteSql(translator, change);
    case "rewrite-manifests":
      return callSql(translator, "rewrite_manifests", { spec_id: change.specId?.toString() });
    case "expire-snapshots":
      return callSql(translator, "expire_snapshots", {
        older_than: timestampSql(translator, change.olderThan),
        retain_last: change.retainLast?.toString(),
        snapshot_ids: change.snapshotIds && `array(${change.snapshotIds.map((id) => `${id}L`).join(", ")})`,
      });
    case "remove-orphans":
      // Spark would start from its own working folder, and delete what it found there.
      if (change.location !== undefined && isRelative(change.location))
        throw untranslatable("a location that is relative to the table");
      return callSql(translator, "remove_orphan_files", {
        older_than: timestampSql(translator, change.olderThan),
        location: change.location && sparkText(change.location),
        dry_run: change.dryRun?.toString(),
      });
    case "vacuum":
      return words(
        "VACUUM",
        tableSql(translator.target),
        change.retainHours !== undefined && `RETAIN ${change.retainHours} HOURS`,
        change.dryRun && "DRY RUN",
      );
    case "generate-manifests":
      return `GENERATE symlink_format_manifest FOR TABLE ${tableSql(translator.target)}`;
    case "checkpoint":
    case "clean-log":
      throw notInSpark("statement for checkpoints and log clean-up, which it does as it commits");
    case "restore-quarantine":
    case "purge-quarantine":
      throw notInSpark("quarantine");
    case "maintain":
      throw notInSpark("statement that runs every step of maintenance", "Run the steps one by one.");
  }
}
