// Functions of JSON text.
import { cast } from "../casts/cast";
import { schemaOf } from "../json/inference";
import { type JsonNode, type Malformed, readJson } from "../json/parse";
import { textAt, textSteps } from "../json/paths";
import { bareText } from "../json/print";
import { recordOf } from "../json/records";
import { parseSchema } from "../syntax/types";
import { notSpark, untranslated } from "../values/errors";
import { type Datum, type Typed, converted, literalOf } from "../values/typed";
import {
  INT,
  STRING,
  type SparkType,
  arrayOf,
  holds,
  isDatetime,
  isNested,
  isNumeric,
  typeName,
} from "../values/types";
import { type Call, type Functions, nativeFunction } from "./definition";
import { toJson } from "./to-json";
import { parsedVariant } from "./variants";

function documentOf(text: string): JsonNode | Malformed {
  return readJson(text, { singleQuotes: true, controlCharacters: true });
}

/** The path is nearly always the same for every row. */
let lastPath = { path: "$", steps: textSteps("$") };

function jsonAt(text: string, path: string): string | null {
  if (path !== lastPath.path) lastPath = { path, steps: textSteps(path) };
  const node = documentOf(text);
  return lastPath.steps === undefined || node.kind === "malformed"
    ? null
    : (textAt(node, lastPath.steps) ?? null);
}

/** One row. Of repeated keys, the last that is not null counts. */
function tupleOf(text: string | null, keys: readonly (string | null)[]): Datum {
  const node = documentOf(text ?? "");
  const entries = node.kind === "object" ? node.entries : [];
  const found = keys.map((wanted) =>
    entries.findLast(([key, value]) => key === wanted && value.kind !== "null"),
  );
  return [found.map((entry) => (entry === undefined ? null : bareText(entry[1])))];
}

function withTimesAsText(type: SparkType): SparkType {
  if (type.kind === "array") return arrayOf(withTimesAsText(type.element));
  if (type.kind === "map") return { ...type, value: withTimesAsText(type.value) };
  if (type.kind !== "struct") return isDatetime(type) ? STRING : type;
  return {
    ...type,
    members: type.members.map((member) => ({ ...member, type: withTimesAsText(member.type) })),
  };
}

function fromJson(call: Call, text: Typed, type: SparkType): Typed {
  if (type.kind === "variant") return parsedVariant(text, false, call);
  if (!isNested(type) || holds(type, (inner) => inner.kind === "map" && inner.key.kind !== "string"))
    throw notSpark(
      `from_json cannot give ${typeName(type)}.`,
      "Give a struct, an array, or a map whose keys are strings.",
    );
  const isRead = (inner: SparkType): boolean =>
    inner.kind === "struct"
      ? new Set(["_corrupt_record", ...inner.members.map(({ name }) => name.toLowerCase())]).size >
        inner.members.length
      : [isNested, isNumeric, isDatetime].some((has) => has(inner)) ||
        ["string", "boolean"].includes(inner.kind);
  if (holds(type, (inner) => !isRead(inner)))
    throw untranslated(`from_json with the schema ${typeName(type)}`);
  const compute = (json: string): Datum => recordOf(json, type);
  const record = call.native(
    { name: `from_json ${typeName(type)}`, gives: withTimesAsText(type), compute },
    text,
  );
  return { ...cast(record, type, call), inDuckDb: undefined };
}

export const JSON_TEXT: Functions = {
  get_json_object: nativeFunction("=string, =string", STRING, jsonAt),
  json_array_length: nativeFunction("=string", INT, (text: string) => {
    const node = documentOf(text);
    return node.kind === "array" ? node.items.length : null;
  }),
  json_object_keys: nativeFunction("=string", arrayOf(STRING), (text: string) => {
    const node = documentOf(text);
    return node.kind === "object" ? node.entries.map(([key]) => key) : null;
  }),
  json_tuple: {
    kind: "generator",
    takes: "=string, =string, =string...",
    translate(call, text, ...keys) {
      const members = keys.map((_, at) => ({ name: `c${at}`, type: STRING }));
      return call.native(
        { name: call.name, gives: arrayOf({ kind: "struct", members }), takesNulls: true, compute: tupleOf },
        text,
        converted(`[${keys.map(({ sql }) => sql).join(", ")}]`, arrayOf(STRING)),
      );
    },
  },
  from_json: {
    takes: "=string, =string!, map?",
    translate(call, text, { literal }, ...options) {
      if (options.length > 0) throw untranslated("from_json with options");
      if (/^\s*\{.*"(fields|elementType|keyType)"/s.test(literal ?? ""))
        throw untranslated("from_json with a schema in JSON, and not such as 'id INT, name STRING',");
      return fromJson(call, text, parseSchema(literal ?? ""));
    },
  },
  schema_of_json: {
    takes: "=string!, map?",
    translate(_, { literal }, ...options) {
      if (options.length > 0) throw untranslated("schema_of_json with options");
      const node = readJson(literal ?? "", { singleQuotes: true, nonFiniteNumbers: true });
      if (node.kind === "malformed") throw untranslated("schema_of_json of text that is not JSON");
      return literalOf(schemaOf([node]));
    },
  },
  to_json: toJson,
};
