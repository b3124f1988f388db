import { TableError, invalid } from "../base/errors";
import type { Span } from "../model/finding";
import { type Token, isToken, joinTokens, nesting, positionText, spanOf, tokenize } from "./tokens";

/** An error that knows which part of the script it is about. */
export class SqlError extends TableError {
  constructor(
    { code, message, remedy, offer }: TableError,
    readonly span: Span,
  ) {
    super({ code, message, remedy, offer });
  }
}

/** Reads tokens from left to right, and says what it expected where it fails. */
export class Cursor {
  /** The next token to read. */
  index = 0;

  constructor(
    private readonly source: string,
    readonly tokens: readonly Token[] = tokenize(source),
  ) {}

  peek(ahead = 0): Token | undefined {
    return this.tokens[this.index + ahead];
  }

  /** `phrase` is keywords and symbols separated by spaces. */
  sees(phrase: string): boolean {
    return phrase.split(" ").every((text, ahead) => isToken(this.peek(ahead), text));
  }

  /** Takes the first of the phrases that comes next, if any does. */
  accept(...phrases: readonly string[]): boolean {
    const phrase = phrases.find((candidate) => this.sees(candidate));
    this.index += phrase?.split(" ").length ?? 0;
    return phrase !== undefined;
  }

  expect(...phrases: readonly string[]): void {
    if (!this.accept(...phrases)) throw this.unexpected(phrases.join(" or "));
  }

  expectEnd(): void {
    if (this.peek() !== undefined) throw this.unexpected("the end of the statement");
  }

  take(expected: string, ...kinds: readonly Token["kind"][]): string {
    const token = this.peek();
    if (token === undefined || !kinds.includes(token.kind)) throw this.unexpected(expected);
    this.index++;
    return token.value;
  }

  name(expected = "a name"): string {
    return this.take(expected, "word", "name");
  }

  path(expected = "a column"): string[] {
    const path = [this.name(expected)];
    while (this.accept(".")) path.push(this.name());
    return path;
  }

  /** Accepts double quotes too, which Spark reads as text, since no name can stand here. */
  string(expected = "text in single quotes"): string {
    return this.take(expected, "string", "name");
  }

  /** In decimal, because it may not fit a `number`. */
  integer(expected = "a whole number"): string {
    const sign = this.accept("-") ? "-" : "";
    if (!/^\d+$/.test(this.peek()?.text ?? "")) throw this.unexpected(expected);
    const digits = this.take(expected, "number");
    if (this.peek()?.isSpaced === false) this.accept("L");
    return sign + digits;
  }

  /** One or more, separated by commas. */
  list<Item>(read: (cursor: Cursor) => Item): Item[] {
    const items = [read(this)];
    while (this.accept(",")) items.push(read(this));
    return items;
  }

  /** None or more, in parentheses. */
  enclosedList<Item>(read: (cursor: Cursor) => Item): Item[] {
    this.expect("(");
    const items = this.sees(")") ? [] : this.list(read);
    this.expect(")");
    return items;
  }

  /** One or more, with or without parentheses. */
  looseList<Item>(read: (cursor: Cursor) => Item): Item[] {
    return this.sees("(") && !this.sees("( )") ? this.enclosedList(read) : this.list(read);
  }

  /** The text of the tokens that `read` takes. */
  textOf(read: () => unknown): string {
    const start = this.index;
    read();
    return joinTokens(this.tokens.slice(start, this.index));
  }

  /** The text up to the first of `stops` that no bracket encloses, or to a bracket that it did not open. */
  expression(...stops: readonly string[]): string {
    const text = this.textOf(() => {
      for (let depth = 0, token = this.peek(); token !== undefined; token = this.peek()) {
        if (depth === 0 && (nesting(token) < 0 || stops.some((stop) => this.sees(stop)))) return;
        depth += nesting(token);
        this.index++;
      }
    });
    if (text === "") throw this.unexpected("an expression");
    return text;
  }

  rest(): string {
    return this.textOf(() => (this.index = this.tokens.length));
  }

  unexpected(expected: string): TableError {
    const token = this.peek();
    const found =
      token === undefined
        ? "the statement ends"
        : `found ${token.text} at ${positionText(this.source, token.start)}`;
    return new SqlError(
      invalid(`Expected ${expected}, but ${found}.`, "Changes are written in Spark SQL: see docs/sql.md."),
      spanOf(token === undefined ? this.tokens.slice(-1) : [token]),
    );
  }

  /** Runs `read`. An error without a span gets that of the last name or value that was read. */
  withErrorSpan<Result>(read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof TableError) || error instanceof SqlError) throw error;
      const taken = this.tokens.slice(0, Math.max(1, this.index)).filter(({ kind }) => kind !== "symbol");
      throw new SqlError(error, spanOf(taken.length === 0 ? this.tokens : taken.slice(-1)));
    }
  }
}
