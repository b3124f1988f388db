import { headSpan, lacksKey } from "../../../codec/json/node";
import { MAX_FIELD_ID } from "../document/fixes";
import type { IcebergRule } from "../document/document";
import { quotedName } from "../document/schemas";
import { columns, field, list, schemas, table } from "../document/examples";

const INT = field(1, "a", '"int"');

export const fieldIdInvalid: IcebergRule = {
  code: "field-id-invalid",
  severity: "error",
  explanation:
    "Data files match columns by id, not by name. Every field needs one that is unique in its schema, at any " +
    `depth, and no higher than ${MAX_FIELD_ID}, above which ids belong to metadata columns.`,

  *check({ everySchema }) {
    for (const { fields } of everySchema) {
      for (const entry of fields.items) {
        const { id, node, role } = entry;
        if (role === "field" && lacksKey(node, "id")) {
          yield {
            span: headSpan(node),
            message: `The field ${quotedName(entry)} has no "id", so engines refuse to load the table. Restore the id that its data files use.`,
          };
        }
        if (id === undefined) continue;
        const first = fields.byId.get(id.value) ?? entry;
        if (first !== entry) {
          yield {
            span: id.span,
            message: `Field id ${id.value} already belongs to ${quotedName(first)}. Engines refuse the table, or read one column as the other. Restore the id of ${quotedName(entry)}.`,
          };
        } else if (id.value > MAX_FIELD_ID) {
          yield {
            span: id.span,
            message: `Ids above ${MAX_FIELD_ID} are reserved, so engines may read ${quotedName(entry)} as a metadata column. Give it an ordinary id.`,
          };
        }
      }
    }
  },

  cases: {
    "flags a repeated id": columns(2, INT, field("«1»", "b", '"int"')),
    "flags an element that repeats an id": columns(2, field(1, "a", list("«1»", '"int"'))),
    "flags an absent id": columns(2, `«{»"name": "a", "type": "int"}`),
    "flags a reserved id": columns(2, field("«2147483448»", "a", '"int"')),
    "accepts the highest id": columns(2, field(MAX_FIELD_ID, "a", '"int"')),
    "accepts one id in two schemas": table(2, schemas(INT, INT)),
  },
};
