import { type Looker, type QuarantineChange, planOnBatches } from "../../../common/cleanup/quarantine";
import type { Plan } from "../../../model/plan";
import type { Work } from "../../../model/work";
import type { CommitBase } from "../../commit/plans";
import { lookAt, usesOf } from "./listing";

export function planQuarantine(base: CommitBase, change: QuarantineChange, work: Work): Promise<Plan> {
  const looker: Looker = async (looking) => {
    const now = await lookAt(base, change.kind, looking);
    return { look: now.look, needs: async () => ({ uses: await usesOf(now, looking), cutoffMs: 0 }) };
  };
  return planOnBatches(looker, change, work);
}
