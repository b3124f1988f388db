// The files that rows would be written to under another partitioning, estimated from a small sample.
import { asTableError } from "../../base/errors";
import { type SampleCandidate, arrangeSample, estimateFiles, openSession, takeSample } from "../../engine";
import type { ProposedLayout } from "../../model/layout-proposal";
import type { Scan } from "../../model/scan";
import type { Work } from "../../model/work";
import type { SizedFiles } from "./layout";

/** Nobody asked for this estimate, so it reads less than What If does, and gives up rather than keep a user waiting. */
const LIMITS = { rows: 50_000, files: 200, bytes: 64 * 1024 ** 2 };
const SECONDS_ALLOWED = 10;

/** `note` says how far to trust `files`, or why there are none. */
export async function sampledLayout(
  scan: Scan,
  candidates: readonly Omit<SampleCandidate, "stratum">[],
  proposed: ProposedLayout,
  work: Work,
): Promise<{ files?: SizedFiles[]; note: string }> {
  if (work.scope?.isUnseen === true) return { note: "The new partitions were not estimated." };
  const deadline = AbortSignal.timeout(SECONDS_ALLOWED * 1000);
  try {
    work.report({ message: "Estimating the new partitions" });
    await using session = await openSession(AbortSignal.any([work.signal, deadline]));
    const unstratified = candidates.map((candidate) => ({ ...candidate, stratum: 0 }));
    const sample = await takeSample(session, scan, proposed.fields, unstratified, LIMITS);
    const estimated = await estimateFiles(
      session,
      await arrangeSample(session, sample.table, proposed),
      proposed,
      [],
    );
    return {
      files: estimated.map(({ partition, files, bytes }) => ({
        partition: proposed.partitionName(partition),
        files,
        bytes,
      })),
      note: sample.isWhole
        ? "The sizes afterwards are estimates."
        : "The numbers afterwards are estimates from a sample of the rows, which may miss some partitions.",
    };
  } catch (error) {
    work.signal.throwIfAborted();
    const reason = deadline.aborted
      ? `Sampling took over ${SECONDS_ALLOWED} seconds.`
      : asTableError(error).message;
    return { note: `The new partitions could not be estimated. ${reason}` };
  }
}
