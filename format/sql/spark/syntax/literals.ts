// Literals, as they are written.
import { isToken } from "../../tokens";
import type { Parser } from "./parser";
import type { IntervalLiteral, Literal } from "./tree";
import { acceptUnit } from "./types";

const UNIT = /^(year|month|week|day|hour|minute|second|millisecond|microsecond)s?$/i;

function seesValue(parser: Parser, ahead: number): boolean {
  const value = parser.peek(isToken(parser.peek(ahead), "-", "+") ? ahead + 1 : ahead);
  return value?.kind === "number" || value?.kind === "string";
}

function readInterval(parser: Parser): IntervalLiteral {
  const from = parser.index++;
  const parts: IntervalLiteral["parts"][number][] = [];
  const unitAt = (ahead: number): string | undefined =>
    UNIT.exec(parser.peek(ahead)?.text ?? "")?.[1]?.toLowerCase();
  do {
    const isNegative = parser.operator("-", "+") === "-";
    const value = parser.take("a number", "number", "string");
    const text = isNegative ? `-${value}`.replace(/^--/, "").replace(/^-\+/, "-") : value;
    const unit = unitAt(0);
    if (unit !== undefined) parser.index++;
    parts.push({ text, unit, upTo: parser.accept("TO") ? acceptUnit(parser) : undefined });
  } while (
    parts[0]?.upTo === undefined &&
    seesValue(parser, 0) &&
    unitAt(isToken(parser.peek(), "-", "+") ? 2 : 1) !== undefined
  );
  return { kind: "interval", parts, ...parser.since(from) };
}

/** Undefined, with nothing taken, if no literal comes next. */
export function acceptLiteral(parser: Parser): Literal | IntervalLiteral | undefined {
  const [from, token, next] = [parser.index, parser.peek(), parser.peek(1)];
  const literal = (form: string, text: string, suffix?: string): Literal => ({
    kind: "literal",
    form,
    text,
    suffix,
    ...parser.since(from),
  });
  if (token?.kind === "number" || (isToken(token, "-") && next?.kind === "number")) {
    const text = (parser.accept("-") ? "-" : "") + parser.take("a number", "number");
    const after = parser.peek();
    return literal("number", text, after?.kind === "word" && !after.isSpaced ? parser.name() : undefined);
  }
  if (token?.kind === "string") {
    let text = "";
    while (parser.peek()?.kind === "string") text += parser.string();
    return literal("string", text);
  }
  if (token?.kind !== "word") return undefined;
  if (parser.accept("NULL")) return literal("null", "");
  if (parser.accept("TRUE", "FALSE")) return literal("boolean", token.text.toLowerCase());
  if (isToken(token, "INTERVAL")) return seesValue(parser, 1) ? readInterval(parser) : undefined;
  if (next?.kind !== "string" || isToken(token, "CASE", "NOT")) return undefined;
  return literal(parser.name().toLowerCase(), parser.string());
}
