// Function calls: their arguments, the forms with keywords, and the clauses that may follow.
import { closingIndex, isName, isToken } from "../../tokens";
import { untranslated } from "../values/errors";
import type { Parser } from "./parser";
import type { Call, Expression, FrameBound, Window } from "./tree";

const UNITS = "YEAR QUARTER MONTH WEEK DAY DAYOFYEAR HOUR MINUTE SECOND MILLISECOND MICROSECOND".split(" ");
/** With a unit as their first argument, these are other functions than with two dates. */
const WITH_UNIT = new Map([
  ...["timestampadd", "dateadd", "date_add"].map((name) => [name, "timestampadd"] as const),
  ...["timestampdiff", "datediff", "date_diff", "timediff"].map((name) => [name, "timestampdiff"] as const),
]);
/** The keywords that these accept in place of commas. */
const SEPARATORS = new Map([
  ["position", ["IN"]],
  ["substring", ["FROM", "FOR"]],
  ["substr", ["FROM", "FOR"]],
  ["overlay", ["PLACING", "FROM", "FOR"]],
]);
const TRIM_SIDES = new Map([
  ["BOTH", "trim"],
  ["LEADING", "ltrim"],
  ["TRAILING", "rtrim"],
]);

function acceptLambda(parser: Parser): Expression | undefined {
  const from = parser.index;
  const isList = parser.sees("(");
  const arrow = isList ? closingIndex(parser.tokens, from) + 1 : from + 1;
  const [dash, head, next] = parser.tokens.slice(arrow, arrow + 3);
  // In DuckDB, -> also reads from JSON, and its key is then text.
  const isJson =
    parser.isMixed &&
    (isToken(next, ">") || (next?.kind === "string" && from > 0 && isToken(parser.tokens[from - 1], "(")));
  if (!isToken(dash, "-") || !isToken(head, ">") || isJson || !(isList || isName(parser.peek())))
    return undefined;
  const parameters = isList ? parser.names() : [parser.name()];
  parser.index += 2;
  return { kind: "lambda", parameters, body: parser.readExpression(), ...parser.since(from) };
}

/** An expression in a row or in `struct`, which may have an alias. */
export function readMemberValue(parser: Parser): Expression {
  const value = parser.readExpression();
  const alias = parser.alias();
  return alias === undefined ? value : { ...value, aliases: [alias] };
}

function readArgument(parser: Parser): Expression {
  if (!parser.isMixed && isToken(parser.peek(1), "=>"))
    throw untranslated("an argument that is given by name");
  return acceptLambda(parser) ?? parser.readExpression();
}

function readTrim(parser: Parser): [name: string, args: Expression[]] {
  const side = parser.operator(...TRIM_SIDES.keys());
  const first = parser.sees("FROM") ? [] : [parser.readExpression()];
  return [
    TRIM_SIDES.get(side ?? "") ?? "trim",
    parser.accept("FROM", ",") ? [...first, parser.readExpression()] : first,
  ];
}

/** `readOperand` stops before IN, which `position` uses as a separator. */
function readArguments(
  parser: Parser,
  name: string,
  readOperand: () => Expression,
): [name: string, args: Expression[]] {
  if (parser.sees(")")) return [name, []];
  if (name === "trim") return readTrim(parser);
  if (name === "struct") return [name, parser.list(() => readMemberValue(parser))];
  const unitName =
    isToken(parser.peek(), ...UNITS) && isToken(parser.peek(1), ",") ? WITH_UNIT.get(name) : undefined;
  const start = parser.index;
  if (unitName !== undefined || (name === "extract" && isToken(parser.peek(1), "FROM"))) {
    const unit = parser.word(parser.take("a unit", "word", "name", "string"));
    parser.index++;
    const rest = parser.list(() => parser.readExpression());
    if (unitName === undefined || rest.length === 2) return [unitName ?? name, [unit, ...rest]];
    // It was a column with a unit's name, as in date_add(day, 1).
    parser.index = start;
  }
  const args = [name === "position" ? readOperand() : readArgument(parser)];
  while (parser.accept(",", ...(SEPARATORS.get(name) ?? []))) args.push(readArgument(parser));
  return [name, args];
}

function readBound(parser: Parser): FrameBound {
  const words = ["UNBOUNDED PRECEDING", "UNBOUNDED FOLLOWING", "CURRENT ROW"].find((each) =>
    parser.accept(each),
  );
  if (words !== undefined) return { words };
  const offset = parser.readExpression();
  return { offset, words: parser.textOf(() => parser.expect("PRECEDING", "FOLLOWING")).toUpperCase() };
}

export function readWindow(parser: Parser): Window {
  return parser.bracketed(() => {
    const partitions = parser.accept("PARTITION BY", "DISTRIBUTE BY", "CLUSTER BY")
      ? parser.list(() => parser.readExpression())
      : [];
    const order = parser.accept("ORDER BY", "SORT BY") ? parser.sortItems() : [];
    const unit = (["ROWS", "RANGE"] as const).find((each) => parser.accept(each));
    if (unit === undefined) return { partitions, order };
    const hasEnd = parser.accept("BETWEEN");
    const start = readBound(parser);
    if (hasEnd) parser.expect("AND");
    return {
      partitions,
      order,
      frame: { unit, start, end: hasEnd ? readBound(parser) : { words: "CURRENT ROW" } },
    };
  });
}

function acceptNulls(parser: Parser): boolean | undefined {
  return parser.accept("IGNORE NULLS") || (parser.accept("RESPECT NULLS") ? false : undefined);
}

/** Reads from the bracket after the function's name, which started at `from`. */
export function readCall(parser: Parser, from: number, written: string, readOperand: () => Expression): Call {
  parser.expect("(");
  const isDistinct = parser.operator("DISTINCT", "ALL") === "DISTINCT";
  const [name, args] = readArguments(parser, written, readOperand);
  const ownOrder = parser.isMixed && parser.accept("ORDER BY") ? parser.sortItems() : [];
  const ignoresInside = acceptNulls(parser);
  parser.expect(")");
  let withinGroup;
  if (parser.accept("WITHIN GROUP ( ORDER BY")) {
    withinGroup = parser.sortItems();
    parser.expect(")");
  }
  const call = parser.call(from, ownOrder.length > 0 ? "" : name, [
    ...args,
    ...ownOrder.map(({ key }) => key),
  ]);
  let filter;
  if (parser.accept("FILTER ( WHERE")) {
    filter = parser.readExpression();
    parser.expect(")");
  }
  const ignoresAfter = acceptNulls(parser);
  let over;
  if (parser.accept("OVER")) {
    const isNamed = !parser.sees("(") || (isName(parser.peek(1)) && isToken(parser.peek(2), ")"));
    if (!isNamed) over = readWindow(parser);
    else over = (parser.sees("(") ? parser.bracketed(() => parser.name()) : parser.name()).toLowerCase();
  }
  const isSparkOnly = ignoresAfter !== undefined;
  return {
    ...call,
    isDistinct,
    ignoresNulls: ignoresAfter ?? ignoresInside,
    isSparkOnly,
    withinGroup,
    filter,
    over,
  };
}
