// Which version of a Delta table is the last that can be read correctly.
import { mapConcurrently } from "../../base/concurrency";
import { TableError } from "../../base/errors";
import { damageOf } from "../../common/repair/repair";
import type { Work } from "../../model/work";
import { fileKey } from "../log/actions";
import { logFile } from "../log/listing";
import { type Log, type Snapshot, readActions, replay } from "../log/replay";
import { readVector } from "../scan/vectors";
import { resavingAdvice } from "./discarded-commits";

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
