// Delta calls every kind of text a string, and says in a column's metadata if it is `CHAR(n)` or has a collation.
import { type JsonObject, isObject } from "../../base/json";
import { type DataType, type Field, leafFields, mapChildren, mapFields } from "../../model/schema";

/** Each text type in a type as Spark spells it, such as `struct<code:char(2),tags:array<string>>`. */
const TEXT_TYPE = /(?<=^|[<:,] ?)(?:string|varchar\(\d+\)|char\((\d+)\))(?: collate \w+)?(?=$|[>,])/gi;

function withPadding(field: Field, declared: string): Field {
  const lengths = [...declared.matchAll(TEXT_TYPE)].map(([, length]) => length);
  const texts = leafFields([field]).filter((leaf) => leaf.field.type.kind === "string");
  if (lengths.length !== texts.length) return field;
  const [padded = field] = mapFields([field], (part) => {
    if (part.type.kind !== "string") return part;
    const length = lengths.shift();
    return length === undefined ? part : { ...part, type: { ...part.type, paddedLength: Number(length) } };
  });
  return padded;
}

/** `collations` are by path, as in `tags.element`. A struct's members have metadata of their own. */
function withCollations(type: DataType, path: string, collations: JsonObject): DataType {
  if (type.kind === "list" || type.kind === "map")
    return mapChildren(type, (part) => ({
      ...part,
      type: withCollations(part.type, `${path}.${part.name}`, collations),
    }));
  // A path starts with the name that the column had when it was given its collation.
  const collation = Object.entries(collations).find(([key]) => key.endsWith(path))?.[1];
  if (type.kind !== "string" || typeof collation !== "string" || /\bUTF8_BINARY$/i.test(collation))
    return type;
  return { ...type, collation };
}

export function withTextTypes(field: Field, metadata: JsonObject): Field {
  const { __CHAR_VARCHAR_TYPE_STRING: declared = field.native?.type, __COLLATIONS: collations } = metadata;
  const padded =
    typeof declared === "string" && /\bchar\(/i.test(declared) ? withPadding(field, declared) : field;
  return isObject(collations) ? { ...padded, type: withCollations(padded.type, "", collations) } : padded;
}
