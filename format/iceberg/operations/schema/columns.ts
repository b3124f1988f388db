// What one column may be: its type, the types that it may become, and its defaults.
import { invalid, present } from "../../../base/errors";
import { fieldFromDefinition } from "../../../common/schema/edits";
import { storageRefusal } from "../../../model/storable";
import type { ColumnDefinition, Operation } from "../../../model/operation";
import {
  type DataType,
  type Field,
  type ResolvedField,
  type Scalar,
  allFields,
  isNested,
  nameOf,
  typeText,
} from "../../../model/schema";
import { isComposite } from "../../../model/value";
import { isInRange, parseLiteral } from "../../../sql/literals";
import type { Metadata, PartitionField } from "../../metadata/metadata";
import { sourceTermText } from "../../metadata/partitioning";
import { asIcebergType, isPromotion, needsV3 } from "../../metadata/types";
import { decodeBound, encodeBound, scalarToJson } from "../../metadata/values";
import { ensureV3 } from "./upgrade";

const DEFAULT_KEYS = { initialDefault: "initial-default", writeDefault: "write-default" } as const;
type DefaultKind = keyof typeof DEFAULT_KEYS;

const NULL_ONLY = ["unknown", "variant", "geometry", "geography"];

export function withDefault(field: Field, kind: DefaultKind, value: Scalar | null): Field {
  const json = value === null ? undefined : scalarToJson(field.type, value);
  return { ...field, [kind]: value ?? undefined, native: { ...field.native, [DEFAULT_KEYS[kind]]: json } };
}

/** Null is every optional column's default already, and so needs no v3. */
export function defaultValue(
  formatVersion: number,
  { name, type, required }: Field,
  sql: string,
  change: Operation,
): Scalar | null {
  if (!/^\s*null\s*$/i.test(sql) && (isNested(type) || NULL_ONLY.includes(type.kind))) {
    throw invalid(
      `${name} is ${typeText(type)}, and its default can only be NULL.`,
      type.kind === "struct" ? "Give each of its fields a default instead." : "Leave out DEFAULT.",
    );
  }
  const value = parseLiteral(sql, type, name);
  if (value !== null) ensureV3(formatVersion, "A default value needs", change);
  else if (required) throw invalid(`${name} is required, so its default cannot be NULL.`, "Give it a value.");
  return value;
}

/** The new field has no ids yet. Only a column that joins existing rows has an initial default. */
export function icebergField(formatVersion: number, column: ColumnDefinition, change: Operation): Field {
  const declared = fieldFromDefinition(column);
  for (const placed of allFields([declared])) {
    const { type, required } = placed.field;
    if (needsV3(type)) ensureV3(formatVersion, `${nameOf(placed)} is ${typeText(type)}, which needs`, change);
    if (type.kind === "unknown" && required)
      throw invalid(
        `${nameOf(placed)} is unknown, and so always null.`,
        "Leave it optional, or give it a type.",
      );
  }
  const field = { ...declared, type: asIcebergType(declared.type) };
  if (column.default === undefined) return field;
  const value = defaultValue(formatVersion, field, column.default, change);
  const defaulted = change.kind === "create-table" ? field : withDefault(field, "initialDefault", value);
  return withDefault(defaulted, "writeDefault", value);
}

/** Says so if Lakescope could not write the rows of a table with these fields. */
export function typeWarnings(fields: readonly Field[]): string[] {
  const refusal = storageRefusal(fields);
  return refusal === undefined ? [] : [refusal.message];
}

/** A field of any spec whose values would change if this date became a timestamp. */
export function partitionFieldBlocking({ specs }: Metadata, { id, type }: Field): PartitionField | undefined {
  return specs
    .flatMap(({ fields }) => fields)
    .find(
      ({ sourceId, transform }) =>
        type.kind === "date" && sourceId === id && !["year", "month", "day", "void"].includes(transform.kind),
    );
}

/** The field with its defaults converted to `type`, which must be a promotion in v3. */
export function promoted(
  metadata: Metadata,
  target: ResolvedField,
  type: DataType,
  change: Operation,
): Field {
  const { field } = target;
  const what = `${nameOf(target)} cannot change from ${typeText(field.type)} to ${typeText(type)}`;
  const blocking = partitionFieldBlocking(metadata, field);
  if (blocking !== undefined) {
    throw invalid(
      `${what}, because the table is or was partitioned by ${sourceTermText(metadata, blocking)}.`,
      "Its partition values would change. Add a new column instead.",
    );
  }
  if (!isPromotion(field.type, type, metadata.formatVersion))
    ensureV3(metadata.formatVersion, `Changing a date to ${typeText(type)} needs`, change);

  return (["initialDefault", "writeDefault"] as const).reduce<Field>(
    (widened, kind) => {
      const old = field[kind] ?? null;
      if (old === null || isComposite(old)) return widened;
      // The decoder of bounds already converts a value across a promotion, so the default goes through it.
      const value = present(decodeBound(type, encodeBound(field.type, old)), "a promoted default");
      if (isInRange(type, value)) return withDefault(widened, kind, value);
      throw invalid(`${what}, which cannot hold its default.`, "Use TIMESTAMP_NTZ.");
    },
    { ...field, type },
  );
}
