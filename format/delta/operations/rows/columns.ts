import { definitionsOf } from "../../../common/import/column-types";
import type { ColumnDefinition } from "../../../model/operation";
import { type Field, mapFields } from "../../../model/schema";

/** Delta has no type for a UUID or a time of day, so their text is kept. */
export function deltaColumns(fields: readonly Field[]): ColumnDefinition[] {
  return definitionsOf(
    mapFields(fields, (field) =>
      ["uuid", "time"].includes(field.type.kind) ? { ...field, type: { kind: "string" } } : field,
    ),
  );
}
