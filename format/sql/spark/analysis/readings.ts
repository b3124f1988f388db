// Chooses between Spark's and DuckDB's reading of one construct, or checks that they agree.
import { TableError } from "../../../base/errors";
import { toDuckDbSql } from "../../dialect";
import { failure, quoteText } from "../../duckdb/sql-text";
import type { Token } from "../../tokens";
import type { Located } from "../syntax/tree";
import { CHOOSE_DIALECT, NotSparkError, TwoMeaningsError, notSpark } from "../values/errors";
import { type Typed, converted, typed } from "../values/typed";
import {
  type SparkType,
  engineType,
  isAnsiInterval,
  isDatetime,
  isIntegral,
  isNested,
  isNumeric,
  typeName,
} from "../values/types";
import { asSparkValue } from "../values/coercion";
import { assigned, bindAll, isVolatile, newVariable, operandSql } from "../values/variables";
import { type Context, type Reading, onlyReading, writtenText } from "./context";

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
async function inDuckDb(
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

function isComparable(left: SparkType, right: SparkType): boolean {
  const isInterval = (type: SparkType): boolean => isAnsiInterval(type) || type.kind === "interval";
  if ([left, right].some(({ kind }) => kind === "void")) return true;
  return (
    left.kind === right.kind || [isNumeric, isDatetime, isInterval].some((has) => has(left) && has(right))
  );
}

/** What runs, made to fail at any row on which Spark's reading gives another value. */
export function settled(reading: Reading): Reading {
  const { value, spark, doubt } = reading;
  if (doubt === undefined) return reading;
  const { sql } = bindAll([value, spark], ([own = value, other = spark]) => {
    const shown = (each: Typed): string => `coalesce(left(CAST(${each.sql} AS VARCHAR), 80), 'null')`;
    const message = `concat(${quoteText(`${doubt.slice(0, 80)} has two meanings here: Spark gives `)}, ${shown(other)}, ', and DuckDB ', ${shown(own)}, '.')`;
    const refusal = failure(message, { remedy: CHOOSE_DIALECT, code: "invalid" });
    return typed(
      `(CASE WHEN ${own.sql} IS NOT DISTINCT FROM ${other.sql} THEN ${own.sql} ELSE ${refusal} END)`,
      own.type,
    );
  });
  const checked = { ...value, sql, literal: undefined };
  const isHeldAlike = engineType(spark.type) === engineType(value.type);
  return {
    value: checked,
    spark: {
      ...spark,
      sql: isHeldAlike ? sql : `CAST(${sql} AS ${engineType(spark.type)})`,
      literal: undefined,
    },
  };
}

/** `settled`, for a reading that goes into the result. */
export function finalReading(context: Context, reading: Reading): Reading {
  context.isRewritten ||= reading.doubt !== undefined;
  return settled(reading);
}

/** Text to Spark's own functions, but what DuckDB does with it, as in `x::JSON::VARIANT`, has no second meaning. */
function isJson({ type }: Typed): boolean {
  return type.kind === "foreign" && type.name === "JSON";
}

async function agreedReading(
  context: Context,
  construct: Construct,
  operands: readonly Reading[],
): Promise<Reading> {
  const [values, sparks] = [operands.map(({ value }) => value), operands.map(({ spark }) => spark)];
  const inherited = operands.find(({ doubt }) => doubt !== undefined)?.doubt;
  const own = await inDuckDb(context, construct, values);
  if (own === undefined) {
    const spark = await construct.inSpark(sparks);
    // Equal operands may still differ in type, as a date does from a timestamp at midnight, so Spark's are used.
    const isAlike = inherited === undefined || operands.every((each) => each.value.sql === each.spark.sql);
    const value = isAlike ? spark : await construct.inSpark(values);
    context.isRewritten = true;
    return { value, spark, doubt: inherited };
  }
  const text = (): string => writtenText(context, construct.at);
  let spark: Typed;
  try {
    if (sparks.some(isJson)) throw notSpark("Spark has no JSON type.");
    spark = await construct.inSpark(sparks);
  } catch (error) {
    if (error instanceof NotSparkError) {
      const other = inherited === undefined ? undefined : await inDuckDb(context, construct, sparks);
      return {
        value: own,
        spark: isJson(own) ? (other ?? own) : asSparkValue(other ?? own),
        doubt: other && inherited,
      };
    }
    if (!(error instanceof TableError) || error.code !== "unsupported") throw error;
    throw new TwoMeaningsError(text(), {
      spark: "has one that Lakescope cannot evaluate",
      duckdb: "has its own",
    });
  }
  if (typeof spark.inDuckDb === "object") throw new TwoMeaningsError(text(), spark.inDuckDb);
  const { type } = asSparkValue(own);
  if (!isComparable(type, spark.type))
    throw new TwoMeaningsError(text(), { spark: `gives ${typeName(spark.type)}`, duckdb: typeName(type) });
  const value = {
    ...own,
    isConstant: own.isConstant === true || (spark.isConstant === true && spark.inDuckDb === "same"),
  };
  return { value, spark, doubt: inherited ?? (spark.inDuckDb === "same" ? undefined : text()) };
}

/** DuckDB's value. Spark's functions get it with the type that Spark would give it, such as int for `day(d)`. */
async function mixedReading(context: Context, construct: Construct): Promise<Reading> {
  const { operands, inSpark } = construct;
  const own = await inDuckDb(
    context,
    construct,
    operands.map(({ value }) => value),
  );
  const sparks = inSpark(operands.map(({ spark }) => spark));
  if (own === undefined) {
    context.isRewritten = true;
    return onlyReading(await sparks);
  }
  const spark = await sparks.catch((error: unknown) => {
    if (error instanceof NotSparkError || (error instanceof TableError && error.code === "unsupported"))
      return undefined;
    throw error;
  });
  if (spark?.inDuckDb === "same") return { value: own, spark };
  const isNarrower = spark !== undefined && [own, spark].every(({ type }) => isIntegral(type));
  return { value: own, spark: isNarrower ? { ...own, ...converted(own.sql, spark.type) } : own };
}

export async function readConstruct(context: Context, construct: Construct): Promise<Reading> {
  const { operands, inSpark } = construct;
  const values = operands.map(({ value }) => value);
  if (context.mode === "spark") return onlyReading(await inSpark(values));
  if (context.mode === "mixed") return mixedReading(context, construct);
  const reading = await agreedReading(context, construct, operands);
  if (
    reading.doubt === undefined ||
    construct.clauses !== undefined ||
    !values.some(({ sql }) => isVolatile(sql))
  )
    return reading;
  // The two readings must see the same random values, so they are compared here, where those can be shared.
  const shared = new Map<string, string>();
  const sharing = operands.map((operand): Reading => {
    const { value, spark } = operand;
    if (!isVolatile(value.sql) || value.variables !== undefined) return operand;
    const variable = newVariable();
    shared.set(variable, value.sql);
    return {
      value: { ...value, sql: variable },
      spark: { ...spark, sql: `CAST(${variable} AS ${engineType(spark.type)})` },
    };
  });
  const { value, spark } = finalReading(context, await agreedReading(context, construct, sharing));
  return {
    value: { ...value, sql: assigned(shared, value.sql) },
    spark: { ...spark, sql: assigned(shared, spark.sql) },
  };
}
