// Counts, sizes and times as people read them. Exact values go in tooltips and machine output.
// The webview bundles this file, so it must import nothing of Node.

const BYTE_UNITS = ["B", "KB", "MB", "GB", "TB", "PB"];

const DAY_MS = 86_400_000;

const TIME_UNITS: readonly (readonly [string, number])[] = [
  ["year", 365 * DAY_MS],
  ["month", 30 * DAY_MS],
  ["day", DAY_MS],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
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

/** Such as `3 files (1.2 MB)`. */
export function filesAndSizeText({ files, bytes }: { files: number; bytes: number }): string {
  return `${countText(files, "file")} (${bytesText(bytes)})`;
}

export function agoText(timestampMs: number, nowMs = Date.now()): string {
  const elapsed = Math.abs(nowMs - timestampMs);
  const unit = TIME_UNITS.find(([, length]) => elapsed >= length);
  if (unit === undefined || unit[0] === "second") return "just now";
  const span = countText(Math.floor(elapsed / unit[1]), unit[0]);
  return timestampMs <= nowMs ? `${span} ago` : `in ${span}`;
}

/** Only whole days are given as days, so that a retention of 200 hours is not rounded to 8.3 days. */
export function durationText(ms: number): string {
  if (ms === 0) return "0 hours";
  if (ms % DAY_MS === 0) return countText(ms / DAY_MS, "day");
  const [unit, length] = TIME_UNITS.find(([, each]) => each < DAY_MS && ms >= each) ?? ["millisecond", 1];
  return countText(Number((ms / length).toFixed(2)), unit);
}

/** To the millisecond, as time travel needs it. A timestamp outside the range of `Date` is shown as its number. */
export function instantText(timestampMs: number): string {
  const date = new Date(timestampMs);
  return Number.isNaN(date.getTime()) ? String(timestampMs) : date.toISOString().replace(/T(.*)Z/, " $1 UTC");
}

/** As `instantText`, to the second. */
export function shortInstantText(timestampMs: number): string {
  return instantText(timestampMs).replace(/\.\d+ UTC$/, " UTC");
}

/** Up to `most` names, then how many were left out. */
export function listText(items: readonly string[], most = 12): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${numberText(items.length - most)} more` : shown;
}

/** On one line, and cut to `most` characters. */
export function shortened(text: string, most: number): string {
  const characters = Array.from(text.replace(/\s+/g, " ").trim());
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : characters.join("");
}
