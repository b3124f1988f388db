// The state that the readers of expressions and queries share, and the small pieces of syntax that both use.
import { Cursor } from "../../cursor";
import { type Token, closingIndex, isName, isToken } from "../../tokens";
import type { Call, Expression, Located, Query, SortItem } from "./tree";

/** The two grammars refer to each other, so each reaches the other through the parser. */
interface Grammar {
  readonly expression: (parser: Parser) => Expression;
  readonly query: (parser: Parser) => Query;
}

/** Longest first. The lexer gives their characters one by one. */
const OPERATORS = [
  "<=>",
  ">>>",
  "->>",
  "==",
  "<>",
  "!=",
  "<=",
  ">=",
  "!<",
  "!>",
  "<<",
  ">>",
  "||",
  "->",
  "//",
  "**",
];

/** Words that continue a statement, and so are not aliases. */
const NO_ALIAS =
  `ANTI CROSS EXCEPT FROM FULL INNER INTERSECT JOIN LATERAL LEFT MINUS NATURAL ON RIGHT SELECT SEMI UNION USING WHERE ISNULL
  NOTNULL`.split(/\s+/);
/** These are aliases too, wherever what follows cannot be the rest of their clause. */
const BEFORE_BY = ["CLUSTER", "DISTRIBUTE", "GROUP", "ORDER", "SORT"];
const CLAUSES = "ASOF HAVING LIMIT OFFSET PIVOT POSITIONAL QUALIFY TABLESAMPLE UNPIVOT WINDOW WITH".split(
  " ",
);
const AFTER_ALIAS = [",", ")", "FROM", "WHERE", "ON"];

const QUERY_STARTS = ["SELECT", "WITH", "VALUES", "TABLE", "FROM"];
const AFTER_QUERY = ["UNION", "EXCEPT", "INTERSECT", "MINUS", "ORDER", "LIMIT", "OFFSET", ")"];

export class Parser extends Cursor {
  constructor(
    source: string,
    tokens: readonly Token[],
    /** With no dialect chosen, DuckDB's commonest syntax is read too. */
    readonly isMixed: boolean,
    private readonly grammar: Grammar,
  ) {
    super(source, tokens);
  }

  readExpression(): Expression {
    return this.grammar.expression(this);
  }

  readQuery(): Query {
    return this.grammar.query(this);
  }

  /** Where a node is that started at `from`, and has just been read. */
  since(from: number): Located {
    return { from, to: this.index };
  }

  call(from: number, name: string, args: readonly Expression[], more?: Partial<Call>): Call {
    return { kind: "call", name, args, ...this.since(from), ...more };
  }

  /** An argument that the statement gives as a keyword or a name, such as the field of `extract`. */
  word(text: string): Expression {
    return { kind: "literal", form: "string", text, ...this.since(this.index) };
  }

  /** Takes the next operator or keyword, if it is one of these. */
  operator(...wanted: readonly string[]): string | undefined {
    const first = this.peek();
    if (first?.kind !== "symbol" && first?.kind !== "word") return undefined;
    const starts = [first.text.toUpperCase()];
    for (
      let next = this.peek(1);
      starts.length < 3 && next?.kind === "symbol" && !next.isSpaced;
      next = this.peek(starts.length)
    )
      starts.push(`${starts.at(-1) ?? ""}${next.text}`);
    const at = Math.max(
      0,
      starts.findLastIndex((start) => OPERATORS.includes(start)),
    );
    const found = wanted.find((each) => each === starts[at]);
    if (found !== undefined) this.index += at + 1;
    return found;
  }

  /** Whether a query in brackets comes next, and not an expression that may start with one. */
  seesQuery(at = this.index): boolean {
    if (!isToken(this.tokens[at], "(")) return false;
    if (isToken(this.tokens[at + 1], ...QUERY_STARTS)) return true;
    return (
      this.seesQuery(at + 1) && isToken(this.tokens[closingIndex(this.tokens, at + 1) + 1], ...AFTER_QUERY)
    );
  }

  bracketed<Result>(read: () => Result): Result {
    this.expect("(");
    const result = read();
    this.expect(")");
    return result;
  }

  names(): string[] {
    return this.enclosedList(() => this.name());
  }

  /** An alias, with or without AS. */
  alias(): string | undefined {
    if (this.accept("AS")) return this.name("an alias");
    const [word, next] = [this.peek(), this.peek(1)];
    const startsClause = isToken(word, ...BEFORE_BY)
      ? isToken(next, "BY")
      : isToken(word, ...NO_ALIAS) ||
        (isToken(word, ...CLAUSES) && next !== undefined && !isToken(next, ...AFTER_ALIAS));
    return isName(word) && !startsClause ? this.name() : undefined;
  }

  sortItems(): SortItem[] {
    return this.list(() => {
      const from = this.index;
      const key = this.readExpression();
      const isDescending = !this.accept("ASC") && this.accept("DESC");
      const nullsFirst = this.accept("NULLS FIRST") || (this.accept("NULLS LAST") ? false : undefined);
      return { key, isDescending, nullsFirst, ...this.since(from) };
    });
  }
}
