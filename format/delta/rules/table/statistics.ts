import { type JsonObject, isObject } from "../../../base/json";
import { groupBy } from "../../../base/collections";
import { type PlacedField, allFields, isRepeated } from "../../../model/schema";
import { type Scalar, compareScalars } from "../../../model/value";
import type { TableMetadata } from "../../log/actions";
import { physicalName } from "../../log/schema";

/** Finds the columns that a file's statistics may speak of, without walking a wide schema once for each file. */
export function describedColumns(metadata: TableMetadata): (statistics: JsonObject) => PlacedField[] {
  const described = allFields(
    metadata.fields.filter((field) => !metadata.partitionFields.includes(field)),
  ).filter((placed) => placed.field.type.kind !== "struct" && !isRepeated(placed));
  const byTop = groupBy(described, ({ field, ancestors }) =>
    physicalName(ancestors[0] ?? field, metadata.mapping),
  );
  return ({ minValues, maxValues, nullCount }) => {
    const names = [minValues, maxValues, nullCount].flatMap((section) =>
      isObject(section) ? Object.keys(section) : [],
    );
    return [...new Set(names)].flatMap((name) => byTop.get(name) ?? []);
  };
}

/** `upper` is from `columnRange`, which for a string is the first text past all that start with the maximum. */
export function isAbove(value: Scalar, upper: Scalar): boolean {
  return compareScalars(value, upper) > (typeof upper === "string" ? -1 : 0);
}
