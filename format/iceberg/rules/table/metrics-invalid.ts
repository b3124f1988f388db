import { countText } from "../../../base/display";
import { type DataType, type ResolvedField, nameOf, typeText } from "../../../model/schema";
import { compareScalars } from "../../../model/value";
import type { ContentFile, Metrics } from "../../manifests/model";
import { decodeBound } from "../../metadata/values";
import { boundedFields, valueText } from "./walk/columns";
import { COMPACT, escaped, fileText, locatedAt } from "./walk/site";
import type { IcebergTableRule } from "./walk/visit";

interface Flaw {
  readonly text: string;
  readonly isMild?: boolean;
}

/** The valid lengths of a bound, by type. A second length is that of the type which is promoted to it. */
const BOUND_LENGTHS: Readonly<Partial<Record<DataType["kind"], readonly number[]>>> = {
  boolean: [1],
  int: [4],
  date: [4],
  float: [4],
  long: [8, 4],
  double: [8, 4],
  time: [8],
  timestamp: [8, 4],
  timestamp_ns: [8, 4],
  timestamptz: [8],
  timestamptz_ns: [8],
};
const LONGEST_DECIMAL = 16;

export const metricsInvalid: IcebergTableRule = {
  code: "metrics-invalid",
  severity: "error",
  milder: ["warning"],
  depth: "files",
  explanation:
    "Engines skip files by the bounds in their entries. A bound's length must fit its column's type, or one that " +
    "the column was promoted from, and the lower bound must not exceed the upper. These are warnings: a NaN " +
    "bound, a string bound that is not UTF-8, more nulls than values, a negative `record_count`, and split " +
    "offsets that are unsorted or not inside the file. Dropped columns, uuid, variant and geospatial ones, and " +
    "fields under lists and maps are not checked.",

  *check(visit) {
    if (visit.kind !== "entry") return;
    const { site, entry, metrics, fields } = visit;
    const flaws = fileFlaws(entry.file);
    for (const placed of boundedFields(fields)) {
      const flaw = columnFlaw(metrics, placed);
      if (flaw !== undefined) flaws.push({ ...flaw, text: `for ${escaped(nameOf(placed))}, ${flaw.text}` });
    }
    const worst = flaws.find(({ isMild }) => isMild !== true) ?? flaws[0];
    if (worst === undefined) return;
    const harm = worst.isMild
      ? "Engines may misjudge the file when they plan"
      : "Filtered queries fail, or miss its rows";
    yield {
      ...locatedAt(site),
      ...(worst.isMild && { severity: "warning" }),
      message: `The statistics of the ${fileText(site)} are invalid: ${worst.text}. ${harm}. To measure the file afresh, ${COMPACT}.`,
    };
  },
};

function fileFlaws({ recordCount, sizeBytes, splitOffsets = [] }: ContentFile): Flaw[] {
  return [
    recordCount < 0 && `record_count is ${recordCount}`,
    splitOffsets.some((offset, index) => offset < (splitOffsets[index - 1] ?? offset)) &&
      "its split offsets are not in order",
    splitOffsets.some((offset) => offset < 0 || offset >= sizeBytes) &&
      "a split offset is not inside the file",
  ]
    .filter((text) => text !== false)
    .map((text) => ({ text, isMild: true }));
}

function fitsType(type: DataType, { length }: Uint8Array): boolean {
  if (type.kind === "decimal") return length > 0 && length <= LONGEST_DECIMAL;
  // Writers may truncate a fixed value's bound, as they do a binary one's.
  if (type.kind === "fixed") return length <= type.length;
  return BOUND_LENGTHS[type.kind]?.includes(length) ?? true;
}

function columnFlaw(metrics: Metrics, { field: { id, type } }: ResolvedField): Flaw | undefined {
  const stored = [metrics.lowerBounds.get(id), metrics.upperBounds.get(id)];
  const misfit = stored.find((bound) => bound !== undefined && !fitsType(type, bound));
  if (misfit !== undefined)
    return { text: `a bound of ${countText(misfit.length, "byte")} is no ${typeText(type)}` };

  const bounds = stored.map((bound) => bound && decodeBound(type, bound));
  const [lower, upper] = bounds;
  if (bounds.includes(NaN)) return { text: "a bound is NaN", isMild: true };
  if (stored.some((bound, index) => bound !== undefined && bounds[index] === undefined))
    return { text: "a bound is not UTF-8", isMild: true };
  if (lower !== undefined && upper !== undefined && compareScalars(lower, upper) > 0)
    return {
      text: `the lower bound ${valueText(type, lower)} exceeds the upper bound ${valueText(type, upper)}`,
    };

  const [nulls, values] = [metrics.nullCounts.get(id), metrics.valueCounts.get(id)];
  if (nulls === undefined || values === undefined || nulls <= values) return undefined;
  const text = `${countText(nulls, "null")} are counted among ${countText(values, "value")}`;
  return { text, isMild: true };
}
