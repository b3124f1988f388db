// A SQL condition for the rows of one partition.
import { SECONDS_PER_DAY } from "../../base/time";
import { comparisonSql } from "../../common/health/conditions";
import { type DataType, type Scalar, fieldById, pathOf } from "../../model/schema";
import { ticksPerSecond } from "../../model/value";
import type { Metadata, PartitionField, PartitionSpec } from "../metadata/metadata";
import type { PartitionTuple } from "../metadata/partitioning";
import { type TimeUnit, canTransform } from "../metadata/transforms";

/** The first value of a time partition, in the source column's type. */
function startOf(unit: TimeUnit, count: number, type: DataType): Scalar {
  if (unit === "hour") return BigInt(count) * 3600n * ticksPerSecond(type);
  const days = unit === "day" ? count : Date.UTC(1970, unit === "year" ? count * 12 : count) / 86_400_000;
  return type.kind === "date" ? days : BigInt(days) * SECONDS_PER_DAY * ticksPerSecond(type);
}

/** A bucket or truncate field adds no condition, so the result covers all of that field's partitions. */
function testsOf(
  metadata: Metadata,
  { sourceId, transform }: PartitionField,
  value: Scalar | null,
): string[] {
  const source = fieldById(metadata.schema.fields, sourceId);
  if (source === undefined || transform.kind === "void" || !canTransform(transform, source.field.type))
    return [];
  const { type } = source.field;
  const test = (operator: string, bound: Scalar | null): string[] =>
    comparisonSql(pathOf(source), type, operator, bound);
  const { kind } = transform;
  if (kind === "identity" || value === null) return test("=", value);
  if (kind === "bucket" || kind === "truncate" || kind === "unknown") return [];
  return [
    ...test(">=", startOf(kind, Number(value), type)),
    ...test("<", startOf(kind, Number(value) + 1, type)),
  ];
}

export function partitionCondition(metadata: Metadata, spec: PartitionSpec, tuple: PartitionTuple): string {
  return spec.fields.flatMap((field, index) => testsOf(metadata, field, tuple[index] ?? null)).join(" AND ");
}
