// What it takes to make a snapshot's change again on main as it stands, or why that cannot be done.
import { mapConcurrently } from "../../../base/concurrency";
import { invalid, present } from "../../../base/errors";
import { fileName } from "../../../storage/location";
import type { SnapshotChange } from "../../commit/summary";
import type { ManifestEntry } from "../../manifests/model";
import { readManifest, readManifestList, specWithId } from "../../manifests/read";
import { type Metadata, type Snapshot, ancestry } from "../../metadata/metadata";
import { activeFields } from "../../metadata/partitioning";
import type { TableSource } from "../../metadata/source";
import { resolveVersion } from "../../metadata/versions";
import { partitionKeyOf } from "../../scan/delete-index";
import { type LiveFiles, readLiveFiles, spentDeletes } from "../../scan/live-files";
import { ensureUsable } from "./refs";

const SOURCE_ID = "source-snapshot-id";
const STAGED_WAP_ID = "wap.id";
const PUBLISHED_WAP_ID = "published-wap-id";

const REDO = "Run the statement that made it again, on main.";

export interface CherryPick {
  readonly snapshot: Snapshot;
  /** Absent when the snapshot is a child of the current one, so that main only has to move. */
  readonly change?: SnapshotChange;
}

/** The names that one change goes by: a pick keeps the id of its source, and of its audit. */
function identitiesOf({ id, summary }: Snapshot): string[] {
  const wapIds = [STAGED_WAP_ID, PUBLISHED_WAP_ID].flatMap((key) => summary.get(key) || []);
  return [String(id), summary.get(SOURCE_ID) ?? String(id), ...wapIds.map((wapId) => `wap ${wapId}`)];
}

function ensureUnpublished(line: readonly Snapshot[], snapshot: Snapshot): void {
  const identities = identitiesOf(snapshot);
  const twin = line.find((other) => identitiesOf(other).some((identity) => identities.includes(identity)));
  if (twin === undefined) return;
  throw invalid(
    `Snapshot ${snapshot.id} is already part of main${twin === snapshot ? "" : `, as snapshot ${twin.id}`}.`,
    "Picking it again would repeat its rows. Choose another snapshot.",
  );
}

/** A pick that has been compacted and has expired leaves no trace, so main must be known back to the snapshot's time. */
function ensureTraceable(metadata: Metadata, line: readonly Snapshot[], snapshot: Snapshot): void {
  const oldest = line.at(-1);
  if (oldest?.parentId === undefined || oldest.timestampMs <= snapshot.timestampMs) return;
  // What has expired then came before the snapshot's own line left main.
  if (ancestry(metadata, snapshot).some(({ parentId }) => parentId === oldest.parentId)) return;
  throw invalid(
    `Snapshots of main from after ${snapshot.id} have expired, so nothing shows whether main already has its rows.`,
    `If it does not, run the statement that made it again, on main, or copy them with INSERT INTO t SELECT … FROM t VERSION AS OF ${snapshot.id}.`,
  );
}

/** The data files that the snapshot itself added and removed. */
async function changesOf(
  source: TableSource,
  snapshot: Snapshot,
  signal: AbortSignal,
): Promise<Record<"added" | "deleted", ManifestEntry[]>> {
  const own = (await readManifestList(source, snapshot, signal)).filter(
    ({ content, addedSnapshotId }) => content === "data" && addedSnapshotId === snapshot.id,
  );
  const entries = (await mapConcurrently(own, signal, (manifest) => readManifest(source, manifest)))
    .flatMap((manifest) => manifest.entries)
    .filter(({ snapshotId }) => snapshotId === snapshot.id);
  return {
    added: entries.filter(({ status }) => status === "added"),
    deleted: entries.filter(({ status }) => status === "deleted"),
  };
}

/** The entries on main that an overwrite replaces. Its partitions must hold just the files that it found there. */
function replacedEntries(
  { source, data }: LiveFiles,
  snapshot: Snapshot,
  { added, deleted }: Record<"added" | "deleted", readonly ManifestEntry[]>,
): ManifestEntry[] {
  const paths = new Set(deleted.map(({ file }) => file.path));
  const partitions = new Set(added.map(partitionKeyOf));
  const isWholeTable = added.some(({ file }) => activeFields(specWithId(source, file.specId)).length === 0);
  const newcomer = data.find(
    (entry) => (isWholeTable || partitions.has(partitionKeyOf(entry))) && !paths.has(entry.file.path),
  );
  if (newcomer !== undefined) {
    throw invalid(
      `Snapshot ${newcomer.snapshotId} has since added ${fileName(newcomer.file.path)} to a partition that snapshot ${snapshot.id} replaces.`,
      REDO,
    );
  }
  const replaced = data.filter(({ file }) => paths.has(file.path));
  if (replaced.length < paths.size)
    throw invalid(`Main no longer has all the files that snapshot ${snapshot.id} replaces.`, REDO);
  return replaced;
}

export async function resolvePick(source: TableSource, id: string, signal: AbortSignal): Promise<CherryPick> {
  const { metadata } = source;
  const snapshot = present(resolveVersion(metadata, { kind: "version", id }).snapshot, "the snapshot");
  const { parentId, summary } = snapshot;
  const line = ancestry(metadata, metadata.currentSnapshot);
  ensureUnpublished(line, snapshot);
  if (parentId === metadata.currentSnapshot?.id) {
    await ensureUsable(source, snapshot, signal);
    return { snapshot };
  }

  const operation = summary.get("operation");
  if (operation !== "append" && (operation !== "overwrite" || summary.get("replace-partitions") !== "true")) {
    throw invalid(
      `Snapshot ${id} is neither an append nor a dynamic overwrite, and does not build on the current snapshot.`,
      REDO,
    );
  }
  if (operation === "overwrite" && parentId !== undefined && !line.some((other) => other.id === parentId))
    throw invalid(
      `Snapshot ${id} overwrites snapshot ${parentId}, which is not in the history of main.`,
      REDO,
    );

  const [changes, live] = [await changesOf(source, snapshot, signal), await readLiveFiles(source, signal)];
  const added = changes.added.map(({ file }) => file);
  const livePaths = new Set(live.data.map(({ file }) => file.path));
  const repeated = added.find(({ path }) => livePaths.has(path));
  if (repeated !== undefined) {
    throw invalid(
      `Snapshot ${id} is already part of main, which has its file ${fileName(repeated.path)}.`,
      "Picking it again would repeat its rows. Choose another snapshot.",
    );
  }
  ensureTraceable(metadata, line, snapshot);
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
      removed: [...replaced.map(({ file }) => file), ...spentDeletes(live, replaced, [], "of-inputs")],
    },
  };
}
