import { dateText, pad, yearText } from "../../base/time";
import { type TimeUnit, bucketOf, truncate, unitsSinceEpoch } from "../../codec/partition-transforms";
import { type DataType, type Scalar, isNested } from "../../model/schema";
import { scalarText } from "../../model/value";

export type Transform =
  | { readonly kind: "identity" | "void" | TimeUnit }
  /** `size` is the number of buckets, or the width to truncate to. */
  | { readonly kind: "bucket" | "truncate"; readonly size: number }
  | { readonly kind: "unknown"; readonly text: string };

const PLAIN_KINDS = ["identity", "void", "year", "month", "day", "hour"] as const;

export const TIMESTAMPS = ["timestamp", "timestamptz", "timestamp_ns", "timestamptz_ns"];
const TRUNCATABLE = ["int", "long", "decimal", "string", "binary"];
const HASHABLE = [...TRUNCATABLE, ...TIMESTAMPS, "date", "time", "uuid", "fixed"];

const MAX_INT = 0x7fffffff;

/** Never fails: readers must accept a transform that they do not know. `size` may be below 1. */
export function parseTransform(text: string): Transform {
  const name = text.trim().toLowerCase();
  const kind = PLAIN_KINDS.find((candidate) => candidate === name);
  if (kind !== undefined) return { kind };
  const sized = /^(bucket|truncate)\s*\[\s*(-?\d+)\s*\]$/.exec(name);
  if (sized === null) return { kind: "unknown", text };
  return { kind: sized[1] === "bucket" ? "bucket" : "truncate", size: Number(sized[2]) };
}

/** As metadata spells it: `bucket[16]`. */
export function transformText(transform: Transform): string {
  if (transform.kind === "unknown") return transform.text;
  return "size" in transform ? `${transform.kind}[${transform.size}]` : transform.kind;
}

/** As SQL spells it: `bucket(16, customer_id)`. */
export function termText(transform: Transform, column: string): string {
  if (transform.kind === "identity") return column;
  if ("size" in transform) return `${transform.kind}(${transform.size}, ${column})`;
  return `${transformText(transform)}(${column})`;
}

/** Whether the transform can be computed on the type. False for an unknown transform or a bad size. */
export function canTransform(transform: Transform, source: DataType): boolean {
  if ("size" in transform && (transform.size < 1 || transform.size > MAX_INT)) return false;
  switch (transform.kind) {
    case "void":
      return true;
    case "identity":
      return !isNested(source) && !["variant", "geometry", "geography"].includes(source.kind);
    case "bucket":
      return HASHABLE.includes(source.kind);
    case "truncate":
      return TRUNCATABLE.includes(source.kind);
    case "hour":
      return TIMESTAMPS.includes(source.kind);
    case "unknown":
      return false;
    default:
      return source.kind === "date" || TIMESTAMPS.includes(source.kind);
  }
}

export function resultType(transform: Transform, source: DataType): DataType {
  if (["identity", "truncate", "void"].includes(transform.kind)) return source;
  if (transform.kind === "unknown") return { kind: "string" };
  return { kind: transform.kind === "day" ? "date" : "int" };
}

/** The caller must have checked that the transform accepts the source type. */
export function applyTransform(transform: Transform, source: DataType, value: Scalar): Scalar | null {
  switch (transform.kind) {
    case "identity":
      return value;
    case "void":
    case "unknown":
      return null;
    case "bucket":
      return bucketOf(source, value, transform.size);
    case "truncate":
      return truncate(value, transform.size);
    default:
      return unitsSinceEpoch(transform.kind, source, value);
  }
}

/** A partition value as people read it: month 674 is `2026-03`. `type` is the transform's result type. */
export function partitionValueText(transform: Transform, type: DataType, value: Scalar | null): string {
  if (value === null) return "null";
  if (typeof value === "number") {
    const within = (period: number): number => ((value % period) + period) % period;
    if (transform.kind === "year") return yearText(1970 + value);
    if (transform.kind === "month")
      return `${yearText(1970 + Math.floor(value / 12))}-${pad(within(12) + 1, 2)}`;
    if (transform.kind === "hour") return `${dateText(Math.floor(value / 24))}-${pad(within(24), 2)}`;
  }
  return scalarText(type, value);
}
