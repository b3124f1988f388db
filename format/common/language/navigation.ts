// Go to Definition and Find References, for ids and names.
import { groupBy } from "../../base/collections";
import { valueAt, findValues } from "./values";
import type { Occurrence, ParsedDocument, Target } from "./language";
import { memoized } from "../memoized";

/** Each JSON string is parsed separately, and a large Delta commit has tens of thousands. */
const MAX_EMBEDDED = 2000;
const MAX_OCCURRENCES = 5000;

const occurrencesBySymbol = memoized((parsed: ParsedDocument) =>
  groupBy(
    findValues(parsed, { embedded: MAX_EMBEDDED }, ({ descriptor }) => "occurrence" in descriptor).flatMap(
      (value) => value.descriptor.occurrence?.(value) ?? [],
    ),
    ({ symbol }) => symbol,
  ),
);

export async function definitionAt(parsed: ParsedDocument, offset: number): Promise<Target | undefined> {
  const value = valueAt(parsed, offset, 1);
  return value?.descriptor.definition?.(value);
}

/** Every occurrence in the document of the id or name at the offset. */
export function occurrencesAt(parsed: ParsedDocument, offset: number): readonly Occurrence[] {
  const value = valueAt(parsed, offset, 1);
  const occurrence = value?.descriptor.occurrence?.(value);
  if (occurrence === undefined) return [];
  return occurrencesBySymbol(parsed).get(occurrence.symbol)?.slice(-MAX_OCCURRENCES) ?? [occurrence];
}
