// From the log to the state of the table at one version.
import { UNCANCELLABLE, mapConcurrently } from "../../base/concurrency";
import { DecodeError, TableError, corrupt, decoding, notFound } from "../../base/errors";
import { type JsonObject, asString, required } from "../../base/json";
import { LOG_FOLDER } from "../../common/table-folder";
import { joinLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import {
  type Action,
  type LogFile,
  type TableMetadata,
  actionsOf,
  fileKey,
  filesOf,
  hasFile,
  metadataFrom,
  parseActions,
  resolveLogPath,
} from "./actions";
import { type Checkpoint, type LogListing, logFile } from "./listing";
import { type Protocol, ensureReadable, protocolFrom } from "./protocol";

export interface Log {
  readonly storage: Storage;
  readonly root: string;
  readonly listing: LogListing;
  /** Passed on to the metadata of each snapshot. */
  readonly timeZone?: string;
}

export interface Snapshot {
  readonly version: number;
  readonly protocol: Protocol;
  readonly metadata: TableMetadata;
  /** The live files, by location, oldest first. */
  readonly files: ReadonlyMap<string, LogFile>;
  readonly tombstones: ReadonlyMap<string, LogFile>;
  /** Streaming writers' `txn` actions, by application. */
  readonly transactions: ReadonlyMap<string, JsonObject>;
  readonly domains: ReadonlyMap<string, JsonObject>;
}

/** The actions of one log file, or of one whole checkpoint. */
export interface Batch {
  readonly location: string;
  readonly actions: readonly Action[];
  /** Files that it adds, besides those of its `add` actions. */
  readonly added?: readonly LogFile[];
}

export async function readActions(storage: Storage, location: string): Promise<Action[]> {
  return actionsIn(await storage.read(location), location);
}

async function actionsIn(bytes: Buffer, location: string): Promise<Action[]> {
  if (!location.endsWith(".parquet")) return parseActions(bytes, location);
  return (await import("../../codec/parquet/records")).readParquetRecords(bytes, location);
}

/** One batch for each of a checkpoint's parts, then for each sidecar. The `columns` form puts files in `added`. */
export async function readCheckpointFiles(
  { storage, root }: Log,
  checkpoint: Checkpoint,
  signal: AbortSignal,
  form: "records" | "columns" = "records",
): Promise<Batch[]> {
  const { readCheckpointColumns } = await import("./checkpoint-file");
  async function read(location: string): Promise<Batch> {
    const bytes = await storage.read(location);
    // Both forms decode the columns, so that lint and clean-up reject any checkpoint that a replay rejects.
    const columns = location.endsWith(".parquet") ? readCheckpointColumns(bytes, root, location) : undefined;
    if (form === "columns" && columns !== undefined) return { location, ...columns };
    return { location, actions: await actionsIn(bytes, location) };
  }
  const folder = joinLocation(root, LOG_FOLDER);
  const readAll = (locations: readonly string[]): Promise<Batch[]> =>
    mapConcurrently(locations, signal, read);
  const parts = await readAll(checkpoint.names.map((name) => joinLocation(folder, name)));
  const sidecars = parts.flatMap(({ location, actions }) =>
    decoding(location, () =>
      actionsOf(actions, "sidecar").map((sidecar) =>
        resolveLogPath(joinLocation(folder, "_sidecars"), required(sidecar, "path", asString)),
      ),
    ),
  );
  return parts.concat(await readAll([...new Set(sidecars)]));
}

async function readCheckpoint(log: Log, checkpoint: Checkpoint): Promise<Batch> {
  const parts = await readCheckpointFiles(log, checkpoint, UNCANCELLABLE, "columns");
  return {
    location: parts[0]?.location ?? log.root,
    actions: parts.flatMap(({ actions }) => actions),
    added: ([] as LogFile[]).concat(...parts.map(({ added = [] }) => added)),
  };
}

/** The snapshot that the batches make of `base`, which is not changed. */
export function applyBatches(
  root: string,
  base: Snapshot | undefined,
  batches: readonly Batch[],
  version: number,
): Snapshot {
  const [files, tombstones] = [new Map(base?.files), new Map(base?.tombstones)];
  const [transactions, domains] = [new Map(base?.transactions), new Map(base?.domains)];
  let protocol = base?.protocol;
  let metadata = base && { native: base.metadata.native, location: root };

  // Building a key is slow and few added files have a tombstone, so their locations are checked first.
  const everRemoved = new Set(Array.from(tombstones.values(), ({ location }) => location));

  for (const { location, actions, added = [] } of batches) {
    decoding(location, () => {
      const removed = new Map(filesOf(root, actions, "remove").map((file) => [fileKey(file), file]));
      // A commit's actions are unordered. Removes go first, so that a file can get a new deletion vector.
      for (const [key, file] of removed) {
        if (hasFile(files, file)) files.delete(file.location);
        tombstones.set(key, file);
        everRemoved.add(file.location);
      }
      for (const file of added.concat(filesOf(root, actions, "add"))) {
        files.set(file.location, file);
        if (!everRemoved.has(file.location)) continue;
        if (removed.has(fileKey(file)) && location.endsWith(".compacted.json")) {
          throw new DecodeError(
            `it both adds and removes ${file.location}, and the commits that would say which came last are gone`,
          );
        }
        tombstones.delete(fileKey(file));
      }
      for (const action of actionsOf(actions, "txn"))
        transactions.set(required(action, "appId", asString), action);
      for (const action of actionsOf(actions, "domainMetadata")) {
        const domain = required(action, "domain", asString);
        if (action.removed === true) domains.delete(domain);
        else domains.set(domain, action);
      }
      for (const action of actionsOf(actions, "protocol")) protocol = protocolFrom(action);
      for (const native of actionsOf(actions, "metaData")) metadata = { native, location };
    });
  }

  if (protocol === undefined || metadata === undefined) {
    throw corrupt(
      batches[0]?.location ?? root,
      `the log gives no ${protocol === undefined ? "protocol" : "metadata"} up to version ${version}`,
    );
  }
  // This comes first because an unsupported feature may be why the metadata does not parse.
  ensureReadable(protocol, root);
  const [known, { native, location }] = [protocol, metadata];
  return {
    version,
    protocol,
    metadata: decoding(location, () => metadataFrom(native, known)),
    files,
    tombstones,
    transactions,
    domains,
  };
}

/**
 * The files that hold versions `first` to `last`, or the first version that none holds. A compacted log is used only
 * in place of commits that are gone, because some writers leave in one the files that its own commits removed.
 */
export function commitFiles({ root, listing }: Log, first: number, last: number): string[] | number {
  const commits = new Set(listing.commits);
  const spansGap = (from: number, to: number): boolean =>
    listing.commits.filter((version) => version >= from && version <= to).length <= to - from;
  const locations: string[] = [];
  for (let next = first; next <= last; next++) {
    const compaction = listing.compactions.findLast(
      ({ from, to }) => from === next && to <= last && spansGap(from, to),
    );
    if (compaction === undefined && !commits.has(next)) return next;
    locations.push(
      compaction === undefined
        ? logFile(root, next, "json")
        : joinLocation(root, LOG_FOLDER, compaction.name),
    );
    next = compaction?.to ?? next;
  }
  return locations;
}

function gapError({ root, listing }: Log, missing: number, version: number): TableError {
  const earliest = listing.checkpoints.at(-1)?.version;
  if (earliest !== undefined && version < earliest) {
    return notFound(
      `Version ${version} of ${root} can no longer be read: its log has been cleaned up.`,
      `The earliest that can is ${earliest}.`,
    );
  }
  return corrupt(joinLocation(root, LOG_FOLDER), `the commit for version ${missing} is missing`);
}

export function snapshotInZone(snapshot: Snapshot, timeZone: string | undefined): Snapshot {
  return timeZone === undefined ? snapshot : { ...snapshot, metadata: { ...snapshot.metadata, timeZone } };
}

/** `known` is an earlier snapshot of the same table, from which the replay can start. */
export async function replay(log: Log, version: number, known?: Snapshot): Promise<Snapshot> {
  return snapshotInZone(await replayFromBestStart(log, version, known), log.timeZone);
}

async function replayFromBestStart(log: Log, version: number, known?: Snapshot): Promise<Snapshot> {
  const checkpoints = log.listing.checkpoints.filter((checkpoint) => checkpoint.version <= version);
  let failure: TableError | undefined;
  // Try the newest starting point first, since a repair may have written a checkpoint after a damaged commit.
  const starts = [...(known !== undefined && known.version <= version ? [known] : []), ...checkpoints].sort(
    (left, right) => right.version - left.version,
  );
  // A checkpoint only repeats the commits, so when one is damaged an earlier start gives the same state.
  for (const start of [...starts, undefined]) {
    const locations = commitFiles(log, (start?.version ?? -1) + 1, version);
    if (typeof locations === "number") {
      if (start === undefined || start !== known) failure ??= gapError(log, locations, version);
      continue;
    }
    const commits = await mapConcurrently(locations, UNCANCELLABLE, async (location) => ({
      location,
      actions: await readActions(log.storage, location),
    }));
    if (start === undefined || !("names" in start)) return applyBatches(log.root, start, commits, version);
    try {
      return applyBatches(log.root, undefined, [await readCheckpoint(log, start), ...commits], version);
    } catch (error) {
      if (!(error instanceof TableError) || !["corrupt", "not-found"].includes(error.code)) throw error;
      failure ??= error;
    }
  }
  throw failure ?? gapError(log, 0, version);
}
