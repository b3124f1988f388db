// Rows for INSERT: run the source once, check that every value fits its column, and convert.
import * as duck from "@duckdb/node-api";
import { countText, listText } from "../display";
import { invalid } from "../errors";
import type { OperationOf } from "../operation";
import { type DataType, type Field, byName, isFloating, isIntegral, isNested, typeText } from "../schema";
import { valuesRows } from "../sql/dialect";
import type { Table } from "../table";
import { prepareQuery } from "./query";
import type { Session } from "./session";
import {
  cast,
  literal,
  memberAt,
  positionalNames,
  quoteText,
  sqlType,
  structOf,
  withSqlNames,
} from "./sql-text";

const { DuckDBTypeId: TypeId } = duck;

interface Fit {
  /** The value in the column's type. */
  readonly value: string;
  /** Null, or text that says why the value does not fit. */
  readonly problem: string;
}

function firstOf(problems: readonly string[]): string {
  return `coalesce(${[...problems, "CAST(NULL AS VARCHAR)"].join(", ")})`;
}

/** Conditions under which DuckDB would convert a value, but to another one. */
function distortions(type: DataType, text: string, converted: string): string[] {
  if (isIntegral(type))
    return [`regexp_matches(${text}, '\\.\\d*[1-9]\\d*\\s*$')`, `TRY_CAST(${text} AS DOUBLE) % 1 <> 0`];
  if (isFloating(type)) return [`isinf(${converted}) AND ${text} NOT ILIKE '%inf%'`];
  if (type.kind === "boolean")
    return [`NOT regexp_full_match(trim(${text}), '(?i)true|false|t|f|yes|no|y|n|1|0')`];
  if (type.kind === "fixed") return [`octet_length(${converted}) <> ${type.length}`];
  if (type.kind === "time") return [`hour(${converted}) = 24`];
  // This refuses infinity, and 01-02-03, whose year anyone could take for another.
  return type.kind === "date" || type.kind.startsWith("timestamp")
    ? [`NOT regexp_matches(${text}, '^\\s*[+-]?\\d{4,}\\D')`]
    : [];
}

function leafFit({ type }: Field, source: duck.DuckDBType, sql: string, name: string): Fit {
  const text = `CAST(${sql} AS VARCHAR)`;
  const isInexact =
    (source.typeId === TypeId.DOUBLE || source.typeId === TypeId.FLOAT) &&
    (type.kind === "decimal" || type.kind === "long");
  // By way of its text, the double 0.1 becomes the decimal 0.1 and not its binary neighbour.
  const input = isInexact ? text : sql;
  const converted = `TRY_CAST(${input} AS ${sqlType(type)})`;
  const isSameType =
    source.toString() === sqlType(type) &&
    !["fixed", "time", "date"].includes(type.kind) &&
    !type.kind.startsWith("timestamp");
  const misfits = [`${converted} IS NULL`, ...(isSameType ? [] : distortions(type, text, converted))];
  const saying = (words: string): string =>
    `${quoteText(`${name} is ${typeText(type)}, and ${words} `)} || left(${text}, 80)`;
  const cases = [`WHEN ${misfits.map((misfit) => `(${misfit})`).join(" OR ")} THEN ${saying("cannot hold")}`];
  if (isInexact) {
    const rounded = `TRY_CAST(printf('%.15g', CAST(${sql} AS DOUBLE)) AS ${sqlType(type)})`;
    const words =
      "needs more digits than are reliable in a floating-point number. Read it as text, or CAST it to accept";
    cases.push(`WHEN ${converted} IS DISTINCT FROM ${rounded} THEN ${saying(words)}`);
  }
  return { value: cast(input, type), problem: `CASE ${cases.join(" ")} END` };
}

