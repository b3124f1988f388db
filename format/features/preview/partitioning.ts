// Today's partitions against those of a new partitioning that leaves the existing files as they are.
import { countText } from "../../base/display";
import { asTableError } from "../../base/errors";
import { type LayoutPreview, layoutPreview } from "../../common/preview/layout";
import { sampledLayout } from "../../common/preview/sampled-layout";
import { ANY_ROW } from "../../model/predicate";
import type { Preview } from "../../model/preview";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";

const KEPT =
  "Existing files keep their layout until they are rewritten. This shows the table once all of them are.";

/** The change itself is instant, and its preview must not wait for the manifests of a larger table. */
const MAX_FILES = 20_000;

/** A failure only adds a line, since the change itself reads no file. */
export async function partitioningPreview(
  before: Table,
  after: Table,
  work: Work,
): Promise<LayoutPreview & Partial<Pick<Preview, "details">>> {
  try {
    const { fileCount = 0 } = await before.stateAt(undefined, work.signal);
    if (fileCount > MAX_FILES)
      return {
        details: [
          `With ${countText(fileCount, "file")}, the new partitions are not estimated here. What If estimates them.`,
        ],
      };
    const { partitions } = await before.healthMetrics(work);
    const today = partitions.flatMap(({ name, fileSizes }) =>
      fileSizes.map((bytes) => ({ partition: name, files: 1, bytes })),
    );
    if (today.length === 0) return {};
    const report = await before.pruningReport(undefined, work);
    const candidates = [];
    for await (const reported of (await report.filesFor(ANY_ROW)).files)
      candidates.push({ sizeBytes: reported.sizeBytes, file: reported.scanFile() });
    const { files, note } = await sampledLayout(
      report.state,
      candidates,
      await after.proposedLayout({}),
      work,
    );
    if (files !== undefined)
      return layoutPreview(today, files, { note: `${KEPT} ${note}`, when: "once rewritten" });
    return {
      comparisons: layoutPreview(today, today, { note: `These are today's partitions. ${note}` }).comparisons,
    };
  } catch (error) {
    work.signal.throwIfAborted();
    return { details: [`The new partitions could not be estimated. ${asTableError(error).message}`] };
  }
}
