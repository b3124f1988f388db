// An expiry, as people and scripts see it.
import { type FileUsage, bytesOf } from "../../../common/cleanup/file-usage";
import { offerOf } from "../../../model/offer";
import { SHARED_FILES, amountText, listingOf } from "../../../common/cleanup/plan";
import { bytesText, countText, listText, numberText } from "../../../base/display";
import type { Preview, ResultSet } from "../../../model/plan";
import { relativeLocation } from "../../../storage/location";
import { applyUpdates } from "../../commit/updates";
import type { Metadata, Snapshot } from "../../metadata/metadata";
import { operationOf, snapshotDescription } from "../../metadata/versions";
import { diffOf } from "../../commit/plans";
import { type TableSource, recordedPath } from "../../metadata/source";
import { type Expiry, updatesOf } from "./expired-snapshots";
import { MAX_REF_AGE } from "../../metadata/retention";
import type { ReachableFiles, Role } from "./reachable-files";

/** Beyond this many, a diff would be too long to open. */
const MOST_SNAPSHOTS_IN_DIFF = 500;

const RESULT_COLUMNS: Readonly<Record<Role, string>> = {
  data: "deleted_data_files_count",
  "position-deletes": "deleted_position_delete_files_count",
  "equality-deletes": "deleted_equality_delete_files_count",
  manifest: "deleted_manifest_files_count",
  "manifest-list": "deleted_manifest_lists_count",
  statistics: "deleted_statistics_files_count",
};

export function lossText({ lost, droppedRefs }: Pick<Expiry, "lost" | "droppedRefs">): string {
  const snapshots = countText(lost.length, "snapshot");
  return droppedRefs.length === 0 ? snapshots : `${snapshots} and ${countText(droppedRefs.length, "ref")}`;
}

export function resultOf(files: readonly FileUsage[], roles: ReachableFiles["roles"]): ResultSet {
  const count = (role: string): number => files.filter(({ location }) => roles.get(location) === role).length;
  return {
    columns: Object.values(RESULT_COLUMNS).map((name) => ({ name, type: "long" })),
    rows: [Object.keys(RESULT_COLUMNS).map((role) => String(count(role)))],
  };
}

function tagOffer({ refs, properties }: Metadata, newest: Snapshot): Preview["offer"] {
  const day = `before-expiry-${new Date().toISOString().slice(0, 10)}`;
  const name = refs.has(day) ? `${day}-${newest.id}` : day;
  const at = { kind: "version", id: String(newest.id) } as const;
  // A tag is as old as its snapshot, so the table's limit on refs could drop it at once.
  const maxRefAgeMs = properties.has(MAX_REF_AGE) ? Number.MAX_SAFE_INTEGER : undefined;
  return offerOf("Tag First…", { kind: "create-ref", type: "tag", name, at, maxRefAgeMs });
}

export function previewOf(
  source: TableSource,
  expiry: Expiry,
  files: readonly FileUsage[],
  reach: ReachableFiles,
  notes: readonly string[],
): Preview {
  const { metadata, root } = source;
  const { lost, droppedRefs, cutoffMs } = expiry;
  const outside = [...reach.uses].filter(
    ([location, { keptUntil }]) => keptUntil < cutoffMs && relativeLocation(root, location) === undefined,
  );
  const data = files.filter(({ use }) => use?.category !== "metadata");
  const holders = [...metadata.refs.keys()].filter((name) => !droppedRefs.includes(name));
  const after = (): Parameters<typeof diffOf>[1] =>
    applyUpdates(metadata, recordedPath(source, source.metadataFile), updatesOf(source, expiry));
  // Only a compaction that is yet to run can free the current snapshot, and it may keep some manifests and deletes.
  const isForecast = lost.some((snapshot) => snapshot === metadata.currentSnapshot);
  const atMost = isForecast ? "at most " : "";
  const columns = {
    snapshot_id: "long",
    committed_at: "timestamptz",
    operation: "string",
    changes: "string",
  };
  return {
    summary: `Expire ${lossText(expiry)}, and delete ${atMost}${amountText(files)}.`,
    details: [
      `It frees ${atMost}${countText(bytesOf(files), "byte")}: ${bytesText(bytesOf(data))} in ${countText(data.length, "data or delete file")}, and the rest in metadata.`,
      isForecast
        ? "The snapshot that is current now is among them, once the compaction has replaced it."
        : `The table keeps ${numberText(metadata.snapshots.size - lost.length)} of ${countText(metadata.snapshots.size, "snapshot")}${holders.length === 0 ? "" : `, with the heads of ${listText(holders)}`}.`,
      ...(outside.length === 0
        ? []
        : [`Left alone, for lying outside the table's folder: ${countText(outside.length, "file")}.`]),
    ],
    warnings: [
      "This cannot be undone: no query or rollback can reach an expired snapshot.",
      ...(droppedRefs.length === 0 ? [] : [`Past their age, and so dropped: ${listText(droppedRefs)}.`]),
      ...notes,
      ...(data.length === 0 ? [] : [SHARED_FILES]),
    ],
    diff: isForecast || lost.length > MOST_SNAPSHOTS_IN_DIFF ? undefined : diffOf(metadata.document, after()),
    listing: listingOf("Snapshots that expire", lost, columns, (snapshot) => [
      String(snapshot.id),
      new Date(snapshot.timestampMs).toISOString(),
      operationOf(snapshot),
      snapshotDescription(snapshot),
    ]),
    offer: lost[0] && tagOffer(metadata, lost[0]),
    changesTable: true,
  };
}
