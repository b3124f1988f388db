// The snapshots and refs that one expiry removes, as the updates that commit it and as a preview.
import { invalid, notFound } from "../../../base/errors";
import type { OperationOf } from "../../../model/operation";
import { offerOf } from "../../../model/offer";
import type { Preview } from "../../../model/preview";
import type { ResultSet } from "../../../model/result";
import { timestampMsOf } from "../../../base/time";
import { bytesText, countText, durationText, instantText, listText, numberText } from "../../../base/display";
import { type FileUsage, bytesOf } from "../../../common/cleanup/file-usage";
import {
  SHARED_FILES,
  VERSIONS_LOST,
  amountText,
  fileListing,
  listingOf,
  removalFigures,
} from "../../../common/cleanup/plan";
import { type ChangePreview, countsResult } from "../../../common/plans";
import { type Update, documentAfter } from "../../commit/updates";
import { diffOf } from "../../commit/plans";
import type { Metadata, Snapshot } from "../../metadata/metadata";
import { newestFirst, operationOf, snapshotDescription } from "../../metadata/versions";
import type { TableSource } from "../../metadata/source";
import {
  MAX_REF_AGE,
  MAX_SNAPSHOT_AGE,
  type RetentionPolicy,
  keptUntilOf,
  snapshotAgeMs,
} from "../../metadata/retention";
import { type ReachableFiles, type Role, statisticsFiles } from "./reachable-files";
import { relativeLocation } from "../../../storage/location";

export interface Expiry {
  readonly cutoffMs: number;
  readonly droppedRefs: readonly string[];
  readonly keptUntil: ReadonlyMap<bigint, number>;
  /** Newest first. */
  readonly expired: readonly Snapshot[];
}

export function expiryOf(
  metadata: Metadata,
  change: OperationOf<"expire-snapshots">,
  policy: RetentionPolicy,
): Expiry {
  const { nowMs, droppedRefs } = policy;
  const cutoffMs =
    change.olderThan === undefined ? nowMs - snapshotAgeMs(metadata, nowMs) : timestampMsOf(change.olderThan);
  const keptUntil = keptUntilOf(metadata, policy);
  const heads = new Set(
    [...metadata.refs].flatMap(([name, ref]) => (droppedRefs.includes(name) ? [] : [ref.snapshotId])),
  );
  for (const id of (change.snapshotIds ?? []).map(BigInt)) if (!heads.has(id)) keptUntil.set(id, -Infinity);
  const expired = newestFirst(metadata).filter(({ id }) => (keptUntil.get(id) ?? Infinity) < cutoffMs);
  return { cutoffMs, droppedRefs, keptUntil, expired };
}

export function ensureExpirable(
  { snapshots, refs }: Metadata,
  ids: readonly string[],
  droppedRefs: readonly string[],
): void {
  for (const id of ids.map(BigInt)) {
    if (!snapshots.has(id))
      throw notFound(`The table has no snapshot ${id}.`, "SELECT * FROM t.snapshots lists them.");
    const [name, ref] =
      [...refs].find(([each, { snapshotId }]) => snapshotId === id && !droppedRefs.includes(each)) ?? [];
    if (ref !== undefined)
      throw invalid(
        `Snapshot ${id} cannot expire while the ${ref.type} ${name ?? ""} points at it.`,
        `Move or drop the ${ref.type} first.`,
      );
  }
}

export function updatesOf(
  source: TableSource,
  { expired, droppedRefs }: Pick<Expiry, "expired" | "droppedRefs">,
): Update[] {
  const ids = new Set(expired.map(({ id }) => id));
  return [
    ...droppedRefs.map((name): Update => ({ action: "remove-snapshot-ref", "ref-name": name })),
    ...statisticsFiles(source)
      .filter(({ snapshotId }) => ids.has(snapshotId))
      .map(({ kind, snapshotId }): Update => ({ action: `remove-${kind}`, "snapshot-id": snapshotId })),
    ...(ids.size === 0 ? [] : [{ action: "remove-snapshots", "snapshot-ids": [...ids] } as const]),
  ];
}

/** Beyond this many, a diff would be too long to open. */
const MAX_SNAPSHOTS_IN_DIFF = 500;

const RESULT_COLUMNS: Readonly<Record<Role, string>> = {
  data: "deleted_data_files_count",
  "position-deletes": "deleted_position_delete_files_count",
  "equality-deletes": "deleted_equality_delete_files_count",
  manifest: "deleted_manifest_files_count",
  "manifest-list": "deleted_manifest_lists_count",
  statistics: "deleted_statistics_files_count",
};

export function expiredText({ expired, droppedRefs }: Pick<Expiry, "expired" | "droppedRefs">): string {
  const snapshots = countText(expired.length, "snapshot");
  return droppedRefs.length === 0 ? snapshots : `${snapshots} and ${countText(droppedRefs.length, "ref")}`;
}

