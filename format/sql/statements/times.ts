// Finds the times in a statement, and puts a plain literal in the place of each, which is all that its readers take.
import { type Token, closingIndex, isName, isToken, joinTokens, phraseLength, splitTokens } from "../tokens";
import { PROCEDURE_PARAMETERS } from "./procedures";
import { inTimeZone } from "./time-zones";

/** A time that the engine must work out before the statement runs. */
export interface TimeExpression {
  readonly text: string;
  /** Whether a whole number, which is a version, may stand there too. */
  readonly takesVersion: boolean;
}

/** A time as text, or a version. */
export type TimeValue = string | bigint;

/** The tokens from `start`, and before `end`. */
interface Place {
  readonly start: number;
  readonly end: number;
  readonly takesVersion?: boolean;
}

const TIME_PARAMETERS = ["older_than", "timestamp"];
const TIME_TYPES = ["TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_LTZ", "TIMESTAMP_NTZ", "DATE"];
const UNIT = /^(year|month|week|day|hour|minute|(milli|micro)?second)s?$/i;
/** Stands for an expression until it is evaluated. Nothing takes it for a time. */
const PENDING = "not yet evaluated";

function afterBracket(tokens: readonly Token[], open: number): number {
  return closingIndex(tokens, open) + 1 || tokens.length;
}

function isUnit(token: Token | undefined): boolean {
  return token?.kind === "word" && UNIT.test(token.text);
}

/** `at` is after the word INTERVAL. */
function intervalEnd(tokens: readonly Token[], at: number): number {
  const amountEnd = (from: number): number =>
    isToken(tokens[from], "(") ? afterBracket(tokens, from) : from + phraseLength(tokens, from, "-", "+") + 1;
  let end = amountEnd(at);
  while (isUnit(tokens[end])) {
    end += isToken(tokens[end + 1], "TO") ? 3 : 1;
    const next = amountEnd(end);
    if (!isUnit(tokens[next]) || !["number", "string"].includes(tokens[next - 1]?.kind ?? "")) break;
    end = next;
  }
  return end;
}

function operandEnd(tokens: readonly Token[], at: number): number {
  const [token, next] = [tokens[at], tokens[at + 1]];
  if (isToken(token, "(")) return afterBracket(tokens, at);
  if (isToken(token, "INTERVAL")) return intervalEnd(tokens, at + 1);
  if (isToken(token, "CASE")) {
    let [end, depth] = [at + 1, 1];
    for (; depth > 0 && end < tokens.length; end++)
      depth += Number(isToken(tokens[end], "CASE")) - Number(isToken(tokens[end], "END"));
    return end;
  }
  if (isName(token) && isToken(next, "(")) return afterBracket(tokens, at + 1);
  if (isToken(token, ...TIME_TYPES) && next?.kind === "string") return at + 2;
  return token === undefined || token.kind === "symbol" ? at : at + 1;
}

/** No keyword follows AS OF's expression, since an alias may. It ends where no operator continues it, in either dialect. */
function expressionEnd(tokens: readonly Token[], start: number): number {
  let end = start;
  for (let operator: number; ; end += operator) {
    while (isToken(tokens[end], "-", "+")) end++;
    end = operandEnd(tokens, end);
    operator = phraseLength(tokens, end, "+", "-", "*", "/", "%", "| |", "::", ".", "AT TIME ZONE");
    if (operator === 0) return end;
  }
}

function argumentPlaces(tokens: readonly Token[], open: number): Place[] {
  let start = open + 1;
  return splitTokens(tokens.slice(start, Math.max(start, closingIndex(tokens, open))), ",").map(
    ({ length }) => {
      start += length + 1;
      return { start: start - length - 1, end: start - 1 };
    },
  );
}

function placesInCall(tokens: readonly Token[]): Place[] {
  const open = tokens.findIndex((token) => isToken(token, "("));
  const parameters = PROCEDURE_PARAMETERS.get(tokens[open - 1]?.value.toLowerCase() ?? "") ?? [];
  return argumentPlaces(tokens, open).flatMap(({ start, end }, index) => {
    const isNamed = isToken(tokens[start + 1], "=>");
    const name = isNamed ? tokens[start]?.value.toLowerCase() : parameters[index];
    return TIME_PARAMETERS.includes(name ?? "") ? [{ start: isNamed ? start + 2 : start, end }] : [];
  });
}

/** In order. A time within another's expression is found when that is evaluated. */
function placesIn(tokens: readonly Token[]): Place[] {
  if (isToken(tokens[0], "CALL")) return placesInCall(tokens);
  const places: Place[] = [];
  for (let at = 0; at < tokens.length; at = Math.max(at + 1, places.at(-1)?.end ?? 0)) {
    if (phraseLength(tokens, at, "TIMESTAMP AS OF", "SYSTEM_TIME AS OF") > 0)
      places.push({ start: at + 3, end: expressionEnd(tokens, at + 3) });
    if (phraseLength(tokens, at, "TABLE_CHANGES (") > 0)
      places.push(
        ...argumentPlaces(tokens, at + 1)
          .slice(1)
          .map((place) => ({ ...place, takesVersion: true })),
      );
  }
  return places;
}

function literalOf(value: TimeValue, place: Token, timeZone?: string): Token {
  if (typeof value === "bigint")
    return { ...place, kind: "number", text: String(value), value: String(value) };
  const time = inTimeZone(value, timeZone);
  return { ...place, kind: "string", text: `'${time.replaceAll("'", "''")}'`, value: time };
}

/** `values` are those of the `expressions` that an earlier call returned. */
export function withTimes(
  tokens: readonly Token[],
  timeZone: string | undefined,
  values: readonly TimeValue[] = [],
): { tokens: readonly Token[]; expressions: TimeExpression[] } {
  const expressions: TimeExpression[] = [];
  const pieces: (readonly Token[])[] = [];
  let copied = 0;
  for (const { start, end, takesVersion = false } of placesIn(tokens)) {
    const written = tokens.slice(start, end);
    const [first, last] = [written[0], written.at(-1)];
    if (first === undefined || last === undefined) continue;
    if (written.length === 1 && (first.kind === "number" || isToken(first, "NULL"))) continue;
    const isText = last.kind === "string" || last.text.startsWith('"');
    const isLiteral = isText && written.length === (isToken(first, ...TIME_TYPES) ? 2 : 1);
    const value = isLiteral ? last.value : (values[expressions.length] ?? PENDING);
    if (!isLiteral) expressions.push({ text: joinTokens(written), takesVersion });
    pieces.push(tokens.slice(copied, start), [literalOf(value, { ...last, isSpaced: true }, timeZone)]);
    copied = end;
  }
  return { tokens: [...pieces.flat(), ...tokens.slice(copied)], expressions };
}
