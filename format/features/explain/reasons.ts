// Why a file that pruning kept must be read, and the metadata values for which a file is pruned or kept.
import { mightMatch } from "../../model/pruning";
import { type Field, fieldById, nameOf } from "../../model/schema";
import { scalarText } from "../../model/value";
import type { ReadReason } from "./types";
import {
  type PartitionRange,
  type PruningStage,
  type ReportedFile,
  rangeText,
} from "../../model/pruning-report";
import type { Conjunct } from "./conjuncts";

export const REASONS: Readonly<Record<ReadReason, string>> = {
  matches: "Every row in them matches.",
  "old-spec": "They were written under an earlier partitioning. Compaction moves them to the current one.",
  "no-statistics": "They have no bounds for the column. Rewriting them with statistics on would add those.",
  "may-hold-nan":
    "They may hold NaN, which sorts above every number: their bounds leave it out, and they record no NaN count of 0.",
  overlap:
    "Their ranges cover both matching and other values. Sorting or partitioning by the column would narrow them.",
  "cannot-prune": "The term cannot be answered from metadata.",
};

const MAX_VALUE_LENGTH = 80;

function lacksBounds(file: ReportedFile, fieldId: number): boolean {
  const range = file.rangeOf(fieldId);
  return (
    range === undefined || (range.mayHaveValues && range.lower === undefined && range.upper === undefined)
  );
}

function isKeptForNaN(file: ReportedFile, { predicate }: Conjunct): boolean {
  return !mightMatch(predicate, (fieldId) => {
    const range = file.rangeOf(fieldId);
    return range && { ...range, mayHaveNaN: false };
  });
}

/** If several reasons apply, it gives the one that is easiest to fix. */
export function reasonFor(
  file: ReportedFile,
  terms: readonly Conjunct[],
): { reason: ReadReason; term?: Conjunct } {
  const undecided = terms.filter(({ complement }) => file.ruledOutAt(complement) === undefined);
  const usable = undecided.filter(({ obstacle }) => obstacle === undefined);
  const lacksStatistics = (id: number): boolean =>
    lacksBounds(file, id) && file.partitionsOf(id).length === 0;
  const tests: readonly (readonly [ReadReason, (term: Conjunct) => boolean])[] = [
    ["old-spec", ({ fieldIds }) => fieldIds.some((id) => file.olderPartitioning(id) !== undefined)],
    ["no-statistics", ({ fieldIds }) => fieldIds.some(lacksStatistics)],
    ["may-hold-nan", (term) => isKeptForNaN(file, term)],
  ];
  for (const [reason, applies] of tests) {
    const term = usable.find(applies);
    if (term !== undefined) return { reason, term };
  }
  const unusable = undecided.find(({ obstacle }) => obstacle !== undefined);
  if (unusable !== undefined) return { reason: "cannot-prune", term: unusable };
  return { reason: usable.length === 0 ? "matches" : "overlap", term: usable[0] };
}

function boundsEvidence(file: ReportedFile, fields: readonly Field[], fieldId: number): PartitionRange[] {
  const [column, range] = [fieldById(fields, fieldId), file.rangeOf(fieldId)];
  if (column === undefined || range === undefined) return [];
  const text = rangeText(range, (value) => {
    const whole = scalarText(column.field.type, value);
    const shown = whole.length > MAX_VALUE_LENGTH ? `${whole.slice(0, MAX_VALUE_LENGTH)}…` : whole;
    return typeof value === "string" ? `'${shown}'` : shown;
  });
  return [{ name: nameOf(column), text }];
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
    const bounds = stage === "bounds" || stage === "read" ? boundsEvidence(file, fields, id) : [];
    const ranges = [
      ...partitions,
      ...bounds.filter(({ name }) => !partitions.some((range) => range.name === name)),
    ];
    const older = stage === "read" ? file.olderPartitioning(id) : undefined;
    return [
      ...ranges.map(({ name, text }) => `${name} ${text}`),
      ...(older === undefined ? [] : [`its spec is ${older}`]),
    ];
  });
  return [...new Set(texts)].join("; ");
}
