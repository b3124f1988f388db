// The tokens of JSON that may be half-typed.
import type { Span } from "../../model/finding";

export interface Token extends Span {
  /** As written, with its quotes. */
  readonly text: string;
}

const TOKEN = /"[^"\\\r\n]*(?:\\.[^"\\\r\n]*)*(")?|[{}[\]:,]|[^\s{}[\]:,"]+/g;

export function* tokensOf(text: string, from: number, to: number): Generator<Token, undefined> {
  const pattern = new RegExp(TOKEN);
  pattern.lastIndex = from;
  for (let match = pattern.exec(text); match !== null && match.index < to; match = pattern.exec(text)) {
    let [token] = match;
    // A quote followed by a letter opens the next string, so this string is unterminated.
    if (token.startsWith('"') && (match[1] === undefined || /\w/.test(text[pattern.lastIndex] ?? ""))) {
      token = /^"[^"{}[\],\s]*/.exec(token)?.[0] ?? token;
      pattern.lastIndex = match.index + token.length;
    }
    yield { start: match.index, end: pattern.lastIndex, text: token };
  }
}

export function isPunctuation({ text }: Token): boolean {
  return text.length === 1 && "{}[]:,".includes(text);
}

/** A string's value, or as much of it as has been typed. Any other token is its own text. */
export function unquoted({ text }: Token): string {
  if (!text.includes("\\")) return text.replace(/^"|"$/g, "");
  try {
    return String(JSON.parse(text));
  } catch {
    return text.slice(1);
  }
}
