// A new file's statistics as a manifest holds them, following the table's metrics settings.
import type { WrittenFile } from "../../engine/write";
import { allFields, isNested, nameOf } from "../../schema";
import type { Scalar } from "../../value";
import type { Metrics } from "../manifests/model";
import type { Metadata } from "../metadata/metadata";
import { integerProperty } from "../metadata/settings";
import { truncate } from "../metadata/transforms";
import { encodeBound } from "../metadata/values";

const DEFAULT_MODE = "truncate(16)";
const DEFAULT_COLUMN_LIMIT = 100;

/** The next text or bytes above everything that starts with the cut value. Undefined when there is none. */
export function truncateUpper(value: string | Uint8Array, length: number): Scalar | undefined {
  const isText = typeof value === "string";
  const units = isText
    ? Array.from(value.slice(0, length * 2 + 1), (char) => char.codePointAt(0) ?? 0)
    : [...value.subarray(0, length + 1)];
  if (units.length <= length) return value;
  const last = units.slice(0, length).findLastIndex((unit) => unit < (isText ? 0x10ffff : 0xff));
  if (last < 0) return undefined;
  const next = (units[last] ?? 0) + 1;
  // Surrogates are not characters, and UTF-8 cannot hold them.
  const raised = [...units.slice(0, last), next === 0xd800 ? 0xe000 : next];
  return isText ? String.fromCodePoint(...raised) : Uint8Array.from(raised);
}

/** Under the mode `full`, engines may answer min() and max() from the bounds without reading the file. */
export function keepsWholeBounds({ properties }: Metadata): boolean {
  return [...properties].some(
    ([key, mode]) => key.startsWith("write.metadata.metrics.") && mode.toLowerCase() === "full",
  );
}

export function metricsOf(metadata: Metadata, written: WrittenFile): Metrics {
  const metrics = {
    columnSizes: new Map<number, bigint>(),
    valueCounts: new Map<number, bigint>(),
    nullCounts: new Map<number, bigint>(),
    nanCounts: new Map<number, bigint>(),
    lowerBounds: new Map<number, Uint8Array>(),
    upperBounds: new Map<number, Uint8Array>(),
  };
  const setting = (key: string): string | undefined =>
    metadata.properties.get(`write.metadata.metrics.${key}`)?.toLowerCase();
  const columnLimit =
    integerProperty(metadata, "write.metadata.metrics.max-inferred-column-defaults") ?? DEFAULT_COLUMN_LIMIT;
  const leaves = allFields(metadata.schema.fields).filter(({ field }) => !isNested(field.type));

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
    const isCut = mode !== "full" && (type.kind === "string" || type.kind === "binary");
    const highest = isCut ? truncateUpper(upper as string | Uint8Array, length) : upper;
    metrics.lowerBounds.set(id, encodeBound(type, isCut ? truncate(lower, length) : lower));
    if (highest !== undefined) metrics.upperBounds.set(id, encodeBound(type, highest));
  }
  return metrics;
}
