// A preview's figures, rows and lists, for a terminal and as JSON.
import { bytesText, numberText } from "../../format/base/display";
import type { Comparison, Figure, Listing, Preview, SizeBand } from "../../format/model/preview";
import { feedJson, markedLines, moreLines, rowLines, rowsJson } from "./changed-rows";
import { tableLines } from "./terminal";

/** A longer comparison leaves out the rows that stay, and then is cut. */
const COMPARED_ROWS = 40;

function figureText({ name, unit, before, after, isEstimate = false }: Figure): string {
  const text = unit === "bytes" ? bytesText : numberText;
  return `${name}: ${before === undefined ? "" : `${text(before)} → `}${isEstimate ? "about " : ""}${text(after)}`;
}

function comparisonLines({ title, columns, rows, note }: Comparison): string[] {
  const changed = rows.filter(({ change }) => change !== undefined);
  const shown = (rows.length > COMPARED_ROWS && changed.length > 0 ? changed : rows).slice(0, COMPARED_ROWS);
  const notes = note === undefined ? [] : [note];
  return [`${title}:`, ...markedLines(columns, shown), ...moreLines(rows.length - shown.length), ...notes];
}

function sizeLines(bands: readonly SizeBand[]): string[] {
  const columns = [
    { name: "size", type: "string" },
    ...["before", "after"].map((name) => ({ name, type: "long" })),
  ];
  const rows = bands.map(({ fromBytes, before, after }, at) => {
    const next = bands[at + 1];
    const band = next === undefined ? `from ${bytesText(fromBytes)}` : `under ${bytesText(next.fromBytes)}`;
    return [band, numberText(before), numberText(after)];
  });
  return rows.length === 0 ? [] : ["Data files by size:", ...tableLines({ columns, rows })];
}

export function listingLines(listing: Listing | undefined, most = Infinity): string[] {
  if (listing === undefined || listing.rows.length === 0) return [];
  const { title, columns, total = listing.rows.length } = listing;
  const rows = listing.rows.slice(0, most);
  return [`${title}:`, ...tableLines({ columns, rows }), ...moreLines(total - rows.length)];
}

export function warningLines({ warnings }: Preview): string[] {
  return warnings.map((warning) => `Warning: ${warning}`);
}

/** What goes under the headline, before any table. */
export function noteLines(preview: Preview): string[] {
  const { figures = [], details, alternative } = preview;
  return [
    ...figures.map(figureText),
    ...details,
    ...warningLines(preview),
    ...(alternative === undefined ? [] : [`The editor also offers: ${alternative.title.replace(/…$/, "")}.`]),
  ];
}

/** Each table has an empty line before it. */
export function previewLines(preview: Preview): string[] {
  const { rows, comparisons = [], fileSizes = [], listing, versionsLost } = preview;
  const tables = [
    rows === undefined ? [] : rowLines(rows.columns, rows),
    ...comparisons.map(comparisonLines),
    sizeLines(fileSizes),
    listingLines(versionsLost),
    listingLines(listing),
  ];
  return [...noteLines(preview), ...tables.flatMap((lines) => (lines.length === 0 ? [] : ["", ...lines]))];
}

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}

function listingJson({ title, columns, rows, total = rows.length }: Listing): object {
  return { title, columns: columns.map(({ name }) => name), rows, total };
}

/** The keys that a dry run adds. */
export function previewJson(preview: Preview): object {
  const { sparkSql, sparkRefusal, figures, rows, comparisons, fileSizes, listing, versionsLost } = preview;
  return {
    ...{ sparkSql, sparkRefusal, figures, fileSizes },
    changes: rows && rowsJson(rows.columns, rows),
    comparisons: comparisons?.map(({ title, note, ...table }) => ({ title, ...feedJson(table), note })),
    listing: listing && listingJson(listing),
    versionsLost: versionsLost && listingJson(versionsLost),
    alternative: preview.alternative?.title,
  };
}
