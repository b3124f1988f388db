// Which manifests and files can hold a matching row.
import { ANY_ROW, type FieldTest, type Predicate, allOf, isAnyRow, mapTests } from "../../model/predicate";
import { type FieldRange, mightMatch, rangeOfValue } from "../../model/pruning";
import {
  type DataType,
  type Field,
  type ResolvedField,
  type Scalar,
  fieldById,
  isFloating,
} from "../../model/schema";
import { memoized } from "../../common/memoized";
import type { ContentFile, Manifest, MetricLookups, PartitionSummary } from "../manifests/model";
import type { Metadata, PartitionField, PartitionSpec } from "../metadata/metadata";
import { partitionFieldType } from "../metadata/partitioning";
import { applyTransform, canTransform } from "../metadata/transforms";
import { decodeBound } from "../metadata/values";

/** Turns `x < 10` into `x <= 9` for integers. At a partition's boundary, that prunes one more partition. */
function adjacent(value: Scalar, by: 1 | -1): Scalar {
  if (typeof value === "bigint") return value + BigInt(by);
  return typeof value === "number" ? value + by : value;
}

/** In other writers, truncating the lowest integers overflows. These are the partitions where such rows end up. */
function wrappedPartition(field: PartitionField, source: DataType): Scalar[] {
  if (field.transform.kind !== "truncate" || (source.kind !== "int" && source.kind !== "long")) return [];
  const { transform } = field;
  const widths = source.kind === "int" ? [32] : [32, 64];
  return widths.map((bits) => {
    const lowest = applyTransform(transform, source, -(2n ** BigInt(bits - 1))) as bigint;
    return BigInt.asIntN(bits, lowest);
  });
}

/** The inclusive projection: a test on the partition value that is true whenever `test` is true of the source. */
function project(test: FieldTest, field: PartitionField, source: DataType): Predicate {
  const { transform, id: fieldId } = field;
  if (transform.kind === "void" || !canTransform(transform, source)) return ANY_ROW;
  if (transform.kind === "identity" || test.op === "is-null" || test.op === "not-null")
    return { ...test, fieldId };

  const apply = (value: Scalar): Scalar => applyTransform(transform, source, value) ?? value;
  // Java 0.10 and older wrote time partitions before 1970 one too high.
  const isTime = transform.kind !== "bucket" && transform.kind !== "truncate";
  const orNext = (value: Scalar): Scalar[] =>
    isTime && Number(value) < 0 ? [value, adjacent(value, 1)] : [value];
  const wrapped = wrappedPartition(field, source);

  switch (test.op) {
    case "in":
      return { op: "in", fieldId, values: [...test.values.map(apply).flatMap(orNext), ...wrapped] };
    case "not-in":
      return { op: "not-null", fieldId };
    case "starts-with":
      return transform.kind === "truncate"
        ? { op: test.op, fieldId, prefix: String(apply(test.prefix)) }
        : ANY_ROW;
    case ">":
    case ">=":
      if (transform.kind === "bucket") return ANY_ROW;
      return { op: ">=", fieldId, value: apply(test.op === ">" ? adjacent(test.value, 1) : test.value) };
    case "<":
    case "<=": {
      if (transform.kind === "bucket") return ANY_ROW;
      const highest = apply(test.op === "<" ? adjacent(test.value, -1) : test.value);
      const upTo: Predicate = { op: "<=", fieldId, value: orNext(highest).at(-1) ?? highest };
      return { op: "or", terms: [upTo, { op: "in", fieldId, values: wrapped }] };
    }
  }
}

/** Engines disagree on how uuids are ordered, so their ranges say nothing. */
function boundsOf(
  type: DataType,
  lower?: Uint8Array,
  upper?: Uint8Array,
): Pick<FieldRange, "lower" | "upper"> {
  if (type.kind === "uuid") return {};
  return { lower: lower && decodeBound(type, lower), upper: upper && decodeBound(type, upper) };
}

export function summaryRange(summary: PartitionSummary, type: DataType): FieldRange {
  const mayHaveNaN = isFloating(type) && summary.containsNaN !== false;
  return {
    mayHaveNull: summary.containsNull,
    mayHaveNaN,
    // With no bounds, no null and no NaN, the writer simply kept no summary.
    mayHaveValues:
      summary.lower !== undefined || summary.upper !== undefined || !(summary.containsNull || mayHaveNaN),
    ...boundsOf(type, summary.lower, summary.upper),
  };
}

