// The partitions and file sizes before and after a rewrite of data files or of delete files.
import { groupBy, sumOf } from "../../../base/collections";
import { present } from "../../../base/errors";
import {
  type LayoutPreview,
  REWRITE_NOTE,
  type SizedFiles,
  cutInto,
  layoutPreview,
} from "../../../common/preview/layout";
import { sampledLayout } from "../../../common/preview/sampled-layout";
import type { Work } from "../../../model/work";
import { type ManifestEntry, contentBytes } from "../../manifests/model";
import type { Metadata } from "../../metadata/metadata";
import { partitionText } from "../../metadata/partitioning";
import { allDeletes, partitionKeyOf } from "../../scan/delete-index";
import type { LiveFiles } from "../../scan/live-files";
import { scanFileMaker, stateOf } from "../../scan/scan";
import { type FileGroup, bytesOf } from "./groups";
import { proposedLayoutOf } from "./proposed-layout";
import { entriesOf } from "./rewrite-commits";

function partitionName({ source: { metadata } }: LiveFiles, entries: readonly ManifestEntry[]): string {
  const { specId, partition } = present(entries[0], "a file").file;
  const spec = metadata.specs.find(({ id }) => id === specId);
  return spec === undefined ? `(spec ${specId})` : partitionText(metadata, spec, partition);
}

/** All the files, and those that the groups leave alone. */
function sizedFiles(
  live: LiveFiles,
  entries: readonly ManifestEntry[],
  groups: readonly FileGroup[],
): { before: SizedFiles[]; kept: SizedFiles[] } {
  const rewritten = new Set(entriesOf(groups));
  const before = [...groupBy(entries, partitionKeyOf).values()].flatMap((together) => {
    const partition = partitionName(live, together);
    return together.map((entry) => ({ partition, files: 1, bytes: contentBytes(entry.file), entry }));
  });
  return { before, kept: before.filter(({ entry }) => !rewritten.has(entry)) };
}

/** Only deletes that are for one file alone say how much of it is gone. */
function liveBytesOf({ index }: LiveFiles, entries: readonly ManifestEntry[]): number {
  return sumOf(entries, (entry) => {
    const own = allDeletes(index.deletesFor(entry)).filter((other) => index.targetOf(other) !== undefined);
    const deletedShare = sumOf(own, ({ file }) => file.recordCount) / (entry.file.recordCount || 1);
    return entry.file.sizeBytes * Math.max(0, 1 - deletedShare);
  });
}

/** `output` has the spec of the new files as its default. */
export async function compactionLayout(
  live: LiveFiles,
  groups: readonly FileGroup[],
  { output, targetBytes, droppedDeletes }: { output: Metadata; targetBytes: number; droppedDeletes: number },
  work: Work,
): Promise<LayoutPreview> {
  const { before, kept } = sizedFiles(live, live.data, groups);
  const merged = groups
    .filter(({ changesSpec }) => !changesSpec)
    .map(({ entries }) => cutInto(partitionName(live, entries), liveBytesOf(live, entries), targetBytes));
  const moving = entriesOf(groups.filter(({ changesSpec }) => changesSpec));
  const scanFileOf = scanFileMaker(live.source, live.index);
  const { files: moved = [cutInto("(new partitions)", liveBytesOf(live, moving), targetBytes)], note } =
    moving.length === 0
      ? { files: [], note: REWRITE_NOTE }
      : await sampledLayout(
          stateOf(live.source),
          moving.map((entry) => ({ sizeBytes: entry.file.sizeBytes, file: scanFileOf(entry) })),
          proposedLayoutOf(output, { sortBy: [], targetFileBytes: targetBytes }),
          work,
        );
  const layout = layoutPreview(before, [...kept, ...merged, ...moved], { note });
  const deletes = {
    name: "Delete files",
    before: live.deletes.length,
    after: live.deletes.length - droppedDeletes,
  };
  return { ...layout, figures: deletes.before === 0 ? layout.figures : [...layout.figures, deletes] };
}

/** `filesFrom` says how many delete files a group's become. */
export function deleteRewriteLayout(
  live: LiveFiles,
  groups: readonly FileGroup[],
  filesFrom: (entries: readonly ManifestEntry[]) => number,
): LayoutPreview {
  const { before, kept } = sizedFiles(live, live.deletes, groups);
  const written = groups.flatMap(({ entries }) => {
    const files = filesFrom(entries);
    return files === 0 ? [] : [{ partition: partitionName(live, entries), files, bytes: bytesOf(entries) }];
  });
  const note = `It counts delete files and deletion vectors, and no data files. ${REWRITE_NOTE}`;
  return layoutPreview(before, [...kept, ...written], { note, areDeletes: true });
}
