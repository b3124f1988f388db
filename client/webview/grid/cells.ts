// Values as text: short in a cell, whole in the detail pane, exact on the clipboard.
import type { Cell, ResultColumn } from "../../../server/protocol";
import { compactText, isNumberType, jsonText } from "../../../server/protocol/plain-text";
import type { Row } from "./rows";

/** More than any column is wide. A value of megabytes would otherwise be laid out in full. */
const CELL_CHARACTERS = 300;

/** Goes by type, because 64-bit integers and decimals arrive as strings. */
export function isNumeric({ type }: ResultColumn): boolean {
  return isNumberType(type);
}

export function cellText(cell: Cell, type = ""): string {
  if (typeof cell === "string" && /^time/i.test(type))
    return cell.replace("T", " ").replace(/\.0+(?=Z?$)/, "");
  const text = typeof cell === "string" ? cell : compactText(cell, type, CELL_CHARACTERS);
  const short = text.length > CELL_CHARACTERS ? `${text.slice(0, CELL_CHARACTERS)}…` : text;
  return short.replace(/\r?\n/g, "↵");
}

export function fullText(cell: Cell, type = ""): string {
  if (cell === null) return "NULL";
  return typeof cell === "string" ? cell : jsonText(cell, type, "  ");
}

/** One value by itself needs no quoting. NULL and the empty string are as in a range, so that they still differ. */
export function copiedText(cell: Cell, type = ""): string {
  return cell === null || cell === "" ? fieldText(cell, type) : fullText(cell, type);
}

/** Tab-separated, as spreadsheets paste it. NULL is an empty field, and the empty string is `""`. */
export function tabSeparated(rows: readonly Row[], types: readonly string[] = []): string {
  return rows.map((row) => row.map((cell, at) => fieldText(cell, types[at])).join("\t")).join("\n");
}

function fieldText(cell: Cell, type = ""): string {
  if (cell === null) return "";
  const text = typeof cell === "string" ? cell : jsonText(cell, type);
  return /^$|^"|[\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
