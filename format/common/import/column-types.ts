// The columns that a table needs, to hold what a query or a file gives.
import type { ColumnDefinition } from "../../model/operation";
import { type DataType, type Field, typeText } from "../../model/schema";

/** As `parseType` reads it. */
function typeSql(type: DataType): string {
  switch (type.kind) {
    case "struct":
      return `struct<${type.fields.map(({ name, type: member }) => `"${name.replaceAll('"', '""')}": ${typeSql(member)}`).join(", ")}>`;
    case "list":
      return `list<${typeSql(type.element.type)}>`;
    case "map":
      return `map<${typeSql(type.key.type)}, ${typeSql(type.value.type)}>`;
    default:
      return type.kind === "timestamp" ? "timestamp_ntz" : typeText(type);
  }
}

export function definitionsOf(fields: readonly Field[]): ColumnDefinition[] {
  return fields.map(({ name, type }) => ({ path: [name], type: typeSql(type) }));
}

export function columnsText(fields: readonly Field[]): string {
  return fields.map(({ name, type }) => `${name} (${typeText(type)})`).join(", ");
}
