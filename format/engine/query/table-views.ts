// Each use of a table in a query becomes a view of only the files and columns that it can need.
import { realpath } from "node:fs/promises";
import { collect } from "../../base/collections";
import type { Scan, ScanFile } from "../../model/scan";
import type { Field } from "../../model/schema";
import type { Table } from "../../model/table";
import type { QueryTable } from "../../model/work";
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
import type { Versions } from "../../sql/table-views";
import { readLiveRows } from "../read/relation";
import { ensureNoVariantNulls } from "../read/variants";
import type { Session } from "../session/session";
import { callsTextReader, parseQuery, querySql, sourceCount, hideFromStars } from "../session/syntax";
import { type OuterScope, adaptComparisons } from "./comparisons";
import { firstFiles, inFileOrder, rowsNeeded } from "./first-rows";
import { metadataTableView } from "./metadata-tables";
import { adaptParquetCalls } from "./parquet-function";
import { predicateOf } from "./pushdown";
import type { SourceFinder } from "./sources";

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
  /** Whether it reads a CSV or JSON file, whose types are only guessed. */
  readonly readsText: boolean;
  /** Its output columns. Empty unless a table that it reads has padded or collated text. */
  readonly columns: readonly Column[];
  /** The fields of each table and file that it reads, under their names in SQL. */
  readonly schemas: readonly (readonly Field[])[];
}

async function viewOf(
  session: Session,
  state: Scan,
  use: TableUse,
  mentioned: ReadonlySet<string>,
  { enoughRows, isCopied }: { readonly enoughRows: number; readonly isCopied: boolean },
): Promise<View> {
  const visible = withSqlNames(state.fields);
  const hidden = namedHiddenFields(withSqlNames(state.hiddenFields ?? []), use, mentioned);
  const fields = [...(use.needsEveryColumn ? visible : neededFields(visible, mentioned)), ...hidden];
  let files: ScanFile[] = [];
  if (enoughRows === Infinity)
    files = await collect(state.files(await predicateOf(session, visible, use), session.signal));
  else if (enoughRows > 0) files = await firstFiles(session, state, enoughRows);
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

/** What the names in a query's SQL stand for. */
export interface QueryNames {
  readonly table: Table | undefined;
  readonly find: SourceFinder;
  readonly versions: Versions;
}

export interface BindOptions {
  /** A caller that only displays rows gives their number, and may not get the rest. Otherwise they are stored. */
  readonly taken?: number;
  readonly outer?: OuterScope;
  /** Gives each table no rows, and opens none of its files. */
  readonly isTrial?: boolean;
}

/**
 * Checks a query in DuckDB's SQL, creates views for what it reads, and points it at them. The views get unique names,
 * so one session can prepare many queries.
 */
export async function bindTables(
  session: Session,
  { table, find, versions }: QueryNames,
  sql: string,
  { taken, outer, isTrial = false }: BindOptions = {},
): Promise<PreparedQuery> {
  const root = await parseQuery(session, sql);
  const uses = tableUses(root);
  let readsFile = nodesOf(root).some((node) => node.type === "TABLE_FUNCTION" && sourceCount(node) > 0);
  let readsText = callsTextReader(root);

  const mentioned = mentionedNames(root);
  let readsTable = false;
  const fileSchemas: (readonly Field[])[] = [];
  const defined: { use: TableUse; schema: string; view: View }[] = [];
  for (const use of uses) {
    const source = await find(versions.get(use.path[0] ?? "") ?? { table: use.path });
    let view: View;
    if (source.kind === "file") {
      view = { sql: source.state.sql };
      fileSchemas.push(source.state.fields);
      readsFile = true;
      readsText ||= source.state.isText;
    } else if (source.kind === "view") {
      view = source.state;
      readsTable ||= source.state.readsTable;
      readsFile ||= source.state.readsFile;
      readsText ||= source.state.readsText;
    } else {
      readsTable ||= table !== undefined && (await isSameTable(source.named.source, table));
      const enoughRows = isTrial ? 0 : rowsNeeded(use, (use.select === root ? taken : undefined) ?? Infinity);
      view = await (source.kind === "metadata"
        ? metadataTableView(session, isTrial ? { ...source.state, rows: [] } : source.state, use, mentioned)
        : viewOf(session, source.state, use, mentioned, { enoughRows, isCopied: taken === undefined }));
    }
    defined.push({ use, view, schema: session.uniqueName("rows") });
  }

  // The tree is edited only now that the pruning has read it.
  const tables = new Map(
    defined.flatMap(({ use, view }) => (view.fields ? [[use.node, view.fields] as const] : [])),
  );
  for (const fields of fileSchemas) ensureNoCaseCollisions(root, fields);
  const { isEdited, columns } = await adaptComparisons(session, root, tables, outer);
  const hasCalls = await adaptParquetCalls(session, root);
  const found = { readsTable, readsFile, readsText, columns, schemas: [...tables.values(), ...fileSchemas] };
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
