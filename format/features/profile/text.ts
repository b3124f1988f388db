// A profile's figures as people read them, in the editor and in a terminal. The webview bundles this file.
import { countText, numberText } from "../../base/display";
import type { Cell } from "../../model/value";
import type { ProfileFigure, Profile } from "./types";

export const PROFILE_LEGEND =
  "≥ and ≤ mark a bound, ≈ an estimate, and – what is not known. The rest is exact.";

/** A figure's mark, which is empty if it is exact, and then its value. */
export function figureParts<Value>(
  figure: ProfileFigure<Value> | undefined,
  textOf: (value: Value) => string,
): readonly [string, string] {
  const { exact, estimate, atLeast, atMost, prefix } = figure ?? {};
  if (exact !== undefined) return ["", textOf(exact)];
  if (estimate !== undefined) return ["≈ ", textOf(estimate)];
  if (atMost === undefined) return atLeast === undefined ? ["–", ""] : ["≥ ", textOf(atLeast)];
  if (atLeast !== undefined) return ["", `${textOf(atLeast)} to ${textOf(atMost)}`];
  return ["≤ ", prefix === undefined ? textOf(atMost) : `${prefix}…`];
}

export function profileValueText(value: Cell, type: string): string {
  if (value === null) return "NULL";
  const text = typeof value === "string" ? value : JSON.stringify(value);
  if (type.startsWith("time"))
    return text.replace("T", " ").replace(/(\.\d*?[1-9])0*(?=Z?$)|\.0+(?=Z?$)/, "$1");
  // Text that would be invisible, or be taken for null or for a bound, is quoted.
  return /^$|^[\s≥≤≈–]|\s$|^NULL$/.test(text) ? JSON.stringify(text) : text;
}

/** Such as `1,200 rows in 3 files, from statistics`. */
export function profileHeadline({ rows, files, source }: Profile): string {
  const count = rows === undefined ? "An unknown number of" : figureParts(rows, numberText).join("");
  return `${count} ${rows?.exact === 1 ? "row" : "rows"} in ${countText(files, "file")}, from ${source === "rows" ? "every row" : "statistics"}`;
}
