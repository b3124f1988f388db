import { listText } from "../../../base/display";
import { invalid } from "../../../base/errors";
import { PROPERTIES_UNCHANGED, ensurePropertyOf, keysToUnset, setSummary } from "../../../common/properties";
import type { OperationOf } from "../../../model/operation";
import { type Field, allFields, nameOf } from "../../../model/schema";
import { RESERVED_PROPERTIES, propertyProblem } from "../../metadata/known-properties";
import type { Metadata } from "../../metadata/metadata";
import type { Edit } from "../../commit/plans";
import { FORMAT_VERSION, parseFormatVersion, upgradeFormat } from "./upgrade";

/** Each of these would make a table with no catalog unusable, in Lakescope or in Spark. */
const REFUSED = new Map([
  ["write.metadata.path", "A table with no catalog keeps its metadata in its own folder."],
  ["encryption.key-id", "Lakescope does not write encrypted tables."],
]);

export const COLUMN_PROPERTY = /^(write\.(?:metadata\.metrics|parquet\.[\w-]+)\.column\.)(.+)$/s;

export function ensureSettable(key: string, value: string, fields: readonly Field[]): void {
  ensurePropertyOf("iceberg", key);
  const column = COLUMN_PROPERTY.exec(key)?.[2];
  if (column !== undefined && !allFields(fields).some((placed) => nameOf(placed) === column)) {
    throw invalid(
      `${key} names no column, and Spark refuses such a property.`,
      "Spell the column's name as the schema does.",
    );
  }
  if (key.trim() === "") throw invalid("A property's name cannot be blank.", "Give it a name.");
  const reason = RESERVED_PROPERTIES.has(key)
    ? "It is part of the table's metadata, not a property."
    : REFUSED.get(key);
  if (reason !== undefined) throw invalid(`${key} cannot be set.`, reason);
  const problem = propertyProblem(key, value);
  if (problem !== undefined) throw invalid(problem, "Correct the value. Nothing was changed.");
}

function propertiesEdit({ properties, schema }: Metadata, wanted: ReadonlyMap<string, string>): Edit {
  const changed = [...wanted].filter(([key, value]) => value !== properties.get(key));
  for (const [key, value] of changed) ensureSettable(key, value, schema.fields);
  if (changed.length === 0) return { updates: [], summary: PROPERTIES_UNCHANGED };
  return {
    updates: [{ action: "set-properties", updates: Object.fromEntries(changed) }],
    summary: setSummary(changed),
    details: changed.flatMap(([key]) =>
      properties.has(key) ? [`${key} was ${properties.get(key) ?? ""}.`] : [],
    ),
  };
}

/** As in Spark, the format version is set as if it were a property. */
export function setProperties(metadata: Metadata, change: OperationOf<"set-properties">): Edit {
  const wanted = new Map(change.properties);
  const version = parseFormatVersion(wanted.get(FORMAT_VERSION) ?? String(metadata.formatVersion));
  wanted.delete(FORMAT_VERSION);
  const edit = propertiesEdit(metadata, wanted);
  if (version === metadata.formatVersion) return edit;
  const upgrade = upgradeFormat(metadata, version);
  if (edit.updates.length === 0) return upgrade;
  return {
    ...upgrade,
    updates: [...upgrade.updates, ...edit.updates],
    summary: `${upgrade.summary} ${edit.summary}`,
    details: [...(upgrade.details ?? []), ...(edit.details ?? [])],
  };
}

export function unsetProperties({ properties }: Metadata, change: OperationOf<"unset-properties">): Edit {
  const removals = [...new Set(keysToUnset(change, (key) => properties.has(key)))];
  if (removals.length === 0) return { updates: [], summary: PROPERTIES_UNCHANGED };
  return {
    updates: [{ action: "remove-properties", removals }],
    summary: `Unset ${listText(removals)}.`,
    details: removals.map((key) => `${key} was ${properties.get(key) ?? ""}.`),
  };
}

export function isSettable(key: string): boolean {
  return !RESERVED_PROPERTIES.has(key) && !REFUSED.has(key);
}
