import { valueSpan } from "../../../codec/json/node";
import { needsV3 } from "../../metadata/types";
import type { IcebergRule } from "../document/document";
import { defaultOf, quotedName } from "../document/schemas";
import { columns, field, list, schemas, table } from "../document/examples";

const V3_TYPES = ["variant", "unknown", "timestamp_ns", "timestamptz_ns", "geometry", "geography"];
const DEFAULTED = field(1, "a", '"int"', '"initial-default": 0');
const MARKED_DEFAULT = field(1, "a", '"int"', '"initial-default": «warning:0»');

export const featureNeedsV3: IcebergRule = {
  code: "feature-needs-v3",
  severity: "error",
  explanation:
    `The types ${V3_TYPES.map((name) => `\`${name}\``).join(", ")} exist only from format version 3, so the ` +
    "current schema of an older table must not use them. A non-null `initial-default` before v3 is a warning: " +
    "some writers store one, but a reader may ignore it and show null.",

  *check({ text, version, schemas, everySchema }) {
    if (version === undefined || version >= 3) return;
    for (const entry of schemas.current?.fields.items ?? []) {
      const { type, typeNode } = entry;
      if (type === undefined || typeNode === undefined || !needsV3(type)) continue;
      yield {
        span: typeNode,
        message: `The type ${type.kind} needs format version 3, and this table is v${version}. Engines refuse to read or change it. Upgrade the table, or drop ${quotedName(entry)}.`,
      };
    }

    // Every later schema repeats a default, so each field is reported once, in the current schema if it can be.
    const reported = new Set<number | undefined>();
    for (const entry of [schemas.current, ...everySchema].flatMap((schema) => schema?.fields.items ?? [])) {
      const initial = defaultOf(text, entry, "initial-default");
      if (initial === undefined || reported.has(entry.id?.value)) continue;
      reported.add(entry.id?.value);
      yield {
        span: valueSpan(initial.node),
        severity: "warning",
        message: `An "initial-default" needs format version 3. A v${version} reader may ignore it, and show null for ${quotedName(entry)} in older rows. Upgrade the table.`,
      };
    }
  },

  cases: {
    ...Object.fromEntries(
      V3_TYPES.map((name) => [`flags ${name}`, columns(2, field(1, "a", `«"${name}"»`))]),
    ),
    "flags a nested use": columns(1, field(1, "a", list(2, '«"variant"»'))),
    "warns of an initial default once": table(2, schemas(DEFAULTED, MARKED_DEFAULT)),
    "accepts both in v3": columns(3, DEFAULTED, field(2, "b", '"variant"')),
    "accepts a type in an old schema": table(2, schemas(field(1, "a", '"variant"'), "")),
    "accepts a write default": columns(
      2,
      field(1, "a", '"int"', '"initial-default": null, "write-default": 1'),
    ),
  },
};
