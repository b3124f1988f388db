// Figures as people read them. Exact values go in tooltips and machine output.

const BYTE_UNITS = ["B", "KB", "MB", "GB", "TB", "PB"];

const TIME_UNITS: readonly (readonly [string, number])[] = [
  ["year", 365 * 86_400_000],
  ["month", 30 * 86_400_000],
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
];

/** In powers of 1,024, as the table formats' own documents write sizes. */
export function bytesText(bytes: number | bigint): string {
  const size = Number(bytes);
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(Math.max(size, 1)) / 10));
  return `${Number((size / 1024 ** power).toFixed(1))} ${BYTE_UNITS[power] ?? ""}`;
}

export function numberText(value: number | bigint): string {
  return value.toLocaleString("en-US");
}

export function countText(count: number | bigint, noun: string, plural = `${noun}s`): string {
  return `${numberText(count)} ${Number(count) === 1 ? noun : plural}`;
}

export function agoText(timestampMs: number, nowMs = Date.now()): string {
  const elapsed = Math.abs(nowMs - timestampMs);
  const unit = TIME_UNITS.find(([, length]) => elapsed >= length);
  if (unit === undefined) return "just now";
  const span = countText(Math.floor(elapsed / unit[1]), unit[0]);
  return timestampMs <= nowMs ? `${span} ago` : `in ${span}`;
}

export function instantText(timestampMs: number): string {
  const date = new Date(timestampMs);
  return Number.isNaN(date.getTime()) ? String(timestampMs) : date.toISOString().replace(/T(.*)Z/, " $1 UTC");
}

/** Up to `most` names, then how many were left out. */
export function listText(items: readonly string[], most = 12): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${numberText(items.length - most)} more` : shown;
}
