// The conditions in the statements that Health suggests.
import type { DataType, Scalar } from "../../model/schema";
import { scalarText } from "../../model/value";
import { quoted } from "../../sql/portable";
import { quoteIfNeeded } from "../../sql/tokens";

/** The types whose values every dialect reads back from the same text. */
const PORTABLE_TYPES = /^(boolean|byte|short|int|long|decimal|date|timestamp|timestamptz|string)$/;

/** One test of a `where`, or none if the value has no safe spelling. */
export function comparisonSql(
  path: readonly string[],
  type: DataType,
  operator: string,
  value: Scalar | null,
): string[] {
  const column = path.map(quoteIfNeeded).join(".");
  if (value === null) return [`${column} IS NULL`];
  const text = scalarText(type, value);
  if (!PORTABLE_TYPES.test(type.kind) || /[\p{Cc}\\]|\$\{/u.test(text)) return [];
  return [`${column} ${operator} ${/^(string|date|time)/.test(type.kind) ? quoted(text) : text}`];
}
