// The changes that are legal for each column, so that pickers offer nothing else.
import { type Field, type ResolvedField, allFields, childrenOf, pathOf, typeText } from "../../model/schema";
import type { ColumnChoices } from "../../model/table-choices";
import { isInMapKey, isNamed } from "./edits";

/** The types that both formats have, as SQL writes them. */
export const COMMON_TYPES = [
  "STRING",
  "INT",
  "BIGINT",
  "DOUBLE",
  "FLOAT",
  "DECIMAL(18, 2)",
  "BOOLEAN",
  "DATE",
  "TIMESTAMP",
  "TIMESTAMP_NTZ",
  "BINARY",
];

type AllowedChanges = Pick<ColumnChoices, "canDrop" | "canMakeOptional" | "widerTypes" | "transforms">;

/** Narrows what the format allows for each field by what the shape of the schema allows. */
export function columnChoices(
  fields: readonly Field[],
  allowedFor: (placed: ResolvedField) => AllowedChanges,
): ColumnChoices[] {
  return allFields(fields).map((placed) => {
    const { field } = placed;
    const parent = placed.ancestors.at(-1);
    const hasSiblings = (parent === undefined ? fields : childrenOf(parent.type)).length > 1;
    const isChangeable = !isInMapKey(placed);
    const { canDrop, canMakeOptional, widerTypes, transforms } = allowedFor(placed);
    return {
      path: pathOf(placed),
      type: typeText(field.type),
      required: field.required,
      comment: field.doc,
      isStruct: isChangeable && field.type.kind === "struct",
      isNamed: isChangeable && isNamed(placed),
      canDrop: isChangeable && isNamed(placed) && hasSiblings && canDrop,
      canMakeOptional: isChangeable && field.required && canMakeOptional,
      widerTypes: isChangeable ? widerTypes : [],
      transforms,
    };
  });
}
