// Adds to a preview the parts of the table's definition that the change alters, before and after.
import { comparisonOf, hasChanges } from "../../common/preview/comparison";
import type { DefinitionPart, DefinitionParts } from "../../model/definition-parts";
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

/** A rename moves nothing, so each entry is the one in the same place. */
function keyedLike(before: DefinitionPart, after: DefinitionPart): DefinitionPart {
  return {
    ...before,
    entries: before.entries.map((entry, at) => ({ ...entry, key: after.entries[at]?.key ?? entry.key })),
  };
}

/** `was` is undefined for a new table. */
export function definitionComparisons(
  operation: Operation,
  was: DefinitionParts | undefined,
  is: DefinitionParts,
): Comparison[] {
  const { kind } = operation;
  // Without column mapping, nothing in the metadata links a column to its new name.
  const isRename = operation.kind === "rewrite-columns" && operation.change.kind === "rename-column";
  const { changes, writesFiles } = traitsOf(kind);
  // A planned definition lacks the snapshot that new files will be in, so its branches say nothing of the change.
  const known = PARTS.filter((name) => name !== "refs" || !writesFiles);
  return known.flatMap((name) => {
    const [before, after] = [was?.[name], is[name]];
    if (after === undefined) return [];
    const comparison = comparisonOf(isRename && before ? keyedLike(before, after) : before, after);
    // A replacement that keeps every column still shows them, since that is what its author must check.
    const isAsked = name === "columns" && (changes === "columns" || kind === "replace-table");
    return isAsked || hasChanges(comparison) ? [comparison] : [];
  });
}
