// JSON text as Spark writes it.
import { type JsonNode, doubleOf, isWholeNumber } from "./parse";

/** As Java prints it: `1.0`, and `1.5E7` from ten million or below 0.001. */
function doubleText(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  const isPlain = Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7;
  const text = isPlain ? String(value) : value.toExponential().replace(/e\+?/, "E");
  return text.includes(".") ? text : text.replace(/E|$/, ".0$&");
}

export function doubleJson(value: number): string {
  return Number.isFinite(value) ? doubleText(value) : `"${doubleText(value)}"`;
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