function structFit(
  members: readonly Field[],
  source: duck.DuckDBStructType,
  sql: string,
  name: string,
  depth: number,
): Fit {
  // DuckDB would drop members that it has no place for.
  const places = source.entryNames.map((entry, index) =>
    entry === "" ? members[index] : byName(members, entry),
  );
  const stray = places.indexOf(undefined);
  if (stray >= 0) {
    throw invalid(
      `${name} has no field ${source.entryNames[stray] || stray + 1}.`,
      `Its fields are ${listText(members.map((member) => member.name))}.`,
    );
  }
  const fits = members.map((member) => {
    const index = places.indexOf(member);
    return fit(member, source.entryTypes[index], memberAt(sql, index), `${name}.${member.name}`, depth);
  });
  return {
    value: `CASE WHEN ${sql} IS NOT NULL THEN ${structOf(members, (_, index) => fits[index]?.value ?? "")} END`,
    problem: firstOf(fits.map(({ problem }) => problem)),
  };
}

function presentFit(field: Field, source: duck.DuckDBType, sql: string, name: string, depth: number): Fit {
  const { type } = field;
  const item = `item${depth}`;
  const each = (list: string, body: string): string => `list_transform(${list}, lambda ${item}: ${body})`;
  if (!isNested(type)) return leafFit(field, source, sql, name);
  if (type.kind === "struct" && source.typeId === TypeId.STRUCT)
    return structFit(type.fields, source, sql, name, depth);
  if (type.kind === "list" && (source.typeId === TypeId.LIST || source.typeId === TypeId.ARRAY)) {
    const element = fit(type.element, source.valueType, item, `${name}.element`, depth + 1);
    return { value: each(sql, element.value), problem: `list_min(${each(sql, element.problem)})` };
  }
  if (type.kind === "map" && source.typeId === TypeId.MAP) {
    const key = fit(type.key, source.keyType, memberAt(item, 0), `${name}.key`, depth + 1);
    const value = fit(type.value, source.valueType, memberAt(item, 1), `${name}.value`, depth + 1);
    return {
      value: `map_from_entries(${each(`map_entries(${sql})`, `struct_pack(key := ${key.value}, value := ${value.value})`)})`,
      problem: `list_min(${each(`map_entries(${sql})`, firstOf([key.problem, value.problem]))})`,
    };
  }
  return {
    value: literal(type, null),
    problem: quoteText(`${name} is ${typeText(type)}, and cannot hold a ${source.toString()}`),
  };
}

/** An undefined `source` means that the statement gives no value. */
function fit(field: Field, source: duck.DuckDBType | undefined, sql: string, name: string, depth = 0): Fit {
  const whenNull = field.required
    ? quoteText(`${name} is required, and cannot be null`)
    : "CAST(NULL AS VARCHAR)";
  if (source === undefined) {
    const value = field.writeDefault ?? null;
    return {
      value: literal(field.type, value),
      problem: value === null ? whenNull : "CAST(NULL AS VARCHAR)",
    };
  }
  const { value, problem } = presentFit(field, source, sql, name, depth);
  return { value, problem: `CASE WHEN ${sql} IS NULL THEN ${whenNull} ELSE ${problem} END` };
}

function targetsOf(fields: readonly Field[], columns: readonly string[] | undefined): readonly Field[] {
  const targets = columns?.map((name) => {
    const field = byName(fields, name);
    if (field === undefined)
      throw invalid(
        `The table has no column ${name}.`,
        `It has ${listText(fields.map((other) => other.name))}.`,
      );
    return field;
  });
  const repeated = targets?.find((field, index) => targets.indexOf(field) < index);
  if (repeated !== undefined) throw invalid(`The column ${repeated.name} is listed twice.`, "List it once.");
  return targets ?? fields;
}

function ensureWidth(what: string, width: number, targets: readonly Field[]): void {
  if (width === targets.length) return;
  throw invalid(
    `${what} has ${countText(width, "value")}, for ${countText(targets.length, "column")}: ${listText(targets.map(({ name }) => name))}.`,
    "Give one value for each column, or name the columns: INSERT INTO t (a, b) ….",
  );
}

/** As text, a cell keeps its own value, where DuckDB would bring a column's cells to one type and round some. */
function cellSql({ type, writeDefault = null }: Field, given: string): string {
  const cell = /^default$/i.test(given) ? literal(type, writeDefault) : given;
  // Plain literals need no cast, which keeps a list of thousands of rows cheap to parse.
  if (/^-?\d+(\.\d+)?$/.test(cell) && !isNested(type)) return `'${cell}'`;
  return isNested(type) || /^('[^']*'|NULL)$/i.test(cell) ? cell : `CAST((${cell}) AS VARCHAR)`;
}

