// The safety checks that apply to a change even when Spark makes it.
import { countText } from "../../base/display";
import { TableError, invalid } from "../../base/errors";
import { enclosingTable } from "../../common/table-folder";
import type { Inventory } from "../../model/inventory";
import {
  type Change,
  type ChangeKind,
  type OperationTraits,
  type OperationWith,
  traitsOf,
} from "../../model/operation-traits";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import {
  isRelative,
  fileName,
  joinLocation,
  normalizeLocation,
  parentLocation,
  relativeLocation,
} from "../../storage/location";
import { FORMATS } from "../../tables/formats";
import { type Identity, hadoopLocation } from "./routes";

const HOUR_MS = 3_600_000;

type CleanUp = OperationWith<{ deletesFiles: Exclude<OperationTraits["deletesFiles"], false> }>;

/** True where only Lakescope's own plan checks the cut-off time, and whose files lie in an Iceberg table's folder. */
const NEEDS_LOCAL_PLAN: Partial<Record<ChangeKind, boolean>> = {
  "remove-orphans": true,
  "expire-snapshots": true,
  // `ensureSafeToVacuum` checks the first, and Spark has no statement for the others.
  vacuum: false,
  "clean-log": false,
  "purge-quarantine": false,
  maintain: false,
} satisfies Record<CleanUp["kind"], boolean>;

export function removesFiles({ kind }: Change): boolean {
  return traitsOf(kind).deletesFiles !== false;
}

/** Throws if the table forbids the change. If Lakescope merely cannot make it itself, this returns the reason. */
export function ensureAllowed(table: Table, { kind }: Change): string | undefined {
  const refusal = table.refusal(kind);
  const mayPass = refusal?.isLimit === true && NEEDS_LOCAL_PLAN[kind] !== true;
  if (refusal === undefined || mayPass) return refusal?.message;
  throw new TableError({ code: "read-only", ...refusal });
}

/** Spark compares paths as text, so a folder to clean must be spelled as the table spells it. */
export function withRecordedLocation(change: Change, { location: root }: Identity): Change {
  if (change.kind !== "remove-orphans" || change.location === undefined) return change;
  const location = normalizeLocation(
    isRelative(change.location) ? joinLocation(root, change.location) : change.location,
  );
  if (location === root || relativeLocation(root, location) !== undefined)
    return { ...change, location: hadoopLocation(location) };
  throw invalid(
    `${change.location} is not under ${root}.`,
    "Give a folder under the table, or leave location out.",
  );
}

/** What Lakescope's own VACUUM checks, for a table on which it cannot be planned. */
async function ensureSafeToVacuum(
  table: Table,
  retainHours: number | undefined,
  inventory: Inventory,
): Promise<void> {
  const { root, files, filesOutside, retentionMs } = inventory;
  if ((retainHours ?? Infinity) * HOUR_MS < retentionMs) {
    throw invalid(
      `The table keeps removed files for ${countText(retentionMs / HOUR_MS, "hour")}, which readers and writers rely on.`,
      "Retain them at least that long, or lower delta.deletedFileRetentionDuration first.",
    );
  }
  const inner = files.flatMap(({ location }) => {
    const [folder, name] = [parentLocation(location), fileName(location)];
    const isCommit = FORMATS.some(
      (each) => each.markerFolder === fileName(folder) && each.isCommitFile(name),
    );
    return isCommit ? [parentLocation(folder)] : [];
  });
  const other = [...inner, await enclosingTable(table.storage, parentLocation(root))].find(
    (folder) => folder !== undefined && folder !== root,
  );
  if (other !== undefined) {
    throw invalid(
      `${root} shares its folder with another table, ${other}, whose files VACUUM would take for unused.`,
      "Give each table a folder of its own.",
    );
  }
  if (filesOutside > 0) {
    throw invalid(
      `The table names ${countText(filesOutside, "file")} outside ${root}, which may be files in its folder under another path.`,
      "Check those paths, and run VACUUM in Spark itself.",
    );
  }
}

/** Refuses the cases in which Lakescope's own clean-up would skip files. Spark's would delete them. */
export async function ensureSafeToClean(table: Table, change: Change, work: Work): Promise<void> {
  const inventory = await table.inventory(work);
  const { root, files, filesOutside } = inventory;
  const link = files.find(({ isLink }) => isLink === true);
  if (link !== undefined) {
    throw invalid(
      `${link.location} is a link, through which Spark could delete files outside the table.`,
      "Clean the table up here, which follows no link.",
    );
  }
  if (change.kind === "expire-snapshots" && filesOutside > 0) {
    throw invalid(
      `The table uses ${countText(filesOutside, "file")} outside ${root}, which Spark could delete.`,
      "Expire the snapshots here, which leaves such files alone.",
    );
  }
  if (change.kind === "vacuum" && table.refusal("vacuum") !== undefined)
    await ensureSafeToVacuum(table, change.retainHours, inventory);
}
