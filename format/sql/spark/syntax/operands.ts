// What operators apply to: names, literals, calls, CASE, casts and brackets, with any index, member or path after them.
import { closingIndex, isName, isToken } from "../../tokens";
import { untranslated } from "../values/errors";
import { readCall, readMemberValue } from "./calls";
import { acceptLiteral } from "./literals";
import type { Parser } from "./parser";
import type { Expression, Subquery } from "./tree";
import { acceptSparkType, readSparkType } from "./types";
import type { SparkType } from "../values/types";

/** Words at which an expression cannot start, so that a missing one is reported as such. */
const NO_OPERAND = ["FROM", "WHERE", "SELECT", "THEN", "ELSE", "WHEN", "AND", "OR", "AS"];
const DUCKDB_COLLATIONS = ["C", "POSIX", "BINARY", "NOCASE", "NOACCENT", "NFC"];

export function readSubquery(
  parser: Parser,
  from: number,
  form: Subquery["form"],
  operands: readonly Expression[] = [],
): Subquery {
  const query = parser.bracketed(() => parser.readQuery());
  return { kind: "subquery", form, query, operands, ...parser.since(from) };
}

/** Undefined for a type that only DuckDB has. */
function readCastType(parser: Parser): SparkType | undefined {
  const type = parser.isMixed ? acceptSparkType(parser) : readSparkType(parser);
  if (
    parser.sees("COLLATE") &&
    isToken(parser.peek(2), ")") &&
    /^(UTF8_|UNICODE)/i.test(parser.peek(1)?.text ?? "")
  )
    throw untranslated("COLLATE");
  if (!parser.isMixed) return type;
  if (type === undefined) parser.name("a type");
  const end = parser.index;
  for (;;) {
    if (parser.sees("(") || parser.sees("[ ]")) parser.index = closingIndex(parser.tokens, parser.index) + 1;
    else if (!parser.accept("PRECISION", "WITH TIME ZONE")) return parser.index === end ? type : undefined;
  }
}

function readCase(parser: Parser, from: number): Expression {
  const subject = parser.sees("WHEN") ? [] : [parser.readExpression()];
  const args = [...subject];
  parser.expect("WHEN");
  do {
    args.push(parser.readExpression());
    parser.expect("THEN");
    args.push(parser.readExpression());
  } while (parser.accept("WHEN"));
  if (parser.accept("ELSE")) args.push(parser.readExpression());
  parser.expect("END");
  return parser.call(from, subject.length === 0 ? "case when" : "case of", args);
}

/** DuckDB's `[1, 2]`, `{'a': 1}` and `MAP {'a': 1}`. */
function readDuckDbCollection(parser: Parser, from: number): Expression {
  parser.accept("MAP", "ARRAY");
  const close = parser.operator("[", "{") === "[" ? "]" : "}";
  const readItem = (): Expression => {
    if (close === "}") {
      parser.take("a key", "word", "name", "string", "number");
      parser.expect(":");
    }
    return parser.readExpression();
  };
  const items = parser.sees(close) ? [] : parser.list(readItem);
  parser.expect(close);
  return parser.call(from, "", items);
}

function readStar(parser: Parser, from: number, path: readonly string[]): Expression {
  const hasExceptions = !parser.seesQuery(parser.index + 1) && parser.sees("EXCEPT (");
  const isListed = hasExceptions ? parser.accept("EXCEPT") : parser.isMixed && parser.accept("EXCLUDE");
  const except = isListed ? parser.looseList(() => parser.path()) : [];
  return { kind: "star", path, except, ...parser.since(from) };
}

function readPrimary(parser: Parser, readValue: () => Expression): Expression {
  const from = parser.index;
  const literal = acceptLiteral(parser);
  if (literal !== undefined) return literal;
  if (parser.accept("*")) return readStar(parser, from, []);
  if (parser.seesQuery()) return readSubquery(parser, from, "scalar");
  if (parser.sees("(")) {
    const items = parser.bracketed(() => parser.list(() => readMemberValue(parser)));
    return items.length === 1 && items[0] !== undefined ? items[0] : parser.call(from, "struct", items);
  }
  if (parser.seesQuery(from + 1) && parser.accept("EXISTS")) return readSubquery(parser, from, "exists");
  if (parser.accept("CASE")) return readCase(parser, from);
  if (parser.accept("CAST (", "TRY_CAST (")) {
    const value = parser.readExpression();
    parser.expect("AS");
    const type = readCastType(parser);
    parser.expect(")");
    return parser.call(
      from,
      type === undefined ? "" : (parser.tokens[from]?.text.toLowerCase() ?? ""),
      [value],
      { type },
    );
  }
  if (parser.isMixed && ["[", "{", "MAP {", "ARRAY ["].some((start) => parser.sees(start)))
    return readDuckDbCollection(parser, from);
  if (isToken(parser.peek(), ...NO_OPERAND)) throw parser.unexpected("an expression");

  const path = [parser.name("an expression")];
  while (parser.accept(".")) {
    if (parser.accept("*")) return readStar(parser, from, path);
    path.push(parser.name());
  }
  if (!parser.sees("(")) return { kind: "name", path, ...parser.since(from) };
  // Iceberg's functions are in the namespace `system` of any catalog.
  const name = path.slice(path.at(-2)?.toLowerCase() === "system" ? -2 : 0).join(".");
  return readCall(parser, from, name.toLowerCase(), readValue);
}

/** The path after the colon of `payload:items[0].id`, as `variant_get` takes it. */
function readVariantPath(parser: Parser): string {
  const step = (name: string): string =>
    /^\w+$/.test(name) ? `.${name}` : name.includes("'") ? `["${name}"]` : `['${name}']`;
  let path = parser.sees("[") ? "$" : `$${step(parser.name())}`;
  for (;;) {
    if (parser.accept(".")) path += step(parser.name());
    else if (parser.accept("[")) {
      path += parser.peek()?.kind === "number" ? `[${parser.integer()}]` : step(parser.string());
      parser.expect("]");
    } else return path;
  }
}

function readIndex(parser: Parser, from: number, operand: Expression): Expression {
  const end = closingIndex(parser.tokens, parser.index - 1);
  if (parser.isMixed && parser.tokens.slice(parser.index, end).some((token) => isToken(token, ":")))
    throw parser.unexpected("an index, and not a slice");
  const index = parser.readExpression();
  parser.expect("]");
  return parser.call(from, "[]", [operand, index]);
}

/** `readValue` reads an expression that has no comparison or logic at its top. */
export function readOperand(parser: Parser, readValue: () => Expression): Expression {
  const from = parser.index;
  let operand = readPrimary(parser, readValue);
  while (operand.kind !== "star") {
    if (parser.accept("[")) operand = readIndex(parser, from, operand);
    else if (parser.accept(".")) operand = parser.call(from, ".", [operand, parser.word(parser.name())]);
    else if (parser.accept("::")) {
      const type = readCastType(parser);
      operand = parser.call(from, type === undefined ? "" : "cast", [operand], { type });
    } else if ((isName(parser.peek(1)) || isToken(parser.peek(1), "[")) && parser.accept(":"))
      operand = parser.call(from, ":", [operand, parser.word(readVariantPath(parser))], {
        isSparkOnly: true,
      });
    else if (parser.accept("COLLATE")) {
      const [collation = ""] = parser.path("a collation");
      if (!parser.isMixed || !DUCKDB_COLLATIONS.includes(collation.toUpperCase()))
        throw untranslated("COLLATE");
      operand = parser.call(from, "", [operand]);
    } else break;
  }
  return operand;
}
