// Files that the engine wrote, moved into the table and described for a manifest.
import { randomUUID } from "node:crypto";
import { present } from "../../base/errors";
import type { NewFiles } from "../../common/commit/new-files";
import type { WrittenFile } from "../../engine";
import type { DerivedValue, RowLayout, WriteOptions } from "../../model/file-layout";
import { type Scalar, fieldById } from "../../model/schema";
import { parseScalar, scalarText } from "../../model/value";
import { joinLocation, partitionFolder } from "../../storage/location";
import type { ContentFile } from "../manifests/model";
import type { Metadata, PartitionField, SortField } from "../metadata/metadata";
import { type PartitionTuple, activeFields, partitionPairs } from "../metadata/partitioning";
import { parquetCodec, targetFileBytes } from "../metadata/settings";
import { type TableSource, recordedPath } from "../metadata/source";
import { applyTransform, resultType, canTransform, transformText } from "../metadata/transforms";
import { keepsWholeBounds, metricsOf } from "./metrics";
import { dataFolder } from "./writability";

/** A rewrite passes the schema's fields and then `lineageFields`. */
export function writeOptions(metadata: Metadata, fields = metadata.schema.fields): WriteOptions {
  return {
    fields,
    codec: parquetCodec(metadata),
    targetBytes: targetFileBytes(metadata),
    wholeBounds: keepsWholeBounds(metadata),
  };
}

export function formatWarnings(metadata: Metadata): string[] {
  const format = metadata.properties.get("write.format.default")?.toLowerCase() ?? "parquet";
  return format === "parquet"
    ? []
    : [`The table prefers ${format} files. These will be Parquet, which a table may mix with any format.`];
}

function derivedKey(metadata: Metadata, field: PartitionField | SortField): DerivedValue | undefined {
  const { sourceId, transform } = field;
  const source = fieldById(metadata.schema.fields, sourceId)?.field.type;
  if (source === undefined || !canTransform(transform, source)) return undefined;
  const type = resultType(transform, source);
  const compute = (value: Scalar): Scalar | null => {
    const result = applyTransform(transform, source, value);
    // Truncating the lowest numbers overflows their type. Wrapping around, as other writers do, breaks pruning.
    const isNegative = (typeof result === "number" || typeof result === "bigint") && result < 0;
    const mayOverflow = transform.kind === "truncate" && isNegative;
    if (mayOverflow && parseScalar(type, scalarText(type, result)) === undefined) {
      throw new Error(
        `${scalarText(source, value)} is too low for ${transformText(transform)}: the result does not fit its type`,
      );
    }
    return result;
  };
  return { fieldId: sourceId, type, compute: transform.kind === "identity" ? undefined : compute };
}

/** Sorting is optional, so a sort order that cannot be computed is skipped, and the files do not claim it. */
export function layoutOf(metadata: Metadata): RowLayout {
  const sortBy = metadata.sortOrder.fields.flatMap((field) => {
    const key = derivedKey(metadata, field);
    return key === undefined ? [] : [{ ...key, descending: field.descending, nullsFirst: field.nullsFirst }];
  });
  return {
    partitionBy: activeFields(metadata.spec).map((field) => present(derivedKey(metadata, field), field.name)),
    sortBy: sortBy.length === metadata.sortOrder.fields.length ? sortBy : [],
  };
}

/** The full partition tuple, from the values of `layoutOf`'s partition keys, which omit void fields. */
export function tupleOf(metadata: Metadata, values: PartitionTuple): PartitionTuple {
  const active = activeFields(metadata.spec);
  return metadata.spec.fields.map((field) => values[active.indexOf(field)] ?? null);
}

/** The folder of every new data file, if the table has no partitions. */
export function soleDataFolder(source: TableSource): string | undefined {
  return source.metadata.spec.fields.length === 0 ? dataFolder(source) : undefined;
}

export async function storeDataFile(
  source: TableSource,
  files: NewFiles,
  written: WrittenFile,
  placement: Pick<ContentFile, "partition" | "sortOrderId">,
): Promise<ContentFile> {
  const { metadata } = source;
  const folders = partitionPairs(metadata, metadata.spec, placement.partition).map(partitionFolder);
  const folder = present(dataFolder(source), "the data folder");
  const location = joinLocation(folder, ...folders, `${randomUUID()}.parquet`);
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
