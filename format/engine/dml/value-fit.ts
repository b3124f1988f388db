// SQL that converts a value to a column's type, and SQL that says why it does not fit.
import * as duck from "@duckdb/node-api";
import { listText } from "../../base/display";
import { invalid } from "../../base/errors";
import {
  type DataType,
  type Field,
  byName,
  isFloating,
  isIntegral,
  isNested,
  typeText,
} from "../../model/schema";
import { ensureNoCaseCollision } from "../../sql/duckdb/case-collisions";
import {
  cast,
  eachElement,
  eachEntry,
  literal,
  memberAt,
  padded,
  quoteText,
  sqlType,
  structOf,
} from "../../sql/duckdb/sql-text";

const { DuckDBTypeId: TypeId } = duck;

const NO_PROBLEM = "CAST(NULL AS VARCHAR)";

export interface Fit {
  /** The value in the column's type. */
  readonly value: string;
  /** Null, or text that says why the value does not fit. */
  readonly problem: string;
}

/** The field, or member of one, that is being converted. */
interface FitContext {
  readonly name: string;
  readonly depth: number;
  /** Whether to refuse what SQL would round or cut short. */
  readonly isExact: boolean;
}

export function firstOf(problems: readonly string[]): string {
  return `coalesce(${[...problems, NO_PROBLEM].join(", ")})`;
}

/** Conditions under which DuckDB's cast succeeds, but gives a different value. */
function distortions(type: DataType, text: string, converted: string): string[] {
  if (isIntegral(type))
    return [`regexp_matches(${text}, '\\.\\d*[1-9]\\d*\\s*$')`, `TRY_CAST(${text} AS DOUBLE) % 1 <> 0`];
  if (isFloating(type)) return [`isinf(${converted}) AND ${text} NOT ILIKE '%inf%'`];
  if (type.kind === "boolean")
    return [`NOT regexp_full_match(trim(${text}), '(?i)true|false|t|f|yes|no|y|n|1|0')`];
  if (type.kind === "fixed") return [`octet_length(${converted}) <> ${type.length}`];
  if (type.kind === "time") return [`hour(${converted}) = 24`];
  // This refuses infinity, and dates such as 01-02-03, whose year is ambiguous.
  return type.kind === "date" || type.kind.startsWith("timestamp")
    ? [`NOT regexp_matches(${text}, '^\\s*[+-]?\\d{4,}\\D')`]
    : [];
}

/** Conditions under which converting a value would drop some of its digits. */
function losses(type: DataType, source: duck.DuckDBType, sql: string, converted: string): string[] {
  const beyond = (digits: number): string[] => [
    `regexp_matches(CAST(${sql} AS VARCHAR), '\\.\\d{${digits}}\\d*[1-9]')`,
  ];
  if (type.kind === "decimal") {
    // With an exponent, the number of decimal places in the text does not show whether digits are lost.
    const text = `CAST(${sql} AS VARCHAR)`;
    const differs = `CAST(CAST(${converted} AS VARCHAR) AS DOUBLE) <> TRY_CAST(${text} AS DOUBLE)`;
    return [`CASE WHEN ${text} ILIKE '%e%' THEN ${differs} ELSE ${beyond(type.scale).join()} END`];
  }
  // SQL would drop the offset of a text.
  if (type.kind === "timestamp" && source.typeId === TypeId.VARCHAR)
    return [...beyond(6), `regexp_matches(${sql}, ':.*[+-][0:]*[1-9]')`];
  if (type.kind === "date") return [`regexp_matches(CAST(${sql} AS VARCHAR), '[T ][0:.]*[1-9]')`];
  if (["time", "timestamp", "timestamptz"].includes(type.kind)) return beyond(6);
  const isCounted = [TypeId.INTEGER, TypeId.BIGINT, TypeId.UBIGINT, TypeId.DECIMAL].includes(source.typeId);
  return isFloating(type) && isCounted
    ? [`TRY_CAST(CAST(${converted} AS VARCHAR) AS ${source.toString()}) IS DISTINCT FROM ${sql}`]
    : [];
}

