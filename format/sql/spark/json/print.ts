// JSON text as Spark writes it.
import { javaDoubleText } from "../values/double-text";
import { type JsonNode, doubleOf, isWholeNumber } from "./parse";

export function doubleJson(value: number): string {
  return Number.isFinite(value) ? javaDoubleText(value) : `"${javaDoubleText(value)}"`;
}

export function stringJson(text: string): string {
  return JSON.stringify(text).replace(/\\(u....|.)/g, (escape, code: string) =>
    code.length > 1 ? `\\u${code.slice(1).toUpperCase()}` : escape,
  );
}

/** Where Spark copies a part of a document, it writes bytes, and then escapes each half of a surrogate pair. */
function copiedString(text: string): string {
  return stringJson(text).replace(
    /[\ud800-\udfff]/g,
    (half) => `\\u${half.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** A part of a document, as Spark copies it: with no spaces, and with each fraction as a double. */
export function copiedJson(node: JsonNode): string {
  switch (node.kind) {
    case "null":
      return "null";
    case "boolean":
      return node.text;
    case "number":
      return isWholeNumber(node.text) ? String(BigInt(node.text)) : doubleJson(doubleOf(node.text));
    case "string":
      return copiedString(node.text);
    case "array":
      return `[${node.items.map(copiedJson).join(",")}]`;
    case "object":
      return `{${node.entries.map(([key, value]) => `${copiedString(key)}:${copiedJson(value)}`).join(",")}}`;
  }
}

/** A string without its quotes, and anything else as JSON. */
export function bareText(node: JsonNode): string {
  return node.kind === "string" ? node.text : copiedJson(node);
}
