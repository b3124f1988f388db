// The table properties that control writing and clean-up, with their defaults.
import type { TableMetadata } from "./actions";

export const DAY_MS = 86_400_000;
const INTERVAL_UNITS = new Map([
  ["week", 7 * DAY_MS],
  ["day", DAY_MS],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
  ["millisecond", 1],
]);

/** Reads `interval 7 days` or `1 week 2 hours`. */
export function intervalMs(text: string): number | undefined {
  const parts = text
    .toLowerCase()
    .replace(/^\s*interval\b/, "")
    .trim()
    .split(/(?<=[a-z])\s+/);
  const total = parts.reduce((sum, part) => {
    const [, amount, unit = ""] = /^(\d+)\s+([a-z]+?)s?$/.exec(part) ?? [];
    return sum + Number(amount) * (INTERVAL_UNITS.get(unit) ?? NaN);
  }, 0);
  return Number.isNaN(total) ? undefined : total;
}

/** Reads `134217728` or `128mb`. */
export function byteSize(text: string): number | undefined {
  const [, amount, unit = ""] = /^([1-9]\d*)\s*([kmg]?)b?$/i.exec(text.trim()) ?? [];
  return amount === undefined
    ? undefined
    : Number(amount) * 1024 ** ["", "k", "m", "g"].indexOf(unit.toLowerCase());
}

/** A retention that cannot be read keeps every tombstone, which is the safe side. */
export function tombstoneRetentionMs({ configuration }: TableMetadata): number {
  return intervalMs(configuration.get("delta.deletedFileRetentionDuration") ?? "7 days") ?? Infinity;
}

export function logRetentionMs({ configuration }: TableMetadata): number {
  return intervalMs(configuration.get("delta.logRetentionDuration") ?? "30 days") ?? Infinity;
}

export function checkpointInterval({ configuration }: TableMetadata): number {
  const interval = Number(configuration.get("delta.checkpointInterval"));
  return Number.isInteger(interval) && interval > 0 ? interval : 10;
}

export function targetFileBytes({ configuration }: TableMetadata): number {
  return byteSize(configuration.get("delta.targetFileSize") ?? "") ?? 1024 ** 3;
}
