import { countText } from "../../../base/display";
import { TABLE_REPLACED } from "../../../common/cleanup/plan";
import { changePlan, countsResult } from "../../../common/plans";
import { comparisonOfRows } from "../../../common/preview/comparison";
import { type Outcome, type Plan, unchangedPlan } from "../../../model/plan";
import type { ResultSet } from "../../../model/result";
import type { Work } from "../../../model/work";
import type { DeltaSource } from "../../log/source";
import { reload, tableIdOf } from "./listing";

function isCheckpointed({ listing }: DeltaSource): boolean {
  return listing.checkpoints[0]?.version === listing.latest;
}

function alreadyText({ snapshot }: DeltaSource): string {
  return `Version ${snapshot.version} already has a checkpoint.`;
}

function resultOf({ snapshot }: DeltaSource): ResultSet {
  return countsResult({ version: snapshot.version });
}

/** A checkpoint changes no row, so Apply writes one for whichever version is then the newest. */
export function planCheckpoint(source: DeltaSource, work: Work): Plan {
  work.signal.throwIfAborted();
  async function apply(applying: Work): Promise<Outcome> {
    const current = await reload(source, "checkpoint");
    if (tableIdOf(current) !== tableIdOf(source)) return TABLE_REPLACED;
    const result = resultOf(current);
    if (!isCheckpointed(current)) {
      const { writeCheckpoint } = await import("../../commit/checkpoint");
      applying.signal.throwIfAborted();
      applying.report({ message: "Writing the checkpoint" });
      const summary = `Wrote a checkpoint of version ${current.snapshot.version}.`;
      if (await writeCheckpoint(current, current.snapshot)) return { kind: "committed", summary, result };
    }
    return { kind: "unchanged", summary: alreadyText(current), result };
  }

  const { listing } = source;
  const last = listing.checkpoints[0]?.version;
  const replayed = listing.latest - (last ?? -1);
  const plan = changePlan(apply, resultOf(source), {
    summary: "Write a checkpoint of the newest version.",
    details: [
      `Readers then need not replay ${countText(replayed, "commit")}, up to version ${listing.latest}.`,
    ],
    warnings: [],
    comparisons: [
      comparisonOfRows("Log", { "newest checkpoint": "int", "commits to replay": "int" }, [
        { before: [last ?? null, replayed], after: [listing.latest, 0] },
      ]),
    ],
  });
  return isCheckpointed(source) ? { ...plan, preview: unchangedPlan(alreadyText(source)).preview } : plan;
}
