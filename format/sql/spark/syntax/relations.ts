// The FROM clause.
import { unsupported } from "../../../base/errors";
import { closingIndex, isName, isToken } from "../../tokens";
import { CHOOSE_DIALECT, untranslated } from "../values/errors";
import { readOperand } from "./operands";
import type { Parser } from "./parser";
import { readPivot, readUnpivot } from "./pivots";
import type { Alias, Call, Join, Query, QueryBody, Relation, Values } from "./tree";

const JOIN_TYPES: readonly (readonly [Join["type"], readonly string[]])[] = [
  ["INNER", ["JOIN", "INNER JOIN"]],
  ["CROSS", ["CROSS JOIN"]],
  ["LEFT", ["LEFT JOIN", "LEFT OUTER JOIN"]],
  ["RIGHT", ["RIGHT JOIN", "RIGHT OUTER JOIN"]],
  ["FULL", ["FULL JOIN", "FULL OUTER JOIN"]],
  ["SEMI", ["SEMI JOIN", "LEFT SEMI JOIN"]],
  ["ANTI", ["ANTI JOIN", "LEFT ANTI JOIN"]],
];

const DUCKDB_TABLE_FUNCTION = /^(read_\w+|generate_series|unnest|repeat|json_each|json_tree)$/i;

export function asQuery(body: QueryBody): Query {
  return { kind: "query", isRecursive: false, definitions: [], body, order: [] };
}

export function readValues(parser: Parser): Values {
  const from = parser.index++;
  const rows = parser.list(() => {
    const row = parser.readExpression();
    return row.kind === "call" && row.name === "struct" ? row.args : [row];
  });
  return { kind: "values", rows, ...parser.since(from) };
}

export function readAlias(parser: Parser): Alias {
  const name = parser.alias();
  return { name, columns: name !== undefined && parser.sees("(") ? parser.names() : undefined };
}

function readGenerator(parser: Parser): Call {
  const call = readOperand(parser, () => parser.readExpression());
  if (call.kind !== "call") throw parser.unexpected("a function such as explode(…)");
  return call;
}

function readPrimary(parser: Parser): Relation {
  const isLateral = parser.accept("LATERAL");
  const from = parser.index;
  if (parser.seesQuery() || parser.sees("VALUES")) {
    const query = parser.sees("(") ? parser.bracketed(() => parser.readQuery()) : asQuery(readValues(parser));
    return { kind: "derived", query, isLateral, alias: readAlias(parser) };
  }
  if (parser.sees("(")) {
    const inner = parser.bracketed(() => readJoins(parser));
    const alias = readAlias(parser);
    if (alias.name === undefined) return inner;
    if (inner.kind !== "table") throw untranslated("an alias for a join in brackets");
    return { ...inner, alias };
  }
  if (isName(parser.peek()) && isToken(parser.peek(1), "(")) {
    const isDuckDbs = parser.isMixed && DUCKDB_TABLE_FUNCTION.test(parser.peek()?.text ?? "");
    if (isDuckDbs) parser.index = closingIndex(parser.tokens, from + 1) + 1;
    const call = isDuckDbs ? undefined : readGenerator(parser);
    return { kind: "function", call, ...parser.since(from), alias: readAlias(parser) };
  }
  const path = parser.peek()?.kind === "string" ? [parser.string()] : parser.path("a table");
  if (parser.sees("WITH (")) throw untranslated("options after a table's name");
  return { kind: "table", path, alias: readAlias(parser) };
}

/** Reads what follows LATERAL VIEW. */
function readLateralView(parser: Parser): Relation {
  const isOuter = parser.accept("OUTER");
  const call = readGenerator(parser);
  const name = parser.sees("AS") ? undefined : parser.name("a name for the view");
  const first = parser.alias();
  const columns =
    first === undefined
      ? undefined
      : [first, ...(parser.accept(",") ? parser.list(() => parser.name()) : [])];
  return { kind: "function", call, isOuter, alias: { name, columns }, from: call.from, to: call.to };
}

/** A comma binds as tightly as JOIN does. */
export function readJoins(parser: Parser): Relation {
  const from = parser.index;
  for (let left = readPrimary(parser); ;) {
    const missing = ["PIVOT", "UNPIVOT", "TABLESAMPLE"].find((word) => parser.sees(word));
    // DuckDB reads the same clauses, and gives other names and counts.
    if (missing === "TABLESAMPLE") throw untranslated(missing);
    if (missing !== undefined && parser.isMixed)
      throw unsupported(`Spark's ${missing} is not DuckDB's, so here it needs a dialect.`, CHOOSE_DIALECT);
    if (missing !== undefined) {
      left = missing === "PIVOT" ? readPivot(parser, left) : readUnpivot(parser, left);
      continue;
    }
    const isView = parser.accept("LATERAL VIEW");
    const isNatural = parser.accept("NATURAL");
    const type =
      isView || parser.accept(",") ? "CROSS" : JOIN_TYPES.find(([, words]) => parser.accept(...words))?.[0];
    if (type === undefined && isNatural) throw parser.unexpected("JOIN");
    if (type === undefined) return left;
    const right = isView ? readLateralView(parser) : readPrimary(parser);
    const on = parser.accept("ON") ? parser.readExpression() : undefined;
    const listed =
      on === undefined && parser.sees("USING (") && parser.accept("USING") ? parser.names() : undefined;
    left = {
      kind: "join",
      type,
      left,
      right,
      on,
      using: isNatural ? "natural" : listed,
      ...parser.since(from),
    };
  }
}
