// Which rows an INSERT OVERWRITE replaces, where a condition chooses them.
import { countText, listText } from "../../base/display";
import { invalid } from "../../base/errors";
import type { OperationOf } from "../../model/operation";
import { type Field, byName } from "../../model/schema";
import { withSqlNames } from "../../sql/duckdb/sql-text";
import { inBackticks } from "../../sql/tokens";
import { asTable, checkedExpression } from "../query/filter";
import type { Session } from "../session/session";

/** Undefined if no condition limits the overwrite. `partitionColumns` are the sources of identity partitions. */
export function replacedCondition(
  { partition = [], where, dynamic }: OperationOf<"overwrite">,
  partitionColumns: readonly Field[],
): string | undefined {
  if (dynamic === true && where !== undefined)
    throw invalid("A dynamic overwrite cannot also have a condition.", "Leave out one of them.");
  const terms = partition.map(({ column, value }) => {
    const field = byName(partitionColumns, column);
    if (field === undefined) {
      const names = listText(partitionColumns.map(({ name }) => name));
      throw invalid(
        `The table is not partitioned by ${column} itself.`,
        `${names === "" ? "" : `Name ${names}, or `}use INSERT INTO t REPLACE WHERE ….`.replace(/^u/, "U"),
      );
    }
    // Compared with a number, the column would be converted, and `part = 5` would also choose '05'.
    const typed = field.type.kind === "string" && !/^['"]/.test(value) ? `CAST(${value} AS STRING)` : value;
    return `${inBackticks(field.name)} ${/^null$/i.test(value) ? "IS NULL" : `= ${typed}`}`;
  });
  const all = [...terms, ...(where === undefined ? [] : [where])];
  return dynamic === true || all.length === 0 ? undefined : all.map((term) => `(${term}\n)`).join(" AND ");
}

/** Refuses new rows that fail the condition. Each run of the statement would add them again, and never replace them. */
export async function ensureRowsMatch(
  session: Session,
  fields: readonly Field[],
  rows: string,
  condition: string,
): Promise<void> {
  const named = withSqlNames(fields);
  const { sql } = await checkedExpression(session, condition, named);
  const from = asTable(named, rows);
  const outside = await session.count(`SELECT count(*) FROM ${from} WHERE ${sql} IS NOT TRUE`);
  if (outside === 0) return;
  throw invalid(
    `${countText(outside, "new row")} would lie outside what is being replaced.`,
    "Filter the new rows by the same condition. Nothing was written.",
  );
}
