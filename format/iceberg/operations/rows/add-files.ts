// Adds Parquet files to a table where they are.
import { groupBy, sumOf } from "../../../base/collections";
import { bytesText, countText, listText } from "../../../base/display";
import { invalid, notFound } from "../../../base/errors";
import {
  type FolderFile,
  type FoundFile,
  changedReason,
  listParquetFolder,
  readFooters,
} from "../../../common/import/parquet-folder";
import { countsResult } from "../../../common/plans";
import { comparisonOfRows } from "../../../common/preview/comparison";
import type { OperationOf } from "../../../model/operation";
import { type Plan, unchangedPlan, withPreview } from "../../../model/plan";
import { byName } from "../../../model/schema";
import { sourceLocation } from "../../../model/source-location";
import type { Work } from "../../../model/work";
import { fileName, parentLocation } from "../../../storage/location";
import { type CommitBase, planOf } from "../../commit/plans";
import { sameLayout } from "../../commit/requirements";
import { newSnapshotId, previewUpdates, writeSnapshot } from "../../commit/snapshot-producer";
import { type Update, documentAfter } from "../../commit/updates";
import { readLiveEntries, readManifestList } from "../../manifests/read";
import { NAME_MAPPING_PROPERTY } from "../../metadata/known-properties";
import { type Metadata, metadataFrom } from "../../metadata/metadata";
import { declaredMapping, mappingWithFields, printMapping } from "../../metadata/name-mapping";
import { activeFields, partitionText } from "../../metadata/partitioning";
import type { TableSource } from "../../metadata/source";
import { describeForeignFile } from "./foreign-files";

/** The mapping is what lets readers match the columns of files that have no field ids. */
function mappingUpdates(metadata: Metadata): Update[] {
  const mapping = printMapping(mappingWithFields(declaredMapping(metadata) ?? [], metadata.schema.fields));
  return mapping === metadata.properties.get(NAME_MAPPING_PROPERTY)
    ? []
    : [{ action: "set-properties", updates: { [NAME_MAPPING_PROPERTY]: mapping } }];
}

/** The first of `files` that the table already has, even if it spells the folder in another way. */
async function firstDuplicate(
  source: TableSource,
  files: readonly FoundFile[],
  signal: AbortSignal,
): Promise<string | undefined> {
  const { currentSnapshot } = source.metadata;
  if (currentSnapshot === undefined) return undefined;
  const byFileName = groupBy(files, ({ location }) => fileName(location));
  const ours = new Set(files.map(({ location }) => location));
  for (const manifest of await readManifestList(source, currentSnapshot, signal)) {
    for (const { file } of await readLiveEntries(source, manifest)) {
      const location = source.resolve(file.path);
      if (ours.has(location)) return location;
      for (const other of byFileName.get(fileName(location)) ?? []) {
        const isSameSize = other.size === file.sizeBytes;
        if (
          isSameSize &&
          (await source.storage.isSameFolder(parentLocation(location), parentLocation(other.location)))
        )
          return other.location;
      }
    }
  }
  return undefined;
}

function chosenFiles(
  files: readonly FoundFile[],
  filter: OperationOf<"add-files">["partitionFilter"] = [],
): FoundFile[] {
  const chosen = files.filter(({ partition }) =>
    filter.every(([name, text]) => byName(partition, name)?.text === text),
  );
  if (chosen.length > 0) return chosen;
  throw notFound(
    `No file is in a folder ${filter.map((pair) => pair.join("=")).join("/")}.`,
    "Check the partition filter.",
  );
}

function missingColumnWarnings({ schema }: Metadata, files: readonly FolderFile[]): string[] {
  return schema.fields.flatMap(({ name, initialDefault = null }) => {
    const { length } = files.filter(({ fields, partition }) => !byName([...fields, ...partition], name));
    const value = initialDefault === null ? "null" : "the default that it was added with";
    return length === 0 ? [] : [`${name} is not in ${countText(length, "file")}, and will read as ${value}.`];
  });
}

