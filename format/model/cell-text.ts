// Nested values as text. A `Cell` carries longs, decimals and NaN as strings, and a map as a list of pairs, so only
// the column's type tells them from real strings and lists. The webview bundles this file, so it imports only types.
import type { Cell } from "./value";

/** What a type says about how to write its values. */
interface Shape {
  readonly kind: "number" | "struct" | "list" | "map" | "other";
  /** A struct's members by name, or the `element` of a list. A map's element is a struct of `key` and `value`. */
  readonly parts?: ReadonlyMap<string, Shape>;
}

const NUMBER_TYPE =
  /^(u?(tiny|small|big|huge)?int(eger)?|bignum|byte|short|long|float|double|decimal\([^)]*\))$/i;
const NUMBER_TEXT = /^(-?(\d+(\.\d+)?|Infinity)|NaN)$/;

const LEAF = String.raw`[\w ]+(?:\([^)]*\))?(?:\[\d*\])*`;
const TYPE_START = new RegExp(`^(?:(struct|list|map)<|${LEAF})`);
/** A name may hold any character, so it ends only where a type follows. */
const MEMBER_NAME = new RegExp(`^(.*?): (?=(?:struct|list|map)<|${LEAF}(?:, |>))`, "s");

export function isNumberType(type: string): boolean {
  return NUMBER_TYPE.test(type);
}

function listOf(element: Shape, kind: "list" | "map" = "list"): Shape {
  return { kind, parts: new Map([["element", element]]) };
}

/** DuckDB writes an array of a fixed length as `bigint[3]`. */
function leafShape(type: string): Shape {
  const element = /^(?!fixed)(.*)\[\d*\]$/.exec(type)?.[1];
  if (element !== undefined) return listOf(leafShape(element));
  return { kind: isNumberType(type) ? "number" : "other" };
}

/** Of a type such as `list<map<string, long>>`. */
function parseShape(type: string): Shape {
  let rest = type;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    const match = pattern.exec(rest);
    rest = rest.slice(match?.[0].length ?? 0);
    return match;
  };
  function next(): Shape {
    const [text = "", kind] = take(TYPE_START) ?? [];
    if (kind === undefined) return leafShape(text);
    const parts = new Map<string, Shape>();
    do {
      const name = kind === "struct" ? take(MEMBER_NAME)?.[1] : parts.size === 0 ? "key" : "value";
      const shape = next();
      if (name !== undefined) parts.set(name, shape);
    } while (take(/^, /) !== null);
    take(/^>/);
    if (kind === "list") return listOf(parts.get("key") ?? { kind: "other" });
    return kind === "map" ? listOf({ kind: "struct", parts }, "map") : { kind: "struct", parts };
  }
  return next();
}

const shapes = new Map<string, Shape>();

function shapeOf(type: string): Shape {
  const shape = shapes.get(type) ?? parseShape(type);
  shapes.set(type, shape);
  return shape;
}

function isList(cell: Cell): cell is readonly Cell[] {
  return Array.isArray(cell);
}

function leafText(cell: Cell, shape: Shape | undefined): string {
  if (Object.is(cell, -0)) return "-0";
  const isNumber = shape?.kind === "number" && typeof cell === "string" && NUMBER_TEXT.test(cell);
  return isNumber ? cell : JSON.stringify(cell);
}

/** As `JSON.stringify`, with every number bare and exact. With `indent`, each member has a line. */
export function jsonText(value: Cell, type: string, indent = ""): string {
  function print(cell: Cell, shape: Shape | undefined, margin: string): string {
    if (cell === null || typeof cell !== "object") return leafText(cell, shape);
    const inner = margin + indent;
    const parts = isList(cell)
      ? cell.map((item) => print(item, shape?.parts?.get("element"), inner))
      : Object.entries(cell).map(
          ([name, member]) =>
            `${JSON.stringify(name)}:${indent && " "}${print(member, shape?.parts?.get(name), inner)}`,
        );
    const body = parts.length === 0 ? "" : `${inner}${parts.join(`,${inner}`)}${margin}`;
    return isList(cell) ? `[${body}]` : `{${body}}`;
  }
  return print(value, shapeOf(type), indent && "\n");
}

/** For a glance, such as `{id: 7, tags: {a: NULL}}`. It leaves out a list's items after the first `most`. */
export function compactText(value: Cell, type: string, most: number): string {
  function print(cell: Cell, shape: Shape | undefined): string {
    if (cell === null) return "NULL";
    if (typeof cell !== "object") return leafText(cell, shape);
    if (!isList(cell)) {
      const members = Object.entries(cell).map(
        ([name, member]) => `${name}: ${print(member, shape?.parts?.get(name))}`,
      );
      return `{${members.join(", ")}}`;
    }
    const [items, element] = [cell.slice(0, most), shape?.parts?.get("element")];
    if (shape?.kind === "map") return `{${items.map((pair) => pairText(pair, element)).join(", ")}}`;
    return `[${items.map((item) => print(item, element)).join(", ")}]`;
  }
  /** A key goes without quotes unless it could then be misread. */
  function pairText(pair: Cell, shape: Shape | undefined): string {
    const { key = null, value = null } = (pair ?? {}) as { key?: Cell; value?: Cell };
    const isPlain = typeof key === "string" && /^[\p{L}\p{N}_.-]+$/u.test(key);
    return `${isPlain ? key : print(key, shape?.parts?.get("key"))}: ${print(value, shape?.parts?.get("value"))}`;
  }
  return print(value, shapeOf(type));
}
