// Checks new rows against the table's constraints, and computes their generated columns.
import { countText } from "../../base/display";
import { TableError, invalid, unsupported } from "../../base/errors";
import { type Session, ensureBoolean, translateStored } from "../../engine";
import { isPaddedOrCollated } from "../../sql/duckdb/collations";
import { type Field, byName, fieldByPath, isIntegral } from "../../model/schema";
import { cast, namedColumns, positionalNames, quoteName, withSqlNames } from "../../sql/duckdb/sql-text";
import type { Translation } from "../../sql/spark";
import type { TableMetadata } from "../log/actions";
import { type RowRule, conditionsOf, generatedColumns } from "./row-rules";

async function translated(
  session: Session,
  metadata: TableMetadata,
  { owner, expression, isLength }: RowRule,
): Promise<Translation> {
  const translation = await translateStored(session, expression, owner, metadata.fields);
  const padded = translation.columns
    .map((path) => fieldByPath(metadata.fields, path)?.field)
    .find((field) => field !== undefined && isPaddedOrCollated(field.type));
  if (padded !== undefined && isLength !== true) {
    throw unsupported(
      `${owner} reads ${padded.name}, whose padding or collation Lakescope cannot apply in a stored expression.`,
      "Make the change with Spark. Nothing was written.",
    );
  }
  return translation;
}

/** `rows` has the columns `c0, c1, …`. Throws, with one such row, if the condition is not true of them all. */
export async function ensureHolds(
  session: Session,
  metadata: TableMetadata,
  rows: string,
  rule: RowRule,
  given?: string,
): Promise<void> {
  const sql = given ?? (await translated(session, metadata, rule)).sql;
  const name = `${rule.owner} (${rule.expression})`;
  const from = `(SELECT ${namedColumns(withSqlNames(metadata.fields))} FROM (${rows})) AS lakescope_row`;
  let found: unknown[];
  try {
    await ensureBoolean(session, `SELECT ${sql} FROM ${from}`, "It");
    [found = []] = await session.rows(
      `SELECT count(*), left(CAST(any_value(lakescope_row) AS VARCHAR), 200) FROM ${from} WHERE (${sql}) IS NOT TRUE`,
    );
  } catch (error) {
    if (!(error instanceof TableError) || error.code !== "invalid") throw error;
    throw unsupported(
      `${name} cannot be evaluated. ${error.message}`,
      "Correct it, or make the change with Spark. Nothing was written.",
    );
  }
  const [count, example] = found;
  if (Number(count) === 0) return;
  throw invalid(
    `${name} does not hold for ${countText(Number(count), "row")}, such as ${String(example)}.`,
    "Correct the rows. A condition that is null does not hold either. Nothing was written.",
  );
}

/** The rows as they will be read back, when an empty partition value has become null. */
export function asStored({ fields, partitionFields }: TableMetadata, rows: string): string {
  const columns = fields.map(({ id, type }, index) =>
    ["string", "binary"].includes(type.kind) && partitionFields.some((field) => field.id === id)
      ? `nullif(c${index}, '') AS c${index}`
      : `c${index}`,
  );
  return `SELECT ${columns.join(", ")} FROM (${rows})`;
}

export async function ensureConditions(
  session: Session,
  metadata: TableMetadata,
  rows: string,
): Promise<void> {
  for (const rule of conditionsOf(metadata))
    await ensureHolds(session, metadata, asStored(metadata, rows), rule);
}

/**
 * Computes generated columns, and checks every rule. An insert has `given` some columns, and an update has `assigned`
 * some. Both queries have the columns `c0, c1, …`, then `file` and `pos`.
 */
export async function checkedRows(
  session: Session,
  metadata: TableMetadata,
  rows: string,
  { assigned, given = assigned ?? [] }: Partial<Record<"given" | "assigned", readonly Field[]>>,
): Promise<string> {
  const fields = withSqlNames(metadata.fields);
  const generated: { rule: RowRule & { column: Field }; value: string }[] = [];
  for (const rule of generatedColumns(metadata)) {
    const { sql, columns } = await translated(session, metadata, rule);
    // A value is kept if its inputs have not changed, since it may have been computed in another time zone.
    const inputs = [rule.column, ...columns.map(([name = ""]) => byName(metadata.fields, name))];
    if (assigned !== undefined && !assigned.some((field) => inputs.includes(field))) continue;
    generated.push({
      rule,
      value: cast(isIntegral(rule.column.type) ? `trunc(${sql})` : sql, rule.column.type),
    });
  }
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
    const notNull = rule.column.required ? ` AND ${name} IS NOT NULL` : "";
    await ensureHolds(session, metadata, filled, rule, `${name} IS NOT DISTINCT FROM ${value}${notNull}`);
  }
  await ensureConditions(session, metadata, filled);
  return filled;
}
