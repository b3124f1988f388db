// DELETE, UPDATE and MERGE in one shape: a list of clauses, of which the first that matches a row applies to it.
import { listText } from "../../base/display";
import { invalid, messageOf } from "../../base/errors";
import type { Assignment, MergeClause, OperationOf } from "../../model/operation";
import { type Field, type ResolvedField, byName, findField, isRepeated, nameOf } from "../../model/schema";
import type { Table } from "../../model/table";
import { TABLE_NAME } from "../../sql/table-names";
import { literal, memberAt, quoteName, structOf, withSqlNames } from "../../sql/duckdb/sql-text";
import { isSameName } from "../../sql/duckdb/tree";
import { isEmptyCondition, isName, isToken, tokenize } from "../../sql/tokens";
import { queryNames, withExpression } from "../query/query";
import { type PreparedQuery, bindTables } from "../query/table-views";
import { hostColumns } from "../query/translation-host";
import type { Session } from "../session/session";
import { type MergeSource, prepareSource } from "./merge-source";

export type RowStatement = OperationOf<"delete" | "update" | "merge">;
/** A row statement, or an undo, which is committed in the same way. */
export type RowCommand = RowStatement | OperationOf<"revert" | "restore-rows">;

/** The kind of statement whose write mode, isolation level and metrics apply. */
export function statementKindOf({ kind }: RowCommand): RowStatement["kind"] {
  return kind === "delete" || kind === "update" ? kind : "merge";
}

/** A statement whose conditions and values are in DuckDB's SQL, with every table that they read defined. */
export interface PreparedStatement {
  readonly alias: string;
  readonly clauses: readonly MergeClause[];
  /** For a merge: a query for the source's rows, and the condition that pairs them with the table's. */
  readonly merge?: { readonly source: string; readonly alias: string; readonly on: string };
  /** Whether the source or a subquery reads the table that is being changed. */
  readonly readsTable: boolean;
  /** The SQL of the source and of the values that read a file. */
  readonly fileReaders?: ReadonlySet<string>;
}

const DEFAULT = /^default$/i;

/** With no source, every row of the table is one that the source does not match. */
function clausesOf(statement: RowStatement): readonly MergeClause[] {
  if (statement.kind === "merge") return statement.clauses;
  const assignments = statement.kind === "update" ? statement.assignments : undefined;
  return [{ when: "not-matched-by-source", action: statement.kind, condition: statement.where, assignments }];
}

function ensureValidClauses(clauses: readonly MergeClause[]): void {
  for (const [index, { when, action, condition, assignments }] of clauses.entries()) {
    const name = `WHEN ${when.replaceAll("-", " ").toUpperCase()}`;
    const isLegal = (when === "not-matched") === (action === "insert");
    if (!isLegal || (when === "not-matched-by-source" && action === "update" && assignments === undefined))
      throw invalid(
        `${name} cannot take this ${action.toUpperCase()} action.`,
        "Only a source row with no match is inserted, and only a matched row takes SET *.",
      );
    if (condition === undefined && clauses.slice(index + 1).some((later) => later.when === when))
      throw invalid(
        `A ${name} with no condition leaves no row for those after it.`,
        "Give it a condition, or put it last.",
      );
  }
}

/** Opens a transaction, as `prepareQuery` does. */
export async function prepareStatement(
  session: Session,
  table: Table | undefined,
  fields: readonly Field[],
  statement: RowStatement,
): Promise<PreparedStatement> {
  let readsTable = false;
  const fileReaders = new Set<string>();
  const alias = statement.alias ?? TABLE_NAME;
  const noted = (prepared: PreparedQuery, sql: string): string => {
    readsTable ||= prepared.readsTable;
    if (prepared.readsFile) fileReaders.add(sql);
    return sql;
  };

  const given = clausesOf(statement);
  ensureValidClauses(given);
  session.isAssigning = true;
  await session.begin();
  const source =
    statement.kind === "merge" ? await prepareSource(session, table, statement.source) : undefined;
  const target = { alias, fields: withSqlNames(fields) };
  const outer = { target, source: source && { ...source.query, alias: source.alias, isOpen: true } };
  const names = queryNames(session, table);
  function expression(text: string, role: "condition" | "value", when: MergeClause["when"]): Promise<string> {
    if (isEmptyCondition(text))
      throw invalid("A condition or a value is empty.", "Give one. For every row, leave out WHERE.");
    const tables = [
      ...(when === "not-matched" ? [] : [{ alias, columns: hostColumns(fields) }]),
      ...(when === "not-matched-by-source" || source === undefined ? [] : [source]),
    ];
    return withExpression(session, names, text, { tables, role }, async ({ sql }) => {
      const prepared = await bindTables(session, names, `SELECT (${sql})`, { outer });
      return noted(prepared, `(${prepared.sql.replace(/^SELECT /, "")})`);
    });
  }

  const clauses: MergeClause[] = [];
  for (const { condition, assignments, ...clause } of given) {
    const values: Assignment[] = [];
    for (const { column, value } of assignments ?? [])
      values.push({
        column,
        value: DEFAULT.test(value) ? value : await expression(value, "value", clause.when),
      });
    clauses.push({
      ...clause,
      condition: condition === undefined ? undefined : await expression(condition, "condition", clause.when),
      assignments: assignments && values,
    });
  }
  const merge =
    statement.kind === "merge" && source !== undefined
      ? {
          source: noted(source.query, source.query.sql),
          alias: source.alias,
          on: await expression(statement.on, "condition", "matched"),
        }
      : undefined;
  return { alias, clauses, merge, readsTable, fileReaders };
}

