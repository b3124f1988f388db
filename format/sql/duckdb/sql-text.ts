// Names, values and types as DuckDB's SQL. Everything from a table reaches a query through here.
import { type Refusal, unsupported } from "../../base/errors";
import { type DataType, type Field, type Scalar, type Value, mapChildren } from "../../model/schema";
import { asBuffer, isComposite, scalarText } from "../../model/value";

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function quoteText(text: string): string {
  // A NUL would end the statement early.
  if (text.includes("\0")) return `decode(unhex('${Buffer.from(text).toString("hex")}'))`;
  return `'${text.replaceAll("'", "''")}'`;
}

/** DuckDB treats a path as a pattern, and would read other files in place of one named `[a].parquet`. */
export function quotePath(path: string): string {
  return quoteText(path.replace(/[*?[]/g, "[$&]"));
}

/** Makes sibling names unique at every depth. DuckDB ignores case, so of `a` and `A` the second becomes `A_1`. */
export function withSqlNames(fields: readonly Field[]): Field[] {
  const taken = new Set<string>();
  const declared = new Set(fields.map(({ name }) => name.toLowerCase()));
  return fields.map((field) => {
    const base = field.name.replaceAll("\0", " ") || "_";
    let name = base;
    for (
      let suffix = 1;
      taken.has(name.toLowerCase()) || (name !== base && declared.has(name.toLowerCase()));
      suffix++
    ) {
      name = `${base}_${suffix}`;
    }
    taken.add(name.toLowerCase());
    const renamed = name === field.name ? {} : { declaredName: field.name };
    return { ...field, ...renamed, name, type: typeWithSqlNames(field.type) };
  });
}

function typeWithSqlNames(type: DataType): DataType {
  if (type.kind === "struct") return { ...type, fields: withSqlNames(type.fields) };
  return mapChildren(type, (child) => ({ ...child, type: typeWithSqlNames(child.type) }));
}

const SQL_TYPES = {
  boolean: "BOOLEAN",
  byte: "TINYINT",
  short: "SMALLINT",
  int: "INTEGER",
  long: "BIGINT",
  float: "FLOAT",
  double: "DOUBLE",
  date: "DATE",
  time: "TIME",
  timestamp: "TIMESTAMP",
  timestamptz: "TIMESTAMPTZ",
  timestamp_ns: "TIMESTAMP_NS",
  timestamptz_ns: "TIMESTAMPTZ_NS",
  string: "VARCHAR",
  uuid: "UUID",
  binary: "BLOB",
  fixed: "BLOB",
  geometry: "GEOMETRY",
  geography: "GEOMETRY",
  variant: "VARIANT",
  // Always null, so any type will do.
  unknown: "INTEGER",
} as const;

export function sqlType(type: DataType): string {
  switch (type.kind) {
    case "struct":
      if (type.fields.length === 0) {
        throw unsupported(
          "A struct with no fields cannot be read or written.",
          "Add a field to it, or drop it.",
        );
      }
      return `STRUCT(${type.fields.map((field) => `${quoteName(field.name)} ${sqlType(field.type)}`).join(", ")})`;
    case "list":
      return `${sqlType(type.element.type)}[]`;
    case "map":
      return `MAP(${sqlType(type.key.type)}, ${sqlType(type.value.type)})`;
    case "decimal":
      return `DECIMAL(${type.precision}, ${type.scale})`;
    default:
      return SQL_TYPES[type.kind];
  }
}

export function cast(expression: string, type: DataType): string {
  return `CAST(${expression} AS ${sqlType(type)})`;
}

/**
 * Casts to a kind of timestamp, as a session in UTC would. DuckDB knows the value's type when it binds this, and keeps
 * only one branch.
 */
export function castInUtc(sql: string, type: DataType): string {
  const isZoned = type.kind.includes("tz");
  const other = `${isZoned ? "TIMESTAMP" : "TIMESTAMPTZ"}${type.kind.endsWith("_ns") ? "_NS" : ""}`;
  const isAlike = `typeof(${sql}) ${isZoned ? "IN" : "NOT IN"} ('TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ_NS')`;
  return `(CASE WHEN ${isAlike} THEN ${cast(sql, type)} ELSE timezone('UTC', CAST(${sql} AS ${other})) END)`;
}

/** Pads a value of a `CHAR(n)` column. Spark also pads as it reads, because not every writer does. */
export function padded(type: DataType, sql: string): string {
  if (type.kind !== "string" || type.paddedLength === undefined) return sql;
  return `(${sql} || repeat(' ', ${type.paddedLength} - length(${sql})))`;
}

/** Times go in as numbers, because the text of a year before 1 or after 9999 does not read back. */
function scalarSql(type: DataType, value: Scalar): string {
  if (value instanceof Uint8Array) return `unhex('${asBuffer(value).toString("hex")}')`;
  switch (type.kind) {
    case "date":
      return `DATE '1970-01-01' + CAST(${Number(value)} AS INTEGER)`;
    case "timestamp":
      return `make_timestamp(CAST('${BigInt(value)}' AS BIGINT))`;
    case "timestamptz":
      return `make_timestamptz(CAST('${BigInt(value)}' AS BIGINT))`;
    case "timestamp_ns":
      return `make_timestamp_ns(CAST('${BigInt(value)}' AS BIGINT))`;
    case "timestamptz_ns":
      return `timezone('UTC', make_timestamp_ns(CAST('${BigInt(value)}' AS BIGINT)))`;
    default:
      return quoteText(scalarText(type, value));
  }
}

export function literal(type: DataType, value: Value): string {
  if (value === null) return cast("NULL", type);
  if (!isComposite(value)) return cast(scalarSql(type, value), type);
  if (type.kind === "list")
    return cast(`[${value.map((item) => literal(type.element.type, item)).join(", ")}]`, type);
  if (type.kind === "struct")
    return structOf(type.fields, (field, index) => literal(field.type, value[index] ?? null));
  if (type.kind !== "map") throw new Error(`a ${type.kind} cannot hold a nested value`);
  const pairs = value
    .filter(isComposite)
    .map(([key = null, item = null]) => `${literal(type.key.type, key)}: ${literal(type.value.type, item)}`);
  return cast(`MAP {${pairs.join(", ")}}`, type);
}

export function structOf(
  fields: readonly Field[],
  memberSql: (field: Field, index: number) => string,
): string {
  return `struct_pack(${fields.map((field, index) => `${quoteName(field.name)} := ${memberSql(field, index)}`).join(", ")})`;
}

/** A struct that is built from the members of `struct`, and is null where that is. */
export function structUnlessNull(
  struct: string,
  fields: readonly Field[],
  memberSql: (field: Field, index: number) => string,
): string {
  return `CASE WHEN ${struct} IS NULL THEN NULL ELSE ${structOf(fields, memberSql)} END`;
}

/** Maps a list. `element` is SQL for each new element, and refers to the old one as `item`. */
export function eachElement(list: string, item: string, element: string): string {
  return `list_transform(${list}, lambda ${item}: ${element})`;
}

/** Maps a map's entries. `key` and `value` are SQL for each new entry, and refer to the old one as `item`. */
export function eachEntry(map: string, item: string, key: string, value: string): string {
  return `map_from_entries(${eachElement(`map_entries(${map})`, item, `struct_pack(key := ${key}, value := ${value})`)})`;
}

/** By default, the code is `unsupported`. */
type Advice = Pick<Refusal, "remedy" | "isLimit"> & { readonly code?: "invalid" };

const ADVICE_MARK = "\nLakescope's advice: ";

/** An expression that fails the statement with our own message and remedy when a row evaluates it. */
export function failure(messageSql: string, advice: Advice): string {
  return `error(${messageSql} || ${quoteText(adviceText(advice))})`;
}

/** What follows a message in an error of DuckDB's, for `refusalIn` to find. */
export function adviceText({ remedy, isLimit, code }: Advice): string {
  return ADVICE_MARK + JSON.stringify({ remedy, isLimit: isLimit || undefined, code });
}

/** Recovers the message and remedy of `failure` from DuckDB's error text. Undefined for any other error. */
export function refusalIn(text: string): (Refusal & Advice) | undefined {
  const at = text.lastIndexOf(ADVICE_MARK);
  const advice = /^\{"remedy":"([^"\\]|\\["\\n])*"(,"isLimit":true)?(,"code":"invalid")?\}/.exec(
    text.slice(at + ADVICE_MARK.length),
  )?.[0];
  if (at < 0 || advice === undefined) return undefined;
  return { ...(JSON.parse(advice) as Advice), message: text.slice(0, at).replace(/^.*?Error: /, "") };
}

/** Takes a struct's member by position, because names can collide. */
export function memberAt(struct: string, index: number): string {
  return `struct_extract_at(${struct}, ${index + 1})`;
}

/** `c0, c1, …`. The engine's own queries name columns by position. */
export function positionalNames(count: number, prefix = "c"): string[] {
  return Array.from({ length: count }, (_, index) => `${prefix}${index}`);
}

/** A select list that gives the columns `c0, c1, …` their fields' names. */
export function namedColumns(fields: readonly Field[]): string {
  return fields.map(({ name }, index) => `c${index} AS ${quoteName(name)}`).join(", ");
}

/** Undefined for no queries. */
export function unionOf(queries: readonly string[]): string | undefined {
  return queries.length === 0 ? undefined : queries.map((query) => `(${query})`).join(" UNION ALL ");
}

/** SQL for the field with this id, given that `fields` are the columns `c0, c1, …`. It looks inside structs only. */
export function fieldSql(fields: readonly Field[], id: number, parent?: string): string | undefined {
  for (const [index, field] of fields.entries()) {
    const sql = parent === undefined ? `c${index}` : memberAt(parent, index);
    const found =
      field.id === id ? sql : field.type.kind === "struct" ? fieldSql(field.type.fields, id, sql) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}
