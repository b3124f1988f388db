// Values as text: short in a cell, whole in the detail pane, exact on the clipboard.
import type { Cell, ResultColumn } from "../../../server/protocol";
import type { Row } from "./rows";
import { shapeOf, type Shape } from "./shape";

/** More than any column is wide. A value of megabytes would otherwise be laid out in full. */
const CELL_CHARACTERS = 300;

const NUMBER_TYPE = /^(u?(tiny|small|big|huge)?int(eger)?|long|float|double|decimal\(.*\))$/i;

/** Goes by type, because 64-bit integers and decimals arrive as strings. */
export function isNumeric({ type }: ResultColumn): boolean {
  return NUMBER_TYPE.test(type);
}

export function cellText(cell: Cell, type = ""): string {
  if (typeof cell === "string" && /^time/i.test(type))
    return cell.replace("T", " ").replace(/\.0+(?=Z?$)/, "");
  const text = typeof cell === "string" ? cell : compactText(cell, shapeOf(type));
  const short = text.length > CELL_CHARACTERS ? `${text.slice(0, CELL_CHARACTERS)}…` : text;
  return short.replace(/\r?\n/g, "↵");
}

function compactText(cell: Cell, shape: Shape | undefined): string {
  if (cell === null) return "NULL";
  if (typeof cell !== "object") return JSON.stringify(cell);
  if (!isList(cell)) {
    const members = Object.entries(cell).map(
      ([name, value]) => `${name}: ${compactText(value, shape?.parts.get(name))}`,
    );
    return `{${members.join(", ")}}`;
  }
  const items = cell.slice(0, CELL_CHARACTERS);
  if (shape?.isMap === true) return `{${items.map((pair) => pairText(pair, shape)).join(", ")}}`;
  return `[${items.map((item) => compactText(item, shape?.parts.get("element"))).join(", ")}]`;
}

/** A key goes without quotes unless it could then be misread. */
function pairText(pair: Cell, { parts }: Shape): string {
  const { key = null, value = null } = (pair ?? {}) as { key?: Cell; value?: Cell };
  const isPlain = typeof key === "string" && /^[\p{L}\p{N}_.-]+$/u.test(key);
  return `${isPlain ? key : compactText(key, parts.get("key"))}: ${compactText(value, parts.get("value"))}`;
}

function isList(cell: Cell): cell is readonly Cell[] {
  return Array.isArray(cell);
}

export function fullText(cell: Cell): string {
  if (cell === null) return "NULL";
  return typeof cell === "string" ? cell : JSON.stringify(cell, undefined, 2);
}

/** Tab-separated, as spreadsheets paste it. NULL is an empty field, and the empty string is `""`. */
export function tabSeparated(rows: readonly Row[]): string {
  return rows.map((row) => row.map(fieldText).join("\t")).join("\n");
}

function fieldText(cell: Cell): string {
  if (cell === null) return "";
  const text = typeof cell === "string" ? cell : JSON.stringify(cell);
  return /^$|^"|[\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
