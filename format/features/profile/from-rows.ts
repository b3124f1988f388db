// The profile that a version's live rows give.
import { collect } from "../../base/collections";
import { listText } from "../../base/display";
import { type LeafMeasures, measureLeaves } from "../../engine";
import { ANY_ROW } from "../../model/predicate";
import { type DataType, isFloating, isRepeated, leafFields, nameOf, typeText } from "../../model/schema";
import type { TableState } from "../../model/version";
import type { Work } from "../../model/work";
import {
  COMMON_VALUE_COUNT,
  LONGEST_VALUE,
  binStarts,
  binsOf,
  commonest,
  countBetween,
  hasBins,
  isCollated,
  maximum,
  minimum,
} from "./figures";
import type { ColumnProfile, Histogram, Profile } from "./types";

function histogramOf(type: DataType, { bins, frequent }: LeafMeasures): Histogram | undefined {
  if (bins !== undefined)
    return { kind: "bins", isEstimate: false, bins: binsOf(type, bins.starts, bins.upper, bins.counts) };
  const values = commonest(type, frequent?.counts ?? []);
  const isEstimate = frequent?.isComplete !== true;
  // Among very many values, a sketch finds the common ones only if they stand out. The rest of its picks are arbitrary.
  const shown = isEstimate
    ? values.filter(({ count }) => count > (frequent?.averageCount ?? 0) * 10)
    : values;
  return shown.length === 0 ? undefined : { kind: "values", isEstimate, values: shown };
}

function figuresOf(type: DataType, measures: LeafMeasures): Omit<ColumnProfile, "name" | "type"> {
  const { nulls, nans, distinct, lower, upper } = measures;
  // DuckDB reads a variant that holds JSON's null as NULL.
  if (type.kind === "variant") return { nulls: countBetween(0, nulls) };
  if (distinct === undefined) return { nulls: { exact: nulls } };
  if (isCollated(type))
    return {
      nulls: { exact: nulls },
      distinct: distinct.isExact ? countBetween(0, distinct.count) : undefined,
    };
  return {
    nulls: { exact: nulls },
    nans: isFloating(type) ? { exact: nans } : undefined,
    distinct: distinct.isExact ? { exact: distinct.count } : { estimate: distinct.count },
    min: lower === undefined ? { exact: null } : minimum(type, lower, true),
    max: upper === undefined ? { exact: null } : maximum(type, upper, true),
    histogram: histogramOf(type, measures),
  };
}

export async function profileFromRows(state: TableState, work: Work): Promise<Profile> {
  work.report({ message: "Listing files" });
  const files = await collect(state.files(ANY_ROW, work.signal));
  const choices = { hasBins, binStarts, frequentCount: COMMON_VALUE_COUNT, longestValue: LONGEST_VALUE };
  const { rows, leaves } = await measureLeaves(state, files, choices, work);
  const columns = leafFields(state.fields).map((leaf): ColumnProfile => {
    const { id, type } = leaf.field;
    const measures = leaves.get(id);
    return {
      name: nameOf(leaf),
      type: typeText(type),
      ...(measures && {
        elements: isRepeated(leaf) ? measures.total : undefined,
        ...figuresOf(type, measures),
      }),
    };
  });
  const estimated = columns
    .filter(({ distinct }) => distinct?.estimate !== undefined)
    .map(({ name }) => name);
  const notes =
    estimated.length === 0
      ? []
      : [`Distinct values are estimated, to within about 1%, for ${listText(estimated, 5)}.`];
  return {
    source: "rows",
    versionId: state.versionId,
    files: files.length,
    rows: { exact: rows },
    columns,
    notes,
  };
}
