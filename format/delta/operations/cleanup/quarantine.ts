import { type Looker, type QuarantineChange, planOnBatches } from "../../../common/cleanup/quarantine";
import type { Plan } from "../../../model/plan";
import type { Work } from "../../../model/work";
import { tombstoneRetentionMs } from "../../log/settings";
import type { DeltaSource } from "../../log/source";
import { latestReachOf, lookAt } from "./listing";

export function planQuarantine(opened: DeltaSource, change: QuarantineChange, work: Work): Promise<Plan> {
  const looker: Looker = async (looking) => {
    const { source, look } = await lookAt(opened, change.kind, looking);
    const cutoffMs = Date.now() - tombstoneRetentionMs(source.snapshot.metadata);
    return { look, needs: async () => ({ uses: (await latestReachOf(source, looking)).uses, cutoffMs }) };
  };
  return planOnBatches(looker, change, work);
}