/** The fields that assignments set, in their order. */
export function assignedFields(
  fields: readonly Field[],
  assignments: readonly Assignment[],
  alias: string,
): ResolvedField[] {
  const isQualified = ([first = "", second]: readonly string[]): boolean =>
    isSameName(first, alias) && second !== undefined && byName(fields, first) === undefined;
  const targets = assignments.map(({ column }) =>
    findField(fields, isQualified(column) ? column.slice(1) : column),
  );
  for (const target of targets) {
    if (isRepeated(target))
      throw invalid(
        `${nameOf(target)} is inside a list or a map, and cannot be set.`,
        "Set the whole column.",
      );
    const line = [...target.ancestors, target.field];
    if (targets.some((other) => other !== target && line.includes(other.field)))
      throw invalid(`${nameOf(target)} is set twice.`, "Set each column once.");
  }
  return targets;
}

/** What `SET *` and `INSERT *` stand for. The columns in `optional` may be missing from the source. */
export function starAssignments(
  fields: readonly Field[],
  source: { readonly alias: string; readonly columns: readonly string[] },
  optional: readonly Field[],
): Assignment[] {
  const columns = source.columns.map((name) => ({ name }));
  // If two names differ only in case, the source has the second under its name in SQL, such as `A_1`.
  const named = withSqlNames(fields);
  return fields.flatMap((field, index) => {
    const sought = named[index]?.name ?? field.name;
    const name = byName(columns, sought)?.name;
    if (name !== undefined)
      return [{ column: [field.name], value: `${quoteName(source.alias)}.${quoteName(name)}` }];
    if (optional.includes(field)) return [];
    throw invalid(
      `* needs every column of the table, and the source has no ${sought}. It has ${listText(source.columns)}.`,
      "Add the column to the source, or name the columns to set.",
    );
  });
}

/** Whether a value comes from a file, by a subquery or by a column of the merge's source. It is then never rounded. */
export function isFromFile(
  { merge, fileReaders }: PreparedStatement,
  source: MergeSource | undefined,
  value: string,
): boolean {
  if (fileReaders?.has(value) === true) return true;
  if (merge === undefined || source === undefined || fileReaders?.has(merge.source) !== true) return false;
  const names = new Set([source.alias, ...source.columns].map((name) => name.toLowerCase()));
  const tokens = tokenize(value);
  return tokens.some(
    (token, at) => isName(token) && !isToken(tokens[at - 1], ".") && names.has(token.value.toLowerCase()),
  );
}

/**
 * Refuses a value that expands to several rows or columns, or aggregates rows, since it would duplicate or drop rows.
 * It puts the values in a WHERE clause, where DuckDB rejects aggregates, windows and unnest.
 */
export async function ensureOneValueEach(
  session: Session,
  values: readonly string[],
  from: string,
): Promise<void> {
  const notScalar = invalid(
    "Each new value must be one value, worked out from its own row.",
    "Put an aggregate, a window function, unnest or COLUMNS in a subquery, or in the source of a MERGE.",
  );
  const tests = values.map((value) => `(${value}) IS NULL`);
  const columns = await session
    .rows(`DESCRIBE SELECT ${tests.join(", ")} FROM ${from} WHERE ${tests.join(" AND ")}`)
    .catch((error: unknown) => {
      throw /^(WHERE clause cannot contain|UNNEST not supported)/.test(messageOf(error)) ? notScalar : error;
    });
  if (columns.length !== values.length) throw notScalar;
}

/** SQL for each top-level column that is set, in the table's order. `oldOf` gives a column's value before. */
export function newValues(
  fields: readonly Field[],
  targets: readonly ResolvedField[],
  assignments: readonly Assignment[],
  oldOf: (field: Field) => string,
): Map<Field, string> {
  const values = new Map(
    targets.map(({ field }, index) => {
      const text = assignments[index]?.value ?? "";
      return [field.id, DEFAULT.test(text) ? literal(field.type, field.writeDefault ?? null) : text];
    }),
  );
  const parents = new Set(targets.flatMap(({ ancestors }) => ancestors.map(({ id }) => id)));
  const valueOf = ({ id, type }: Field, old: string): string =>
    values.get(id) ??
    (type.kind === "struct" && parents.has(id)
      ? structOf(type.fields, (member, index) => valueOf(member, memberAt(old, index)))
      : old);
  const changed = fields.filter(({ id }) => values.has(id) || parents.has(id));
  return new Map(changed.map((field) => [field, valueOf(field, oldOf(field))]));
}
