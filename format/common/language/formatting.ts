// Formatting changes only the space between tokens, so every digit, escape and repeated key stays as written.
import type { Span, TextChange } from "../../model/finding";
import type { ParsedDocument } from "./language";
import { tokensOf } from "./tokens";

function laidOut(text: string, { start, end }: Span, indent: string | undefined, newline: string): string {
  const parts: string[] = [];
  const breaks: string[] = [];
  let depth = 0;
  let previous = "";
  for (const { text: token } of tokensOf(text, start, end)) {
    const [wasOpened, closes] = [previous === "{" || previous === "[", token === "}" || token === "]"];
    depth += Number(wasOpened) - Number(closes);
    if (indent !== undefined) {
      if (previous === ":") parts.push(" ");
      else if (previous === "," || wasOpened !== closes)
        parts.push((breaks[depth] ??= newline + indent.repeat(depth)));
    }
    parts.push(token);
    previous = token;
  }
  return parts.join("") + newline;
}

/** With no `indent`, each root takes one line. Undefined when the text is already formatted, or has a syntax error. */
export function formattingOf(
  { text, trees }: ParsedDocument,
  indent: string | undefined,
): TextChange | undefined {
  const isSound = trees.every(({ faults }) => faults.every(({ kind }) => kind === "repeated-key"));
  if (!isSound || trees.length === 0) return undefined;
  const newline = text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
  const start = text.startsWith("\uFEFF") ? 1 : 0;
  const formatted = trees.map(({ root }) => laidOut(text, root, indent, newline)).join("");
  return formatted === text.slice(start) ? undefined : { span: { start, end: text.length }, text: formatted };
}
