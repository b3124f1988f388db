// Adds to a preview the parts of the table's definition that the change alters, before and after.
import { comparisonOf, hasChanges } from "../../common/preview/comparison";
import type { DefinitionParts } from "../../model/definition-parts";
import type { Operation } from "../../model/operation";
import { traitsOf } from "../../model/operation-traits";
import type { Comparison } from "../../model/preview";

type PartName = Exclude<keyof DefinitionParts, "features">;

const PARTS: readonly PartName[] = [
  "columns",
  "partitioning",
  "sortOrder",
  "constraints",
  "properties",
  "protocol",
  "refs",
];

/** `was` is undefined for a new table. */
export function definitionComparisons(
  { kind }: Operation,
  was: DefinitionParts | undefined,
  is: DefinitionParts,
): Comparison[] {
  const { changes, writesFiles } = traitsOf(kind);
  // A planned definition lacks the snapshot that new files will be in, so its branches say nothing of the change.
  const known = PARTS.filter((name) => name !== "refs" || !writesFiles);
  return known.flatMap((name) => {
    const part = is[name];
    const comparison = part && comparisonOf(was?.[name], part);
    // A replacement that keeps every column still shows them, since that is what its author must check.
    const isAsked = name === "columns" && (changes === "columns" || kind === "replace-table");
    return comparison !== undefined && (isAsked || hasChanges(comparison)) ? [comparison] : [];
  });
}
