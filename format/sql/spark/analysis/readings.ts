// Chooses between Spark's and DuckDB's reading of one construct, or checks that they agree.
import { TableError } from "../../../base/errors";
import { failure, quoteText } from "../../duckdb/sql-text";
import { CHOOSE_DIALECT, NotSparkError, TwoMeaningsError, notSpark } from "../values/errors";
import { type Typed, converted, typed } from "../values/typed";
import {
  type SparkType,
  engineType,
  holdsFloat,
  isAnsiInterval,
  isDatetime,
  isIntegral,
  isNumeric,
  typeName,
} from "../values/types";
import { asSparkValue } from "../values/coercion";
import { assigned, bindAll, isVolatile, newVariable } from "../values/variables";
import { type Construct, inDuckDb } from "./constructs";
import { type Context, type Reading, onlyReading, writtenText } from "./context";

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

/** Spark's own functions take these, but what DuckDB does with one, as in `x::JSON::VARIANT`, has no second meaning. */
function hasDuckDbType({ type }: Typed): boolean {
  return type.kind === "foreign" && ["JSON", "UBIGINT"].includes(type.name);
}

/** Spark compares a uuid as text in lower case, and DuckDB reads a constant beside it as a uuid, however it is spelled. */
function mayRespellUuid(values: readonly Typed[]): boolean {
  const isRespelled = ({ type, literal }: Typed): boolean =>
    type.kind === "string" &&
    typeof literal === "string" &&
    !/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(literal);
  return (
    values.some(({ type }) => type.kind === "foreign" && type.name === "UUID") && values.some(isRespelled)
  );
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
    if (sparks.some(hasDuckDbType)) throw notSpark("Spark has no such type.");
    spark = await construct.inSpark(sparks);
  } catch (error) {
    if (error instanceof NotSparkError) {
      const other = inherited === undefined ? undefined : await inDuckDb(context, construct, sparks);
      return {
        value: own,
        spark: hasDuckDbType(own) ? (other ?? own) : asSparkValue(other ?? own),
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
  // Beside an integer or a decimal, a float stays a float in DuckDB, and becomes a double in Spark.
  const isNarrowed = holdsFloat(own.type) && !holdsFloat(spark.type);
  const isSure = spark.inDuckDb === "same" && !isNarrowed && !mayRespellUuid(values);
  return { value, spark, doubt: inherited ?? (isSure ? undefined : text()) };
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
