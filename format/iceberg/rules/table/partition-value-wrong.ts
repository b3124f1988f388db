import type { MeasuredColumn } from "../../../engine";
import { quoted } from "../../../model/finding";
import { type Scalar, fieldById } from "../../../model/schema";
import { compareScalars } from "../../../model/value";
import { specWithId } from "../../metadata/source";
import {
  type Transform,
  applyTransform,
  partitionValueText,
  resultType,
  canTransform,
} from "../../metadata/transforms";
import { escaped, fileText, locatedAt } from "./walk/site";
import type { IcebergTableRule, Problem, Visit } from "./walk/visit";

const TIME_UNITS = ["year", "month", "day", "hour"];

export const partitionValueWrong: IcebergTableRule = {
  code: "partition-value-wrong",
  severity: "error",
  milder: ["warning"],
  depth: "rows",
  explanation:
    "Transforming each stored row must give the partition that the file is recorded in, or filtered queries and " +
    "deletes miss the row. A time partition before 1970 that is one too high is a warning: early Java releases " +
    "wrote those, and most engines allow for it. A source column that the file does not store is not checked.",

  *check(visit) {
    if (visit.kind !== "rows" || visit.entry.file.content !== "data" || !visit.isManifestSound) return;
    const problems = [...problemsOf(visit)];
    const worst = problems.find(({ severity }) => severity === undefined) ?? problems[0];
    if (worst !== undefined) yield worst;
  },
};

/** The partition values of a column's least and greatest values, and of its nulls and NaNs. */
function extremes(
  { lower, upper, nullCount, nanCount }: MeasuredColumn,
  apply: (value: Scalar) => Scalar | null,
): (Scalar | null)[] {
  const ends = [lower, upper].filter((value) => value !== undefined).map(apply);
  return [...ends, ...(nullCount > 0 ? [null] : []), ...(nanCount > 0 ? [NaN] : [])];
}

function isSame(transform: Transform, found: Scalar | null, recorded: Scalar | null): boolean {
  if (found === null || recorded === null) return found === recorded;
  if (compareScalars(found, recorded) === 0) return true;
  // Truncating the lowest integers overflows in Java, and its readers expect that.
  const isInteger = typeof found === "number" || typeof found === "bigint";
  if (transform.kind !== "truncate" || !isInteger) return false;
  return [32, 64].some((bits) => {
    const wrapped = BigInt(found) + 2n ** BigInt(bits);
    return found < -(2n ** BigInt(bits - 1)) && compareScalars(wrapped, recorded) === 0;
  });
}

function* problemsOf({ site, entry: { file }, fields, columns, buckets }: Visit<"rows">): Generator<Problem> {
  const spec = specWithId(site.owner.source, file.specId);
  for (const [index, { id, name, sourceId, transform }] of spec.fields.entries()) {
    const source = fieldById(fields, sourceId)?.field.type;
    const isBucket = transform.kind === "bucket";
    const measure = isBucket ? buckets.get(id) : columns.get(sourceId);
    if (source === undefined || measure === undefined) continue;
    if (transform.kind === "void" || !canTransform(transform, source)) continue;

    const recorded = file.partition[index] ?? null;
    const text = (value: Scalar | null): string =>
      quoted(partitionValueText(transform, resultType(transform, source), value));
    const apply = (value: Scalar): Scalar | null =>
      isBucket ? value : applyTransform(transform, source, value);
    for (const found of extremes(measure, apply)) {
      if (isSame(transform, found, recorded)) continue;
      const isBeforeEpoch = TIME_UNITS.includes(transform.kind) && typeof found === "number" && found < 0;
      const isOldJava = isBeforeEpoch && recorded === found + 1;
      const harm = isOldJava
        ? "Early Java releases wrote this, and engines that do not allow for it miss the row"
        : "Filtered queries and deletes miss the row";
      yield {
        ...locatedAt(site),
        ...(isOldJava && { severity: "warning" }),
        message: `The ${fileText(site)} is recorded with ${escaped(name)} ${text(recorded)}, but holds a row that belongs in ${text(found)}. ${harm}. Write its rows again with an engine that partitions them afresh, such as by INSERT OVERWRITE in Spark.`,
      };
    }
  }
}
