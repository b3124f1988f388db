// The arithmetic of Iceberg's partition transforms, which SQL's `system.bucket` and its siblings share.
import { SECONDS_PER_DAY, civilFromDays, floorDiv, floorMod } from "../base/time";
import type { DataType, Scalar } from "../model/schema";
import { asBuffer, signedToBytes, ticksPerSecond } from "../model/value";
import { murmur3 } from "./murmur3";

export type TimeUnit = "year" | "month" | "day" | "hour";

/** Every integer and time hashes as a long of microseconds, so that promotion keeps a row's bucket. */
export function hashOf(source: DataType, value: Scalar): number {
  if (value instanceof Uint8Array) return murmur3(asBuffer(value));
  if (typeof value === "string") return murmur3(Buffer.from(value));
  if (source.kind === "decimal") return murmur3(signedToBytes(BigInt(value)));
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64LE(source.kind.endsWith("_ns") ? floorDiv(BigInt(value), 1000n) : BigInt(value));
  return murmur3(bytes);
}

export function bucketOf(source: DataType, value: Scalar, count: number): number {
  return (hashOf(source, value) & 0x7fffffff) % count;
}

export function truncate(value: Scalar, width: number): Scalar {
  if (typeof value === "string") {
    // A character takes at most two UTF-16 code units.
    const characters = Array.from(value.slice(0, width * 2));
    return characters.slice(0, width).join("");
  }
  if (value instanceof Uint8Array) return value.subarray(0, width);
  const truncated = BigInt(value) - floorMod(BigInt(value), BigInt(width));
  return typeof value === "bigint" ? truncated : Number(truncated);
}

export function unitsSinceEpoch(unit: TimeUnit, source: DataType, value: Scalar): number {
  const seconds =
    typeof value === "bigint"
      ? floorDiv(value, ticksPerSecond(source))
      : BigInt(Number(value)) * SECONDS_PER_DAY;
  if (unit === "hour") return Number(floorDiv(seconds, 3600n));
  const days = Number(floorDiv(seconds, SECONDS_PER_DAY));
  if (unit === "day") return days;
  const { year, month } = civilFromDays(days);
  return unit === "year" ? year - 1970 : (year - 1970) * 12 + month - 1;
}
