// A file's column statistics, and a manifest's partition ranges, decoded for people.
import { DELETED_PATH, DELETED_POSITION } from "../../model/scan";
import { nameOf } from "../../model/schema";
import { asBuffer, scalarText } from "../../model/value";
import type { ContentFile, Manifest } from "../manifests/model";
import { type Metadata, lastKnownField } from "../metadata/metadata";
import { partitionFieldType } from "../metadata/partitioning";
import { partitionValueText } from "../metadata/transforms";
import { decodeBound } from "../metadata/values";

export interface ReadableStatistics {
  readonly fieldId: number;
  readonly name: string;
  readonly sizeBytes?: bigint;
  readonly values?: bigint;
  readonly nulls?: bigint;
  readonly nans?: bigint;
  readonly lower?: string;
  readonly upper?: string;
}

const RESERVED = new Map([DELETED_PATH, DELETED_POSITION].map((field) => [field.id, field]));

function hexText(bytes: Uint8Array): string {
  return `0x${asBuffer(bytes).toString("hex")}`;
}

export function readableStatistics(metadata: Metadata, file: ContentFile): ReadableStatistics[] {
  const { columnSizes, valueCounts, nullCounts, nanCounts, lowerBounds, upperBounds } = file.metrics();
  const maps = [columnSizes, valueCounts, nullCounts, nanCounts, lowerBounds, upperBounds];
  const ids = new Set(maps.flatMap((map) => [...map.keys()]));
  return [...ids]
    .sort((left, right) => left - right)
    .map((fieldId) => {
      const placed = lastKnownField(metadata, fieldId);
      const name =
        placed === undefined ? (RESERVED.get(fieldId)?.name ?? `field ${fieldId}`) : nameOf(placed);
      const type = (placed?.field ?? RESERVED.get(fieldId))?.type;
      const boundText = (bytes: Uint8Array | undefined): string | undefined => {
        const value = bytes && type && decodeBound(type, bytes);
        return type === undefined || value === undefined ? bytes && hexText(bytes) : scalarText(type, value);
      };
      return {
        fieldId,
        name,
        sizeBytes: columnSizes.get(fieldId),
        values: valueCounts.get(fieldId),
        nulls: nullCounts.get(fieldId),
        nans: nanCounts.get(fieldId),
        lower: boundText(lowerBounds.get(fieldId)),
        upper: boundText(upperBounds.get(fieldId)),
      };
    });
}

interface ReadableRange {
  readonly name: string;
  readonly containsNull: boolean;
  readonly containsNaN?: boolean;
  readonly lower?: string;
  readonly upper?: string;
}

export function readableRanges(metadata: Metadata, { specId, partitions = [] }: Manifest): ReadableRange[] {
  const fields = metadata.specs.find(({ id }) => id === specId)?.fields ?? [];
  return partitions.map(({ lower, upper, ...flags }, index) => {
    const field = fields[index];
    const boundText = (bytes: Uint8Array | undefined): string | undefined => {
      if (bytes === undefined || field === undefined) return bytes && hexText(bytes);
      const type = partitionFieldType(metadata, field);
      const value = decodeBound(type, bytes);
      return value === undefined ? hexText(bytes) : partitionValueText(field.transform, type, value);
    };
    const name = field?.name ?? `field ${index}`;
    return { name, ...flags, lower: boundText(lower), upper: boundText(upper) };
  });
}

export function rangeText({ lower, upper }: Pick<ReadableRange, "lower" | "upper">): string | undefined {
  return lower === upper ? lower : `${lower ?? "?"} … ${upper ?? "?"}`;
}
