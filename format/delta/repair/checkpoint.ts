// Repairs checkpoints and their hint. A damaged checkpoint is never deleted: a later one supersedes it.
import { sumOf } from "../../base/collections";
import { TableError, asTableError } from "../../base/errors";
import { printJson } from "../../base/json";
import { overwriteFile } from "../../common/commit/publish";
import { type RepairStep, damageOf } from "../../common/repair/repair";
import { LOG_FOLDER } from "../../common/table-folder";
import { joinLocation } from "../../storage/location";
import { CHECKPOINT_HINT, hintFile } from "../log/listing";
import { type Log, readActions } from "../log/replay";
import { loadSource } from "../log/source";
import { openCheckpoint } from "../rules/table/checkpoints";
import { embeddedObject } from "../rules/table/definition";

/** For a log whose commits give the newest version without that checkpoint. */
export async function checkpointStep(log: Log, signal: AbortSignal): Promise<RepairStep | undefined> {
  const { checkpoints } = log.listing;
  for (const checkpoint of checkpoints.filter(({ version }) => version === checkpoints[0]?.version)) {
    const opened = await openCheckpoint(log, checkpoint, signal);
    if (!(opened instanceof TableError) || !["corrupt", "not-found"].includes(opened.code)) continue;
    return {
      rule: "delta-checkpoint-invalid",
      title: `Write a checkpoint after the damaged one of version ${checkpoint.version}`,
      details: [`${opened.message} The commits give the same state, so no row is lost.`],
    };
  }
  return undefined;
}

/** The commit has landed, so a failure does not throw. It is returned as text to append to the summary. */
export async function checkpointNewest({ storage, root }: Log): Promise<string> {
  try {
    const source = await loadSource(storage, root);
    await (await import("../commit/checkpoint")).writeCheckpoint(source, source.snapshot);
    return "";
  } catch (error) {
    return ` But the checkpoint was not written: ${asTableError(error).message} Run the repair again.`;
  }
}

/** The hint is the only log file that is ever replaced. It may be absent, or trail the newest checkpoint. */
export async function repairHint({
  storage,
  root,
  listing,
}: Log): Promise<{ step: RepairStep; write: () => Promise<void> } | undefined> {
  const file = hintFile(root);
  if ((await storage.stat(file)) === undefined) return undefined;
  const { version, parts } = embeddedObject(String(await storage.read(file))) ?? {};
  if (listing.checkpoints.some((each) => each.version === version && each.names.length === (parts ?? 1)))
    return undefined;

  const rule = "delta-hint-mismatch";
  const warning =
    typeof version === "number" && version > listing.latest
      ? `The hint names version ${version}, which the log does not reach. If its files can be restored, do that instead.`
      : undefined;
  // A V2 checkpoint's hint would have to describe its sidecars. With no hint, readers list the folder.
  for (const checkpoint of listing.checkpoints.filter(({ kind }) => kind !== "V2")) {
    const reads = checkpoint.names.map((name) => readActions(storage, joinLocation(root, LOG_FOLDER, name)));
    const sizes = await Promise.all(reads.map(async (read) => (await read).length)).catch(damageOf);
    if (typeof sizes === "string") continue;
    const hint = {
      version: checkpoint.version,
      size: sumOf(sizes, (size) => size),
      parts: checkpoint.kind === "multi-part" ? sizes.length : undefined,
    };
    return {
      step: { rule, title: `Point ${CHECKPOINT_HINT} at the checkpoint of version ${hint.version}`, warning },
      write: () => overwriteFile(storage, file, `${printJson(hint)}\n`),
    };
  }
  return {
    step: { rule, title: `Remove ${CHECKPOINT_HINT}, so that readers list the log instead`, warning },
    write: () => storage.delete(file),
  };
}
