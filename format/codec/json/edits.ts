// Changes to JSON text that leave the rest of it, and its layout, as they are.
import type { Span, TextChange } from "../../model/finding";
import type { ArrayNode, JsonNode, ObjectNode } from "./node";

/** A span is often a whole syntax node, which a change must not keep alive. */
export function replaceEdit({ start, end }: Span, value: string | number | bigint): TextChange {
  return { span: { start, end }, text: String(value) };
}

function skipSpace(text: string, from: number, step: 1 | -1): number {
  let at = from;
  while (/\s/.test(text[step === 1 ? at : at - 1] ?? "")) at += step;
  return at;
}

/** Removes a member or an item, with one of the commas beside it. */
export function removeEdit(text: string, node: JsonNode): TextChange {
  const start = node.key?.start ?? node.start;
  const after = skipSpace(text, node.end, 1);
  if (text[after] === ",") return replaceEdit({ start, end: skipSpace(text, after + 1, 1) }, "");
  const before = skipSpace(text, start, -1);
  const isOnly = text[before - 1] !== ",";
  return replaceEdit(isOnly ? { start: before, end: after } : { start: before - 1, end: node.end }, "");
}

/** Adds a first member or item, indented like the one that it goes before. */
export function prependEdit(text: string, container: ObjectNode | ArrayNode, entry: string): TextChange {
  const start = container.start + 1;
  const first = skipSpace(text, start, 1);
  if (first === container.end - 1) return replaceEdit({ start, end: first }, entry);
  return replaceEdit({ start, end: start }, `${text.slice(start, first)}${entry},`);
}

/** The changes must not overlap. */
export function applyChanges(text: string, changes: readonly TextChange[]): string {
  const parts: string[] = [];
  let done = 0;
  for (const change of changes.toSorted((left, right) => left.span.start - right.span.start)) {
    parts.push(text.slice(done, change.span.start), change.text);
    done = change.span.end;
  }
  return parts.join("") + text.slice(done);
}
