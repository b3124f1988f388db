// Reading one version's files in another version's columns, when a table has been replaced in between.
import { type DataType, type Field, type ResolvedField, allFields, fieldById } from "../../model/schema";

/** Each kind's values can be read as any kind after it in its row. */
const WIDENINGS: readonly (readonly DataType["kind"][])[] = [
  ["byte", "short", "int", "long", "decimal"],
  ["byte", "short", "int", "double"],
  ["float", "double"],
  ["date", "timestamp"],
  ["date", "timestamp_ns"],
];

const DIGITS: Partial<Record<DataType["kind"], number>> = { byte: 3, short: 5, int: 10, long: 19 };

/** Whether `wanted` can hold every value of `own`. */
export function canHold(wanted: DataType, own: DataType): boolean {
  if (wanted.kind === "decimal") {
    const [whole, scale] =
      own.kind === "decimal" ? [own.precision - own.scale, own.scale] : [DIGITS[own.kind], 0];
    if (whole !== undefined) return whole <= wanted.precision - wanted.scale && scale <= wanted.scale;
  }
  return (
    own.kind === wanted.kind ||
    own.kind === "unknown" ||
    WIDENINGS.some((row) => row.includes(own.kind) && row.indexOf(own.kind) < row.indexOf(wanted.kind))
  );
}

/** The fields of `own` whose values the field of the same id in `wanted` cannot hold. */
export function retypedFields(own: readonly Field[], wanted: readonly Field[]): ResolvedField[] {
  if (own === wanted) return [];
  return allFields(own).filter(({ field }) => {
    const other = fieldById(wanted, field.id)?.field;
    return other !== undefined && !canHold(other.type, field.type);
  });
}
