// Tells data that is certainly lost from data that might be recovered. A repair gives up the latter only if asked to.
import { decodeText } from "../../codec/text";
import { countText } from "../../base/display";
import { messageOf } from "../../base/errors";
import { type RepairStep, namesText } from "./repair";
import { fileName, parentLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";

function syntaxError(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Whether the text is valid JSON up to its end, and stops too early. */
function isCutShort(json: string): boolean {
  const error = syntaxError(json) ?? "";
  const failsAtEnd =
    error.includes("end of JSON input") || new RegExp(`position ${json.length}\\b`).test(error);
  // A text that lacks just one brace may have lost it anywhere, and have all of its content.
  return failsAtEnd && !(json.endsWith("}") && syntaxError(`${json}}`) === undefined);
}

/** Whether a file is empty, cut short or not JSON at all, as a crash leaves it. No engine reads what it committed. */
export function isTruncated(stored: Uint8Array, layout: "document" | "lines"): boolean {
  let text: string;
  try {
    // Zero bytes pad a file after a power cut, and separate the letters of UTF-16 that has no byte order mark.
    text = decodeText(stored).replaceAll("\0", "").trim();
  } catch (error) {
    return messageOf(error).includes("unexpected end of file");
  }
  if (!/["']\s*:/.test(text)) return true;
  const parts = layout === "lines" ? text.split("\n").filter((line) => line.trim() !== "") : [text];
  return isCutShort(parts.pop() ?? "") && parts.every((line) => syntaxError(line) === undefined);
}

/** The first link that leads nowhere on the way to any of these missing files, as an unmounted disk leaves it. */
async function danglingLink(storage: Storage, missing: readonly string[]): Promise<string | undefined> {
  const linksIn = new Map<string, { isEmpty: boolean; names: Set<string> }>();
  for (const file of missing) {
    for (let path = file; parentLocation(path) !== path; path = parentLocation(path)) {
      const folder = parentLocation(path);
      if (!linksIn.has(folder)) {
        const entries = await storage.list(folder);
        const names = new Set(entries.flatMap(({ name, kind }) => (kind === "link" ? [name] : [])));
        linksIn.set(folder, { isEmpty: entries.length === 0, names });
      }
      if (linksIn.get(folder)?.names.has(fileName(path)) === true) return path;
      if (linksIn.get(folder)?.isEmpty === false) break;
    }
  }
  return undefined;
}

interface MissingFiles {
  readonly rule: string;
  /** The locations of the data files that are gone. */
  readonly missing: readonly string[];
  /** How many data files the version that lists them has in all. */
  readonly fileCount: number;
  /** What they hold, such as `2 rows`. */
  readonly amount: string;
  /** Whether the repair goes back to that version, whose files clean-up may have deleted. */
  readonly isEarlier: boolean;
}

async function whyRecoverable(storage: Storage, files: MissingFiles): Promise<string | undefined> {
  const { missing, fileCount, isEarlier } = files;
  const link = await danglingLink(storage, missing);
  if (link !== undefined) return `${link} is a link that leads to nothing. Its disk may not be mounted.`;
  if (isEarlier)
    return `The version to return to lacks ${countText(missing.length, "data file")}, which clean-up may have deleted.`;
  return missing.length === fileCount && fileCount > 1
    ? `All ${fileCount} data files are missing. Their folder may have been moved, or its disk not mounted.`
    : undefined;
}

export async function dropMissingFilesStep(storage: Storage, files: MissingFiles): Promise<RepairStep> {
  const { rule, missing, fileCount, amount } = files;
  return {
    rule,
    title: `Drop ${countText(missing.length, "missing data file")}, with ${amount}`,
    details: [`Missing: ${namesText(missing.map(fileName))}.`],
    warning: `The table loses ${amount}${missing.length === fileCount ? ", which is every row that it has" : ""}. If the files can be restored, do that instead. Earlier versions that list them stay unreadable.`,
    whyRecoverable: await whyRecoverable(storage, files),
  };
}

/** `count` is NaN when the metadata does not tell. */
export function rowsText(count: number, isUpperBound = false): string {
  if (Number.isNaN(count)) return "an unknown number of rows";
  return `${isUpperBound && count > 0 ? "at most " : ""}${countText(count, "row")}`;
}
