// The rows of files that are added where they are, as the table will read them.
import { withChangedRows } from "../../../common/rows/changed-rows";
import { countLiveRows, planInSession, rowsOfFiles } from "../../../engine";
import type { Plan } from "../../../model/plan";
import type { ScanFile } from "../../../model/scan";
import type { Work } from "../../../model/work";
import type { ContentFile } from "../../manifests/model";
import type { TableSource } from "../../metadata/source";
import { readableFile, stateOf } from "../../scan/scan";

/** `source` has the name mapping that the commit leaves. */
export function withAddedRows(
  plan: Plan,
  source: TableSource,
  added: readonly ContentFile[],
  work: Work,
): Promise<Plan> {
  const scan = stateOf(source);
  const scanFiles = added.map((file): ScanFile => ({
    ...readableFile(source, file),
    recordedPath: file.path,
    sequenceNumber: 0n,
    partitionKey: "",
    positionDeletes: [],
    equalityDeletes: [],
  }));
  return planInSession(work, async (session) => {
    const inserted = rowsOfFiles(session, scan, await countLiveRows(session, scan, scanFiles));
    return withChangedRows(plan, session, { fields: scan.fields, inserted });
  });
}
