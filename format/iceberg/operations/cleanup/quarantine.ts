import { type QuarantineChange, planRestoreOrPurge } from "../../../common/cleanup/quarantine";
import type { Plan } from "../../../model/plan";
import type { Work } from "../../../model/work";
import type { CommitBase } from "../../commit/plans";
import { listTable, latestUses } from "./listing";

export function planQuarantine(base: CommitBase, change: QuarantineChange, work: Work): Promise<Plan> {
  return planRestoreOrPurge(change, work, async (current) => {
    const now = await listTable(base, change.kind, current);
    return { folder: now.folder, needs: async () => ({ uses: await latestUses(now, current), cutoffMs: 0 }) };
  });
}
