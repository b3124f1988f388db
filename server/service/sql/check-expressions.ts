// Checks a change's conditions, values and source, through the steps that running it takes before it reads rows.
import {
  type Session,
  bindNewRows,
  bindRowStatement,
  checkedExpression,
  ensureMeansAsStored,
  translateStored,
} from "../../../format/engine";
import type { Operation, OperationOf } from "../../../format/model/operation";
import type { Scan } from "../../../format/model/scan";
import { byName } from "../../../format/model/schema";
import { valuesRows, withSparkQuotes } from "../../../format/sql/dialect";
import { withSqlNames } from "../../../format/sql/duckdb/sql-text";
import type { ScriptPart, SqlProblem } from "../../../format/sql/statements/script";
import type { ChangeStatement } from "../../../format/sql/statements/statements";
import { bindQuery, checkBinding, checkSources } from "./check-query";

/** Each piece of SQL in a change, as a query. They are only parsed, to find the tables and files that they read. */
function queriesOf(operation: Operation): string[] {
  const {
    source,
    where,
    on,
    assignments = [],
    clauses = [],
  } = operation as Partial<Omit<OperationOf<"merge">, "kind"> & Omit<OperationOf<"update">, "kind">>;
  const values = [...assignments, ...clauses.flatMap((clause) => clause.assignments ?? [])].map(
    ({ value }) => value,
  );
  const rows = source === undefined || operation.kind === "add-files" ? [] : valuesRows(source);
  const expressions = [
    on,
    ...values,
    ...clauses.map(({ condition }) => condition),
    where,
    ...(rows ?? []).flat(),
  ];
  const select = operation.kind === "merge" ? `SELECT * FROM ${operation.source}` : source;
  return [
    ...(rows === undefined && select !== undefined ? [select] : []),
    ...expressions
      .filter((text) => text !== undefined)
      // A VALUES list may hold thousands of plain cells.
      .filter((text) => !/^(default|null|-?[\d.]*|(date |timestamp )?'[^']*')$/i.test(text))
      .map((text) => `SELECT 1 FROM (SELECT 1) WHERE ${text}`),
  ];
}

async function bindInsert(
  session: Session,
  { fields }: Scan,
  insert: OperationOf<"insert" | "overwrite" | "upsert">,
): Promise<void> {
  const constant = (insert.partition ?? []).map(({ column }) => byName(fields, column));
  const targets =
    insert.columns?.flatMap((name) => byName(fields, name) ?? []) ??
    fields.filter((field) => !constant.includes(field));
  // A wrong name or width is reported with the table's definition.
  const isWhole = targets.length === (insert.columns ?? targets).length;
  const rows = valuesRows(insert.source);
  if (rows === undefined && !isWhole) await bindQuery(session, insert.source);
  else if (isWhole && (rows ?? []).every((cells) => cells.length === targets.length))
    await bindNewRows(session, insert, targets);
}

async function bindConstraint(
  session: Session,
  { fields }: Scan,
  { name, condition }: OperationOf<"add-constraint">,
): Promise<void> {
  await ensureMeansAsStored(session, condition, fields);
  await translateStored(
    session,
    withSparkQuotes(condition, session.scope.dialect),
    `The constraint ${name}`,
    fields,
  );
}

/** `scan` is absent if the table's columns are not known until the script runs. */
async function bindChange(session: Session, scan: Scan | undefined, operation: Operation): Promise<void> {
  const { kind } = operation;
  if (kind === "delete" || kind === "update" || kind === "merge")
    return scan && bindRowStatement(session, scan, operation);
  if (kind === "add-constraint") return scan && bindConstraint(session, scan, operation);
  if (scan !== undefined && (kind === "insert" || kind === "overwrite" || kind === "upsert"))
    await bindInsert(session, scan, operation);
  else if (
    kind !== "add-files" &&
    "source" in operation &&
    operation.source !== undefined &&
    !valuesRows(operation.source)
  )
    await bindQuery(session, operation.source);
  if (scan !== undefined && "where" in operation && operation.where !== undefined)
    await checkedExpression(session, operation.where, withSqlNames(scan.fields));
}

export async function checkExpressions(
  session: Session,
  part: ScriptPart,
  { table, operation }: Pick<ChangeStatement, "table" | "operation">,
): Promise<SqlProblem[]> {
  session.isChange = true;
  const found = [];
  for (const query of queriesOf(operation)) found.push(await checkSources(session, part, query));
  if (found.some((problems) => problems !== undefined)) return found.flatMap((problems) => problems ?? []);
  // A table that cannot be found is reported with its definition.
  const target = await session.scope.tableNamed?.(table).catch(() => undefined);
  const scan = await target?.stateAt(undefined, session.signal).catch(() => undefined);
  if (target?.format !== "parquet") session.destinationFormat = target?.format;
  return checkBinding(session, part, () => bindChange(session, scan, operation));
}
