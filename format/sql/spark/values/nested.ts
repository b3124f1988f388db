// Arrays, maps and structs in generated SQL.
import { memberAt, quoteName } from "../../duckdb/sql-text";
import { notSpark, untranslated } from "./errors";
import { type Typed, typed } from "./typed";
import { type SparkType, arrayOf, holds, isNested, typeName } from "./types";
import { bind, lambda, newVariable, assigned, operandSql } from "./variables";

/** Maps an array whose elements have the type `element`. */
export function eachElement(array: string, element: SparkType, change: (element: Typed) => Typed): Typed {
  const variable = newVariable();
  const { sql, type } = change(typed(variable, element));
  const body = lambda((item) => assigned(new Map([[variable, item]]), sql));
  return typed(`list_transform(${array}, ${body})`, arrayOf(type));
}

export function membersOf({ sql, type }: Typed): Typed[] {
  if (type.kind !== "struct") return [];
  return type.members.map((member, index) => ({ ...member, sql: memberAt(sql, index) }));
}

/** A struct of values that each have a name. */
export function structOf(values: readonly Typed[]): Typed {
  const members = values.map(({ name = "", type }) => ({ name, type }));
  const names = new Set(members.map(({ name }) => name.toLowerCase()));
  if (values.length === 0 || names.size < values.length || members.some(({ name }) => /^$|\0/.test(name)))
    throw untranslated("a struct with no fields, or with a name that is empty or repeated,");
  const pairs = values.map(({ name = "", sql }) => `${quoteName(name)} := ${sql}`);
  return typed(`struct_pack(${pairs.join(", ")})`, { kind: "struct", members });
}

/** The type of a map's entries, as `map_entries` gives them. */
export function entryType(key: SparkType, value: SparkType): SparkType {
  return {
    kind: "struct",
    members: [
      { name: "key", type: key },
      { name: "value", type: value },
    ],
  };
}

export function ensureOrderable({ type }: Typed): void {
  if (type.kind === "variant")
    throw notSpark(
      "A variant cannot be compared, sorted or grouped.",
      "Cast it first, as in payload:name::string.",
    );
  if (holds(type, ({ kind }) => ["map", "variant", "interval"].includes(kind)))
    throw notSpark(`Values of the type ${typeName(type)} cannot be compared, sorted or grouped.`);
}

/** SQL that DuckDB orders as Spark orders the value. Inside an array or a struct, Spark puts null first, and DuckDB last. */
export function orderKey(value: Typed): string {
  ensureOrderable(value);
  const { type } = value;
  if (!isNested(type)) return value.sql;
  const nullFirst = (inner: Typed): string =>
    bind(
      inner.sql,
      (sql) => `struct_pack(present := ${sql} IS NOT NULL, key := ${orderKey({ ...inner, sql })})`,
    );
  if (type.kind === "array")
    return `list_transform(${value.sql}, ${lambda((item) => nullFirst(typed(item, type.element)))})`;
  return bind(value.sql, (sql) => {
    const keys = membersOf(typed(sql, type)).map((member, index) => `k${index} := ${nullFirst(member)}`);
    return operandSql(`CASE WHEN ${sql} IS NOT NULL THEN struct_pack(${keys.join(", ")}) END`);
  });
}
