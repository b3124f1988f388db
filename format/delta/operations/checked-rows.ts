// Holds new rows to the table's rules.
import { countText } from "../../display";
import { namedColumns } from "../../engine/query";
import type { Session } from "../../engine/session";
import { cast, positionalNames, quoteName, withSqlNames } from "../../engine/sql-text";
import { invalid } from "../../errors";
import { type Field, isIntegral } from "../../schema";
import { translateSparkExpression } from "../../sql/spark-expression";
import type { TableMetadata } from "../log/actions";
import { type RowRule, conditionsOf, ensureColumnsExist, generatedColumns } from "./row-rules";

function sqlOf(metadata: TableMetadata, { owner, expression }: RowRule): string {
  const { sql, columns } = translateSparkExpression(expression, owner, metadata.fields);
  ensureColumnsExist(metadata, owner, columns);
  return sql;
}

/** `rows` has the columns `c0, c1, …`. Throws, with one such row, if the condition is not true of them all. */
export async function ensureHolds(
  session: Session,
  metadata: TableMetadata,
  rows: string,
  rule: RowRule,
  sql = sqlOf(metadata, rule),
): Promise<void> {
  const named = `SELECT ${namedColumns(withSqlNames(metadata.fields))} FROM (${rows})`;
  const [[count, example] = []] = await session.rows(
    `SELECT count(*), left(CAST(any_value(lakescope_row) AS VARCHAR), 200) FROM (${named}) AS lakescope_row WHERE (${sql}) IS NOT TRUE`,
  );
  if (Number(count) === 0) return;
  throw invalid(
    `${rule.owner} (${rule.expression}) does not hold for ${countText(Number(count), "row")}, such as ${String(example)}.`,
    "Correct the rows. A condition that is null does not hold either. Nothing was written.",
  );
}

/**
 * Works out the generated columns that are not among `given`, and checks every rule. Both queries have the columns
 * `c0, c1, …`, then `file` and `pos`.
 */
export async function checkedRows(
  session: Session,
  metadata: TableMetadata,
  rows: string,
  given: readonly Field[],
): Promise<string> {
  const fields = withSqlNames(metadata.fields);
  const generated = generatedColumns(metadata).map((rule) => {
    const sql = sqlOf(metadata, rule);
    return { rule, value: cast(isIntegral(rule.column.type) ? `trunc(${sql})` : sql, rule.column.type) };
  });
  const columns = fields.map(
    ({ id, name }) =>
      generated.find(({ rule }) => rule.column.id === id && !given.includes(rule.column))?.value ??
      quoteName(name),
  );
  const named = `SELECT ${namedColumns(fields)}, file AS lakescope_file, pos AS lakescope_pos FROM (${rows})`;
  const filled =
    generated.length === 0
      ? rows
      : `SELECT * FROM (SELECT ${columns.join(", ")}, lakescope_file, lakescope_pos FROM (${named})) AS filled(${positionalNames(fields.length).join(", ")}, file, pos)`;

  for (const { rule, value } of generated) {
    const name = quoteName(rule.column.name);
    await ensureHolds(
      session,
      metadata,
      filled,
      rule,
      `${name} IS NOT DISTINCT FROM ${value}${rule.column.required ? ` AND ${name} IS NOT NULL` : ""}`,
    );
  }
  for (const rule of conditionsOf(metadata)) await ensureHolds(session, metadata, filled, rule);
  return filled;
}
