import { countText } from "../../../base/display";
import type { DataType, Scalar } from "../../../model/schema";
import { compareScalars } from "../../../model/value";
import type { PartitionSummary } from "../../manifests/model";
import { partitionFieldType } from "../../metadata/partitioning";
import { specWithId } from "../../metadata/source";
import { decodeBound } from "../../metadata/values";
import { isOrdered, valueText } from "./walk/columns";
import { REWRITE_MANIFESTS, type Site, escaped, fileText, locatedAt } from "./walk/site";
import type { IcebergTableRule, Problem } from "./walk/visit";

export const partitionSummaryWrong: IcebergTableRule = {
  code: "partition-summary-wrong",
  severity: "error",
  milder: ["warning"],
  depth: "files",
  explanation:
    "Engines skip a whole manifest by the partition summaries in the manifest list. Each live partition value " +
    "must lie within its summary's bounds, and a null or NaN must be admitted by `contains_null` or " +
    "`contains_nan`. Having more or fewer summaries than the spec has fields is a warning. Bounds of uuids are " +
    "not compared, as engines order them differently.",

  *check(visit) {
    if (visit.kind === "damaged" && visit.aspect === "summary" && visit.site.owner.kind !== "past")
      yield wrong(visit.site, escaped(visit.problem));
    if (visit.kind !== "manifest" || visit.manifest.partitions === undefined || visit.live.length === 0)
      return;
    const { site, live } = visit;
    const { partitions, specId } = visit.manifest;
    const { source } = site.owner;
    const { fields } = specWithId(source, specId);
    if (partitions.length !== fields.length) {
      yield {
        ...locatedAt(site),
        severity: "warning",
        message: `The manifest list has ${countText(partitions.length, "partition summary", "partition summaries")} for the ${fileText(site)}, whose spec has ${countText(fields.length, "field")}. Some engines fail on a filtered query. ${REWRITE_MANIFESTS}.`,
      };
      return;
    }
    for (const [index, field] of fields.entries()) {
      const summary = partitions[index];
      if (summary === undefined || field.transform.kind === "void") continue;
      const type =
        field.transform.kind === "unknown"
          ? { kind: "unknown" as const }
          : partitionFieldType(source.metadata, field);
      const excludes = exclusionBy(summary, type);
      for (const { file } of live) {
        const problem = excludes(file.partition[index] ?? null);
        if (problem === undefined) continue;
        yield wrong(site, `a file's ${escaped(field.name)} is ${problem}`);
        return;
      }
    }
  },
};

function wrong(site: Site, problem: string): Problem {
  return {
    ...locatedAt(site),
    message: `The partition summary of the ${fileText(site)} is wrong: ${problem}. Filtered queries skip the manifest, and miss rows. ${REWRITE_MANIFESTS}.`,
  };
}

/** Returns a function that says how the summary leaves a value out, if it does. */
function exclusionBy(
  summary: PartitionSummary,
  type: DataType,
): (value: Scalar | null) => string | undefined {
  const [lower, upper] = [summary.lower, summary.upper].map((bound) =>
    bound !== undefined && isOrdered(type) ? decodeBound(type, bound) : undefined,
  );
  return (value) => {
    if (value === null) return summary.containsNull ? undefined : "null, though contains_null is false";
    if (Number.isNaN(value))
      return summary.containsNaN === false ? "NaN, though contains_nan is false" : undefined;
    if (summary.lower === undefined && summary.upper === undefined)
      return `${valueText(type, value)}, though there are no bounds`;
    if (lower !== undefined && !Number.isNaN(lower) && compareScalars(value, lower) < 0)
      return `${valueText(type, value)}, below the lower bound ${valueText(type, lower)}`;
    if (upper !== undefined && compareScalars(value, upper) > 0)
      return `${valueText(type, value)}, above the upper bound ${valueText(type, upper)}`;
    return undefined;
  };
}
