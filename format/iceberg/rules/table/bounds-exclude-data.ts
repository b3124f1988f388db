import { countText } from "../../../base/display";
import type { MeasuredColumn } from "../../../engine";
import { type Field, nameOf } from "../../../model/schema";
import { compareScalars } from "../../../model/value";
import type { Metrics } from "../../manifests/model";
import { decodeBound } from "../../metadata/values";
import { boundedFields, valueText } from "./walk/columns";
import { COMPACT, escaped, fileText, locatedAt } from "./walk/site";
import type { IcebergTableRule } from "./walk/visit";

export const boundsExcludeData: IcebergTableRule = {
  code: "bounds-exclude-data",
  severity: "error",
  depth: "rows",
  explanation:
    "Every stored value other than null and NaN must lie within the bounds in its file's entry, and a column " +
    "whose null count is 0 must hold no null. Otherwise filtered queries skip the file and silently miss rows. " +
    "Deleted rows count too. The columns that `metrics-invalid` leaves out are left out here.",

  *check(visit) {
    if (visit.kind !== "rows") return;
    const { site, fields, columns, metrics } = visit;
    for (const placed of boundedFields(fields)) {
      const measure = columns.get(placed.field.id);
      const problem = measure && exclusion(placed.field, measure, metrics);
      if (problem === undefined) continue;
      yield {
        ...locatedAt(site),
        message: `In the ${fileText(site)}, ${escaped(nameOf(placed))} holds ${problem}. Filtered queries skip the file, and return wrong rows. To measure the file afresh, ${COMPACT}.`,
      };
      return;
    }
  },
};

function exclusion({ id, type }: Field, measure: MeasuredColumn, metrics: Metrics): string | undefined {
  const [lower, upper] = [metrics.lowerBounds.get(id), metrics.upperBounds.get(id)].map(
    (bound) => bound && decodeBound(type, bound),
  );
  const hasLower = lower !== undefined && !Number.isNaN(lower);
  if (hasLower && measure.lower !== undefined && compareScalars(measure.lower, lower) < 0)
    return `${valueText(type, measure.lower)}, below its lower bound ${valueText(type, lower)}`;
  if (upper !== undefined && measure.upper !== undefined && compareScalars(measure.upper, upper) > 0)
    return `${valueText(type, measure.upper)}, above its upper bound ${valueText(type, upper)}`;
  // Writers differ on whether a member of a null struct is counted as null.
  const nulls = measure.nullCount - measure.inheritedNullCount;
  return nulls > 0 && metrics.nullCounts.get(id) === 0n
    ? `${countText(nulls, "null")}, though its null count is 0`
    : undefined;
}
