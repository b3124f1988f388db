// A condition on a table's rows: checked, turned into a predicate for pruning, and applied.
import { invalid, present } from "../../base/errors";
import { isObject } from "../../base/json";
import { ANY_ROW, type Predicate, isAnyRow } from "../../model/predicate";
import type { Scan, ScanFile } from "../../model/scan";
import { type Field, mapFields } from "../../model/schema";
import type { Work } from "../../model/work";
import { expressionTokens } from "../../sql/dialect";
import { isEmptyCondition } from "../../sql/tokens";
import { translateExpression } from "../../sql/spark";
import { withTableViews } from "../../sql/table-views";
import { TABLE_NAME } from "../../sql/table-names";
import { literal, namedColumns, positionalNames, withSqlNames } from "../../sql/duckdb/sql-text";
import { type TableUse, mentionedNames, tableUses } from "../../sql/duckdb/table-uses";
import { readLiveRows } from "../read/relation";
import { type Session, openSession } from "../session/session";
import { expressionsSql, parseQuery, sourceCount } from "../session/syntax";
import { adaptComparisons } from "./comparisons";
import { inDialect } from "./dialects";
import { predicateOf } from "./pushdown";
import { hostColumns, readsOnlyItsRow, translationHost } from "./translation-host";

export interface Filter {
  /** In DuckDB's SQL, over the fields' names. Absent when every row is wanted. */
  readonly sql?: string;
  readonly predicate: Predicate;
  /** The fields that it reads. Absent if it may read any. */
  readonly fields?: readonly Field[];
}

/**
 * Returns an expression in DuckDB's SQL, after checking that it reads only its row and writes nothing. `fields` are the
 * row's, under their names in SQL.
 */
export async function checkedExpression(
  session: Session,
  text: string,
  fields: readonly Field[],
): Promise<{ sql: string; use: TableUse }> {
  const tokens = withTableViews(expressionTokens(text, session.scope.dialect), new Map());
  const row = { alias: TABLE_NAME, columns: hostColumns(fields), isUnqualified: true };
  return inDialect(
    session,
    tokens,
    (mode) => translateExpression(translationHost(session), { text, tokens }, mode, [row], "condition"),
    async (condition) => {
      const sql = `(${condition.sql})`;
      const root = await parseQuery(session, `SELECT 1 FROM ${TABLE_NAME} WHERE ${sql}`);
      const [use] = tableUses(root);
      // Filters run in untrusted workspaces too.
      if (use === undefined || sourceCount(root) > 1) throw readsOnlyItsRow();
      const { isEdited } = await adaptComparisons(session, root, new Map([[use.node, fields]]));
      const [edited = sql] = isEdited
        ? await expressionsSql(session, [root.where_clause].filter(isObject))
        : [];
      // DuckDB has no struct without fields, such as a manifest's partition can be.
      const nulls = mapFields(fields, (field) =>
        field.type.kind === "struct" && field.type.fields.length === 0
          ? { ...field, type: { kind: "unknown" } }
          : field,
      ).map(({ type }, at) => `${literal(type, null)} AS c${at}`);
      await session.run(
        `DESCRIBE SELECT 1 FROM ${asTable(fields, `SELECT ${nulls.join(", ")}`)} WHERE ${edited}`,
      );
      return { sql: edited, use };
    },
  );
}

/** A FROM item named `t`, in which the columns `c0, c1, …` of `rows` have their fields' names. */
export function asTable(fields: readonly Field[], rows: string): string {
  return `(SELECT ${namedColumns(fields)} FROM (${rows})) AS ${TABLE_NAME}`;
}

/** DuckDB would take any number but 0 for true, so that `WHERE id` matched nearly every row. */
export async function ensureBoolean(session: Session, query: string, what: string): Promise<void> {
  const [type] = (await session.stream(`${query} LIMIT 0`)).types;
  if (String(type) === "BOOLEAN") return;
  throw invalid(
    `${what} gives ${String(type).toLowerCase()}, not true or false.`,
    "Compare it with something, as in id = 1.",
  );
}

/** Checks a condition against the schema. Unless it is empty, this opens a transaction, as `prepareQuery` does. */
export async function prepareFilter(session: Session, scan: Scan, condition = ""): Promise<Filter> {
  if (isEmptyCondition(condition)) return { predicate: ANY_ROW, fields: [] };
  const fields = withSqlNames(scan.fields);
  await session.begin();
  const { sql, use } = await checkedExpression(session, condition, fields);
  const noRows = await readLiveRows(session, scan, [], fields);
  const from = asTable(fields, noRows.sql);
  await ensureBoolean(session, `SELECT ${sql} FROM ${from}`, "The condition");
  const mentioned = mentionedNames(present(use.select, "the query"));
  return {
    sql,
    predicate: await predicateOf(session, fields, use),
    fields: use.needsEveryColumn ? undefined : fields.filter(({ name }) => mentioned.has(name.toLowerCase())),
  };
}

/** The predicate of a condition that selects whole files. One that cannot prune is refused, as it would select them all. */
export async function filePredicate(
  scan: Scan,
  condition: string | undefined,
  { signal, scope }: Pick<Work, "signal" | "scope">,
): Promise<Predicate> {
  if (condition === undefined) return ANY_ROW;
  await using session = await openSession(signal, scope);
  session.isChange = true;
  const { predicate } = await prepareFilter(session, scan, condition);
  if (!isAnyRow(predicate)) return predicate;
  throw invalid(
    `Files cannot be chosen by ${condition}.`,
    "Compare columns themselves with constants, as in event_ts >= '2026-03-01'.",
  );
}

/** Filters `rows`, which have `c0, c1, …` and then the `extra` columns, by a condition on the fields' names. */
export function filterRows(
  session: Session,
  fields: readonly Field[],
  rows: string,
  extra: string[],
  condition: string,
): string {
  const hidden = extra.map((name) => `${name} AS ${session.uniqueName(name)}`);
  const named = `SELECT ${[namedColumns(fields), ...hidden].filter(Boolean).join(", ")} FROM (${rows})`;
  const positional = [...positionalNames(fields.length), ...extra].join(", ");
  return `SELECT * FROM (SELECT * FROM (${named}) AS ${TABLE_NAME} WHERE ${condition}) AS matching(${positional})`;
}

/** The matching rows of some files, with the columns of a `FileRelation`. */
export async function matchingRows(
  session: Session,
  scan: Scan,
  files: readonly ScanFile[],
  filter: Filter,
): Promise<{ sql: string; isOrdered: boolean }> {
  const fields = withSqlNames(scan.fields);
  const live = await readLiveRows(session, scan, files, fields);
  if (filter.sql === undefined) return live;
  return {
    sql: filterRows(session, fields, live.sql, ["file", "pos"], filter.sql),
    isOrdered: live.isOrdered,
  };
}
