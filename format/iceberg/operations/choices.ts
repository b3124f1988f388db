// The changes that are legal for each column, so that pickers offer nothing else.
import type { Term } from "../../operation";
import {
  type DataType,
  type PlacedField,
  allFields,
  fieldById,
  pathOf,
  typeText,
  MAX_DECIMAL_PRECISION,
} from "../../schema";
import { hasSiblings, isInMapKey, isNamed } from "../../schema-edits";
import type { ColumnChoices, TableChoices } from "../../table";
import { KNOWN_PROPERTIES } from "../metadata/known-properties";
import type { Metadata, PartitionField } from "../metadata/metadata";
import { activeFields, sortOrderText, sourceTermText } from "../metadata/partitioning";
import { isSettable } from "./properties";
import { dropRefusal, holdsIdentifier } from "./schema";
import { transformsFor } from "./terms";

const COLUMN_TYPES = [
  "STRING",
  "INT",
  "BIGINT",
  "DOUBLE",
  "FLOAT",
  "DECIMAL(18, 2)",
  "BOOLEAN",
  "DATE",
  "TIMESTAMP",
  "TIMESTAMP_NTZ",
  "TIME",
  "UUID",
  "BINARY",
];

function widerTypes(type: DataType): string[] {
  if (type.kind === "int") return ["BIGINT"];
  if (type.kind === "float") return ["DOUBLE"];
  if (type.kind !== "decimal") return [];
  return Array.from(
    { length: MAX_DECIMAL_PRECISION - type.precision },
    (_, extra) => `DECIMAL(${type.precision + extra + 1}, ${type.scale})`,
  );
}

function columnChoices(metadata: Metadata, placed: PlacedField): ColumnChoices {
  const { field } = placed;
  const isChangeable = !isInMapKey(placed);
  return {
    path: pathOf(placed),
    type: typeText(field.type),
    required: field.required,
    comment: field.doc,
    isStruct: isChangeable && field.type.kind === "struct",
    isNamed: isChangeable && isNamed(placed),
    canDrop:
      isChangeable &&
      isNamed(placed) &&
      hasSiblings(metadata.schema.fields, placed) &&
      dropRefusal(metadata, placed) === undefined,
    canMakeOptional: isChangeable && field.required && !holdsIdentifier(metadata, placed),
    widerTypes: isChangeable ? widerTypes(field.type) : [],
    transforms: transformsFor(placed),
  };
}

/** A field that no term can spell goes by its name. */
function termOf({ schema }: Metadata, { name, sourceId, transform }: PartitionField): Term {
  const source = fieldById(schema.fields, sourceId);
  if (source === undefined || transform.kind === "unknown") return { column: [name], transform: "identity" };
  return {
    column: pathOf(source),
    transform: transform.kind,
    size: "size" in transform ? transform.size : undefined,
  };
}

export function choicesOf(metadata: Metadata): TableChoices {
  return {
    columns: allFields(metadata.schema.fields).map((placed) => columnChoices(metadata, placed)),
    columnTypes: COLUMN_TYPES,
    partitioning: activeFields(metadata.spec).map((field) => ({
      name: field.name,
      text: sourceTermText(metadata, field),
      term: termOf(metadata, field),
    })),
    sortOrder: sortOrderText(metadata, metadata.sortOrder),
    constraints: [],
    properties: [...metadata.properties],
    knownProperties: KNOWN_PROPERTIES.filter(({ key }) => isSettable(key)).map(({ key, description }) => ({
      key,
      description,
    })),
  };
}
