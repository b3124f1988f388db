// What setting and unsetting a table's properties have in common in both formats.
import { listText } from "../base/display";
import { invalid } from "../base/errors";
import type { OperationOf } from "../model/operation";
import type { FormatName } from "../model/version";

export const PROPERTIES_UNCHANGED = "The properties are already as asked.";

const TITLES = { delta: "Delta", iceberg: "Iceberg" };

/** Narrow enough to leave people their own keys, such as `commit.sha` or `write.owner`. */
const ICEBERG_KEYS = [
  /^(format-version|gc\.enabled|identifier-fields\.rely|schema\.name-mapping\.default)$/,
  /^(history\.expire|engine\.hive|compatibility\.snapshot-id-inheritance)\./,
  /^commit\.(retry|status-check|manifest|manifest-merge)\./,
  /^encryption\.(key-id|data-key-length)$/,
  /^read\.((split|parquet|orc)\.|(data|delete)-planning-mode$)/,
  /^write\.(format|parquet|avro|orc|data|metadata|manifest|summary|delete|update|merge|upsert|wap|spark)\./,
  /^write\.((location-provider|object-storage|folder-storage)\.|distribution-mode$|target-file-size-bytes$)/,
];

function formatOfProperty(key: string): FormatName | undefined {
  if (/^delta\./i.test(key)) return "delta";
  return ICEBERG_KEYS.some((pattern) => pattern.test(key)) ? "iceberg" : undefined;
}

/** A table stores any property, so one that is meant for the other format would be accepted and do nothing. */
export function ensurePropertyOf(format: FormatName, key: string): void {
  const owner = formatOfProperty(key) ?? format;
  if (owner === format) return;
  throw invalid(
    `${key} is a property of ${TITLES[owner]} tables, and would do nothing in this ${TITLES[format]} table.`,
    `Leave it out, or create the table with USING ${owner}. Nothing was changed.`,
  );
}

export function setSummary(properties: readonly (readonly [string, string])[]): string {
  return `Set ${listText(properties.map(([key, value]) => `${key} to ${value}`))}.`;
}

export function keysToUnset(
  { keys, ifExists }: OperationOf<"unset-properties">,
  isSet: (key: string) => boolean,
): string[] {
  const absent = keys.find((key) => !isSet(key));
  if (absent === undefined || ifExists === true) return keys.filter(isSet);
  throw invalid(
    `The table has no property ${absent}.`,
    "SHOW TBLPROPERTIES t lists them. To ignore absent ones, add IF EXISTS.",
  );
}
