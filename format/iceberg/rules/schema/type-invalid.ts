import { type JsonNode, type Located, headSpan, lacksKey, stringOf } from "../../../codec/json/node";
import { type Problem, quoted } from "../../../model/finding";
import { MAX_DECIMAL_PRECISION } from "../../../model/schema";
import { hasTooManyDigits, parseLeafType } from "../../metadata/types";
import type { IcebergRule } from "../document/document";
import { REFUSAL } from "../document/fixes";
import { nestedKind } from "../document/schemas";
import { columns, field, list, map, table } from "../document/examples";
import { SQL_NAMES, TYPE_NAMES, intendedNestedKind, intendedType } from "../document/corrections";
import { correctionFix } from "../../../common/lint/corrections";
import { nearest } from "../../../base/spelling";

const REQUIRED_MEMBERS = {
  struct: [],
  list: ["element-id", "element", "element-required"],
  map: ["key-id", "key", "value-id", "value", "value-required"],
};

const SIZED_NAMES: ReadonlyMap<string, string> = new Map([
  ["decimal", "decimal(P, S)"],
  ["fixed", "fixed[L]"],
]);

export const typeInvalid: IcebergRule = {
  code: "type-invalid",
  severity: "error",
  explanation:
    "Engines refuse a schema, current or not, with a type that they cannot read: an unknown name, a decimal of " +
    `more than ${MAX_DECIMAL_PRECISION} digits, or a list or map without all of its members. Case and spaces ` +
    "around parameters do not matter in a primitive's name.",

  *check(document) {
    for (const schema of document.everySchema) {
      const kind = stringOf(schema.node.members.get("type"));
      if (kind !== undefined && kind.value !== "struct") {
        yield {
          span: kind.span,
          message: `This schema is not a struct, ${REFUSAL}. Write "struct".`,
          fix: correctionFix(kind, "struct"),
        };
      }
      for (const entry of schema.fields.items) {
        const name = stringOf(entry.typeNode);
        const problem = name
          ? problemWithName(name, () => intendedType(document, schema, entry, name.value))
          : entry.typeNode && problemWithNested(entry.typeNode);
        if (problem !== undefined) yield problem;
      }
    }
  },

  cases: {
    "flags an unknown name": columns(2, field(1, "a", '«"bigint"»')),
    "flags one inside a list": columns(2, field(1, "a", list(2, '«"strng"»'))),
    "flags 39 digits": columns(2, field(1, "a", '«"decimal(39, 0)"»')),
    "flags 39 digits after the point": columns(2, field(1, "a", '«"decimal(9, 39)"»')),
    "flags an unknown nested type": columns(
      2,
      field(1, "a", list(2, '"int"').replace('"list"', '«"array"»')),
    ),
    "flags a nested type that names none": columns(2, `{"id": 1, «"type"»: {"fields": []}}`),
    "flags a list with no element": columns(2, `{"id": 1, «"type"»: {"type": "list", "element-id": 2}}`),
    "flags a map with no value": columns(
      2,
      `{"id": 1, «"type"»: {"type": "map", "key-id": 2, "key": "int"}}`,
    ),
    "flags a schema that is not a struct": table(1, `"schema": {"type": «"list"», "fields": []}`),
    "accepts any case and spacing": columns(
      2,
      field(1, "a", '"DECIMAL( 38,2 )"'),
      field(2, "b", '"Fixed[16]"'),
    ),
    "accepts whole collections": columns(3, field(1, "a", map(2, 3, list(4, '"geometry(srid:4326)"')))),
  },
};

function problemWithNested(node: JsonNode): Problem | undefined {
  if (node.kind !== "object") return undefined;
  const kind = nestedKind(node);
  if (kind === undefined) {
    const written = stringOf(node.members.get("type"));
    const span = lacksKey(node, "type") ? headSpan(node) : written?.span;
    return (
      span && {
        span,
        message: `This nested type is unknown, ${REFUSAL}. Set its "type" to "struct", "list" or "map".`,
        fix: written && correctionFix(written, intendedNestedKind(written.value)),
      }
    );
  }
  const missing = REQUIRED_MEMBERS[kind].filter((key) => lacksKey(node, key)).map(quoted);
  if (missing.length === 0) return undefined;
  return {
    span: headSpan(node),
    message: `This ${kind} lacks ${missing.join(", ")}, ${REFUSAL}. Restore the type from an earlier version of the file.`,
  };
}

function problemWithName(written: Located<string>, intended: () => string | undefined): Problem | undefined {
  const { value: name, span } = written;
  const type = parseLeafType(name);
  if (type === undefined) {
    const bare = name.toLowerCase().split(/[([]/, 1)[0] ?? "";
    const certain = intended();
    const meant = certain ?? SQL_NAMES.get(bare) ?? SIZED_NAMES.get(bare) ?? nearest(bare, TYPE_NAMES);
    const remedy = meant === undefined ? 'Use one such as "long" or "string".' : `Did you mean "${meant}"?`;
    return {
      span,
      message: `${quoted(name)} is not an Iceberg type, ${REFUSAL}. ${remedy}`,
      fix: correctionFix(written, certain),
    };
  }
  if (!hasTooManyDigits(type)) return undefined;
  return {
    span,
    message: `This decimal has too many digits, ${REFUSAL}. Use at most ${MAX_DECIMAL_PRECISION}.`,
  };
}
