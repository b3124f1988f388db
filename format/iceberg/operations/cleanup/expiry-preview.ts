// The preview and the result of an expiry.
import { type FileUsage, bytesOf } from "../../../common/cleanup/file-usage";
import { offerOf } from "../../../model/offer";
import { SHARED_FILES, amountText, listingOf } from "../../../common/cleanup/plan";
import { countsResult } from "../../../common/results";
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
): Preview {
  const { metadata, root } = source;
  const { expired, droppedRefs, cutoffMs } = expiry;
  const outside = [...reachable.uses].filter(
    ([location, { keptUntil }]) => keptUntil < cutoffMs && relativeLocation(root, location) === undefined,
  );
  const data = files.filter(({ use }) => use?.category !== "metadata");
  const keptRefs = [...metadata.refs.keys()].filter((name) => !droppedRefs.includes(name));
  const after = (): Parameters<typeof diffOf>[1] =>
    applyUpdates(metadata, recordedPath(source, source.metadataFile), updatesOf(source, expiry));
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
      isForecast || expired.length > MOST_SNAPSHOTS_IN_DIFF ? undefined : diffOf(metadata.document, after()),
    listing: listingOf("Snapshots that expire", expired, columns, (snapshot) => [
      String(snapshot.id),
      new Date(snapshot.timestampMs).toISOString(),
      operationOf(snapshot),
      snapshotDescription(snapshot),
    ]),
    offer: expired[0] && tagOffer(metadata, expired[0]),
    changesTable: true,
  };
}
