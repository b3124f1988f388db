import { invalid } from "../base/errors";
import { ensureWithin } from "../base/limits";
import type { Span } from "../model/finding";
import type { Dialect } from "../model/work";

export interface Token {
  /** A `word` is a keyword or a bare name; a `name` is a quoted one. */
  readonly kind: "word" | "name" | "string" | "number" | "symbol";
  /** Without quotes and escapes. */
  readonly value: string;
  /** As written. */
  readonly text: string;
  readonly start: number;
  /** Whether space or a comment comes before it. */
  readonly isSpaced: boolean;
}

type Lexemes = readonly (readonly [Token["kind"], RegExp])[];

const WORDS_AND_SYMBOLS: Lexemes = [
  ["word", /[\p{L}_][\p{L}\p{M}\p{N}_$]*/uy],
  ["symbol", /=>|::|[^'"`]/uy],
];

const DUCKDB_LEXEMES: Lexemes = [
  ["string", /[eE]'[^'\\]*(?:(?:\\.|'')[^'\\]*)*'/sy],
  ["string", /'[^']*(?:''[^']*)*'/y],
  ["string", /\$([A-Za-z_]\w*)?\$.*?\$\1\$/sy],
  ["name", /"[^"]*(?:""[^"]*)*"|`[^`]*(?:``[^`]*)*`/y],
  ["number", /(?:\d[\d_]*(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?/y],
  ...WORDS_AND_SYMBOLS,
];

const SPARK_LEXEMES: Lexemes = [
  ["string", /[rR](?:'[^']*'|"[^"]*")/y],
  ["string", /'[^'\\]*(?:(?:\\.|'')[^'\\]*)*'|"[^"\\]*(?:(?:\\.|"")[^"\\]*)*"/sy],
  ["name", /`[^`]*(?:``[^`]*)*`/y],
  // A name may start with digits, unless it is a number with an exponent or a suffix.
  ["word", /\d+(?!(?:e[+-]?\d+)?(?:[YSLFD]|BD)?\b)[A-Z_]\w*/iy],
  ["number", /(?:\d+(?:\.\d*)?|(?!(?<=[\w`])\.\d+[A-Z_]{2})\.\d+)(?:[eE][+-]?\d+)?/iy],
  ...WORDS_AND_SYMBOLS,
];

/** LIKE reads the last two escapes, so they keep their backslash. */
const SPARK_ESCAPES = new Map(
  Object.entries({ 0: "\0", b: "\b", n: "\n", r: "\r", t: "\t", Z: "\x1A", "%": "\\%", _: "\\_" }),
);

const GAP = /\s+|--[^\n]*/y;

/** Such as `line 1, column 12`. */
export function positionText(source: string, offset: number): string {
  const lines = source.slice(0, offset).split("\n");
  return `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
}

function matchAt(pattern: RegExp, source: string, offset: number): string | undefined {
  pattern.lastIndex = offset;
  return pattern.exec(source)?.[0];
}

/** Block comments nest. */
function commentEnd(source: string, start: number): number | undefined {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(source); mark !== null; mark = marks.exec(source)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return undefined;
}

function unquote(text: string): string {
  if (text.startsWith("$"))
    return text.slice(text.indexOf("$", 1) + 1, text.lastIndexOf("$", text.length - 2));
  const quote = text.slice(-1);
  return text.slice(text.indexOf(quote) + 1, -1).replaceAll(quote + quote, quote);
}

/** The text that Spark reads in a quoted literal. */
export function sparkString(text: string): string {
  if (/^r/i.test(text)) return text.slice(2, -1);
  const quote = text.charAt(0);
  const escapes = /\\(u[\dA-Fa-f]{4}|U[\dA-Fa-f]{8}|[01][0-7]{2}|.)|''|""/gsu;
  return text.slice(1, -1).replace(escapes, (whole, code?: string) => {
    if (code === undefined) return whole.startsWith(quote) ? quote : whole;
    if (code.length < 3) return SPARK_ESCAPES.get(code) ?? code;
    const point = /^u/i.test(code) ? parseInt(code.slice(1), 16) : parseInt(code, 8);
    return point > 0x10ffff ? "\uFFFD" : String.fromCodePoint(point);
  });
}

/**
 * Doubles each escaped quote. The literal then ends at the same place in either dialect, so code that only looks at
 * a statement's structure need not know its dialect.
 */
function withDoubledQuotes(text: string): string {
  const quote = text.charAt(0);
  return /^r/i.test(text)
    ? text
    : text.replace(/\\./gs, (pair) => (pair[1] === quote ? quote + quote : pair));
}

export function tokenize(source: string, dialect?: Dialect): Token[] {
  const tokens = readTokens(source, false, dialect);
  ensureShallow(tokens);
  return tokens;
}

export function ensureShallow(tokens: readonly Token[]): void {
  let depth = 0;
  for (const token of tokens) {
    depth = token.text === ";" ? 0 : depth + nesting(token);
    ensureWithin("sqlDepth", depth, "The statement");
  }
}

export function openQuoteRemedy(source: string, dialect?: Dialect): string {
  const remedy = "Close it. To put a quote inside quotes, double it";
  return dialect === undefined && /\\['"]/.test(source)
    ? `${remedy}, or start with SET dialect = 'spark', in which a backslash escapes it.`
    : `${remedy}.`;
}

export function isStray({ kind, text }: Token): boolean {
  return kind === "symbol" && ["'", '"', "`", "/*"].includes(text);
}

/** With `isDamaged`, an unclosed comment, or a quote that its line does not close, becomes a symbol: see `isStray`. */
export function readTokens(source: string, isDamaged: boolean, dialect?: Dialect): Token[] {
  return [...tokensFrom(source, 0, isDamaged, dialect)];
}

/** Reads no further than it is asked to. */
export function* tokensFrom(
  source: string,
  from: number,
  isDamaged: boolean,
  dialect?: Dialect,
): Generator<Token, void> {
  const lexemes = dialect === "spark" ? SPARK_LEXEMES : DUCKDB_LEXEMES;
  let isSpaced = false;
  for (let start = from; start < source.length;) {
    const stray = (text: string): Token => ({ kind: "symbol", text, value: text, start, isSpaced });
    const gapEnd = source.startsWith("/*", start)
      ? commentEnd(source, start)
      : start + (matchAt(GAP, source, start)?.length ?? 0);
    if (gapEnd === undefined) {
      if (!isDamaged)
        throw invalid(`The comment at ${positionText(source, start)} never ends.`, "Close it with */.");
      yield stray("/*");
      return;
    }
    if (gapEnd > start) {
      [start, isSpaced] = [gapEnd, true];
      continue;
    }
    const [kind, pattern] =
      lexemes.find(([, candidate]) => matchAt(candidate, source, start) !== undefined) ?? [];
    const text = pattern && matchAt(pattern, source, start);
    if (isDamaged && (text === undefined || text.includes("\n"))) {
      yield stray(source.charAt(start));
      [start, isSpaced] = [start + 1, false];
      continue;
    }
    if (kind === undefined || text === undefined) {
      throw invalid(
        `The quote at ${positionText(source, start)} is never closed.`,
        openQuoteRemedy(source, dialect),
      );
    }
    if (kind === "string" && dialect === "spark")
      yield { kind, text: withDoubledQuotes(text), start, isSpaced, value: sparkString(text) };
    else
      yield {
        kind,
        text,
        start,
        isSpaced,
        value: kind === "string" || kind === "name" ? unquote(text) : text,
      };
    [start, isSpaced] = [start + text.length, false];
  }
}

/** Whether the token is one of these keywords or symbols. Keywords are given in capitals. */
export function isToken(token: Token | undefined, ...texts: readonly string[]): boolean {
  return (token?.kind === "word" || token?.kind === "symbol") && texts.includes(token.text.toUpperCase());
}

/** Whether a filter holds nothing but comments and a WHERE, in either dialect. */
export function isEmptyCondition(condition: string): boolean {
  return readTokens(condition, true).every((token, at) => isToken(token, at === 0 ? "WHERE" : ";", ";"));
}

/** How many tokens the first of the phrases takes that starts at `at`, or 0. */
export function phraseLength(tokens: readonly Token[], at: number, ...phrases: readonly string[]): number {
  const words = phrases.map((phrase) => phrase.split(" "));
  return (
    words.find((phrase) => phrase.every((word, ahead) => isToken(tokens[at + ahead], word)))?.length ?? 0
  );
}

/** 1 for an opening bracket, -1 for a closing one, and otherwise 0. */
export function nesting(token: Token): number {
  return token.kind !== "symbol"
    ? 0
    : Number("([{".includes(token.text)) - Number(")]}".includes(token.text));
}

/** Splits at each separator that no bracket encloses. */
export function splitTokens(tokens: readonly Token[], separator: string): Token[][] {
  const parts: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += nesting(token);
    if (depth === 0 && isToken(token, separator)) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}

/** The index of the bracket that closes the one at `open`, or -1. */
export function closingIndex(tokens: readonly Token[], open: number): number {
  let depth = 0;
  for (let index = open; index < tokens.length; index++) {
    const token = tokens[index];
    depth += token === undefined ? 0 : nesting(token);
    if (depth === 0) return index;
  }
  return -1;
}

/** The tokens as text again, without comments. */
export function joinTokens(tokens: readonly Pick<Token, "text" | "isSpaced">[]): string {
  return tokens.map(({ text, isSpaced }, index) => (isSpaced && index > 0 ? ` ${text}` : text)).join("");
}

export function isName(token: Token | undefined): token is Token & { kind: "word" | "name" } {
  return token?.kind === "word" || token?.kind === "name";
}

/** The parts of the dotted name that starts at a token. None, if no name does. */
export function pathAt(tokens: readonly Token[], at: number): string[] {
  const path: string[] = [];
  for (let token = tokens[at]; isName(token); token = tokens[(at += 2)]) {
    path.push(token.value);
    if (!isToken(tokens[at + 1], ".")) break;
  }
  return path;
}

/** The parts of a dotted name that is given as text, as procedures take it. */
export function splitDottedName(text: string): string[] {
  const parts = text.match(/`(?:[^`]|``)*`|"(?:[^"]|"")*"|[^.]+/g) ?? [text];
  return parts.map((part) => (/^([`"]).*\1$/s.test(part) ? unquote(part) : part));
}

/** From the first token's start to the last one's end. */
export function spanOf(tokens: readonly Token[]): Span {
  const last = tokens.at(-1);
  return { start: tokens[0]?.start ?? 0, end: last === undefined ? 0 : last.start + last.text.length };
}

/** The words that DuckDB or Spark would not take for a name everywhere. */
const RESERVED = new Set(
  `all analyse analyze and anti any array as asc asof asymmetric at authorization between binary both by case cast check collate
  collation column constraint create cross current_date current_time current_timestamp current_user default deferrable desc
  describe distinct do else end escape except false fetch filter for foreign from full glob grant group having ilike in
  initially inner intersect interval into is isnull join lambda lateral leading left like limit minus natural not notnull null offset
  on only or order outer overlaps pivot placing positional primary qualify references returning right select semi
  session_user set show similar some summarize symmetric table tablesample then to trailing true union unique unknown unpivot user
  using values variadic verbose when where window with`.split(/\s+/),
);

/** A name as both dialects read it: bare where it can be, and else in backticks. */
export function quoteIfNeeded(name: string): string {
  const isPlain = /^[A-Za-z_]\w*$/.test(name) && !RESERVED.has(name.toLowerCase());
  return isPlain ? name : inBackticks(name);
}

export function inBackticks(name: string): string {
  return `\`${name.replaceAll("`", "``")}\``;
}