/** Iceberg's readers take every file to be in the Gregorian calendar. */
async function ensureGregorian(
  source: TableSource,
  files: readonly FolderFile[],
  signal: AbortSignal,
): Promise<void> {
  for (const { location } of files.filter(({ footer }) => footer.calendar !== undefined)) {
    const { findLegacyCalendarColumn } = await import("../../../engine");
    const column = await findLegacyCalendarColumn(source.storage, location, signal);
    if (column === undefined) continue;
    throw invalid(
      `${location} has early times in ${column} in Spark's legacy calendar, and Iceberg's readers would show them shifted.`,
      "Import the file instead, which converts its values.",
    );
  }
}

export async function planAddFiles(
  base: CommitBase,
  change: OperationOf<"add-files">,
  work: Work,
): Promise<Plan> {
  const { storage, metadata } = base.source;
  const folder = sourceLocation(work.scope ?? {}, change.source);
  const listed = chosenFiles(await listParquetFolder(storage, folder, work.signal), change.partitionFilter);
  const duplicate = await firstDuplicate(base.source, listed, work.signal);
  if (duplicate !== undefined) {
    throw invalid(
      `The table already has ${duplicate}, and would show its rows twice.`,
      "Choose only the new folders, with partition_filter.",
    );
  }
  const files = (await readFooters(storage, listed, work)).filter(({ footer }) => footer.rowCount > 0);
  const added = files.map((file) => describeForeignFile(metadata, file, work.scope?.timeZone));
  await ensureGregorian(base.source, files, work.signal);
  const partitions = [
    ...new Set(added.map(({ partition }) => partitionText(metadata, metadata.spec, partition))),
  ];
  const rowCount = sumOf(added, ({ recordCount }) => recordCount);
  const what = `${countText(added.length, "file")} with ${countText(rowCount, "row")} (${bytesText(sumOf(added, ({ sizeBytes }) => sizeBytes))})`;
  const id = newSnapshotId(metadata);
  const result = countsResult({
    added_files_count: added.length,
    changed_partition_count: partitions.length,
  });
  if (added.length === 0) return unchangedPlan(`The files in ${folder} have no rows.`, result);
  const edit = {
    updates: [
      ...mappingUpdates(metadata),
      ...previewUpdates(metadata, id, { operation: "append", "added-records": String(rowCount) }),
    ],
    summary: `Add ${what} from ${folder}.`,
    details: [
      ...(activeFields(metadata.spec).length === 0
        ? []
        : [`Into ${countText(partitions.length, "partition")}: ${listText(partitions, 5)}.`]),
      "No file is copied or rewritten.",
    ],
    warnings: [
      `The table will share files that it does not own. Changing or moving them breaks it, and another engine's clean-up of the table may delete them from ${folder}.`,
      ...missingColumnWarnings(metadata, files),
    ],
    result,
  };
  const plan = planOf(base, edit, {
    requirements: sameLayout(metadata),
    prepare:
      (_files, { signal }) =>
      async (current, attemptFiles) => {
        const rival = current === base.source ? undefined : await firstDuplicate(current, files, signal);
        const reason =
          rival === undefined
            ? await changedReason(storage, files, signal)
            : `Another commit added ${rival}.`;
        if (reason !== undefined) return { kind: "stale", reason };
        const append = { operation: "append", added, removed: [] } as const;
        const snapshot = await writeSnapshot(current, id, append, attemptFiles, signal);
        const updates = [...mappingUpdates(current.metadata), ...snapshot];
        return { kind: "ready", updates, summary: `Added ${what}, as snapshot ${id}.`, result };
      },
  });
  const rows = added.map(({ path, recordCount, sizeBytes }) => ({
    after: [path, recordCount, String(sizeBytes)],
  }));
  const previewed = withPreview(plan, {
    figures: [
      { name: "Files added", after: added.length },
      { name: "Rows added", after: rowCount },
    ],
    comparisons: [comparisonOfRows("Files", { path: "string", rows: "int", bytes: "long" }, rows)],
  });
  const mapped = metadataFrom(documentAfter(base.source, mappingUpdates(metadata)));
  return (await import("./added-rows")).withAddedRows(
    previewed,
    { ...base.source, metadata: mapped },
    added,
    work,
  );
}
