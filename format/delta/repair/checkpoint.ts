// A checkpoint that cannot be read stays where it is. A later one takes its place for readers.
import { TableError, asTableError } from "../../base/errors";
import type { RepairStep } from "../../common/repair/repair";
import type { Log } from "../log/replay";
import { loadSource } from "../log/source";
import { openCheckpoint } from "../rules/table/checkpoints";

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

/** The commit has landed, so a failure here is only told: as a sentence, with a space before it. */
export async function checkpointNewest({ storage, root }: Log): Promise<string> {
  try {
    const source = await loadSource(storage, root);
    await (await import("../commit/checkpoint")).writeCheckpoint(source, source.snapshot);
    return "";
  } catch (error) {
    return ` But the checkpoint was not written: ${asTableError(error).message} Run the repair again.`;
  }
}
