import { stringOf } from "../../../codec/json/node";
import { quoted } from "../../../model/finding";
import type { IcebergRule } from "../document/document";
import type { FieldEntry } from "../document/schemas";
import { columns, field, struct } from "../document/examples";

const INT = field(1, "a", '"int"');

export const fieldNameDuplicate: IcebergRule = {
  code: "field-name-duplicate",
  severity: "error",
  explanation:
    "Engines refuse a struct with two fields of one name. Names that differ only in case are a warning: they " +
    "are legal, but engines that ignore case, as Spark and Trino do, cannot tell them apart.",

  *check({ everySchema }) {
    for (const { fields } of everySchema) {
      const structs = new Map<FieldEntry | undefined, { exact: Set<string>; folded: Map<string, string> }>();
      for (const { node, role, parent } of fields.items) {
        const name = role === "field" ? stringOf(node.members.get("name")) : undefined;
        if (name === undefined) continue;
        const { value, span } = name;
        const siblings = structs.get(parent) ?? { exact: new Set(), folded: new Map<string, string>() };
        const alike = siblings.folded.get(value.toLowerCase());
        if (siblings.exact.has(value)) {
          yield {
            span,
            message: `Another field of this struct is named ${quoted(value)}, so engines refuse the schema. Rename one.`,
          };
        } else if (alike !== undefined) {
          yield {
            span,
            severity: "warning",
            message: `${quoted(value)} differs from ${quoted(alike)} only in case, so most SQL engines cannot tell them apart. Rename one.`,
          };
        }
        siblings.exact.add(value);
        siblings.folded.set(value.toLowerCase(), value);
        structs.set(parent, siblings);
      }
    }
  },

  cases: {
    "flags a repeated name": columns(2, INT, `{"id": 2, "name": «"a"»}`),
    "flags one in a nested struct": columns(2, field(3, "s", struct(INT, `{"id": 2, "name": «"a"»}`))),
    "warns of names alike but for case": columns(2, INT, `{"id": 2, "name": «warning:"A"»}`),
    "accepts one name in two structs": columns(2, field(2, "a", struct(INT))),
  },
};
