// Operators, by Spark's precedence.
import { isToken } from "../../tokens";
import { readOperand, readSubquery } from "./operands";
import type { Parser } from "./parser";
import type { Expression } from "./tree";

/** From the loosest to the tightest. */
const LEVELS = [["|"], ["^"], ["&"], ["<<", ">>", ">>>"], ["+", "-", "||"], ["*", "/", "%", "DIV"]];
/** DuckDB's own operators, by the level at which they are read when no dialect is chosen. */
const DUCKDB_OPERATORS = [["->", "->>"], [], [], [], [], ["//", "**"]];
/** DuckDB puts all of these on one level, below addition. */
const ONE_LEVEL = ["|", "&", "<<", ">>", "||", "->", "->>"];

const COMPARISONS = new Map([
  ...["=", "<", "<=", ">", ">=", "<>", "<=>"].map((symbol) => [symbol, symbol] as const),
  ["==", "="],
  ["!=", "<>"],
  ["!<", ">="],
  ["!>", "<="],
]);

const IS_TESTS = new Map([
  ["NULL", "is null"],
  ["UNKNOWN", "is unknown"],
  ["TRUE", "is true"],
  ["FALSE", "is false"],
]);

function readUnary(parser: Parser): Expression {
  const from = parser.index;
  const isSigned = parser.sees("-") && parser.peek(1)?.kind === "number";
  const sign = isSigned ? undefined : parser.operator("-", "+", "~");
  if (sign === undefined) return readOperand(parser, () => readValue(parser));
  return parser.call(from, sign === "~" ? sign : sign === "-" ? "negative" : "positive", [readUnary(parser)]);
}

/** Whether DuckDB would group a chain of operators otherwise. They are in the order in which they are written. */
function isRegrouped(operators: readonly string[]): boolean {
  const level = (operator: string): number => LEVELS.findIndex((each) => each.includes(operator));
  if (operators.includes("**")) return operators.length > 1;
  return operators.some(
    (one, at) =>
      ONE_LEVEL.includes(one) &&
      operators
        .slice(at + 1)
        .some((later) =>
          ONE_LEVEL.includes(later) ? level(later) > level(one) : one === "||" && level(later) === level(one),
        ),
  );
}

function readBinary(parser: Parser, level: number, seen: string[]): Expression {
  const own = LEVELS[level];
  if (own === undefined) return readUnary(parser);
  const foreign = parser.isMixed ? (DUCKDB_OPERATORS[level] ?? []) : [];
  const from = parser.index;
  let left = readBinary(parser, level + 1, seen);
  for (
    let operator;
    left.kind !== "star" && (operator = parser.operator(...own, ...foreign)) !== undefined;
  ) {
    seen.push(operator);
    const right = readBinary(parser, level + 1, seen);
    left = parser.call(from, foreign.includes(operator) ? "" : operator.toLowerCase(), [left, right]);
  }
  return left;
}

/** An expression with no comparison or logic at its top. */
function readValue(parser: Parser): Expression {
  const operators: string[] = [];
  const value = readBinary(parser, 0, operators);
  return value.kind === "call" && parser.isMixed && isRegrouped(operators)
    ? { ...value, isRegrouped: true }
    : value;
}

function readComparison(parser: Parser): Expression {
  const from = parser.index;
  let left = readValue(parser);
  for (let symbol; (symbol = parser.operator(...COMPARISONS.keys())) !== undefined;)
    left = parser.call(from, COMPARISONS.get(symbol) ?? "", [left, readValue(parser)]);
  return left;
}

function readIs(parser: Parser, from: number, left: Expression): Expression {
  const isNegated = parser.accept("NOT");
  if (parser.accept("DISTINCT FROM"))
    return parser.call(from, "<=>", [left, readValue(parser)], { isNegated: !isNegated });
  const test = parser.operator(...IS_TESTS.keys());
  if (test === undefined) throw parser.unexpected("NULL, TRUE, FALSE or DISTINCT FROM");
  return parser.call(from, IS_TESTS.get(test) ?? "", [left], { isNegated });
}

function readPredicate(parser: Parser): Expression {
  const from = parser.index;
  const left = readComparison(parser);
  if (parser.accept("IS")) return readIs(parser, from, left);
  const isNegated =
    isToken(parser.peek(1), "IN", "BETWEEN", "LIKE", "ILIKE", "RLIKE", "REGEXP") && parser.accept("NOT");
  const word = parser.operator("IN", "BETWEEN", "LIKE", "ILIKE", "RLIKE", "REGEXP")?.toLowerCase();
  if (word === undefined) return left;
  const list = (): Expression[] => parser.bracketed(() => parser.list(() => readExpression(parser)));
  if (word === "in" && parser.seesQuery()) {
    const isRow = left.kind === "call" && left.name === "struct";
    return readSubquery(parser, from, isNegated ? "not in" : "in", isRow ? left.args : [left]);
  }
  if (word === "in") return parser.call(from, word, [left, ...list()], { isNegated });
  const quantifier =
    word.endsWith("like") && isToken(parser.peek(1), "(") ? parser.operator("ANY", "SOME", "ALL") : undefined;
  // NOT applies to each pattern, so NOT LIKE ALL is true where LIKE ANY is false.
  if (quantifier !== undefined)
    return parser.call(
      from,
      `${word} ${(quantifier === "ALL") === isNegated ? "any" : "all"}`,
      [left, ...list()],
      { isNegated, isSparkOnly: true },
    );
  const args = [left, readComparison(parser)];
  if (word === "between") parser.expect("AND");
  if (word === "between" || parser.accept("ESCAPE")) args.push(readValue(parser));
  return parser.call(from, word, args, { isNegated });
}

function readNegation(parser: Parser): Expression {
  const from = parser.index;
  return parser.operator("NOT", "!") === undefined
    ? readPredicate(parser)
    : parser.call(from, "not", [readNegation(parser)]);
}

/** A chain of ANDs or ORs is one node, so that a long one does not nest. */
function readChain(parser: Parser, word: string, read: () => Expression): Expression {
  const from = parser.index;
  const first = read();
  const terms = [first];
  while (parser.accept(word)) terms.push(read());
  return terms.length === 1 ? first : parser.call(from, word.toLowerCase(), terms);
}

export function readExpression(parser: Parser): Expression {
  // Lists of many thousand literals are common, and need none of the levels below.
  if (parser.peek()?.kind !== "symbol" && isToken(parser.peek(1), ",", ")")) return readUnary(parser);
  return readChain(parser, "OR", () => readChain(parser, "AND", () => readNegation(parser)));
}
