// Values as text: short in a cell, whole in the detail pane, exact on the clipboard.
import type { Cell, ResultColumn } from "../../../server/protocol";
import type { Row } from "./rows";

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

/** Where a type has maps in it. On the wire a map is a list of pairs, so only its type tells it from a list. */
interface Shape {
  readonly isMap: boolean;
  /** A struct's members by name, a list's `element`, or a map's `key` and `value`. */
  readonly parts: ReadonlyMap<string, Shape | undefined>;
}

const shapes = new Map<string, Shape | undefined>();

/** Of a type such as `list<map<string, int>>`. Undefined for one with no map in it. */
function shapeOf(type: string): Shape | undefined {
  if (!shapes.has(type)) shapes.set(type, parseShape(type));
  return shapes.get(type);
}

function parseShape(type: string): Shape | undefined {
  const [, kind, inside] = /^(struct|list|map)<(.*)>$/s.exec(type) ?? [];
  if (inside === undefined || !type.includes("map<")) return undefined;
  const parts = splitAtCommas(inside).map((part, index) => {
    if (kind !== "struct")
      return [kind === "list" ? "element" : index === 0 ? "key" : "value", parseShape(part)] as const;
    const [name = "", ...rest] = part.split(": ");
    return [name, parseShape(rest.join(": "))] as const;
  });
  return { isMap: kind === "map", parts: new Map(parts) };
}

/** At the commas that are outside all brackets. */
function splitAtCommas(text: string): string[] {
  const parts: string[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: token, index } of text.matchAll(/[<>()]|, /g)) {
    if (token !== ", ") depth += "<(".includes(token) ? 1 : -1;
    else if (depth === 0) {
      parts.push(text.slice(start, index));
      start = index + token.length;
    }
  }
  return [...parts, text.slice(start)];
}
