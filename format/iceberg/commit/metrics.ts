// A new file's statistics as a manifest holds them, following the table's metrics settings.
import type { WrittenFile } from "../../engine";
import { leafFields, nameOf } from "../../model/schema";
import { truncateUpper } from "../../model/value";
import type { Metrics } from "../manifests/model";
import type { Metadata } from "../metadata/metadata";
import { integerProperty } from "../metadata/settings";
import { truncate } from "../metadata/transforms";
import { encodeBound } from "../metadata/values";

const DEFAULT_MODE = "truncate(16)";
const DEFAULT_COLUMN_LIMIT = 100;

/** Under the mode `full`, engines may answer min() and max() from the bounds without reading the file. */
export function keepsWholeBounds({ properties }: Metadata): boolean {
  return [...properties].some(
    ([key, mode]) => key.startsWith("write.metadata.metrics.") && mode.toLowerCase() === "full",
  );
}

export function emptyMetrics() {
  return {
    columnSizes: new Map<number, bigint>(),
    valueCounts: new Map<number, bigint>(),
    nullCounts: new Map<number, bigint>(),
    nanCounts: new Map<number, bigint>(),
    lowerBounds: new Map<number, Uint8Array>(),
    upperBounds: new Map<number, Uint8Array>(),
  };
}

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
