// What a misspelt type or transform was meant to be. Earlier metadata decides where it can, and the spelling otherwise.
import { stringOf } from "../../../codec/json/node";
import { certainSpelling, withParameters } from "../../../common/lint/corrections";
import { type DataType, SIMPLE_KINDS, isNested, typeText } from "../../../model/schema";
import { hasTooManyDigits, isPromotion, parseLeafType } from "../../metadata/types";
import type { IcebergDocument } from "./document";
import type { TransformEntry } from "./layout";
import type { FieldEntry, SchemaEntry } from "./schemas";

export const TYPE_NAMES = SIMPLE_KINDS.filter((kind) => parseLeafType(kind));

/** What SQL calls the types that Iceberg names otherwise. */
export const SQL_NAMES: ReadonlyMap<string, string> = new Map([
  ["byte", "int"],
  ["short", "int"],
  ["integer", "int"],
  ["smallint", "int"],
  ["tinyint", "int"],
  ["bigint", "long"],
  ["real", "float"],
  ["bool", "boolean"],
  ["varchar", "string"],
  ["text", "string"],
  ["timestamp_ntz", "timestamp"],
]);

/** The kinds that a later schema may have promoted. */
const PROMOTABLE = ["int", "float", "decimal", "date", "unknown"];

function spelledType(word: string): string | undefined {
  const sized = withParameters(word, ["decimal", "fixed", "varchar"]);
  if (sized === undefined) return SQL_NAMES.get(word.toLowerCase()) ?? certainSpelling(word, TYPE_NAMES);
  const numbers = sized.numbers.join(", ");
  return SQL_NAMES.get(sized.name) ?? (sized.name === "fixed" ? `fixed[${numbers}]` : `decimal(${numbers})`);
}

/** The field's type in the latest schema, up to its own, that gives it a valid one. */
function knownType(
  { everySchema, earlier }: IcebergDocument,
  schema: SchemaEntry,
  { id }: FieldEntry,
): { readonly type: DataType; readonly isSameSchema: boolean } | undefined {
  const idOf = (each: SchemaEntry): number => each.id?.value ?? NaN;
  return [...everySchema, ...(earlier?.everySchema ?? [])]
    .filter((each) => idOf(each) <= idOf(schema))
    .sort((left, right) => idOf(right) - idOf(left))
    .flatMap((each) => {
      const type = id && each.fields.byId.get(id.value)?.type;
      return type === undefined ? [] : [{ type, isSameSchema: idOf(each) === idOf(schema) }];
    })[0];
}

export function intendedType(
  document: IcebergDocument,
  schema: SchemaEntry,
  field: FieldEntry,
  word: string,
): string | undefined {
  const name = spelledType(word);
  const parsed = name === undefined ? undefined : parseLeafType(name);
  const spelled = parsed && !hasTooManyDigits(parsed) ? parsed : undefined;
  const known = knownType(document, schema, field);
  if (known === undefined) return spelled && typeText(spelled);
  if (isNested(known.type)) return undefined;
  // A schema never changes once it is committed.
  if (known.isSameSchema) return typeText(known.type);
  if (spelled === undefined) return PROMOTABLE.includes(known.type.kind) ? undefined : typeText(known.type);
  // REPLACE TABLE can give a column any type, so a spelling that contradicts the earlier schema leaves it open.
  const isSame = typeText(spelled) === typeText(known.type);
  return isSame || isPromotion(known.type, spelled, document.version ?? 1) ? typeText(spelled) : undefined;
}

export function intendedNestedKind(word: string): string | undefined {
  return word.toLowerCase() === "array" ? "list" : certainSpelling(word, ["struct", "list", "map"]);
}

export function spelledTransform(word: string): string | undefined {
  const sized = withParameters(word, ["bucket", "truncate"]);
  if (sized === undefined) return certainSpelling(word, ["identity", "year", "month", "day", "hour", "void"]);
  return sized.numbers.length === 1 ? `${sized.name}[${sized.numbers.join()}]` : undefined;
}

/** A key's value in the same field of the earlier file. A spec or an order never changes once it is committed. */
export function earlierValue(
  document: IcebergDocument,
  term: TransformEntry,
  key: string,
): string | undefined {
  for (const list of ["specs", "orders"] as const) {
    for (const { id, terms } of document[list].items) {
      const index = terms.findIndex((each) => each === term);
      const twin = id && document.earlier?.[list].byId.get(id.value)?.terms[index];
      if (twin !== undefined) return stringOf(twin.node.members.get(key))?.value;
    }
  }
  return undefined;
}