function leafFit({ type }: Field, source: duck.DuckDBType, sql: string, { name, isExact }: FitContext): Fit {
  if (type.kind === "variant") return { value: cast(sql, type), problem: NO_PROBLEM };
  const text = `CAST(${sql} AS VARCHAR)`;
  const isInexact =
    (source.typeId === TypeId.DOUBLE || source.typeId === TypeId.FLOAT) &&
    (type.kind === "decimal" || type.kind === "long");
  // By way of its text, the double 0.1 becomes the decimal 0.1 and not its binary neighbour.
  // DuckDB applies the session's zone to a time's text, but not in a cast of the time itself to nanoseconds.
  const isLocalTime = type.kind === "timestamptz_ns" && /^(DATE|TIMESTAMP(_\w+)?)$/.test(source.toString());
  const input = isInexact || isLocalTime ? text : sql;
  const converted = `TRY_CAST(${input} AS ${sqlType(type)})`;
  const isSameType =
    source.toString() === sqlType(type) &&
    !["fixed", "time", "date"].includes(type.kind) &&
    !type.kind.startsWith("timestamp");
  const misfits = [
    type.kind === "unknown" ? "true" : `${converted} IS NULL`,
    ...(isSameType ? [] : distortions(type, text, converted)),
  ];
  if (isExact && source.toString() !== sqlType(type)) misfits.push(...losses(type, source, sql, converted));
  const problemText = (words: string): string =>
    `${quoteText(`${name} is ${typeText(type)}, and ${words} `)} || left(${text}, 80)`;
  const cases = [
    `WHEN ${misfits.map((misfit) => `(${misfit})`).join(" OR ")} THEN ${problemText("cannot hold")}`,
  ];
  if (isInexact) {
    const rounded = `TRY_CAST(printf('%.15g', CAST(${sql} AS DOUBLE)) AS ${sqlType(type)})`;
    const words =
      "needs more digits than are reliable in a floating-point number. Read it as text, or CAST it to accept";
    cases.push(`WHEN ${converted} IS DISTINCT FROM ${rounded} THEN ${problemText(words)}`);
  }
  return { value: padded(type, cast(input, type)), problem: `CASE ${cases.join(" ")} END` };
}

function structFit(
  members: readonly Field[],
  source: duck.DuckDBStructType,
  sql: string,
  context: FitContext,
): Fit {
  const { name } = context;
  for (const entry of source.entryNames) ensureNoCaseCollision(members, entry);
  // DuckDB would silently drop members that the column's struct lacks.
  const targets = source.entryNames.map((entry, index) =>
    entry === "" ? members[index] : byName(members, entry),
  );
  const stray = targets.indexOf(undefined);
  if (stray >= 0) {
    throw invalid(
      `${name} has no field ${source.entryNames[stray] || stray + 1}.`,
      `Its fields are ${listText(members.map((member) => member.name))}.`,
    );
  }
  const fits = members.map((member) => {
    const index = targets.indexOf(member);
    return fit(member, source.entryTypes[index], memberAt(sql, index), {
      ...context,
      name: `${name}.${member.name}`,
    });
  });
  return {
    value: `CASE WHEN ${sql} IS NOT NULL THEN ${structOf(members, (_, index) => fits[index]?.value ?? "")} END`,
    problem: firstOf(fits.map(({ problem }) => problem)),
  };
}

function nonNullFit(field: Field, source: duck.DuckDBType, sql: string, context: FitContext): Fit {
  const { type } = field;
  const { name, depth } = context;
  const into = (part: string): FitContext => ({ ...context, name: `${name}.${part}`, depth: depth + 1 });
  const item = `item${depth}`;
  const each = (list: string, body: string): string => eachElement(list, item, body);
  if (!isNested(type)) return leafFit(field, source, sql, context);
  if (type.kind === "struct" && source.typeId === TypeId.STRUCT)
    return structFit(type.fields, source, sql, context);
  if (type.kind === "list" && (source.typeId === TypeId.LIST || source.typeId === TypeId.ARRAY)) {
    const element = fit(type.element, source.valueType, item, into("element"));
    return { value: each(sql, element.value), problem: `list_min(${each(sql, element.problem)})` };
  }
  if (type.kind === "map" && source.typeId === TypeId.MAP) {
    const key = fit(type.key, source.keyType, memberAt(item, 0), into("key"));
    const value = fit(type.value, source.valueType, memberAt(item, 1), into("value"));
    return {
      value: eachEntry(sql, item, key.value, value.value),
      problem: `list_min(${each(`map_entries(${sql})`, firstOf([key.problem, value.problem]))})`,
    };
  }
  return {
    value: literal(type, null),
    problem: quoteText(`${name} is ${typeText(type)}, and cannot hold a ${source.toString()}`),
  };
}

/** An undefined `source` means that the statement gives no value. */
export function fit(
  field: Field,
  source: duck.DuckDBType | undefined,
  sql: string,
  context: FitContext,
): Fit {
  const whenNull = field.required ? quoteText(`${context.name} is required, and cannot be null`) : NO_PROBLEM;
  if (source === undefined) {
    const value = field.writeDefault ?? null;
    return { value: literal(field.type, value), problem: value === null ? whenNull : NO_PROBLEM };
  }
  const { value, problem } = nonNullFit(field, source, sql, context);
  return { value, problem: `CASE WHEN ${sql} IS NULL THEN ${whenNull} ELSE ${problem} END` };
}
