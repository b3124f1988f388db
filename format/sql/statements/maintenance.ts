// Statements and procedures that compact and clean a table.
import { invalid } from "../../base/errors";
import type { Operation, OperationOf } from "../../model/operation";
import { Cursor } from "../cursor";
import { type Arguments, type Procedure, snapshotId } from "./arguments";
import { readSortField } from "./definitions";

type Order = OperationOf<"compact">["order"];

function readZOrder(cursor: Cursor): Order {
  return { zorderBy: cursor.looseList(() => cursor.path()) };
}

function orderOf({ text }: Arguments): Order {
  const [strategy, order] = [text("strategy")?.toLowerCase(), text("sort_order")];
  if (strategy !== undefined && strategy !== "binpack" && strategy !== "sort")
    throw invalid(`There is no strategy named ${strategy}.`, "Write binpack or sort.");
  if (order === undefined) return strategy === "sort" ? "table" : undefined;
  if (strategy === "binpack")
    throw invalid("The binpack strategy takes no sort_order.", "Write strategy => 'sort'.");
  const cursor = new Cursor(order);
  const isZOrder = cursor.peek(1)?.text === "(" && cursor.accept("ZORDER");
  const parsed = isZOrder ? readZOrder(cursor) : { sortBy: cursor.list(readSortField) };
  cursor.expectEnd();
  return parsed;
}

function onBatch(kind: "restore-quarantine" | "purge-quarantine"): Procedure {
  return { parameters: ["batch"], build: ({ text }) => ({ kind, batch: text("batch") }) };
}

// The arguments that only tune a cluster, such as stream_results, are taken and have no effect.
export const MAINTENANCE_PROCEDURES: Readonly<Record<string, Procedure>> = {
  rewrite_data_files: {
    parameters: ["strategy", "sort_order", "options", "where"],
    build: (given) => ({
      kind: "compact",
      order: orderOf(given),
      where: given.text("where"),
      options: given.pairs("options"),
    }),
  },
  rewrite_position_delete_files: {
    parameters: ["options", "where"],
    build: ({ text, pairs }) => ({
      kind: "rewrite-deletes",
      where: text("where"),
      options: pairs("options"),
    }),
  },
  rewrite_manifests: {
    parameters: ["use_caching", "spec_id", "sort_by"],
    build({ wholeNumber, refuse }) {
      refuse("sort_by");
      return { kind: "rewrite-manifests", specId: wholeNumber("spec_id", 0) };
    },
  },
  expire_snapshots: {
    parameters: [
      "older_than",
      "retain_last",
      "max_concurrent_deletes",
      "stream_results",
      "snapshot_ids",
      "clean_expired_metadata",
    ],
    build({ text, wholeNumber, list, flag, refuse }) {
      if (flag("clean_expired_metadata") === true) refuse("clean_expired_metadata");
      return {
        kind: "expire-snapshots",
        olderThan: text("older_than"),
        retainLast: wholeNumber("retain_last", 1),
        snapshotIds: list("snapshot_ids")?.map(snapshotId),
      };
    },
  },
  remove_orphan_files: {
    parameters: [
      "older_than",
      "location",
      "dry_run",
      "max_concurrent_deletes",
      "file_list_view",
      "equal_schemes",
      "equal_authorities",
      "prefix_mismatch_mode",
      "prefix_listing",
      "stream_results",
      "quarantine",
    ],
    build({ text, flag, refuse }) {
      refuse("file_list_view", "equal_schemes", "equal_authorities", "prefix_mismatch_mode");
      return {
        kind: "remove-orphans",
        olderThan: text("older_than"),
        location: text("location"),
        dryRun: flag("dry_run"),
        quarantine: flag("quarantine"),
      };
    },
  },
  checkpoint: { parameters: [], build: () => ({ kind: "checkpoint" }) },
  clean_log: {
    parameters: ["dry_run"],
    build: ({ flag }) => ({ kind: "clean-log", dryRun: flag("dry_run") }),
  },
  restore_quarantine: onBatch("restore-quarantine"),
  purge_quarantine: onBatch("purge-quarantine"),
  maintain: {
    parameters: ["tag", "quarantine"],
    build: ({ text, flag }) => ({ kind: "maintain", tag: text("tag"), quarantine: flag("quarantine") }),
  },
};

export function readOptimize(cursor: Cursor): Operation {
  const where = cursor.accept("WHERE") ? cursor.expression("ZORDER BY") : undefined;
  return { kind: "compact", where, order: cursor.accept("ZORDER BY") ? readZOrder(cursor) : undefined };
}

export function readReorg(cursor: Cursor): Operation {
  const where = cursor.accept("WHERE") ? cursor.expression("APPLY") : undefined;
  cursor.expect("APPLY");
  cursor.enclosedList(() => cursor.expect("PURGE"));
  return { kind: "rewrite-deletes", where };
}

/** The modifiers may come in any order. */
export function readVacuum(cursor: Cursor): Operation {
  let vacuum: OperationOf<"vacuum"> = { kind: "vacuum" };
  for (;;) {
    if (vacuum.retainHours === undefined && cursor.accept("RETAIN")) {
      vacuum = { ...vacuum, retainHours: Number(cursor.take("a number of hours", "number")) };
      cursor.expect("HOURS");
    } else if (cursor.accept("QUARANTINE")) vacuum = { ...vacuum, quarantine: true };
    else if (cursor.accept("DRY RUN")) vacuum = { ...vacuum, dryRun: true };
    else if (!cursor.accept("FULL")) return vacuum;
  }
}
