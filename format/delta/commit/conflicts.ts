// Whether the commits since a change read the table have made it wrong, and which of them did.
import { printJson } from "../../base/json";
import type { Predicate } from "../../model/predicate";
import { fileName } from "../../storage/location";
import { type LogFile, type TableMetadata, actionsOf, logFileFrom } from "../log/actions";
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

/** What a change relied on, and what it does that other commits could spoil. */
export interface Footprint {
  readonly reads?: Predicate;
  readonly removed: readonly LogFile[];
  /** Asks for serializable isolation, whatever the table does. */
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

/** It compares the two states themselves, so it holds even where the commits between them are gone. */
export async function conflictOf(
  base: Snapshot,
  source: DeltaSource,
  { reads, removed, isStrict }: Footprint,
  signal: AbortSignal,
): Promise<string | undefined> {
  const current = source.snapshot;
  const since = (): Promise<Commit[]> =>
    readCommits(
      source,
      source.listing.commits.filter((version) => version > base.version),
      signal,
    );
  const firstWith = async (kind: string): Promise<string> =>
    commitText((await since()).find(({ actions }) => actionsOf(actions, kind).length > 0));
  /** By location, the last commit that has an action of this kind for a file. */
  const commitsBy = async (kind: string): Promise<Map<string, Commit>> =>
    new Map(
      (await since()).flatMap((commit) =>
        actionsOf(commit.actions, kind).map(
          (body) => [logFileFrom(source.root, body).location, commit] as const,
        ),
      ),
    );

  if (printJson(protocolToJson(base.protocol)) !== printJson(protocolToJson(current.protocol)))
    return `${await firstWith("protocol")} changed the protocol.`;
  if (definitionOf(base) !== definitionOf(current))
    return `${await firstWith("metaData")} changed the schema or the properties.`;

  const isIn = (snapshot: Snapshot, file: LogFile): boolean =>
    snapshot.files.get(file.location)?.vectorId === file.vectorId;
  const isRead = (file: LogFile): boolean =>
    reads !== undefined && fileMightMatch(file, reads, base.metadata);
  const gone =
    removed.find((file) => !isIn(current, file)) ??
    [...base.files.values()].find((file) => !isIn(current, file) && isRead(file));
  if (gone !== undefined)
    return `${commitText((await commitsBy("remove")).get(gone.location))} removed or changed ${fileName(gone.location)}.`;

  const level = isStrict ? "Serializable" : isolationLevel(base.metadata);
  const arrived = [...current.files.values()].filter((file) => !isIn(base, file) && isRead(file));
  if (arrived.length === 0 || level === "SnapshotIsolation") return undefined;
  const adders = await commitsBy("add");
  // An append that read nothing can be taken to have come after this change.
  const unseen = arrived.find(
    ({ location }) => level === "Serializable" || adders.get(location)?.info.isBlindAppend !== true,
  );
  return (
    unseen &&
    `${commitText(adders.get(unseen.location))} added ${fileName(unseen.location)}, whose rows this change did not see.`
  );
}
