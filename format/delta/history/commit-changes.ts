// Reads commits in order, with the files that each one really removed from the table and added to it.
import { decoding } from "../../base/errors";
import type { Work } from "../../model/work";
import { type LogFile, type TableMetadata, filesOf, hasFile } from "../log/actions";
import { type Commit, readCommits, snapshotAt } from "../log/history";
import { logFile } from "../log/listing";
import { type Snapshot, applyBatches } from "../log/replay";
import type { DeltaSource } from "../log/source";

const COMMITS_AT_ONCE = 256;

/** Some of a version's files, and the metadata to read them with. */
export interface FileSet {
  readonly version: number;
  readonly metadata: TableMetadata;
  readonly files: readonly LogFile[];
}

interface CommitChanges {
  readonly commit: Commit;
  /** The removed files as they were added, since a `remove` need not repeat partition values or statistics. */
  readonly before: FileSet;
  readonly after: FileSet;
}

/** The earliest version from which every commit is still there. It is -1 when that is all of them. */
export function earliestStart({ listing }: DeltaSource): number {
  const present = new Set(listing.commits);
  let start = listing.latest;
  while (present.has(start)) start--;
  if (start < 0) return -1;
  return listing.checkpoints.findLast(({ version }) => version >= start)?.version ?? listing.latest;
}

/** The commits after `base`, up to `last`. */
export async function* commitChanges(
  source: DeltaSource,
  base: Snapshot | undefined,
  last: number,
  { signal, report }: Work,
): AsyncGenerator<CommitChanges> {
  const first = (base?.version ?? -1) + 1;
  const live = new Map(base?.files);
  // This snapshot tracks only the protocol and metadata, because applying a batch would copy all the files.
  let snapshot: Snapshot | undefined = base && { ...base, files: new Map(), tombstones: new Map() };

  for (let from = first; from <= last; from += COMMITS_AT_ONCE) {
    report({ message: "Reading the log", fraction: (from - first) / (last - first + 1) });
    const versions = Array.from({ length: Math.min(COMMITS_AT_ONCE, last - from + 1) }, (_, at) => from + at);
    for (const commit of await readCommits(source, versions, signal)) {
      const { version, actions } = commit;
      const location = logFile(source.root, version, "json");
      const definitions = actions.filter((action) => "metaData" in action || "protocol" in action);
      const earlier = snapshot;
      if (snapshot === undefined || definitions.length > 0)
        snapshot = applyBatches(source.root, snapshot, [{ location, actions: definitions }], version);

      const removed = decoding(location, () => filesOf(source.root, actions, "remove"));
      const added = decoding(location, () => filesOf(source.root, actions, "add"));
      const previous = new Map(
        [...removed, ...added].map((file) => [file.location, live.get(file.location)]),
      );
      for (const file of removed) if (hasFile(live, file)) live.delete(file.location);
      for (const file of added) live.set(file.location, file);
      const changed = [...previous].filter(([path, file]) => live.get(path)?.vectorId !== file?.vectorId);
      yield {
        commit,
        before: {
          version: version - 1,
          metadata: (earlier ?? snapshot).metadata,
          files: changed.flatMap(([, file]) => file ?? []),
        },
        after: {
          version,
          metadata: snapshot.metadata,
          files: changed.flatMap(([path]) => live.get(path) ?? []),
        },
      };
    }
  }
}

/** Undefined before the first version. */
export async function baseAt(source: DeltaSource, version: number): Promise<Snapshot | undefined> {
  return version < 0 ? undefined : snapshotAt(source, version);
}
