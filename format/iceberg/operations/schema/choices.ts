import { COMMON_TYPES, columnChoices } from "../../../common/schema/choices";
import type { Term } from "../../../model/operation";
import { type Field, MAX_DECIMAL_PRECISION, fieldById, pathOf } from "../../../model/schema";
import type { TableChoices } from "../../../model/table-choices";
import { KNOWN_PROPERTIES } from "../../metadata/known-properties";
import type { Metadata, PartitionField } from "../../metadata/metadata";
import { activeFields, sortOrderText, sourceTermText } from "../../metadata/partitioning";
import { partitionFieldBlocking } from "./columns";
import { isSettable } from "./properties";
import { dropRefusal, identifierRefusal } from "./schema";
import { transformsFor } from "./terms";

const V3_TYPES = ["TIMESTAMP_NS", "TIMESTAMPTZ_NS", "VARIANT", "GEOMETRY"];

function columnTypes({ formatVersion }: Metadata): string[] {
  return [...COMMON_TYPES, "TIME", "UUID", ...(formatVersion >= 3 ? V3_TYPES : [])];
}

function widerTypes(metadata: Metadata, field: Field): string[] {
  const { type } = field;
  if (type.kind === "unknown") return columnTypes(metadata);
  if (type.kind === "date" && metadata.formatVersion >= 3)
    return partitionFieldBlocking(metadata, field) === undefined ? ["TIMESTAMP_NTZ", "TIMESTAMP_NS"] : [];
  if (type.kind === "int") return ["BIGINT"];
  if (type.kind === "float") return ["DOUBLE"];
  if (type.kind !== "decimal") return [];
  return Array.from(
    { length: MAX_DECIMAL_PRECISION - type.precision },
    (_, extra) => `DECIMAL(${type.precision + extra + 1}, ${type.scale})`,
  );
}

/** A field whose source column or transform is unknown is given by its own name. */
function termOf({ schema }: Metadata, { name, sourceId, transform }: Omit<PartitionField, "id">): Term {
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
    columns: columnChoices(metadata.schema.fields, (placed) => ({
      canDrop: dropRefusal(metadata, placed) === undefined,
      canMakeOptional: identifierRefusal(metadata, placed) === undefined,
      widerTypes: widerTypes(metadata, placed.field),
      transforms: transformsFor(placed),
    })),
    columnTypes: columnTypes(metadata),
    partitioning: activeFields(metadata.spec).map((field) => ({
      name: field.name,
      text: sourceTermText(metadata, field),
      term: termOf(metadata, field),
    })),
    sortOrder: sortOrderText(metadata, metadata.sortOrder),
    sortFields: metadata.sortOrder.fields.map(({ descending, nullsFirst, ...field }) => ({
      ...termOf(metadata, { ...field, name: sourceTermText(metadata, { ...field, descending, nullsFirst }) }),
      descending,
      nullsFirst,
    })),
    identifierFields: metadata.schema.identifierIds
      .flatMap((id) => fieldById(metadata.schema.fields, id) ?? [])
      .map(pathOf),
    constraints: [],
    properties: [...metadata.properties],
    knownProperties: KNOWN_PROPERTIES.filter(({ key }) => isSettable(key)).map(({ key, description }) => ({
      key,
      description,
    })),
  };
}
