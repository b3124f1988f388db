// Data files and delete files that the engine wrote, moved into the table and described for a manifest.
import { truncate } from "../../codec/partition-transforms";
import { randomUUID } from "node:crypto";
import { present } from "../../base/errors";
import type { NewFiles } from "../../common/commit/new-files";
import type { WrittenFile } from "../../engine";
import type { DerivedValue, RowLayout, WriteOptions } from "../../model/file-layout";
import { type Scalar, fieldById, leafFields, nameOf } from "../../model/schema";
import { parseScalar, scalarText, truncateUpper } from "../../model/value";
import { DELETED_PATH, DELETED_POSITION } from "../../model/scan";
import { joinLocation, partitionFolder } from "../../storage/location";
import type { ContentFile, Metrics } from "../manifests/model";
import type { Metadata, PartitionField, SortField } from "../metadata/metadata";
import { type PartitionTuple, activeFields, partitionPairs } from "../metadata/partitioning";
import { integerProperty, parquetCodec, targetFileBytes } from "../metadata/settings";
import { type TableSource, recordedPath } from "../metadata/source";
import { applyTransform, canTransform, resultType, transformText } from "../metadata/transforms";
import { encodeBound } from "../metadata/values";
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

const DEFAULT_MODE = "truncate(16)";
const DEFAULT_COLUMN_LIMIT = 100;

/** Under the mode `full`, engines may answer min() and max() from the bounds without reading the file. */
export function keepsWholeBounds({ properties }: Metadata): boolean {
  return [...properties].some(
    ([key, mode]) => key.startsWith("write.metadata.metrics.") && mode.toLowerCase() === "full",
  );
}

function emptyMetrics(): {
  [Name in keyof Metrics]: Map<number, Name extends `${string}Bounds` ? Uint8Array : bigint>;
} {
  return {
    columnSizes: new Map(),
    valueCounts: new Map(),
    nullCounts: new Map(),
    nanCounts: new Map(),
    lowerBounds: new Map(),
    upperBounds: new Map(),
  };
}

/** A new file's statistics as a manifest holds them, following the table's metrics settings. */
export function metricsOf(metadata: Metadata, written: WrittenFile): Metrics {
  const metrics = emptyMetrics();
  const setting = (key: string): string | undefined =>
    metadata.properties.get(`write.metadata.metrics.${key}`)?.toLowerCase();
  const columnLimit =
    integerProperty(metadata, "write.metadata.metrics.max-inferred-column-defaults") ?? DEFAULT_COLUMN_LIMIT;
  const leaves = leafFields(metadata.schema.fields);

  for (const [index, placed] of leaves.entries()) {
    const { id, type } = placed.field;
    const mode =
      setting(`column.${nameOf(placed)}`) ??
      setting("default") ??
      (index < columnLimit ? DEFAULT_MODE : "none");
    if (mode === "none") continue;
    const { valueCount, nullCount, nanCount, lower, upper } = written.statistics.get(id) ?? {};
    const counts = [
      [metrics.columnSizes, written.columnBytes.get(id)],
      [metrics.valueCounts, valueCount],
      [metrics.nullCounts, nullCount],
      [metrics.nanCounts, nanCount],
    ] as const;
    for (const [map, count] of counts) if (count !== undefined) map.set(id, BigInt(count));

    // Engines order uuids differently, so any range would make one of them skip rows.
    if (mode === "counts" || type.kind === "uuid" || lower === undefined || upper === undefined) continue;
    const length = Number(/^truncate\(([1-9]\d*)\)$/.exec(mode)?.[1] ?? 16);
    const isTruncated = mode !== "full" && (type.kind === "string" || type.kind === "binary");
    const highest = isTruncated ? truncateUpper(upper as string | Uint8Array, length) : upper;
    metrics.lowerBounds.set(id, encodeBound(type, isTruncated ? truncate(lower, length) : lower));
    if (highest !== undefined) metrics.upperBounds.set(id, encodeBound(type, highest));
  }
  return metrics;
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

export const NO_METRICS: Metrics = emptyMetrics();

function boundsOf({ statistics }: WrittenFile, side: "lower" | "upper"): Metrics["lowerBounds"] {
  return new Map(
    [DELETED_PATH, DELETED_POSITION].flatMap(({ id, type }) => {
      const bound = statistics.get(id)?.[side];
      return bound === undefined ? [] : [[id, encodeBound(type, bound)]];
    }),
  );
}

export async function storePositionDeletes(
  source: TableSource,
  files: NewFiles,
  written: WrittenFile,
  folder: string,
): Promise<Omit<ContentFile, "specId" | "partition">> {
  const location = joinLocation(folder, `${randomUUID()}-deletes.parquet`);
  await files.adopt(written.localPath, location);
  return describePositionDeletes(written, recordedPath(source, location));
}

export function describePositionDeletes(
  written: WrittenFile,
  path: string,
): Omit<ContentFile, "specId" | "partition"> {
  const metrics = {
    ...NO_METRICS,
    columnSizes: new Map([...written.columnBytes].map(([id, bytes]) => [id, BigInt(bytes)])),
    lowerBounds: boundsOf(written, "lower"),
    upperBounds: boundsOf(written, "upper"),
  };
  return {
    content: "position-deletes",
    path,
    format: "parquet",
    recordCount: written.rowCount,
    sizeBytes: written.sizeBytes,
    metrics: () => metrics,
    splitOffsets: written.rowGroupOffsets.map(BigInt),
  };
}
