// For Explain: every data file of a snapshot, with the stage of pruning that rules it out.
import { mapAhead } from "../../base/concurrency";
import type { Predicate } from "../../model/predicate";
import {
  type PartitionRange,
  type PruningReport,
  type ReportedFile,
  type ReportedFiles,
  type ReportedManifest,
  rangeText,
} from "../../model/pruning-report";
import type { Scalar } from "../../model/schema";
import type { Work } from "../../model/work";
import { type Manifest, type ManifestEntry, contentBytes, mayHaveLiveFiles } from "../manifests/model";
import { readLiveEntries, readManifestList } from "../manifests/read";
import type { PartitionField } from "../metadata/metadata";
import { activeFields, partitionFieldType, sourceTermText, specText } from "../metadata/partitioning";
import { type TableSource, specWithId } from "../metadata/source";
import { partitionValueText } from "../metadata/transforms";
import type { ResolvedVersion } from "../metadata/versions";
import { allDeletes } from "./delete-index";
import { fieldRange, prunersFor, summaryRange } from "./pruning";
import { dataManifests, readDeletes, scanFileMaker, stateOf } from "./scan";

function valueText({ metadata }: TableSource, field: PartitionField, value: Scalar | null): string {
  const text = partitionValueText(field.transform, partitionFieldType(metadata, field), value);
  return typeof value === "string" ? `'${text}'` : text;
}

function partitionRanges(
  source: TableSource,
  specId: number,
  fieldId: number,
  textOf: (field: PartitionField, index: number) => string,
): PartitionRange[] {
  return specWithId(source, specId).fields.flatMap((field, index) =>
    field.sourceId === fieldId && field.transform.kind !== "void"
      ? [{ name: sourceTermText(source.metadata, field), text: textOf(field, index) }]
      : [],
  );
}

function reportedManifest(source: TableSource, manifest: Manifest, isKept: boolean): ReportedManifest {
  return {
    location: source.resolve(manifest.path),
    isRead: isKept && mayHaveLiveFiles(manifest),
    partitionsOf: (fieldId) =>
      partitionRanges(source, manifest.specId, fieldId, (field, index) => {
        const summary = manifest.partitions?.[index];
        if (summary === undefined) return "has no summary";
        const range = summaryRange(summary, partitionFieldType(source.metadata, field));
        return rangeText(range, (value) => valueText(source, field, value));
      }),
  };
}

/** The spec as text, if it lacks a partition field that the current spec derives from the column. */
function olderPartitioning(source: TableSource, specId: number, fieldId: number): string | undefined {
  const { metadata } = source;
  const spec = specWithId(source, specId);
  const isLacking = activeFields(metadata.spec).some(
    ({ id, sourceId }) => sourceId === fieldId && !activeFields(spec).some((field) => field.id === id),
  );
  return isLacking ? specText(metadata, spec) : undefined;
}

async function reportFiles(
  source: TableSource,
  { snapshot, schema }: ResolvedVersion,
  filter: Predicate,
  { signal, report }: Work,
): Promise<ReportedFiles> {
  const prunerOf = prunersFor(source.metadata, schema.fields);
  const { keepsManifest } = prunerOf(filter);
  const manifests = await readManifestList(source, snapshot, signal);
  const reported = new Map(
    manifests.map((each) => [each, reportedManifest(source, each, keepsManifest(each))]),
  );
  const index = await readDeletes(source, manifests.filter(keepsManifest), signal);
  const toScanFile = scanFileMaker(source, index);

  function reportedFile(manifest: Manifest, entry: ManifestEntry): ReportedFile {
    const { file } = entry;
    const partitionText = (field: PartitionField, at: number): string =>
      `is ${valueText(source, field, file.partition[at] ?? null)}`;
    return {
      location: source.resolve(file.path),
      sizeBytes: file.sizeBytes,
      manifest: reported.get(manifest),
      ruledOutAt(predicate) {
        const pruner = prunerOf(predicate);
        if (!pruner.keepsManifest(manifest)) return "manifests";
        if (!pruner.keepsPartition(file)) return "partitions";
        return pruner.keepsColumns(file) ? undefined : "bounds";
      },
      partitionsOf: (fieldId) => partitionRanges(source, file.specId, fieldId, partitionText),
      rangeOf: (fieldId) => fieldRange(file.metrics("lookups"), schema.fields, fieldId),
      olderPartitioning: (fieldId) => olderPartitioning(source, file.specId, fieldId),
      deletes: () =>
        allDeletes(index.deletesFor(entry)).map(({ file: deletes }) => ({
          location: source.resolve(deletes.path),
          offset: deletes.contentOffset,
          sizeBytes: contentBytes(deletes),
        })),
      scanFile: () => toScanFile(entry),
    };
  }

  // Manifests that the scan skips are read too, since only they know the sizes of their files.
  async function* files(): AsyncGenerator<ReportedFile> {
    const data = dataManifests(manifests);
    const read = async (manifest: Manifest): Promise<ReportedFile[]> =>
      (await readLiveEntries(source, manifest)).map((entry) => reportedFile(manifest, entry));
    let done = 0;
    for await (const batch of mapAhead(data, signal, read)) {
      report({ message: "Reading manifests", fraction: done++ / data.length });
      yield* batch;
    }
  }
  return { manifests: [...reported.values()], files: files() };
}

export function pruningReportOf(source: TableSource, version: ResolvedVersion, work: Work): PruningReport {
  const state = stateOf(source, version);
  return { state, filesFor: (filter) => reportFiles(source, version, filter, work) };
}
