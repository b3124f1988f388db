// Queries over tables. Each use of a table becomes a view of only the files and columns that it can need.
import { realpath } from "node:fs/promises";
import { collect } from "../../base/collections";
import { invalid } from "../../base/errors";
import { LIMITS } from "../../base/limits";
import type { ResultSet } from "../../model/plan";
import type { Field } from "../../model/schema";
import type { Table } from "../../model/table";
import type { QueryTable, Scope } from "../../model/work";
import { toEngineSql } from "../../sql/dialect";
import { ensureNoCaseCollisions } from "../../sql/duckdb/case-collisions";
import type { Column } from "../../sql/duckdb/column-origins";
import { namedColumns, quoteName, withSqlNames } from "../../sql/duckdb/sql-text";
import {
  type TableUse,
  mentionedNames,
  namedHiddenFields,
  neededFields,
  tableUses,
} from "../../sql/duckdb/table-uses";
import { namesOf, nodesOf } from "../../sql/duckdb/tree";
import { type ResolvedTable, isFileName, noSuchTable, resolveTableName } from "../../sql/table-names";
import { sourceFile } from "../import/source-files";
import { readLiveRows } from "../read/relation";
import { ensureNoVariantNulls } from "../read/variants";
import { readResult } from "../session/cells";
import { type Session, openSession } from "../session/session";
import { parseQuery, querySql, sourceCount, hideFromStars } from "../session/syntax";
import { type OuterScope, adaptComparisons } from "./comparisons";
import { firstFiles, inFileOrder, rowsNeeded } from "./first-rows";
import { metadataTableView } from "./metadata-tables";
import { adaptParquetCalls } from "./parquet-function";
import { predicateOf } from "./pushdown";

/** Matches a view's schema, which DuckDB includes in the name of a column that is a subquery. */
const VIEW_SCHEMA = /\blakescope_rows_\d+\./g;

interface View {
  readonly sql: string;
  /** Its columns that `*` must leave out. */
  readonly hidden?: readonly string[];
  /** All the table's fields, under their names in SQL. */
  readonly fields?: readonly Field[];
}

export interface PreparedQuery {
  readonly sql: string;
  /** Whether it reads the given table, under any name. */
  readonly readsTable: boolean;
  readonly readsFile: boolean;
  /** Its output columns. Empty unless a table that it reads has padded or collated text. */
  readonly columns: readonly Column[];
  /** The fields of each table and file that it reads, under their names in SQL. */
  readonly schemas: readonly (readonly Field[])[];
}

async function viewOf(
  session: Session,
  { source, inspection, at, changesFrom, changelog }: ResolvedTable,
  use: TableUse,
  mentioned: ReadonlySet<string>,
  { enoughRows, isCopied }: { readonly enoughRows: number; readonly isCopied: boolean },
): Promise<View> {
  if (inspection !== undefined) {
    const request = { at, changelog, dialect: session.scope.dialect };
    return metadataTableView(
      session,
      await source.inspect(inspection, session.signal, request),
      use,
      mentioned,
    );
  }
  const state = await (changesFrom === undefined
    ? source.stateAt(at, session.signal)
    : source.changes(changesFrom, at, session.signal));
  const visible = withSqlNames(state.fields);
  const hidden = namedHiddenFields(withSqlNames(state.hiddenFields ?? []), use, mentioned);
  const fields = [...(use.needsEveryColumn ? visible : neededFields(visible, mentioned)), ...hidden];
  const files = await (enoughRows < Infinity
    ? firstFiles(session, state, enoughRows)
    : collect(state.files(await predicateOf(session, visible, use), session.signal)));
  const used = fields.filter(({ name }) => use.needsEveryColumn || mentioned.has(name.toLowerCase()));
  if (isCopied) await ensureNoVariantNulls(session, state, files, used);
  const live = await readLiveRows(session, state, files, fields);
  const rows = files.length > 1 && !live.isOrdered ? inFileOrder(live.sql, enoughRows) : live.sql;
  return {
    sql: `SELECT ${namedColumns(fields)} FROM (${rows})`,
    hidden: hidden.map(({ name }) => name),
    fields: visible,
  };
}

/** Points a table's node at its view, and likewise the column references that are qualified by its full name. */
function redirect({ node, path, select }: TableUse, schema: string, name: string): void {
  Object.assign(node, { catalog_name: "", schema_name: schema, qualified_name: { path: [schema, name] } });
  if (path.length < 2 || node.alias) return;
  const prefix = JSON.stringify(path).toLowerCase();
  for (const column of nodesOf(select)) {
    const names = namesOf(column.column_names);
    if (names.length > path.length && JSON.stringify(names.slice(0, path.length)).toLowerCase() === prefix)
      Object.assign(column, { column_names: [schema, name, ...names.slice(path.length)] });
  }
}

