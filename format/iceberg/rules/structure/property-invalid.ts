import { removeEdit, replaceEdit } from "../../../codec/json/edits";
import { type JsonNode, headSpan, objectOf, stringOf } from "../../../codec/json/node";
import { certainSpelling, correctionFix } from "../../../common/lint/corrections";
import { type Fix, quoted } from "../../../model/finding";
import { isWithinEdits, nearest } from "../../../base/spelling";
import {
  KNOWN_PROPERTIES,
  NAME_MAPPING_PROPERTY,
  RESERVED_PROPERTIES,
  knownProperty,
  propertyProblem,
} from "../../metadata/known-properties";
import type { IcebergRule } from "../document/document";
import { table } from "../document/examples";

const KEYS = KNOWN_PROPERTIES.map(({ key }) => key);
const PREFIXES = KEYS.filter((key) => key.endsWith("."));
const DOTTED_KEYS = KEYS.filter((key) => key.includes(".") && !key.endsWith("."));
const PLAIN_WORDS = KEYS.filter((key) => !key.includes("."));

const properties = (...members: readonly string[]): string =>
  table(2, `"properties": {${members.join(", ")}}`);
const mapping = (fields: string, [open, close] = "«»"): string =>
  properties(`"${NAME_MAPPING_PROPERTY}": ${open ?? ""}${JSON.stringify(fields)}${close ?? ""}`);

export const propertyInvalid: IcebergRule = {
  code: "property-invalid",
  severity: "warning",
  explanation:
    "Engines store any property, and fail only when they come to use a value that does not parse or is out of " +
    "range. They ignore a misspelt key, so one within two edits of a known key is reported. A reserved key, " +
    `such as \`format-version\`, has no effect as a property. \`${NAME_MAPPING_PROPERTY}\` must be well ` +
    "formed, and map each name to one id at each level.",

  *check({ root, text }) {
    const members = objectOf(root.members.get("properties"))?.members;
    for (const [key, node] of members ?? []) {
      const problem = node.kind === "string" ? propertyProblem(key, node.text) : undefined;
      const meant = knownProperty(key) === undefined ? intendedKey(key) : undefined;
      if (problem !== undefined) {
        yield {
          span: node,
          message: `${problem} Engines fail on it or misread it. Correct it, or unset it.`,
          fix: valueFix(key, node),
        };
      } else if (RESERVED_PROPERTIES.has(key)) {
        yield {
          span: headSpan(node),
          message: `"${key}" is reserved, and has no effect as a property. Unset it.`,
          fix: { title: `Unset "${key}"`, changes: [removeEdit(text, node)] },
        };
      } else if (meant !== undefined) {
        yield {
          span: headSpan(node),
          message: `Engines ignore the unknown property ${quoted(key)}. Did you mean ${quoted(meant)}?`,
          fix: members?.has(meant) === true ? undefined : renameFix(key, meant, node),
        };
      }
    }
  },

  cases: {
    "flags a size with a unit": properties(`"write.target-file-size-bytes": «"512MB"»`),
    "flags values out of range": properties(
      `"commit.retry.num-retries": «"-1"», "write.orc.bloom.filter.fpp": «"1"»`,
    ),
    "flags an unknown choice": properties(`"write.delete.mode": «"merge_on_read"»`, `"gc.enabled": «"yes"»`),
    "flags a column's setting": properties(`"write.metadata.metrics.column.a.b": «"truncate(0)"»`),
    "flags a misspelt key": properties(`«"write.fromat.default"»: "orc"`, `«"coment"»: "a"`),
    "flags a misspelt prefix": properties(`«"write.metadata.metric.column.a"»: "full"`),
    "flags a reserved key": properties(`«"format-version"»: "2"`, `«"uuid"»: "u"`),
    "flags a name mapping that is not JSON": mapping("[{"),
    "flags a name mapping of the wrong shape": mapping(`[{"field-id": 1, "names": "a"}]`),
    "flags a name with two ids": mapping(
      `[{"names": ["s"], "fields": [{"field-id": 1, "names": ["a"]}, {"field-id": 2, "names": ["a"]}]}]`,
    ),
    "accepts one name at two levels": mapping(
      `[{"field-id": 1, "names": ["a"], "fields": [{"field-id": 2, "names": ["a"]}]}]`,
      "",
    ),
    "accepts any case": properties(`"write.format.default": "PARQUET"`, `"gc.enabled": "TRUE"`),
    "accepts values at their limits": properties(`"commit.retry.num-retries": "0"`),
    "accepts a column's setting": properties(`"write.parquet.bloom-filter-fpp.column.a": "0.01"`),
    "accepts other keys": properties(`"owner": "a"`, `"content": "a"`, `"write.format.defa": "a"`),
  },
};

function valueFix(key: string, node: JsonNode): Fix | undefined {
  const written = stringOf(node);
  const meant = written && certainSpelling(written.value, knownProperty(key)?.domain.choices ?? []);
  const fix = written && correctionFix(written, meant);
  return fix && { ...fix, warning: `From now on, ${quoted(key)} = ${quoted(meant ?? "")} takes effect.` };
}

function renameFix(key: string, meant: string, node: JsonNode): Fix | undefined {
  // A value that the real property would reject is harmless only while it is ignored.
  if (node.kind !== "string" || propertyProblem(meant, node.text) !== undefined) return undefined;
  return {
    title: `Rename ${quoted(key)} to ${quoted(meant)}`,
    changes: [replaceEdit(headSpan(node), JSON.stringify(meant))],
    warning: `Engines have ignored ${quoted(key)}. From now on, ${quoted(meant)} = ${quoted(node.text)} takes effect.`,
  };
}

function intendedKey(key: string): string | undefined {
  // Two edits turn a short word into many others: "comment" into "content".
  const whole = nearest(key, DOTTED_KEYS) ?? nearest(key, PLAIN_WORDS, 1);
  if (whole !== undefined) return whole;
  for (let dot = key.indexOf("."); dot !== -1; dot = key.indexOf(".", dot + 1)) {
    const head = key.slice(0, dot + 1);
    const prefix = PREFIXES.find((candidate) => isWithinEdits(head, candidate, 2));
    if (prefix !== undefined) return prefix + key.slice(head.length);
  }
  return undefined;
}
