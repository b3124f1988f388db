// A file's column metrics. They stay encoded in its manifest entry until they are needed.
import { DecodeError } from "../../base/errors";
import { deferredLookup, deferredValue } from "../../codec/avro/schema";
import type { Value } from "../../model/schema";
import { isComposite } from "../../model/value";
import type { Members, Row } from "./members";
import type { MetricLookups, Metrics } from "./model";

export const METRIC_IDS: ReadonlySet<number> = new Set([108, 109, 110, 137, 111, 125, 128]);

export function metricsOf(data: Members, row: Row): Metrics {
  function map<T extends Value>(id: number, isValue: (value: Value) => value is T): Map<number, T> {
    const pairs = deferredValue(data.value(row, id)) ?? [];
    const isPair = (pair: Value): pair is readonly [number, T] =>
      isComposite(pair) && typeof pair[0] === "number" && isValue(pair[1] ?? null);
    if (!isComposite(pairs) || !pairs.every(isPair))
      throw new DecodeError(`field ${id} is not a map of statistics`);
    return new Map(pairs);
  }
  const isCount = (value: Value): value is bigint => typeof value === "bigint";
  const isBound = (value: Value): value is Uint8Array => value instanceof Uint8Array;
  return {
    columnSizes: map(108, isCount),
    valueCounts: map(109, isCount),
    nullCounts: map(110, isCount),
    nanCounts: map(137, isCount),
    lowerBounds: map(125, isBound),
    upperBounds: map(128, isBound),
  };
}

const NONE: ReadonlyMap<number, never> = new Map<number, never>();

function lookup(stored: Value, kind: "long" | "binary"): unknown {
  return stored === null ? NONE : deferredLookup(stored, kind);
}

/** Metrics with unusual Avro types fall back to `metricsOf`, which decodes and validates them all. */
export function metricLookupsOf(data: Members, row: Row): MetricLookups {
  const all = {
    columnSizes: lookup(data.value(row, 108), "long"),
    valueCounts: lookup(data.value(row, 109), "long"),
    nullCounts: lookup(data.value(row, 110), "long"),
    nanCounts: lookup(data.value(row, 137), "long"),
    lowerBounds: lookup(data.value(row, 125), "binary"),
    upperBounds: lookup(data.value(row, 128), "binary"),
  };
  const areUsual =
    all.columnSizes &&
    all.valueCounts &&
    all.nullCounts &&
    all.nanCounts &&
    all.lowerBounds &&
    all.upperBounds;
  return areUsual ? (all as MetricLookups) : metricsOf(data, row);
}
