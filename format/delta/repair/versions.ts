// Finds the last version of a Delta table that can be read correctly, and inspects the commits after it.
import { mapConcurrently } from "../../base/concurrency";
import { TableError, unlessMalformed } from "../../base/errors";
import { damageOf } from "../../common/repair/repair";
import { isTruncated } from "../../common/repair/losses";
import type { Work } from "../../model/work";
import { actionsOf, fileKey, parseActions } from "../log/actions";
import { logFile } from "../log/listing";
import { type Log, type Snapshot, readActions, replay } from "../log/replay";
import { readVector } from "../scan/vectors";
import { layoutProblem, readLogDocument } from "../rules/document/document";
import { decodedText } from "../rules/table/commits";

export interface GoodVersion {
  readonly snapshot: Snapshot;
  /** The locations of its data files that are gone. Only such files may be dropped. */
  readonly missing: ReadonlySet<string>;
  /** What is wrong with the newest version, if that is not this one. */
  readonly cause?: string;
  /** The newest state that the log gives, which is of an earlier version when a commit is damaged. */
  readonly newest: Snapshot;
}

/** Finds a snapshot's missing files, and throws for a damaged vector. Versions share files, so results are cached. */
function missingFileFinder(log: Log, { signal }: Work): (snapshot: Snapshot) => Promise<Set<string>> {
  const known = new Map<string, Promise<boolean>>();
  return async ({ files }) => {
    const gone = await mapConcurrently([...files.values()], signal, async (file) => {
      const key = fileKey(file);
      const isPresent = async (): Promise<boolean> => {
        if ((await log.storage.stat(file.location)) === undefined) return false;
        await readVector(log, file);
        return true;
      };
      if (!known.has(key)) known.set(key, isPresent());
      return (await known.get(key)) === true ? [] : [file.location];
    });
    return new Set(gone.flat());
  };
}

/** The newest version before a missing or damaged commit. This avoids a replay for each version on the way down. */
async function beforeDamage(log: Log, failed: number, signal: AbortSignal): Promise<number> {
  const start = log.listing.checkpoints.find(({ version }) => version <= failed)?.version ?? -1;
  for (let version = start + 1; version < failed; version++) {
    signal.throwIfAborted();
    const actions = await readActions(log.storage, logFile(log.root, version, "json")).catch(damageOf);
    if (typeof actions === "string") return version - 1;
  }
  return failed - 1;
}

export async function lastGoodVersion(log: Log, work: Work): Promise<GoodVersion> {
  const findMissing = missingFileFinder(log, work);
  let cause: string | undefined;
  let newest: Snapshot | undefined;
  for (let version = log.listing.latest; version >= 0;) {
    work.signal.throwIfAborted();
    work.report({ message: `Checking the files of version ${version}` });
    const snapshot = await replay(log, version).catch(damageOf);
    if (typeof snapshot === "string") {
      version = await beforeDamage(log, version, work.signal);
      cause ??= (await resavingAdvice(log, version + 1)) ?? snapshot;
      continue;
    }
    newest ??= snapshot;
    const missing = await findMissing(snapshot).catch(damageOf);
    if (typeof missing !== "string") return { snapshot, missing, cause, newest };
    cause ??= missing;
    version--;
  }
  throw new TableError({
    code: "corrupt",
    message: `${cause ?? ""} No earlier version of the table is intact either.`,
    remedy: "Restore the file from a backup. Dropping it would make rows vanish or come back.",
  });
}

/** The commits that a repair discards because the log cannot be replayed through them. */
export interface DiscardedCommits {
  /** Why discarding them may lose data. Undefined if every one of them is there, and truncated. */
  readonly whyRecoverable?: string;
  /** The highest column id that they may have assigned. */
  readonly columnId: number;
  readonly changesMetadata: boolean;
}

/** How to re-save a commit that has all of its actions, but not one a line. */
async function resavingAdvice({ storage, root, listing }: Log, version: number): Promise<string | undefined> {
  if (!listing.commits.includes(version)) return undefined;
  const file = logFile(root, version, "json");
  const document = readLogDocument(decodedText(await storage.read(file)), file);
  const problem = layoutProblem(document);
  if (problem?.fix === undefined) return undefined;
  const filter = document.layout === "array" ? "'.[]'" : ".";
  return `${file} is whole, but saved wrongly. ${problem.message} That loses nothing, and jq -c ${filter} does it.`;
}

/** Searches the text, since the JSON may be broken. */
function highestColumnId(text: string, floor: number): number {
  const matches = text.matchAll(/columnMapping\.(?:maxColumnId|id)\\?"\s*:\s*"?(\d{1,9})\b/g);
  return [...matches].reduce((highest, [, digits]) => Math.max(highest, Number(digits)), floor);
}

/**
 * Inspects the commits after version `after`. Throws if discarding them would undo a readable change to the protocol
 * or the metadata: lowering a protocol would let writers corrupt the table.
 */
export async function inspectDiscarded(log: Log, after: number, cause: string): Promise<DiscardedCommits> {
  const { storage, root, listing } = log;
  const versions = listing.commits.filter((each) => each > after);
  let [columnId, changesMetadata, areTruncated] = [0, false, versions.length === listing.latest - after];
  for (const version of versions) {
    const location = logFile(root, version, "json");
    const bytes = await storage.read(location);
    const [text, actions] = [decodedText(bytes), unlessMalformed(() => parseActions(bytes, location))];
    const has = (kind: string): boolean =>
      actions ? actionsOf(actions, kind).length > 0 : new RegExp(`"${kind}"\\s*:\\s*\\{`).test(text);
    columnId = highestColumnId(text, columnId);
    changesMetadata ||= has("metaData");
    if (isTruncated(bytes, "lines")) continue;
    areTruncated = false;
    // The first is the damaged commit itself, and its metadata may be the damaged part.
    if (!has("protocol") && (version === after + 1 || !has("metaData"))) continue;
    throw new TableError({
      code: "corrupt",
      message: `${cause} The log cannot be read past version ${after}, and version ${version} changes the table's definition, which a repair must not undo.`,
      remedy: `Correct ${logFile(root, after + 1, "json")} by hand, or restore it from a backup.`,
    });
  }
  // A checksum repeats its version's metadata, and outlives a commit that was emptied.
  for (const version of [...listing.checksums].filter((each) => each > after))
    columnId = highestColumnId(decodedText(await storage.read(logFile(root, version, "crc"))), columnId);

  const reason = listing.latest > after + 1 ? `${cause} Writers have gone on committing after it.` : cause;
  return { whyRecoverable: areTruncated ? undefined : reason, columnId, changesMetadata };
}
