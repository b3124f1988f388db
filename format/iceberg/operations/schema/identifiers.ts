// The columns that say which rows are the same row.
import { listText } from "../../../base/display";
import { invalid } from "../../../base/errors";
import type { OperationOf } from "../../../model/operation";
import {
  type ResolvedField,
  fieldById,
  findField,
  isFloating,
  isNested,
  isRepeated,
  nameOf,
  typeText,
} from "../../../model/schema";
import type { Edit } from "../../commit/plans";
import type { Metadata } from "../../metadata/metadata";
import { schemaEdit } from "./schema-update";

/** An identifier must have exactly one comparable value in every row. */
function unsuitableReason(placed: ResolvedField): string | undefined {
  const { type, required } = placed.field;
  if (isRepeated(placed)) return "is inside a list or a map";
  if (isNested(type) || isFloating(type) || type.kind === "variant") return `is ${typeText(type)}`;
  if (!required) return "is optional";
  const optional = placed.ancestors.find((ancestor) => !ancestor.required);
  return optional && `is inside the optional struct ${optional.name}`;
}

export function setIdentifierFields(
  metadata: Metadata,
  { columns, drop = false }: OperationOf<"set-identifier-fields">,
): Edit {
  const { fields, identifierIds } = metadata.schema;
  const current = identifierIds.flatMap((id) => fieldById(fields, id) ?? []);
  const named = columns.map((path) => findField(fields, path));
  const nonIdentifier = named.find(({ field }) => drop && !identifierIds.includes(field.id));
  if (nonIdentifier !== undefined)
    throw invalid(`${nameOf(nonIdentifier)} is not an identifier field.`, "Leave it out.");
  const chosen = drop
    ? current.filter(({ field }) => named.every((other) => other.field.id !== field.id))
    : named;
  for (const placed of chosen) {
    const reason = unsuitableReason(placed);
    if (reason === undefined) continue;
    throw invalid(
      `${nameOf(placed)} ${reason}, and so cannot identify a row.`,
      "Choose NOT NULL columns with one exact value in each row.",
    );
  }
  const before = current.map(nameOf);
  const names = [...new Set(chosen.map(nameOf))];
  const changed = {
    fields,
    summary: names.length === 0 ? "Drop the identifier fields." : `Identify rows by ${listText(names)}.`,
    details: before.length === 0 ? [] : [`Rows are identified by ${listText(before)} now.`],
    warnings:
      names.length === 0
        ? []
        : ["Iceberg does not check that these values are unique, and nor does this change."],
  };
  return schemaEdit(metadata, changed, [...new Set(chosen.map(({ field }) => field.id))]);
}
