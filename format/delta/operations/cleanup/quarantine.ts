import { type QuarantineChange, planRestoreOrPurge } from "../../../common/cleanup/quarantine";
import type { Plan } from "../../../model/plan";
import type { Work } from "../../../model/work";
import { tombstoneRetentionMs } from "../../log/table-properties";
import type { DeltaSource } from "../../log/source";
import { latestReachableFiles, listTable } from "./listing";

export function planQuarantine(opened: DeltaSource, change: QuarantineChange, work: Work): Promise<Plan> {
  return planRestoreOrPurge(change, work, async (current) => {
    const { source, folder } = await listTable(opened, change.kind, current);
    const cutoffMs = Date.now() - tombstoneRetentionMs(source.snapshot.metadata);
    return {
      folder,
      needs: async () => ({ uses: (await latestReachableFiles(source, current)).uses, cutoffMs }),
    };
  });
}
