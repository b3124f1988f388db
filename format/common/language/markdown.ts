// Markdown for hovers. Whatever comes from a table goes through `code`, where it cannot become a link or a tag.
import { countText } from "../../base/display";

const MAX_TEXT_LENGTH = 300;
const MAX_ROWS = 60;

/** On one line, with control characters spelled out, and cut to `most` characters. */
export function oneLine(text: string, most = MAX_TEXT_LENGTH): string {
  const cut = text.length > most ? `${text.slice(0, most - 1).replace(/[\uD800-\uDBFF]$/, "")}…` : text;
  return cut.replace(
    /[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function code(text: string, most?: number): string {
  const line = oneLine(text, most);
  if (line.trim() === "") return `\`"${line}"\``;
  const longestRun = Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length));
  const [fence, pad] = ["`".repeat(longestRun + 1), longestRun > 0 ? " " : ""];
  return `${fence}${pad}${line}${pad}${fence}`;
}

export function paragraphs(...parts: readonly (string | undefined)[]): string {
  return parts.filter((part) => part !== undefined && part !== "").join("\n\n");
}

/** Labelled lines. Those without a value are left out. */
export function bullets(facts: Readonly<Record<string, string | undefined>>): string {
  return Object.entries(facts)
    .flatMap(([label, value]) => (value === undefined || value === "" ? [] : [`- ${label}: ${value}`]))
    .join("\n");
}

/** Cells are Markdown. A column with nothing in it is left out. */
export function grid(header: readonly string[], rows: readonly (readonly (string | undefined)[])[]): string {
  if (rows.length === 0) return "";
  const shown = rows.slice(0, MAX_ROWS);
  const columns = [...header.keys()].filter((index) => shown.some((row) => row[index] !== undefined));
  // A bar ends a cell even inside code, unless an odd number of backslashes comes before it.
  const line = (cells: readonly (string | undefined)[]): string =>
    `| ${columns.map((index) => (cells[index] ?? "").replace(/(\\*)\|/g, "$1$1\\|")).join(" | ")} |`;
  const hidden = rows.length - shown.length;
  return paragraphs(
    [header, header.map(() => ":--"), ...shown].map(line).join("\n"),
    hidden > 0 ? `${countText(hidden, "more row")} not shown.` : undefined,
  );
}
