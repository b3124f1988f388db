import { type ContentFile, isDeletionVector } from "../../manifests/model";
import { type Metadata, lastKnownField } from "../../metadata/metadata";
import { ROLL_BACK, type Site, fileText, locatedAt } from "./walk/site";
import type { IcebergTableRule, Problem } from "./walk/visit";

const COMPACT_TARGETS = "Compact the data files that it applies to.";

export const deleteFileInvalid: IcebergTableRule = {
  code: "delete-file-invalid",
  severity: "error",
  milder: ["warning"],
  depth: "files",
  explanation:
    "A manifest holds data files or deletes, never both. v1 has no deletes, and v2 no deletion vectors. An " +
    "equality delete needs `equality_ids` that some schema has, and a deletion vector needs " +
    "`referenced_data_file`, `content_offset` and `content_size_in_bytes`. A position delete file is a warning " +
    "when a v3 snapshot added it, or when a check of rows finds it unsorted.",

  *check(visit) {
    if (visit.kind === "damaged" && visit.aspect === "content" && visit.site.owner.kind !== "past") {
      const problem = "holds an entry of the other kind: data among deletes, or a delete among data";
      yield invalid(visit.site, problem);
    } else if (visit.kind === "positions" && !visit.isSorted) {
      yield {
        ...locatedAt(visit.site),
        severity: "warning",
        message: `The ${fileText(visit.site)} is not sorted by path and position. Engines that merge it in order let deleted rows through. ${COMPACT_TARGETS}`,
      };
    } else if (visit.kind === "entry" && visit.entry.file.content !== "data") {
      const { site, entry } = visit;
      const { metadata } = site.owner.source;
      const problem = entryProblem(metadata, entry.file);
      const isPositionFile = entry.file.content === "position-deletes" && !isDeletionVector(entry.file);
      if (problem !== undefined) yield invalid(site, problem);
      else if (isPositionFile && isV3Snapshot(metadata, entry.snapshotId)) {
        yield {
          ...locatedAt(site),
          severity: "warning",
          sharedCause: "position deletes in v3",
          message: `The position ${fileText(site)} was added by a v3 snapshot, which must use deletion vectors. Engines ignore it for a data file that has a vector. ${COMPACT_TARGETS}`,
        };
      }
    }
  },
};

function invalid(site: Site, problem: string): Problem {
  return {
    ...locatedAt(site),
    sharedCause: problem,
    message: `The ${fileText(site)} ${problem}. Engines fail on it, or return rows that were deleted. ${ROLL_BACK}.`,
  };
}

function entryProblem(metadata: Metadata, file: ContentFile): string | undefined {
  if (metadata.formatVersion === 1) return "is in a v1 table, which cannot have deletes";
  if (file.content === "equality-deletes") {
    const { equalityIds = [] } = file;
    if (equalityIds.length === 0) return "holds equality deletes, but has no equality_ids";
    const unknown = equalityIds.find((id) => lastKnownField(metadata, id) === undefined);
    return unknown === undefined ? undefined : `deletes by field ${unknown}, which no schema has`;
  }
  if (!isDeletionVector(file)) return undefined;
  if (metadata.formatVersion === 2) return "holds a deletion vector, which a v2 table cannot have";
  const absent = Object.entries({
    referenced_data_file: file.referencedDataFile,
    content_offset: file.contentOffset,
    content_size_in_bytes: file.contentSize,
  }).find(([, value]) => value === undefined);
  return absent && `holds a deletion vector whose entry lacks ${absent[0]}`;
}

/** A v3 snapshot assigns row ids. One from before the upgrade does not. */
function isV3Snapshot({ formatVersion, snapshots }: Metadata, id: bigint): boolean {
  return formatVersion >= 3 && snapshots.get(id)?.firstRowId !== undefined;
}
