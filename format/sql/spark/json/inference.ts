// The schema that Spark infers for a document.
import { MAX_DECIMAL_PRECISION } from "../../../model/schema";
import { parseInteger } from "../../../model/value";
import { inBackticks } from "../../tokens";
import { untranslated } from "../values/errors";
import { type JsonNode, isWholeNumber } from "./parse";

function numberType(text: string): string {
  const digits = text.replace("-", "").length;
  if (!isWholeNumber(text) || digits > MAX_DECIMAL_PRECISION) return "DOUBLE";
  return parseInteger(text, 64) === undefined ? `DECIMAL(${digits},0)` : "BIGINT";
}

function structType(entries: readonly (readonly [string, JsonNode])[]): string {
  const names = [...new Set(entries.map(([name]) => name))].sort();
  // Spark drops or merges such fields.
  if (
    names.length === 0 ||
    names.includes("") ||
    new Set(names.map((name) => name.toLowerCase())).size < names.length
  )
    throw untranslated("schema_of_json of an empty object, an empty key, or keys that differ only in case");
  const fields = names.map((name) => {
    const type = schemaOf(entries.flatMap(([key, value]) => (key === name ? value : [])));
    return `${/^[a-z_]\w*$/i.test(name) ? name : inBackticks(name)}: ${type}`;
  });
  return `STRUCT<${fields.join(", ")}>`;
}

/** The one type for all these values, as DDL. Values of different kinds are strings. */
export function schemaOf(values: readonly JsonNode[]): string {
  const nodes = values.filter((node) => node.kind !== "null" && (node.kind !== "string" || node.text !== ""));
  const [first] = nodes;
  if (first === undefined || nodes.some(({ kind }) => kind !== first.kind)) return "STRING";
  switch (first.kind) {
    case "array":
      return `ARRAY<${schemaOf(nodes.flatMap((node) => (node.kind === "array" ? node.items : [])))}>`;
    case "object": {
      const objects = nodes.flatMap((node) => (node.kind === "object" ? node : []));
      if (objects.some(({ entries }) => new Map(entries).size < entries.length))
        throw untranslated("schema_of_json of an object with a repeated key");
      return structType(objects.flatMap(({ entries }) => entries));
    }
    case "number": {
      const types = new Set(nodes.flatMap((node) => (node.kind === "number" ? numberType(node.text) : [])));
      if (types.size > 1 && !types.has("DOUBLE"))
        throw untranslated("schema_of_json of integers of such different sizes");
      return types.has("DOUBLE") ? "DOUBLE" : numberType(first.text);
    }
    default:
      return first.kind === "boolean" ? "BOOLEAN" : "STRING";
  }
}
