import { isArray, isObject, numberDigits } from "../../../base/json";
import { type ContentFile, isDeletionVector } from "../../manifests/model";
import { type Metadata, lastKnownField } from "../../metadata/metadata";
import { ROLL_BACK, type Site, blaming, named } from "./walk/site";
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
    if (visit.kind === "damaged" && visit.aspect === "content" && visit.site.holder.rank !== "past") {
      yield invalid(
        visit.site,
        "holds an entry of the other kind: data among deletes, or a delete among data",
      );
    } else if (visit.kind === "positions" && !visit.isSorted) {
      yield {
        ...blaming(visit.site),
        severity: "warning",
        message: `The ${named(visit.site)} is not sorted by path and position. Engines that merge it in order let deleted rows through. ${COMPACT_TARGETS}`,
      };
    } else if (visit.kind === "entry" && visit.entry.file.content !== "data") {
      const { site, entry } = visit;
      const { metadata } = site.holder.source;
      const problem = entryProblem(metadata, entry.file);
      if (problem !== undefined) yield invalid(site, problem);
      else if (
        entry.file.content === "position-deletes" &&
        !isDeletionVector(entry.file) &&
        v3Snapshots(metadata).has(String(entry.snapshotId))
      ) {
        yield {
          ...blaming(site),
          severity: "warning",
          habit: "position deletes in v3",
          message: `The position ${named(site)} was added by a v3 snapshot, which must use deletion vectors. Engines ignore it for a data file that has a vector. ${COMPACT_TARGETS}`,
        };
      }
    }
  },
};

function invalid(site: Site, problem: string): Problem {
  return {
    ...blaming(site),
    habit: problem,
    message: `The ${named(site)} ${problem}. Engines fail on it, or return rows that were deleted. ${ROLL_BACK}.`,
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

const v3SnapshotsByTable = new WeakMap<Metadata, ReadonlySet<string | undefined>>();

/** The ids, in digits, of the snapshots that assign row ids. Those from before an upgrade do not. */
function v3Snapshots(metadata: Metadata): ReadonlySet<string | undefined> {
  const { snapshots } = metadata.document;
  const ids =
    v3SnapshotsByTable.get(metadata) ??
    new Set(
      (isArray(snapshots) && metadata.formatVersion >= 3 ? snapshots : [])
        .filter(isObject)
        .filter((snapshot) => numberDigits(snapshot["first-row-id"]) !== undefined)
        .map((snapshot) => numberDigits(snapshot["snapshot-id"])),
    );
  v3SnapshotsByTable.set(metadata, ids);
  return ids;
}
