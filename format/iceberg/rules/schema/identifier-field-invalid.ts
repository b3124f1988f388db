import { intOf, itemsOf } from "../../../codec/json/node";
import { isFloating, isNested } from "../../../model/schema";
import type { IcebergRule } from "../document/document";
import { lacksId } from "../document/listing";
import { type FieldEntry, isInCollection, fieldAndAncestors, quotedName } from "../document/schemas";
import { field, list, map, struct, table } from "../document/examples";

const OPTIONAL = '"required": false';
const KEY = field(1, "id", '"long"');
const identified = (id: string, column: string): string =>
  table(2, `"schemas": [{"identifier-field-ids": [${id}], "fields": [${column}]}]`);

export const identifierFieldInvalid: IcebergRule = {
  code: "identifier-field-invalid",
  severity: "error",
  explanation:
    "Identifier fields say which rows are the same, so each must have exactly one comparable value in every " +
    "row. It must be in its schema, required and primitive, not a float or double, and not under a list, a " +
    "map or an optional struct. Java checks this for every schema as it loads the table.",

  *check({ everySchema }) {
    for (const { node, fields } of everySchema) {
      const ids = itemsOf(node.members.get("identifier-field-ids")).flatMap((id) => intOf(id) ?? []);
      for (const { value, span } of ids) {
        const entry = fields.byId.get(value);
        const fault = lacksId(fields, value) ? "is not in this schema" : entry && faultOf(entry);
        if (fault === undefined) continue;
        yield {
          span,
          message: `The identifier field ${entry ? quotedName(entry) : value} ${fault}, so engines refuse to load the table. Remove it from "identifier-field-ids".`,
        };
      }
    }
  },

  cases: {
    "flags an optional field": identified("«1»", field(1, "id", '"long"', OPTIONAL)),
    "flags an unknown id": identified("«2»", KEY),
    "flags a struct": identified("«2»", field(2, "s", struct(KEY))),
    "flags a float": identified("«1»", field(1, "id", '"float"')),
    "flags a double": identified("«1»", field(1, "id", '"double"')),
    "flags a field under a list": identified("«1»", field(2, "l", list(3, struct(KEY)))),
    "flags a map's key": identified("«3»", field(2, "m", map(3, 4, '"int"'))),
    "flags a field under an optional struct": identified("«1»", field(2, "s", struct(KEY), OPTIONAL)),
    "accepts a required column": identified("1", KEY),
    "accepts a field under a required struct": identified("1", field(2, "s", struct(KEY))),
  },
};

function faultOf(entry: FieldEntry): string | undefined {
  const { type } = entry;
  if (isInCollection(entry)) return "is inside a list or a map";
  if (type && (isNested(type) || type.kind === "variant")) return `is a ${type.kind}, not a primitive`;
  if (type && isFloating(type)) return `is a ${type.kind}, which cannot identify a row`;
  const optional = fieldAndAncestors(entry).find(({ required }) => required === false);
  if (optional === undefined) return undefined;
  return optional === entry ? "is optional" : `is inside the optional struct ${quotedName(optional)}`;
}
