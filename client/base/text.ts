// Wording that the extension and its webviews share.
import type { VersionSelector } from "../../server/protocol";

const BYTE_UNITS = ["B", "KB", "MB", "GB", "TB", "PB"];

export function numberText(value: number): string {
  return value.toLocaleString("en-US");
}

export function countText(count: number, noun: string): string {
  return `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** In powers of 1,024, as the server writes sizes. */
export function bytesText(bytes: number): string {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${BYTE_UNITS[power] ?? ""}`;
}

export function durationText(ms: number): string {
  const hours = Number((ms / 3_600_000).toFixed(2));
  return hours > 0 && hours % 24 === 0 ? countText(hours / 24, "day") : countText(hours, "hour");
}

export function instantText(timestampMs: number): string {
  return new Date(timestampMs).toISOString().replace(/T(.*)\.\d+Z/, " $1 UTC");
}

export function selectorText(at: VersionSelector | undefined, versionNoun: string): string {
  switch (at?.kind) {
    case undefined:
      return "Current";
    case "version":
      return `${versionNoun} ${at.id}`;
    case "ref":
      return at.name;
    case "timestamp":
      return `As of ${at.timestamp}`;
  }
}
