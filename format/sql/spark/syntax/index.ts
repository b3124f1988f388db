// Parses Spark's queries and expressions.
import { TableError } from "../../../base/errors";
import type { Token } from "../../tokens";
import { SparkSyntaxError, placed } from "../values/errors";
import { readExpression } from "./expressions";
import { Parser } from "./parser";
import { readQuery } from "./queries";
import type { Expression, Query } from "./tree";

/** Tokens, and the text that their positions refer to. */
export interface Source {
  readonly text: string;
  readonly tokens: readonly Token[];
}

function parserOf({ text, tokens }: Source, isMixed: boolean): Parser {
  return new Parser(text, tokens, isMixed, { expression: readExpression, query: readQuery });
}

function parseWhole<Node>(parser: Parser, read: (parser: Parser) => Node): Node {
  try {
    const node = read(parser);
    parser.expectEnd();
    return node;
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
    const from = Math.min(parser.index, parser.tokens.length - 1);
    const here = (failure: TableError): TableError => placed(failure, parser.tokens, { from, to: from + 1 });
    if (error.code !== "invalid") throw here(error);
    const message = error.message.replace(/ at line \d+, column \d+/, "");
    throw here(
      new SparkSyntaxError({
        code: "invalid",
        message,
        remedy: "Correct the statement and run it again.",
      }),
    );
  }
}

export function parseSparkQuery(source: Source, isMixed: boolean): Query {
  return parseWhole(parserOf(source, isMixed), readQuery);
}

export function parseSparkExpression(source: Source, isMixed: boolean): Expression {
  return parseWhole(parserOf(source, isMixed), readExpression);
}
