// Where a piece of Spark SQL names tables. It needs only the tokens, so it works on syntax that Lakescope cannot evaluate.
import { type Token, closingIndex, isName, isToken, pathAt, phraseLength } from "../../sql/tokens";
import { untranslatable } from "./text";

export interface TablePosition {
  readonly path: readonly string[];
  /** The index of its first token, and the one past its last. */
  readonly from: number;
  readonly to: number;
  /** Where an alias would go, if it has none and can take one. */
  readonly aliasAt?: number;
}

const QUERY_STARTS = ["SELECT", "WITH", "VALUES", "FROM", "TABLE"];
const SORTINGS = ["GROUP", "ORDER", "SORT", "CLUSTER", "DISTRIBUTE"];
const CLAUSES = "SELECT WHERE HAVING QUALIFY WINDOW LIMIT OFFSET UNION EXCEPT MINUS INTERSECT".split(" ");
const JOINS = "JOIN INNER CROSS LEFT RIGHT FULL SEMI ANTI NATURAL ON USING LATERAL PIVOT UNPIVOT".split(" ");
const FROM_ENDS = [...CLAUSES, ...SORTINGS.map((word) => `${word} BY`), "LATERAL VIEW", "| >"];

function aliasIndex(tokens: readonly Token[], end: number): number | undefined {
  let at = end;
  while (phraseLength(tokens, at, "TABLESAMPLE (", "REPEATABLE (") > 0) at = closingIndex(tokens, at + 1) + 1;
  return isName(tokens[at]) && !isToken(tokens[at], ...JOINS, ...CLAUSES, ...SORTINGS) ? undefined : at;
}

/** `isSource` is for what follows a merge's USING. The names that a WITH clause defines are left out. */
export function tablePositions(tokens: readonly Token[], isSource: boolean): TablePosition[] {
  const found: TablePosition[] = [];

  /** Adds a WITH clause's names to `defined`, and returns the index past it. */
  function scanDefinitions(start: number, defined: Set<string>): number {
    const isRecursive = isToken(tokens[start + 1], "RECURSIVE");
    let at = start + Number(isRecursive);
    do {
      const name = tokens[++at]?.value.toLowerCase() ?? "";
      if (isRecursive) defined.add(name);
      const opensQuery = (): boolean =>
        isToken(tokens[at], "(") && isToken(tokens[at + 1], "(", ...QUERY_STARTS);
      while (at < tokens.length && !opensQuery()) at++;
      if (at >= tokens.length) return at;
      const close = closingIndex(tokens, at);
      scan(at + 1, close, defined, false);
      defined.add(name);
      at = close + 1;
    } while (isToken(tokens[at], ","));
    return at;
  }

  /** Scans what one pair of brackets holds. */
  function scan(start: number, end: number, outer: ReadonlySet<string>, startsAtTable: boolean): void {
    const defined = new Set(outer);
    const first = isToken(tokens[start], "WITH") ? scanDefinitions(start, defined) : start;
    let expectsTable = startsAtTable && !isToken(tokens[start], "SELECT", "WITH", "FROM", "TABLE");
    let clause: "from" | "rows" | "other" = expectsTable ? "from" : "other";
    // Outside a query, FROM belongs to a function such as trim or extract.
    let isQuery = isToken(tokens[first], "FROM");
    for (let at = first; at < end; at++) {
      const [before, token] = [tokens[at - 1], tokens[at]];
      if (token === undefined || isToken(before, ".", ":")) continue;
      const isTable = expectsTable;
      expectsTable = false;
      if (isToken(token, "(")) {
        const close = closingIndex(tokens, at);
        scan(at + 1, close, defined, isTable);
        at = close;
      } else if (isTable && isToken(token, "VALUES")) clause = "rows";
      else if (isTable && isToken(token, "LATERAL")) continue;
      else if (isTable && phraseLength(tokens, at, "IDENTIFIER (") > 0) throw untranslatable("IDENTIFIER");
      else if (isTable && (isName(token) || token.kind === "string")) {
        const path = token.kind === "string" ? [token.value] : pathAt(tokens, at);
        const to = at + path.length * 2 - 1;
        const takesAlias = token.kind !== "string" && !isToken(before, "TABLE");
        if (!isToken(tokens[to], "(") && !(path.length === 1 && defined.has(token.value.toLowerCase())))
          found.push({ path, from: at, to, aliasAt: takesAlias ? aliasIndex(tokens, to) : undefined });
        at = to - 1;
      } else if (phraseLength(tokens, at, ...FROM_ENDS) > 0) {
        clause = "other";
        isQuery ||= isToken(token, "SELECT");
      } else if (
        isToken(token, "JOIN") ||
        (isQuery && isToken(token, "FROM") && !isToken(before, "DISTINCT"))
      )
        [clause, expectsTable] = ["from", true];
      else if (isToken(token, "TABLE"))
        expectsTable = at === first || isToken(before, "ALL", "DISTINCT", ...CLAUSES.slice(-4));
      // The commas of a VALUES list separate its rows, until its alias.
      else if (clause === "rows" && isName(token) && (isToken(token, "AS") || isToken(before, ")")))
        clause = "from";
      else expectsTable = clause === "from" && isToken(token, ",");
    }
  }

  scan(0, tokens.length, new Set(), isSource);
  return found;
}
