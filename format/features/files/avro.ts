// An Avro file's sections: a data file, a manifest or a manifest list.
import { DecodeError, decoding, problemOf, mandatory, unsupported } from "../../base/errors";
import {
  type Json,
  type JsonObject,
  asObjects,
  asString,
  isArray,
  isObject,
  numberDigits,
  parseJson,
} from "../../base/json";
import { ensureWithin } from "../../base/limits";
import type { AvroHeader } from "../../codec/avro/framing";
import { compileAvroSchema } from "../../codec/avro/schema";
import { textOrHex } from "../../codec/text";
import type { Field } from "../../model/schema";
import type { FileSource } from "../../storage/storage";
import { avroRecords, readAvroHeader } from "./avro-blocks";
import { type FileContents, ROWS, SCHEMA, type SectionLines } from "./data-file";
import { BOOLEAN, INT, type Line, STRING, linesOf, listing, metadataSection } from "./listing";

const SCHEMA_COLUMNS = {
  name: STRING,
  field_id: INT,
  avro_type: STRING,
  logical_type: STRING,
  nullable: BOOLEAN,
  doc: STRING,
};

/** Iceberg's own files, by the name of their record. */
const ICEBERG_RECORDS = new Map([
  ["manifest_entry", "Iceberg manifest"],
  ["manifest_file", "Iceberg manifest list"],
]);

interface Member {
  readonly name: string;
  readonly id?: Json;
  readonly type?: Json;
  readonly doc?: Json;
}

function asSchema(type: Json | undefined): JsonObject {
  if (!isObject(type)) return { type: asString(type, "an Avro type") };
  return isObject(type.type) ? asSchema(type.type) : type;
}

function avroTypeText({ type, size }: JsonObject): string {
  return type === "fixed" ? `fixed[${numberDigits(size) ?? "?"}]` : asString(type, "an Avro type");
}

function logicalTypeText({ logicalType, precision, scale, ...rest }: JsonObject): string[] {
  if (typeof logicalType !== "string") return [];
  if (logicalType === "decimal")
    return [`decimal(${numberDigits(precision) ?? "?"}, ${numberDigits(scale) ?? 0})`];
  return [rest["adjust-to-utc"] === true ? `${logicalType} (UTC)` : logicalType];
}

function membersOf(schema: JsonObject): Member[] {
  switch (schema.type) {
    case "record":
      return asObjects(schema.fields, "a record's fields").map(({ name, type, doc, ...rest }) => ({
        name: asString(name, "a field's name"),
        id: rest["field-id"],
        type,
        doc,
      }));
    case "array":
      // Iceberg stores a map whose keys are not strings as an array of pairs.
      return schema.logicalType === "map" && isObject(schema.items)
        ? membersOf(schema.items)
        : [{ name: "element", id: schema["element-id"], type: schema.items }];
    case "map":
      return [
        { name: "key", id: schema["key-id"], type: "string" },
        { name: "value", id: schema["value-id"], type: schema.values },
      ];
    default:
      return [];
  }
}

/** From the schema's own JSON, so that it shows even what cannot be read as rows. */
function schemaLines(parent: JsonObject, prefix = "", depth = 0): Line[] {
  ensureWithin("schemaDepth", depth - 1);
  return membersOf(parent).flatMap(({ name, id, type, doc }) => {
    const branches = (isArray(type) ? type : [type]).map(asSchema);
    const others = branches.filter((branch) => branch.type !== "null");
    const line = [
      prefix + name,
      typeof id === "number" ? id : null,
      others.map(avroTypeText).join(" | ") || "null",
      others.flatMap(logicalTypeText).join(" | ") || null,
      others.length < branches.length,
      typeof doc === "string" ? doc : null,
    ];
    return [line, ...others.flatMap((branch) => schemaLines(branch, `${prefix}${name}.`, depth + 1))];
  });
}

function fieldsOf(schema: Json): readonly Field[] {
  const { type } = compileAvroSchema(schema);
  if (type.kind !== "struct" || type.fields.length === 0) throw new DecodeError("it does not hold records");
  return type.fields;
}

function rowsOf(source: FileSource, header: AvroHeader, schema: Json): SectionLines {
  const records = avroRecords(source, header);
  try {
    return linesOf({ ...records, fields: fieldsOf(schema) });
  } catch (error) {
    const refusal = unsupported(
      `The rows of ${source.location} cannot be shown as a table: ${problemOf(error, source.location)}.`,
      "Read them with an Avro library. The file's schema and metadata can still be viewed.",
    );
    return { count: (_filter, signal) => records.count(signal), page: () => Promise.reject(refusal) };
  }
}

export async function openAvroFile(source: FileSource): Promise<FileContents> {
  const header = await readAvroHeader(source);
  const entries = new Map([...header.entries].map(([key, bytes]) => [key, textOrHex(bytes)]));
  const { schema, lines } = decoding(source.location, () => {
    const schema = parseJson(mandatory(entries.get("avro.schema"), "its schema"));
    return { schema, lines: isObject(schema) ? schemaLines(schema) : [] };
  });
  const codec = entries.get("avro.codec") ?? "null";
  const role =
    isObject(schema) && typeof schema.name === "string" ? ICEBERG_RECORDS.get(schema.name) : undefined;
  return {
    kind: "avro",
    highlights: [codec === "null" ? "uncompressed" : codec, ...(role === undefined ? [] : [role])],
    sections: [
      {
        ...ROWS,
        note:
          role === undefined
            ? ROWS.note
            : "Entries are as stored. Inherited ids and sequence numbers are null.",
        ...rowsOf(source, header, schema),
      },
      { ...SCHEMA, ...listing(SCHEMA_COLUMNS, lines, (line) => line) },
      metadataSection(
        [
          ["size in bytes", String(source.size)],
          ["codec", codec],
        ],
        entries,
      ),
    ],
  };
}
