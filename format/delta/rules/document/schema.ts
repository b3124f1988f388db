// The JSON inside `schemaString`, read as far as it can be parsed.
import { type JsonNode, type ObjectNode, objectsOf, stringOf } from "../../../codec/json/node";
import type { Span } from "../../../model/finding";
import { memberOf } from "./document";

export interface Column {
  readonly node: ObjectNode;
  /** Dotted, from the top. */
  readonly name: string;
  readonly metadata: JsonNode | undefined;
}

export interface SchemaParts {
  /** The fields of each struct. The first are the table's own columns. */
  readonly structs: Column[][];
  /** Every type at every depth, under the name of the column that has it. */
  readonly types: { readonly node: JsonNode; readonly column: string }[];
}

/** The keys under which each nested type, other than a struct, holds its inner types. */
export const INNER_TYPES: ReadonlyMap<string, readonly string[]> = new Map([
  ["array", ["elementType"]],
  ["map", ["keyType", "valueType"]],
  ["udt", ["sqlType"]],
]);

export function nestedKindOf(type: JsonNode): string {
  return stringOf(memberOf(type, "type"))?.value ?? "";
}

export function partsOf(schema: JsonNode): SchemaParts {
  const parts: SchemaParts = { structs: [], types: [] };
  function visit(type: JsonNode | undefined, column: string): void {
    if (type === undefined) return;
    parts.types.push({ node: type, column });
    const kind = nestedKindOf(type);
    for (const key of INNER_TYPES.get(kind) ?? []) visit(memberOf(type, key), column);
    if (kind !== "struct") return;
    const fields = objectsOf(memberOf(type, "fields")).map((node) => ({
      node,
      name: `${column === "" ? "" : `${column}.`}${stringOf(memberOf(node, "name"))?.value ?? ""}`,
      metadata: memberOf(node, "metadata"),
    }));
    parts.structs.push(fields);
    for (const { node, name } of fields) visit(memberOf(node, "type"), name);
  }
  visit(schema, "");
  return parts;
}

/** Turns a span of a JSON string's value into a span of the document, allowing for escapes. */
export function spanMapper(text: string, string: Span): (inner: Span) => Span {
  const offsets: number[] = [];
  const offsetOf = (index: number): number => offsets[index] ?? string.end - 1;
  const widthAt = (at: number): number => (text[at] !== "\\" ? 1 : text[at + 1] === "u" ? 6 : 2);
  return ({ start, end }) => {
    if (offsets.length === 0)
      for (let at = string.start + 1; at < string.end; at += widthAt(at)) offsets.push(at);
    return start === end ? string : { start: offsetOf(start), end: offsetOf(end) };
  };
}
