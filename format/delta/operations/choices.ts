// The changes that are legal for each column, so that pickers offer nothing else.
import { type DataType, type PlacedField, allFields, pathOf, typeText } from "../../schema";
import { hasSiblings, isInMapKey, isNamed } from "../../schema-edits";
import { parseType } from "../../sql/types";
import type { ColumnChoices, TableChoices } from "../../table";
import type { TableMetadata } from "../log/actions";
import { canPartitionBy } from "./definition";
import { KNOWN_PROPERTIES } from "./properties";
import { CONSTRAINT_PREFIX, constraintsOf, ruleUsing } from "./row-rules";
import { dropRefusal, isWidening } from "./schema";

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
  "SMALLINT",
  "TINYINT",
  "BINARY",
];

function widerTypes(type: DataType): string[] {
  const scale = type.kind === "decimal" ? type.scale : 0;
  const decimals = [18, 28, 38]
    .filter((precision) => precision >= scale)
    .map((precision) => `DECIMAL(${precision}, ${scale})`);
  return ["SMALLINT", "INT", "BIGINT", "DOUBLE", ...decimals, "TIMESTAMP_NTZ"].filter((name) =>
    isWidening(type, parseType(name)),
  );
}

function columnChoices(metadata: TableMetadata, placed: PlacedField): ColumnChoices {
  const { field, ancestors } = placed;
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
      hasSiblings(metadata.fields, placed) &&
      dropRefusal(metadata, placed) === undefined,
    canMakeOptional: isChangeable && field.required,
    widerTypes: isChangeable && ruleUsing(metadata, placed) === undefined ? widerTypes(field.type) : [],
    transforms: ancestors.length === 0 && canPartitionBy(field) ? ["identity"] : [],
  };
}

export function choicesOf(metadata: TableMetadata): TableChoices {
  return {
    columns: allFields(metadata.fields).map((placed) => columnChoices(metadata, placed)),
    columnTypes: COLUMN_TYPES,
    partitioning: metadata.partitionFields.map(({ name }) => ({
      name,
      text: name,
      term: { column: [name], transform: "identity" },
    })),
    sortOrder: "",
    constraints: constraintsOf(metadata),
    properties: [...metadata.configuration].filter(([key]) => !key.startsWith(CONSTRAINT_PREFIX)),
    knownProperties: KNOWN_PROPERTIES.map(({ key, description }) => ({ key, description })),
  };
}
