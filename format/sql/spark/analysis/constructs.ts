// One step of an expression, and what DuckDB makes of its text.
import { toDuckDbSql } from "../../dialect";
import type { Token } from "../../tokens";
import type { Located } from "../syntax/tree";
import type { Typed } from "../values/typed";
import { engineType, isNested } from "../values/types";
import { isVolatile, operandSql } from "../values/variables";
import type { Context, Reading } from "./context";

/** An operand, and where its text is. One that the parser made up has no tokens. */
export interface Operand extends Reading {
  readonly at: Located;
}

/** One step of an expression, such as a call or a literal. */
export interface Construct {
  readonly at: Located;
  readonly operands: readonly Operand[];
  /** Spark's reading of it, over these values of its operands. */
  readonly inSpark: (values: readonly Typed[]) => Promise<Typed>;
  readonly isSparkOnly?: boolean;
  /** Whether only an operand's type matters to DuckDB's type, so that the rows of a long list can share one answer. */
  readonly isTypeAlone?: (at: number) => boolean;
  /** Whether it gives a constant, given constants. */
  readonly isPure: boolean;
  /** The FILTER and OVER after its tokens: as they run, and in a form that binds with no table. */
  readonly clauses?: { readonly sql: string; readonly probe: string };
}

/** The construct's own text, with this SQL for its operands. */
function verbatim({ source }: Context, { at, operands }: Construct, sqls: readonly string[]): string {
  const written = new Map(
    operands.flatMap((each, index) => (each.at.to > each.at.from ? [[each.at.from, index]] : [])),
  );
  const tokens: Token[] = [];
  for (
    let next = at.from, token = source.tokens[next];
    token !== undefined && next < at.to;
    token = source.tokens[next]
  ) {
    const index = written.get(next) ?? -1;
    const [operand, text = ""] = [operands[index], sqls[index]];
    tokens.push(
      operand === undefined
        ? token
        : {
            ...token,
            kind: operand.value.isConstant === true && !isNested(operand.value.type) ? "number" : "word",
            text,
            isSpaced: true,
          },
    );
    next = operand?.at.to ?? next + 1;
  }
  return toDuckDbSql(tokens);
}

/** Literals whose type does not depend on which digits they have. Asking DuckDB about each would slow a long list. */
const TYPED_BY_LENGTH =
  /^(-? ?\d+\.\d+|-? ?[\d.]+e[-+]?\d\d?|(DATE|TIMESTAMP) '\d{4}-\d\d-\d\d( [\d:.]+)?')$/i;

/** DuckDB's reading, whose type DuckDB gives. Undefined if it has none. */
export async function inDuckDb(
  context: Context,
  construct: Construct,
  values: readonly Typed[],
): Promise<Typed | undefined> {
  if (construct.isSparkOnly === true) return undefined;
  const { sql: clauses = "", probe = "" } = construct.clauses ?? {};
  // A constant stays, since DuckDB's choice of function can depend on it. Anything else becomes a column of its type.
  const isKept = ({ isConstant, sql }: Typed, at: number): boolean =>
    isConstant === true && !sql.includes("lakescope_") && construct.isTypeAlone?.(at) !== true;
  const columns = values.flatMap((value, at) =>
    isKept(value, at) ? [] : `CAST(NULL AS ${engineType(value.type)}) AS lakescope_p${at}`,
  );
  const text = verbatim(
    context,
    construct,
    values.map((value, at) => (isKept(value, at) ? value.sql : `lakescope_p${at}`)),
  );
  const shape = TYPED_BY_LENGTH.test(text) ? text.replace(/\d/g, "1") : text;
  const type = await context.host.typeOf(
    `SELECT (${shape}${probe}) FROM (SELECT ${["1", ...columns].join(", ")})`,
  );
  if (type === undefined) return undefined;
  const isConstant = construct.isPure && !isVolatile(text) && values.every((value) => value.isConstant);
  return {
    sql: operandSql(
      verbatim(
        context,
        construct,
        values.map(({ sql }) => sql),
      ) + clauses,
    ),
    type,
    isConstant,
  };
}
