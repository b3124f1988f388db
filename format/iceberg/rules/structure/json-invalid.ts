import { replaceEdit } from "../../../codec/json/edits";
import { valueSpan } from "../../../codec/json/node";
import type { JsonFault } from "../../../codec/json/tree";
import type { Fix, Problem } from "../../../model/finding";
import type { IcebergRule } from "../document/document";

export const jsonInvalid: IcebergRule = {
  code: "json-invalid",
  severity: "error",
  explanation:
    "A metadata file must be one strict JSON object, or no engine can load the table. A repeated key is a " +
    "warning, as engines silently keep its last value. After a small error, such as a lost comma, the other " +
    "rules check the whole file. After a lost bracket or quote, they check what comes before it. " +
    "A table's version must be UTF-8 with no byte-order mark; a file outside any table may be saved either way.",

  *check({ text, tree: { root, faults }, isCommitted, encoding }) {
    if (isCommitted && encoding !== undefined) {
      yield {
        span: { start: 0, end: Math.min(1, text.length) },
        message: `The file ${encoding === "UTF-16" ? "is saved as UTF-16" : "starts with a byte-order mark"}, so PyIceberg cannot load the table. It must be plain UTF-8.`,
      };
    }
    const cause = wholeFileCause(text);
    if (cause !== undefined) {
      yield { span: { start: 0, end: Math.min(1, text.length) }, message: cause };
    } else if (root.kind === "object" || root.kind === "damaged") {
      yield* faults.map((fault) => problemOf(text, fault));
    } else {
      yield {
        span: valueSpan(root),
        message: "The file is not a JSON object, so no engine can load it. Restore the table's metadata.",
      };
    }
  },

  cases: {
    "flags a trailing comma": `{"format-version": 2«,»}`,
    "flags a lost comma": `{"a": 1 «"b"»: 2}`,
    "flags a doubled comma": `{"a": 1,«,» "b": 2}`,
    "flags a lost colon": `{"a" «1»}`,
    "flags a lost value": `{"a": «,» "b": 2}`,
    "flags a comment": `{"a": 1 «/* one */»}`,
    "flags an unquoted key": `{«a»: 1}`,
    "flags words and numbers that JSON lacks": `{"a": «NaN», "b": «007», "c": «1.», "d": «'x'»}`,
    "flags an unknown escape": String.raw`{"location": «"C:\warehouse"»}`,
    "flags an unclosed string once": `{"a": «"x,»\n"b": 2}`,
    "flags a file that is cut short once": `{"snapshots": [{"summary": {"a": «"b"»`,
    "flags a second document": `{} «{»}`,
    "flags stray brackets at the end": `{"a": 1}\n«}»]\n`,
    "flags a list": `«[]»`,
    "flags an empty file": `«»`,
    "flags UTF-16 read as UTF-8": `«{»\0}\0`,
    "flags gzip read as text": `«\x1f»\uFFFD\b\0`,
    "warns of a repeated key": `{"a": 1, «warning:"a"»: 2}`,
    "accepts one key in two objects": `{"a": {"a": 1}}`,
    "accepts a byte-order mark and CRLF": `\uFEFF{\r\n"a": [-0.5e+3, true, null, "\\u00e9//"]\r\n}\r\n`,
  },
};

/** Whether the text is what gzip's first two bytes decode to. */
export function isGzipText(text: string): boolean {
  return text.startsWith("\x1f");
}

function wholeFileCause(text: string): string | undefined {
  if (!/\S/.test(text))
    return "The file is empty, so no engine can load it. Restore it, or use the version before.";
  if (isGzipText(text)) return "The file is compressed with gzip, and is not text. Decompress it to read it.";
  if (!text.slice(0, 4).includes("\0")) return undefined;
  return "The file starts with zero bytes: it is UTF-16, or is not text at all. Save it as UTF-8, or restore it.";
}

/** Fixes only commas and stray brackets at the end, where there is no doubt about what was meant. */
function syntaxFix(text: string, { span, message }: JsonFault): Fix | undefined {
  if (message.startsWith("Text follows the end") && /^[\s}\]]+$/.test(text.slice(span.start))) {
    const stray = { start: span.start, end: text.length };
    return { title: "Remove the stray brackets at the end", changes: [replaceEdit(stray, "")] };
  }
  if (/comma before a closing|comma is one too many/.test(message))
    return { title: "Remove the extra comma", changes: [replaceEdit(span, "")] };
  if (!message.startsWith('Expected "," before') || !/["{]/.test(text[span.start] ?? "")) return undefined;
  const end = text.slice(0, span.start).trimEnd().length;
  return { title: "Add the missing comma", changes: [replaceEdit({ start: end, end }, ",")] };
}

function problemOf(text: string, fault: JsonFault): Problem {
  const { kind, span, message } = fault;
  switch (kind) {
    case "syntax":
      return {
        span,
        message: `${message} Engines cannot load the file until it is valid JSON.`,
        fix: syntaxFix(text, fault),
      };
    case "repeated-key":
      return {
        span,
        severity: "warning",
        message: `${message} Engines keep only its last value. Remove one.`,
      };
    case "too-large":
      return {
        span,
        severity: "info",
        message: `${message} The rest was not checked. Expire old snapshots.`,
      };
  }
}
