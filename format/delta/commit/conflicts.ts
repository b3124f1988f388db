// Conflict detection: whether a commit since a change read the table invalidates that change, and which one.
import { printJson } from "../../base/json";
import type { Predicate } from "../../model/predicate";
import { fileName } from "../../storage/location";
import { type LogFile, type TableMetadata, actionsOf, filesOf, hasFile } from "../log/actions";
import { type Commit, operationOf, readCommits } from "../log/history";
import { protocolToJson } from "../log/protocol";
import type { Snapshot } from "../log/replay";
import type { DeltaSource } from "../log/source";
import { fileMightMatch } from "../scan/skipping";

const LEVELS = ["Serializable", "WriteSerializable", "SnapshotIsolation"] as const;

/** A level that is not known is taken as the strictest. */
export function isolationLevel({ configuration }: TableMetadata): (typeof LEVELS)[number] {
  const asked = configuration.get("delta.isolationLevel")?.toLowerCase();
  return LEVELS.find((level) => level.toLowerCase() === asked) ?? "Serializable";
}

/** The rows that a change read and the files that it removes, which are what other commits can conflict with. */
interface ConflictScope {
  readonly reads?: Predicate;
  readonly removed: readonly LogFile[];
  /** Uses the Serializable level, whatever the table's isolation level. */
  readonly isStrict: boolean;
}

function definitionOf({ metadata }: Snapshot): string {
  return printJson([
    metadata.native.id ?? null,
    metadata.native.schemaString ?? null,
    metadata.native.description ?? null,
    metadata.partitionFields.map(({ name }) => name),
    [...metadata.configuration].sort(),
  ]);
}

function commitText(commit: Commit | undefined): string {
  return commit === undefined ? "Another commit" : `Version ${commit.version} (${operationOf(commit)})`;
}

/** Compares the two snapshots, so it works even if the commits between them have been cleaned up. */
export async function conflictOf(
  base: Snapshot,
  source: DeltaSource,
  { reads, removed, isStrict }: ConflictScope,
  signal: AbortSignal,
): Promise<string | undefined> {
  const current = source.snapshot;
  const newer = source.listing.commits.filter((version) => version > base.version);
  const since = (): Promise<Commit[]> => readCommits(source, newer, signal);
  const firstWith = async (kind: string): Promise<string> =>
    commitText((await since()).find(({ actions }) => actionsOf(actions, kind).length > 0));
  /** By location, the last commit that has an action of this kind for a file. */
  const commitsBy = async (kind: string): Promise<Map<string, Commit>> =>
    new Map(
      (await since()).flatMap((commit) =>
        filesOf(source.root, commit.actions, kind).map(({ location }) => [location, commit] as const),
      ),
    );

  if (printJson(protocolToJson(base.protocol)) !== printJson(protocolToJson(current.protocol)))
    return `${await firstWith("protocol")} changed the protocol.`;
  if (definitionOf(base) !== definitionOf(current))
    return `${await firstWith("metaData")} changed the schema or the properties.`;

  const isRead = (file: LogFile): boolean =>
    reads !== undefined && fileMightMatch(file, reads, base.metadata);
  const gone =
    removed.find((file) => !hasFile(current.files, file)) ??
    [...base.files.values()].find((file) => !hasFile(current.files, file) && isRead(file));
  if (gone !== undefined)
    return `${commitText((await commitsBy("remove")).get(gone.location))} removed or changed ${fileName(gone.location)}.`;

  const level = isStrict ? "Serializable" : isolationLevel(base.metadata);
  const added = [...current.files.values()].filter((file) => !hasFile(base.files, file) && isRead(file));
  if (added.length === 0 || level === "SnapshotIsolation") return undefined;
  const adders = await commitsBy("add");
  // Under WriteSerializable a blind append can be ordered after this change, and so does not conflict.
  const unseen = added.find(
    ({ location }) => level === "Serializable" || adders.get(location)?.info.isBlindAppend !== true,
  );
  return (
    unseen &&
    `${commitText(adders.get(unseen.location))} added ${fileName(unseen.location)}, whose rows this change did not see.`
  );
}
