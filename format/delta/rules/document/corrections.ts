// What a misspelt type in a schema was meant to be, going by its spelling.
import { type JsonNode, type Located, stringOf } from "../../../codec/json/node";
import { certainSpelling, withParameters } from "../../../common/lint/corrections";
import { TYPE_NAMES, leafTypeNamed } from "../../log/schema";
import { memberOf } from "./document";

const NESTED_KINDS = ["struct", "array", "map", "udt"];

/** What SQL and Iceberg call the types that Delta names otherwise. */
const OTHER_NAMES: ReadonlyMap<string, string> = new Map([
  ["tinyint", "byte"],
  ["smallint", "short"],
  ["int", "integer"],
  ["bigint", "long"],
  ["real", "float"],
  ["bool", "boolean"],
  ["text", "string"],
  ["bytes", "binary"],
  ["timestamptz", "timestamp"],
  ["timestamp_ltz", "timestamp"],
]);

interface MisspeltType {
  readonly written: Located<string>;
  /** Undefined if the spelling does not make it certain. */
  readonly spelled: string | undefined;
}

function spelledLeaf(word: string): string | undefined {
  const sized = withParameters(word, ["decimal"]);
  const name = sized
    ? `decimal(${sized.numbers.join()})`
    : (OTHER_NAMES.get(word.toLowerCase()) ?? certainSpelling(word, [...TYPE_NAMES.keys()]));
  return name !== undefined && leafTypeNamed(name) !== undefined ? name : undefined;
}

/** Undefined for a type whose name is one of Delta's. */
export function misspeltType(type: JsonNode): MisspeltType | undefined {
  const isLeaf = type.kind === "string";
  const written = stringOf(isLeaf ? type : memberOf(type, "type"));
  if (written === undefined) return undefined;
  const { value } = written;
  if (isLeaf)
    return leafTypeNamed(value) === undefined ? { written, spelled: spelledLeaf(value) } : undefined;
  if (NESTED_KINDS.includes(value)) return undefined;
  return { written, spelled: value === "list" ? "array" : certainSpelling(value, NESTED_KINDS) };
}
