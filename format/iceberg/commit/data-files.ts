// Files that the engine wrote, moved into the table and described for a manifest.
import { randomUUID } from "node:crypto";
import type { Derived, Layout } from "../../engine/staging";
import type { WriteOptions, WrittenFile } from "../../engine/write";
import { present } from "../../errors";
import { fieldById } from "../../schema";
import { joinLocation } from "../../storage/location";
import type { NewFiles } from "../../storage/new-files";
import type { ContentFile } from "../manifests/model";
import type { Metadata, PartitionField, SortField } from "../metadata/metadata";
import { type PartitionTuple, activeFields, partitionPairs } from "../metadata/partitioning";
import { parquetCodec, targetFileBytes } from "../metadata/settings";
import { applyTransform, resultType, suits } from "../metadata/transforms";
import { type TableSource, recordedPath } from "../source";
import { metricsOf } from "./metrics";
import { dataFolder } from "./writability";

/** File systems allow 255 bytes in a name. Folder names are only for people, so cutting them loses nothing. */
const LONGEST_FOLDER_NAME = 160;

export function writeOptions(metadata: Metadata): WriteOptions {
  return {
    fields: metadata.schema.fields,
    codec: parquetCodec(metadata),
    targetBytes: targetFileBytes(metadata),
  };
}

export function formatWarnings({ properties }: Metadata): string[] {
  const format = properties.get("write.format.default")?.toLowerCase() ?? "parquet";
  return format === "parquet"
    ? []
    : [`The table prefers ${format} files. These will be Parquet, which a table may mix with any format.`];
}

function derived(
  metadata: Metadata,
  { sourceId, transform }: PartitionField | SortField,
): Derived | undefined {
  const source = fieldById(metadata.schema.fields, sourceId)?.field.type;
  if (source === undefined || !suits(transform, source)) return undefined;
  return {
    fieldId: sourceId,
    type: resultType(transform, source),
    compute: transform.kind === "identity" ? undefined : (value) => applyTransform(transform, source, value),
  };
}

/** A sort order is advice, so one that cannot be computed is left out and not claimed. */
export function layoutOf(metadata: Metadata): Layout {
  const sortBy = metadata.sortOrder.fields.flatMap((field) => {
    const key = derived(metadata, field);
    return key === undefined ? [] : [{ ...key, descending: field.descending, nullsFirst: field.nullsFirst }];
  });
  return {
    partitionBy: activeFields(metadata.spec).map((field) => present(derived(metadata, field), field.name)),
    sortBy: sortBy.length === metadata.sortOrder.fields.length ? sortBy : [],
  };
}

/** From the values of the layout's partition keys, which leave out void fields. */
export function tupleOf(metadata: Metadata, values: PartitionTuple): PartitionTuple {
  const active = activeFields(metadata.spec);
  return metadata.spec.fields.map((field) => values[active.indexOf(field)] ?? null);
}

/** Only letters, digits and a few signs, so that no reader can take part of a path for an escape or a pattern. */
function folderName(pair: readonly string[]): string {
  return pair
    .map((text) => text.replace(/[^A-Za-z0-9._-]+/g, "_"))
    .join("=")
    .slice(0, LONGEST_FOLDER_NAME)
    .replace(/\.$/, "_");
}

export async function adoptDataFile(
  source: TableSource,
  files: NewFiles,
  written: WrittenFile,
  placement: Pick<ContentFile, "partition" | "sortOrderId">,
): Promise<ContentFile> {
  const { metadata } = source;
  const folders = partitionPairs(metadata, metadata.spec, placement.partition).map(folderName);
  const location = joinLocation(
    present(dataFolder(source), "the data folder"),
    ...folders,
    `${randomUUID()}.parquet`,
  );
  await files.adopt(written.localPath, location);
  const metrics = metricsOf(metadata, written);
  return {
    ...placement,
    content: "data",
    path: recordedPath(source, location),
    format: "parquet",
    specId: metadata.spec.id,
    recordCount: written.rowCount,
    sizeBytes: written.sizeBytes,
    metrics: () => metrics,
    splitOffsets: written.rowGroupOffsets.map(BigInt),
  };
}