/** One table may be reached through a link, or by one of its metadata files. */
async function isSameTable(left: QueryTable, right: QueryTable): Promise<boolean> {
  const [one, other] = await Promise.all(
    [left, right].map(({ commitFolder }) => realpath(commitFolder).catch(() => commitFolder)),
  );
  return one === other;
}

/**
 * Checks a query, creates views for what it reads, and returns it in DuckDB's SQL. The views get unique names, so one
 * session can prepare many queries. A transaction is left open, so that the query sees the same `now()` as its pruning.
 * A caller that only displays rows gives their number as `taken`, and may not get the rest. Without `taken`, the rows
 * are assumed to be stored.
 */
export async function prepareQuery(
  session: Session,
  table: Table | undefined,
  query: string,
  { taken, outer }: { readonly taken?: number; readonly outer?: OuterScope } = {},
): Promise<PreparedQuery> {
  const { sql, versions } = toEngineSql(query);
  const root = await parseQuery(session, sql);
  await session.begin();
  const uses = tableUses(root);
  let readsFile = nodesOf(root).some((node) => node.type === "TABLE_FUNCTION" && sourceCount(node) > 0);

  const mentioned = mentionedNames(root);
  let readsTable = false;
  const fileSchemas: (readonly Field[])[] = [];
  const defined: { use: TableUse; schema: string; view: View }[] = [];
  for (const use of uses) {
    const asked = versions.get(use.path[0] ?? "") ?? { table: use.path };
    const [first = "", second] = asked.table;
    const named = await resolveTableName(session.scope, table, asked);
    let view: View;
    if (named !== undefined) {
      if (asked.options !== undefined)
        throw invalid(`${first} is a table, and only a file takes options.`, "Leave out WITH (…).");
      readsTable ||= table !== undefined && (await isSameTable(named.source, table));
      // A change must read its target at the version that it is planned on.
      const source = named.source.location === table?.location ? table : named.source;
      const enoughRows = rowsNeeded(use, (use.select === root ? taken : undefined) ?? Infinity);
      view = await viewOf(session, { ...named, source }, use, mentioned, {
        enoughRows,
        isCopied: taken === undefined,
      });
    } else if (second === undefined && isFileName(first) && !asked.at && !asked.changesFrom) {
      const file = await sourceFile(session, first, asked.options);
      view = { sql: file.sql };
      fileSchemas.push(file.fields);
      readsFile = true;
    } else throw noSuchTable(asked.table, session.scope.tableNames);
    defined.push({ use, view, schema: session.uniqueName("rows") });
  }

  // The tree is edited only now that the pruning has read it.
  const tables = new Map(
    defined.flatMap(({ use, view }) => (view.fields ? [[use.node, view.fields] as const] : [])),
  );
  for (const fields of fileSchemas) ensureNoCaseCollisions(root, fields);
  const { isEdited, columns } = await adaptComparisons(session, root, tables, outer);
  const hasCalls = await adaptParquetCalls(session, root);
  const found = { readsTable, readsFile, columns, schemas: [...tables.values(), ...fileSchemas] };
  if (uses.length === 0 && !isEdited && !hasCalls) return { sql, ...found };
  // An inner query's names hide an outer one's.
  for (const { use, schema, view } of defined.reverse()) {
    const name = use.path.at(-1) ?? "";
    await session.run(`CREATE SCHEMA ${schema}; CREATE VIEW ${schema}.${quoteName(name)} AS ${view.sql}`);
    await hideFromStars(session, use, view.hidden ?? []);
    redirect(use, schema, name);
  }
  return { sql: await querySql(session, root), ...found };
}

/** With a limit, `truncated` says that there were more rows. */
export async function runQuery(
  table: Table | undefined,
  query: string,
  signal: AbortSignal,
  limit?: number,
  scope?: Scope,
): Promise<ResultSet & { readonly truncated: boolean }> {
  await using session = await openSession(signal, scope);
  const { sql } = await prepareQuery(session, table, query, { taken: (limit ?? Infinity) + 1 });
  // DuckDB builds the whole result before returning any of it, so the limit must be in the query.
  const most = Math.min(limit ?? Infinity, LIMITS.resultRows.most) + 1;
  const { columns, rows } = await readResult(await session.stream(`SELECT * FROM (${sql}) LIMIT ${most}`));
  // The subquery adds a suffix to duplicate column names, so the original names come from the query itself.
  const mayBeRenamed = limit === undefined && columns.some(({ name }) => /[_:]\d+$/.test(name));
  const own = mayBeRenamed ? await session.connection.prepare(sql) : undefined;
  const names = columns.map(({ name }, index) => (own?.columnName(index) ?? name).replace(VIEW_SCHEMA, ""));
  own?.destroySync();
  return {
    columns: columns.map((column, index) => ({ ...column, name: names[index] ?? "" })),
    rows: rows.slice(0, limit),
    truncated: rows.length > (limit ?? Infinity),
  };
}