/** Looks up each count only when it is read. It is not exported, because an object spread would lose the getters. */
class ColumnRange implements FieldRange {
  readonly lower: Scalar | undefined;
  readonly upper: Scalar | undefined;

  constructor(
    private readonly metrics: MetricLookups,
    readonly placed: ResolvedField,
  ) {
    const { id, type } = placed.field;
    const bounds = boundsOf(type, metrics.lowerBounds.get(id), metrics.upperBounds.get(id));
    this.lower = bounds.lower;
    this.upper = bounds.upper;
  }

  get mayHaveNull(): boolean {
    // Writers differ on whether a member of a null struct is counted as null.
    return this.count("nullCounts") !== 0n || this.placed.ancestors.some(({ required }) => !required);
  }

  get mayHaveNaN(): boolean {
    if (!isFloating(this.placed.field.type)) return false;
    return this.count("nanCounts") !== 0n && !this.isAll(this.count("nullCounts"));
  }

  get mayHaveValues(): boolean {
    return !this.isAll((this.count("nullCounts") ?? 0n) + (this.count("nanCounts") ?? 0n));
  }

  private count(name: "valueCounts" | "nullCounts" | "nanCounts"): bigint | undefined {
    return this.metrics[name].get(this.placed.field.id);
  }

  private isAll(count: bigint | undefined): boolean {
    const values = this.count("valueCounts");
    return values !== undefined && values > 0n && count === values;
  }
}

/** What a file's statistics say of one field of `fields`. */
export function fieldRange(
  metrics: MetricLookups,
  fields: readonly Field[],
  fieldId: number,
): FieldRange | undefined {
  const placed = fieldById(fields, fieldId);
  if (placed === undefined) return undefined;
  const { mayHaveNull, mayHaveNaN, mayHaveValues, lower, upper } = new ColumnRange(metrics, placed);
  return { mayHaveNull, mayHaveNaN, mayHaveValues, lower, upper };
}

export interface Pruner {
  readonly keepsManifest: (manifest: Manifest) => boolean;
  readonly keepsPartition: (file: Pick<ContentFile, "specId" | "partition">) => boolean;
  readonly keepsColumns: (file: Pick<ContentFile, "metrics">) => boolean;
}

/** `fields` is the schema that the filter was bound to. */
export function prunerFor(metadata: Metadata, fields: readonly Field[], filter: Predicate): Pruner {
  const projectOnto = (spec: PartitionSpec): Predicate =>
    mapTests(filter, (sourceId, test) => {
      const source = fieldById(fields, sourceId)?.field.type;
      const derived = spec.fields.filter((field) => field.sourceId === sourceId);
      return source === undefined ? ANY_ROW : allOf(derived.map((field) => project(test, field, source)));
    });
  const projections = new Map(
    metadata.specs.map((spec) => [spec.id, { spec, predicate: projectOnto(spec) }]),
  );

  function matchesPartitions(
    specId: number,
    rangeAt: (index: number, field: PartitionField) => FieldRange | undefined,
  ): boolean {
    const projection = projections.get(specId);
    if (projection === undefined) return true;
    return mightMatch(projection.predicate, (fieldId) => {
      const index = projection.spec.fields.findIndex(({ id }) => id === fieldId);
      const field = projection.spec.fields[index];
      return field && rangeAt(index, field);
    });
  }

  return {
    keepsManifest: ({ specId, partitions }) =>
      partitions?.length !== projections.get(specId)?.spec.fields.length ||
      matchesPartitions(specId, (index, field) => {
        const summary = partitions?.[index];
        return summary && summaryRange(summary, partitionFieldType(metadata, field));
      }),

    keepsPartition: ({ specId, partition }) =>
      matchesPartitions(specId, (index) => rangeOfValue(partition[index] ?? null)),

    keepsColumns(file) {
      if (isAnyRow(filter)) return true;
      const metrics = file.metrics("lookups");
      // Consecutive tests are usually on the same field, so its range is reused.
      let last: ColumnRange | undefined;
      return mightMatch(filter, (fieldId) => {
        const placed = fieldById(fields, fieldId);
        if (last?.placed !== placed) last = placed && new ColumnRange(metrics, placed);
        return last;
      });
    },
  };
}

/** Caches a pruner for each filter, for callers that test many files against several filters. */
export function prunersFor(metadata: Metadata, fields: readonly Field[]): (filter: Predicate) => Pruner {
  return memoized((filter: Predicate) => prunerFor(metadata, fields, filter));
}
