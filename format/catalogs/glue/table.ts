// What Glue stores about an Iceberg table. An update replaces the whole entry, so it sends back all that was there.
import type { Column, Table, TableInput } from "@aws-sdk/client-glue";
import type { DataType } from "../../model/schema";
import type { Metadata } from "../../iceberg/metadata/metadata";
import type { MetadataLocations } from "../catalog";

const LONGEST_COMMENT = 255;

export function locationsOf(table: Table | undefined): MetadataLocations | undefined {
  const {
    table_type: type,
    metadata_location: current,
    previous_metadata_location: previous,
  } = table?.Parameters ?? {};
  return type?.toUpperCase() === "ICEBERG" && current !== undefined ? { current, previous } : undefined;
}

/** Glue's columns serve display and permissions only. Engines read the types from the metadata. */
function hiveType(type: DataType): string {
  switch (type.kind) {
    case "struct":
      return `struct<${type.fields.map((field) => `${field.name}:${hiveType(field.type)}`).join()}>`;
    case "list":
      return `array<${hiveType(type.element.type)}>`;
    case "map":
      return `map<${hiveType(type.key.type)},${hiveType(type.value.type)}>`;
    case "decimal":
      return `decimal(${type.precision},${type.scale})`;
    case "long":
      return "bigint";
    case "time":
    case "uuid":
      return "string";
    case "fixed":
      return "binary";
    default:
      return type.kind.startsWith("timestamp") ? "timestamp" : type.kind;
  }
}

/** Columns of earlier schemas stay, marked as not current, since permissions on old snapshots use their names. */
function columnsOf({ schema }: Metadata, stored: readonly Column[]): Column[] {
  const named = (name: string): Column | undefined =>
    stored.find(({ Name }) => Name?.toLowerCase() === name.toLowerCase());
  const current = schema.fields.map(({ id, name, type, required, doc }) => ({
    ...named(name),
    Name: name,
    Type: hiveType(type),
    Comment: doc
      ? Array.from(doc.replace(/\s+/g, " ")).slice(0, LONGEST_COMMENT).join("")
      : named(name)?.Comment,
    Parameters: {
      ...named(name)?.Parameters,
      "iceberg.field.id": String(id),
      "iceberg.field.optional": String(!required),
      "iceberg.field.current": "true",
    },
  }));
  const kept = new Set(schema.fields.map(({ name }) => named(name)));
  const past = stored
    .filter((column) => !kept.has(column))
    .map((column) => ({ ...column, Parameters: { ...column.Parameters, "iceberg.field.current": "false" } }));
  return [...current, ...past];
}

/** The part of a stored table that can be written. */
export function inputOf(table: Table): TableInput {
  const { Name, Description, Owner, LastAccessTime, LastAnalyzedTime, Retention, TableType } = table;
  const { StorageDescriptor, PartitionKeys, Parameters, ViewOriginalText, ViewExpandedText } = table;
  return {
    ...{ Name, Description, Owner, LastAccessTime, LastAnalyzedTime, Retention, TableType },
    ...{ StorageDescriptor, PartitionKeys, Parameters, ViewOriginalText, ViewExpandedText },
  };
}

export function pointingTo(stored: TableInput, file: string, metadata: Metadata): TableInput {
  const previous = stored.Parameters?.metadata_location;
  return {
    ...stored,
    TableType: stored.TableType ?? "EXTERNAL_TABLE",
    Description: metadata.properties.get("comment") ?? stored.Description,
    StorageDescriptor: {
      ...stored.StorageDescriptor,
      Location: metadata.location,
      Columns: columnsOf(metadata, stored.StorageDescriptor?.Columns ?? []),
    },
    Parameters: {
      table_type: "ICEBERG",
      ...stored.Parameters,
      metadata_location: file,
      ...(previous !== undefined && { previous_metadata_location: previous }),
    },
  };
}