export function resultOf(files: readonly FileUsage[], roles: ReachableFiles["roles"]): ResultSet {
  const count = (role: string): number => files.filter(({ location }) => roles.get(location) === role).length;
  return countsResult(
    Object.fromEntries(Object.entries(RESULT_COLUMNS).map(([role, name]) => [name, count(role)])),
  );
}

/** Why an expiry that takes nothing keeps each snapshot. */
export function nothingExpiresText(
  { snapshots }: Metadata,
  { olderThan }: OperationOf<"expire-snapshots">,
  { cutoffMs }: Expiry,
  nowMs: number,
): string {
  if (snapshots.size === 0) return "No snapshot can expire: the table has none.";
  const young = [...snapshots.values()].filter(({ timestampMs }) => timestampMs >= cutoffMs).length;
  const retention =
    olderThan === undefined
      ? `The retention of ${durationText(nowMs - cutoffMs)} (${MAX_SNAPSHOT_AGE})`
      : `The cutoff of ${instantText(cutoffMs)}`;
  return [
    "No snapshot can expire.",
    young > 0 && `${retention} protects ${countText(young, "younger snapshot")}.`,
    young < snapshots.size &&
      `Branches, tags and the least number to retain keep ${countText(snapshots.size - young, "snapshot")} from before ${instantText(cutoffMs)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function tagOffer({ refs, properties }: Metadata, newest: Snapshot): Preview["offer"] {
  const day = `before-expiry-${new Date().toISOString().slice(0, 10)}`;
  const name = refs.has(day) ? `${day}-${newest.id}` : day;
  const at = { kind: "version", id: String(newest.id) } as const;
  // A tag is as old as its snapshot, so the table's maximum ref age could drop it at once.
  const maxRefAgeMs = properties.has(MAX_REF_AGE) ? Number.MAX_SAFE_INTEGER : undefined;
  return offerOf("Tag First…", { kind: "create-ref", type: "tag", name, at, maxRefAgeMs });
}

export function previewOf(
  source: TableSource,
  expiry: Expiry,
  files: readonly FileUsage[],
  reachable: ReachableFiles,
  notes: readonly string[],
): ChangePreview {
  const { metadata, root } = source;
  const { expired, droppedRefs, cutoffMs } = expiry;
  const outside = [...reachable.uses].filter(
    ([location, { keptUntil }]) => keptUntil < cutoffMs && relativeLocation(root, location) === undefined,
  );
  const data = files.filter(({ use }) => use?.category !== "metadata");
  const keptRefs = [...metadata.refs.keys()].filter((name) => !droppedRefs.includes(name));
  // The current snapshot can expire only after a planned compaction, which may keep some manifests and delete files.
  const isForecast = expired.some((snapshot) => snapshot === metadata.currentSnapshot);
  const atMost = isForecast ? "at most " : "";
  const columns = {
    snapshot_id: "long",
    committed_at: "timestamptz",
    operation: "string",
    changes: "string",
  };
  return {
    summary: `Expire ${expiredText(expiry)}, and delete ${atMost}${amountText(files)}.`,
    details: [
      `It frees ${atMost}${countText(bytesOf(files), "byte")}: ${bytesText(bytesOf(data))} in ${countText(data.length, "data or delete file")}, and the rest in metadata.`,
      isForecast
        ? "The snapshot that is current now is among them, once the compaction has replaced it."
        : `The table keeps ${numberText(metadata.snapshots.size - expired.length)} of ${countText(metadata.snapshots.size, "snapshot")}${keptRefs.length === 0 ? "" : `, with the heads of ${listText(keptRefs)}`}.`,
      ...(outside.length === 0
        ? []
        : [`Keeps ${countText(outside.length, "file")} outside the table's folder.`]),
    ],
    warnings: [
      "This cannot be undone: no query or rollback can reach an expired snapshot.",
      ...(droppedRefs.length === 0
        ? []
        : [`Drops the refs that are past their maximum age: ${listText(droppedRefs)}.`]),
      ...notes,
      ...(data.length === 0 ? [] : [SHARED_FILES]),
    ],
    diff:
      isForecast || expired.length > MAX_SNAPSHOTS_IN_DIFF
        ? undefined
        : diffOf(metadata.document, documentAfter(source, updatesOf(source, expiry))),
    figures: [
      { name: VERSIONS_LOST, after: expired.length },
      ...removalFigures(files).map((figure) => ({ ...figure, isEstimate: isForecast })),
    ],
    listing: fileListing("Files to delete", files),
    versionsLost: listingOf("Snapshots that expire", expired, columns, (snapshot) => [
      String(snapshot.id),
      new Date(snapshot.timestampMs).toISOString(),
      operationOf(snapshot),
      snapshotDescription(snapshot),
    ]),
    offer: expired[0] && tagOffer(metadata, expired[0]),
  };
}
