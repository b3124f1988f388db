// Validates a cherry-pick against the current main, and works out the change to commit.
import { invalid, present } from "../../../base/errors";
import { fileName } from "../../../storage/location";
import type { SnapshotChange } from "../../commit/summary";
import type { ManifestEntry } from "../../manifests/model";
import { readSnapshotChanges } from "../../manifests/read";
import { type Metadata, type Snapshot, ancestorsOf } from "../../metadata/metadata";
import { isUnpartitioned } from "../../metadata/partitioning";
import { type TableSource, specWithId } from "../../metadata/source";
import { resolveVersion } from "../../metadata/versions";
import { partitionKeyOf } from "../../scan/delete-index";
import { type LiveFiles, readLiveFiles, unneededDeletes } from "../../scan/live-files";
import { ensureUsable } from "./refs";

const SOURCE_ID = "source-snapshot-id";
export const STAGED_WAP_ID = "wap.id";
const PUBLISHED_WAP_ID = "published-wap-id";

const REDO_REMEDY = "Run the statement that made it again, on main.";

export interface CherryPick {
  readonly snapshot: Snapshot;
  /** Absent when the snapshot is a child of the current one, so that main only has to move. */
  readonly change?: SnapshotChange;
}

/** The ids that identify one change: the snapshot's own, its cherry-pick source's, and its WAP id. */
function identitiesOf({ id, summary }: Snapshot): string[] {
  const wapIds = [STAGED_WAP_ID, PUBLISHED_WAP_ID].flatMap((key) => summary.get(key) || []);
  return [String(id), summary.get(SOURCE_ID) ?? String(id), ...wapIds.map((wapId) => `wap ${wapId}`)];
}

function ensureUnpublished(ancestors: readonly Snapshot[], snapshot: Snapshot): void {
  const identities = identitiesOf(snapshot);
  const published = ancestors.find((other) => identitiesOf(other).some((id) => identities.includes(id)));
  if (published === undefined) return;
  throw invalid(
    `Snapshot ${snapshot.id} is already part of main${published === snapshot ? "" : `, as snapshot ${published.id}`}.`,
    "Picking it again would repeat its rows. Choose another snapshot.",
  );
}

/** A pick that was compacted and then expired leaves no trace, so main's history must reach back far enough. */
function ensureHistoryCovers(metadata: Metadata, ancestors: readonly Snapshot[], snapshot: Snapshot): void {
  const oldest = ancestors.at(-1);
  if (oldest?.parentId === undefined || oldest.timestampMs <= snapshot.timestampMs) return;
  // If the snapshot descends from the newest expired ancestor of main, everything that expired is older than it.
  if (ancestorsOf(metadata, snapshot).some(({ parentId }) => parentId === oldest.parentId)) return;
  throw invalid(
    `Snapshots of main from after ${snapshot.id} have expired, so nothing shows whether main already has its rows.`,
    `If it does not, run the statement that made it again, on main, or copy them with INSERT INTO t SELECT … FROM t VERSION AS OF ${snapshot.id}.`,
  );
}

/** The entries on main that a dynamic overwrite replaces. Its partitions must not have changed since. */
function replacedEntries(
  { source, data }: LiveFiles,
  snapshot: Snapshot,
  changes: readonly ManifestEntry[],
): ManifestEntry[] {
  const added = changes.filter(({ status }) => status === "added");
  const deleted = changes.filter(({ status }) => status === "deleted");
  const paths = new Set(deleted.map(({ file }) => file.path));
  const partitions = new Set(added.map(partitionKeyOf));
  const isWholeTable = added.some(({ file }) => isUnpartitioned(specWithId(source, file.specId)));
  const addedSince = data.find(
    (entry) => (isWholeTable || partitions.has(partitionKeyOf(entry))) && !paths.has(entry.file.path),
  );
  if (addedSince !== undefined) {
    throw invalid(
      `Snapshot ${addedSince.snapshotId} has since added ${fileName(addedSince.file.path)} to a partition that snapshot ${snapshot.id} replaces.`,
      REDO_REMEDY,
    );
  }
  const replaced = data.filter(({ file }) => paths.has(file.path));
  if (replaced.length < paths.size)
    throw invalid(`Main no longer has all the files that snapshot ${snapshot.id} replaces.`, REDO_REMEDY);
  return replaced;
}

export async function resolvePick(source: TableSource, id: string, signal: AbortSignal): Promise<CherryPick> {
  const { metadata } = source;
  const snapshot = present(resolveVersion(metadata, { kind: "version", id }).snapshot, "the snapshot");
  const { parentId, summary } = snapshot;
  const ancestors = ancestorsOf(metadata, metadata.currentSnapshot);
  ensureUnpublished(ancestors, snapshot);
  if (parentId === metadata.currentSnapshot?.id) {
    await ensureUsable(source, snapshot, signal);
    return { snapshot };
  }

  const operation = summary.get("operation");
  if (operation !== "append" && (operation !== "overwrite" || summary.get("replace-partitions") !== "true")) {
    throw invalid(
      `Snapshot ${id} is neither an append nor a dynamic overwrite, and does not build on the current snapshot.`,
      REDO_REMEDY,
    );
  }
  const isParentOnMain = parentId === undefined || ancestors.some((other) => other.id === parentId);
  if (operation === "overwrite" && !isParentOnMain) {
    const message = `Snapshot ${id} overwrites snapshot ${parentId}, which is not in the history of main.`;
    throw invalid(message, REDO_REMEDY);
  }

  const changes = await readSnapshotChanges(source, snapshot, signal, "data");
  const live = await readLiveFiles(source, signal);
  const added = changes.flatMap(({ status, file }) => (status === "added" ? [file] : []));
  const livePaths = new Set(live.data.map(({ file }) => file.path));
  const repeated = added.find(({ path }) => livePaths.has(path));
  if (repeated !== undefined) {
    throw invalid(
      `Snapshot ${id} is already part of main, which has its file ${fileName(repeated.path)}.`,
      "Picking it again would repeat its rows. Choose another snapshot.",
    );
  }
  ensureHistoryCovers(metadata, ancestors, snapshot);
  const replaced = operation === "append" ? [] : replacedEntries(live, snapshot, changes);
  await ensureUsable(source, snapshot, signal, added);
  return {
    snapshot,
    change: {
      operation,
      summary: {
        [SOURCE_ID]: String(snapshot.id),
        [PUBLISHED_WAP_ID]: summary.get(STAGED_WAP_ID) || undefined,
      },
      added,
      removed: [...replaced.map(({ file }) => file), ...unneededDeletes(live, replaced, [], "of-inputs")],
    },
  };
}
