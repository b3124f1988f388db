// Queries: WITH, SELECT, VALUES, set operations, ORDER BY and LIMIT.
import { closingIndex, isToken } from "../../tokens";
import { untranslated } from "../values/errors";
import { readWindow } from "./calls";
import type { Parser } from "./parser";
import { asQuery, readAlias, readJoins, readValues } from "./relations";
import type { Expression, Grouping, Query, QueryBody, Relation, Select, Window } from "./tree";

function readItem(parser: Parser): Expression {
  const item = parser.readExpression();
  if (parser.sees("AS (") && parser.accept("AS")) return { ...item, aliases: parser.names() };
  const alias = parser.alias();
  return alias === undefined ? item : { ...item, aliases: [alias] };
}

function readGrouping(parser: Parser): Grouping {
  const words = ["ROLLUP", "CUBE", "GROUPING SETS"].find(
    (each) => parser.sees(`${each} (`) && parser.accept(each),
  );
  const after = parser.sees("(") ? parser.tokens[closingIndex(parser.tokens, parser.index) + 1] : undefined;
  const isList = words === undefined && isToken(after, ",", ")") && !parser.seesQuery();
  if (words === undefined && !isList && !parser.sees("( )")) return parser.readExpression();
  return { kind: "sets", words: words ?? "", items: parser.enclosedList(() => readGrouping(parser)) };
}

function readGroupBy(parser: Parser): Select["groupBy"] {
  if (parser.accept("ALL")) return "all";
  const items = parser.list(() => readGrouping(parser));
  const words = ["ROLLUP", "CUBE"].find((each) => parser.accept(`WITH ${each}`));
  if (words !== undefined) return [{ kind: "sets", words, items }];
  if (parser.sees("GROUPING SETS")) throw untranslated("columns before GROUPING SETS with no comma between");
  return items;
}

function selectAll(parser: Parser, from: Relation): Select {
  const star: Expression = { kind: "star", path: [], except: [], ...parser.since(parser.index) };
  return { kind: "select", isDistinct: false, items: [star], from, windows: new Map() };
}

function readSelect(parser: Parser): Select {
  const early = parser.accept("FROM") ? readJoins(parser) : undefined;
  const hasList = parser.accept("SELECT");
  if (!hasList && early === undefined) throw parser.unexpected("SELECT");
  const isDistinct = hasList && parser.operator("DISTINCT", "ALL") === "DISTINCT";
  if (
    hasList &&
    !parser.isMixed &&
    parser.sees("TRANSFORM (") &&
    isToken(parser.tokens[closingIndex(parser.tokens, parser.index + 1) + 1], "USING", "ROW")
  )
    throw untranslated("SELECT TRANSFORM");
  const items =
    hasList || early === undefined ? parser.list(() => readItem(parser)) : selectAll(parser, early).items;
  const from = early ?? (parser.accept("FROM") ? readJoins(parser) : undefined);
  const clause = (word: string): Expression | undefined =>
    parser.accept(word) ? parser.readExpression() : undefined;
  const where = clause("WHERE");
  const groupBy = parser.accept("GROUP BY") ? readGroupBy(parser) : undefined;
  const having = clause("HAVING");
  const windows = new Map<string, Window>();
  if (parser.accept("WINDOW"))
    parser.list(() => {
      const name = parser.name().toLowerCase();
      parser.expect("AS");
      const window = parser.sees("(") ? readWindow(parser) : windows.get(parser.name().toLowerCase());
      if (window === undefined) throw untranslated("a window that is named before it is defined");
      windows.set(name, window);
    });
  return {
    kind: "select",
    isDistinct,
    items,
    from,
    where,
    groupBy,
    having,
    windows,
    qualify: clause("QUALIFY"),
  };
}

function readTerm(parser: Parser): QueryBody {
  if (parser.sees("(")) {
    // Brackets that only group hide no column from an ORDER BY after them.
    const query = parser.bracketed(() => readQuery(parser));
    const { definitions, order, limit, offset, isLaidOut = false } = query;
    const isBare = definitions.length + order.length === 0 && (limit ?? offset) === undefined && !isLaidOut;
    return isBare ? query.body : query;
  }
  if (parser.accept("TABLE"))
    return selectAll(parser, { kind: "table", path: parser.path("a table"), alias: {} });
  if (!parser.sees("VALUES")) return readSelect(parser);
  const values = readValues(parser);
  const alias = readAlias(parser);
  return alias.name === undefined
    ? values
    : selectAll(parser, { kind: "derived", query: asQuery(values), alias, isLateral: false });
}

function readSetOperations(parser: Parser, words: readonly string[], read: () => QueryBody): QueryBody {
  const from = parser.index;
  let left = read();
  for (let word; (word = parser.operator(...words)) !== undefined;) {
    const operator =
      (word === "MINUS" ? "EXCEPT" : word) + (parser.operator("ALL", "DISTINCT") === "ALL" ? " ALL" : "");
    const earlier = left.kind === "set" && left.operator === operator ? left.parts : [left];
    left = { kind: "set", operator, parts: [...earlier, read()], ...parser.since(from) };
  }
  return left;
}

export function readQuery(parser: Parser): Query {
  const isRecursive = parser.accept("WITH RECURSIVE");
  const definitions =
    !isRecursive && !parser.accept("WITH")
      ? []
      : parser.list(() => {
          const name = parser.name();
          const columns = parser.sees("(") && !parser.seesQuery() ? parser.names() : undefined;
          parser.accept("AS");
          return { name, columns, query: parser.bracketed(() => readQuery(parser)) };
        });
  const body = readSetOperations(parser, ["UNION", "EXCEPT", "MINUS"], () =>
    readSetOperations(parser, ["INTERSECT"], () => readTerm(parser)),
  );
  // All rows are in one partition, so DISTRIBUTE BY does nothing, and the order within partitions is the whole order.
  const isLaidOut = ["DISTRIBUTE BY", "SORT BY", "CLUSTER BY"].some((words) => parser.sees(words));
  if (parser.accept("DISTRIBUTE BY")) parser.list(() => parser.readExpression());
  const order = parser.accept("ORDER BY", "SORT BY", "CLUSTER BY") ? parser.sortItems() : [];
  if (parser.sees("| >")) throw untranslated("the pipe syntax");
  const limit = !parser.accept("LIMIT ALL") && parser.accept("LIMIT") ? parser.readExpression() : undefined;
  const offset = parser.accept("OFFSET") ? parser.readExpression() : undefined;
  if (isLaidOut && (limit ?? offset) !== undefined)
    throw untranslated("LIMIT or OFFSET after SORT BY, CLUSTER BY or DISTRIBUTE BY");
  return { kind: "query", isRecursive, definitions, body, order, limit, offset, isLaidOut };
}
