// Why a file that pruning kept must be read, and the values that decided a file's fate.
import { mightMatch } from "../../model/pruning";
import { type Field, fieldById, nameOf } from "../../model/schema";
import { scalarText } from "../../model/value";
import type { Reason } from "./types";
import {
  type PartitionRange,
  type PruningStage,
  type ReportedFile,
  rangeText,
} from "../../model/pruning-report";
import type { FilterTerm } from "./terms";

export const REASONS: Readonly<Record<Reason, string>> = {
  matches: "Every row in them matches.",
  "old-spec": "They were written under an earlier partitioning. Compaction moves them to the current one.",
  "no-statistics": "They have no bounds for the column. Rewriting them with statistics on would add those.",
  "may-hold-nan":
    "Their bounds leave out NaN, which is above every number, and they do not say that they hold none.",
  overlap:
    "Their ranges take in both wanted and unwanted values. Sorting or partitioning by the column would narrow them.",
  "cannot-prune": "The term cannot be answered from metadata.",
};

const LONGEST_VALUE = 80;

function lacksBounds(file: ReportedFile, fieldId: number): boolean {
  const range = file.rangeOf(fieldId);
  return (
    range === undefined || (range.mayHaveValues && range.lower === undefined && range.upper === undefined)
  );
}

function isKeptForNaN(file: ReportedFile, { predicate }: FilterTerm): boolean {
  return !mightMatch(predicate, (fieldId) => {
    const range = file.rangeOf(fieldId);
    return range && { ...range, mayHaveNaN: false };
  });
}

/** Of several reasons, the one that is easiest to do something about. */
export function reasonFor(
  file: ReportedFile,
  terms: readonly FilterTerm[],
): { reason: Reason; term?: FilterTerm } {
  const open = terms.filter(({ failure }) => file.ruledOutAt(failure) === undefined);
  const usable = open.filter(({ obstacle }) => obstacle === undefined);
  const isUnmeasured = (id: number): boolean => lacksBounds(file, id) && file.partitionsOf(id).length === 0;
  const tests: readonly (readonly [Reason, (term: FilterTerm) => boolean])[] = [
    ["old-spec", ({ fieldIds }) => fieldIds.some((id) => file.olderPartitioning(id) !== undefined)],
    ["no-statistics", ({ fieldIds }) => fieldIds.some(isUnmeasured)],
    ["may-hold-nan", (term) => isKeptForNaN(file, term)],
  ];
  for (const [reason, applies] of tests) {
    const term = usable.find(applies);
    if (term !== undefined) return { reason, term };
  }
  const blind = open.find(({ obstacle }) => obstacle !== undefined);
  if (blind !== undefined) return { reason: "cannot-prune", term: blind };
  return { reason: usable.length === 0 ? "matches" : "overlap", term: usable[0] };
}

function boundsClues(file: ReportedFile, fields: readonly Field[], fieldId: number): PartitionRange[] {
  const [placed, range] = [fieldById(fields, fieldId), file.rangeOf(fieldId)];
  if (placed === undefined || range === undefined) return [];
  const text = rangeText(range, (value) => {
    const whole = scalarText(placed.field.type, value);
    const shown = whole.length > LONGEST_VALUE ? `${whole.slice(0, LONGEST_VALUE)}…` : whole;
    return typeof value === "string" ? `'${shown}'` : shown;
  });
  return [{ name: nameOf(placed), text }];
}

/** What the metadata says of some columns at one stage: `day(ts) is 2026-03-01; id is 1 to 9`. */
export function evidenceOf(
  file: ReportedFile,
  fields: readonly Field[],
  fieldIds: readonly number[],
  stage: PruningStage | "read",
): string {
  const texts = fieldIds.flatMap((id) => {
    const partitions = (stage === "manifests" ? file.manifest : file)?.partitionsOf(id) ?? [];
    const bounds = stage === "bounds" || stage === "read" ? boundsClues(file, fields, id) : [];
    const clues = [
      ...partitions,
      ...bounds.filter(({ name }) => !partitions.some((clue) => clue.name === name)),
    ];
    const older = stage === "read" ? file.olderPartitioning(id) : undefined;
    return [
      ...clues.map(({ name, text }) => `${name} ${text}`),
      ...(older === undefined ? [] : [`its spec is ${older}`]),
    ];
  });
  return [...new Set(texts)].join("; ");
}