function sourceQuery(source: string, targets: readonly Field[]): string {
  const rows = valuesRows(source)?.map((cells, index) => {
    ensureWidth(`Row ${index + 1}`, cells.length, targets);
    if (cells.includes(""))
      throw invalid(
        `Row ${index + 1} has an empty place among its values.`,
        "Write NULL for a missing value.",
      );
    return `(${targets.map((target, column) => cellSql(target, cells[column] ?? "")).join(", ")})`;
  });
  return rows === undefined ? source : `VALUES ${rows.join(", ")}`;
}

export interface FittedRows {
  /** A query with the table's columns as `c0, c1, …`, then `file` and `pos` for the order that the rows came in. */
  readonly sql: string;
  /** The columns that the statement gave values for. */
  readonly targets: readonly Field[];
  readonly readsTable: boolean;
}

/** `filledLater` are columns that the caller works out, so that leaving them out is no fault. */
export async function fitRows(
  session: Session,
  table: Table,
  fields: readonly Field[],
  insert: OperationOf<"insert" | "overwrite" | "upsert">,
  filledLater: readonly Field[] = [],
): Promise<FittedRows> {
  const { partition = [], columns, source } = insert;
  if (insert.byName === true && (columns !== undefined || valuesRows(source) !== undefined))
    throw invalid(
      "BY NAME takes the columns' names from a query.",
      "Leave out BY NAME, or the list of columns.",
    );
  const constant = targetsOf(
    fields,
    partition.map(({ column }) => column),
  );
  const listed =
    columns === undefined ? fields.filter((field) => !constant.includes(field)) : targetsOf(fields, columns);
  const constants = constant.map((field, index) => cellSql(field, partition[index]?.value ?? ""));
  const query = sourceQuery(source, listed);
  const { sql, readsTable } = await prepareQuery(
    session,
    table,
    constants.length === 0 ? query : `SELECT *, ${constants.join(", ")} FROM (${query})`,
  );
  const { names } = await session.stream(`SELECT * FROM (${sql}) LIMIT 0`);
  const given = names.slice(0, names.length - constants.length);
  if (insert.byName !== true) ensureWidth("The query", given.length, listed);
  const targets = targetsOf(fields, [
    ...(insert.byName === true ? given : listed.map(({ name }) => name)),
    ...constant.map(({ name }) => name),
  ]);
  const lenient = fields.map((field) =>
    filledLater.includes(field) && !targets.includes(field) ? { ...field, required: false } : field,
  );
  const fitted = await fitQuery(session, sql, lenient, targets);
  await session.run("COMMIT");
  return { sql: fitted, targets, readsTable };
}

/** Runs a query that has a column for each target, and returns one like that of `FittedRows`. */
export async function fitQuery(
  session: Session,
  query: string,
  fields: readonly Field[],
  targets = fields,
): Promise<string> {
  const rows = session.uniqueName("source");
  await session.run(
    `CREATE TABLE ${rows} AS SELECT * FROM (${query}) AS source(${positionalNames(targets.length, "s").join(", ")})`,
  );
  const { types } = await session.stream(`SELECT * FROM ${rows} LIMIT 0`);
  const fits = withSqlNames(fields).map((field) => {
    const index = targets.findIndex(({ id }) => id === field.id);
    return fit(field, types[index], `s${index}`, field.name);
  });

  const [[position, problem] = []] = await session.rows(
    `SELECT rowid - (SELECT min(rowid) FROM ${rows}), ${firstOf(fits.map((each) => each.problem))} AS problem FROM ${rows} WHERE problem IS NOT NULL ORDER BY rowid LIMIT 1`,
  );
  if (typeof problem === "string") {
    throw invalid(
      `Row ${Number(position) + 1}: ${problem}.`,
      "Correct the value, or change the column. Nothing was written.",
    );
  }
  return `SELECT ${fits.map(({ value }, index) => `${value} AS c${index}`).join(", ")}, 0 AS file, rowid AS pos FROM ${rows}`;
}
