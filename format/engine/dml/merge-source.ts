// A merge's source, run once and kept, and the files of the table that it could match.
import { type JsonObject, isObject } from "../../base/json";
import { ANY_ROW, type Predicate, allOf } from "../../model/predicate";
import { type Field, byName, isIntegral } from "../../model/schema";
import type { Table } from "../../model/table";
import type { OuterTable } from "../../sql/spark";
import { isPaddedOrCollated } from "../../sql/duckdb/collations";
import { quoteName, sqlType } from "../../sql/duckdb/sql-text";
import { tableUses } from "../../sql/duckdb/table-uses";
import { childrenAt, isSameName, namesOf, textOf } from "../../sql/duckdb/tree";
import { inRange, predicateOf } from "../query/pushdown";
import { type TranslatedQuery, prepareQuery } from "../query/query";
import type { PreparedQuery } from "../query/table-views";
import { describeQuery } from "../query/translation-host";
import type { Session } from "../session/session";
import { parseQuery } from "../session/syntax";
import { scalarFromEngine } from "../session/values";

export interface MergeSource {
  readonly alias: string;
  readonly columns: readonly string[];
  /** DuckDB's name for the type of each. */
  readonly types: readonly string[];
  /** Under a collation, equal strings can be far apart in byte order, so their range cannot prune. */
  readonly mayCollate: boolean;
  readonly rowCount: number;
  /** A FROM item under the alias, with `rowNumber` as one more column. */
  readonly from: string;
  readonly rowNumber: string;
}

/** The query selects everything from the source. */
export async function sourceAlias(session: Session, { sql, translation }: TranslatedQuery): Promise<string> {
  if (translation?.isRewritten === true) return translation.alias ?? "source";
  const { from_table: named } = await parseQuery(session, sql);
  return (isObject(named) && (textOf(named.alias) || textOf(named.table_name))) || "source";
}

/** `text` is what follows USING. */
export async function prepareSource(
  session: Session,
  table: Table | undefined,
  text: string,
): Promise<OuterTable & { readonly query: PreparedQuery }> {
  const query = await prepareQuery(session, table, `SELECT * FROM ${text}`);
  const { translation } = query;
  const described = await describeQuery(session, query.sql);
  return {
    query,
    alias: await sourceAlias(session, query),
    columns: described.map((column, at) => ({ ...column, ...translation?.outputs?.[at], name: column.name })),
  };
}

export async function materializeSource(
  session: Session,
  query: string,
  alias: string,
): Promise<MergeSource> {
  const [table, rowNumber] = [session.uniqueName("source"), session.uniqueName("row")];
  await session.run(
    `CREATE TABLE ${table} AS SELECT *, row_number() OVER () AS ${rowNumber} FROM (${query})`,
  );
  const { names, types } = await session.stream(`FROM ${table} LIMIT 0`);
  return {
    alias,
    columns: names.slice(0, -1),
    types: types.map(String),
    mayCollate: /\bCOLLATE\b/i.test(query),
    rowCount: await session.count(`SELECT count(*) FROM ${table}`),
    from: `${table} AS ${quoteName(alias)}`,
    rowNumber,
  };
}

function conjunctsOf(tree: JsonObject): JsonObject[] {
  return tree.type === "CONJUNCTION_AND" ? childrenAt(tree, "children").flatMap(conjunctsOf) : [tree];
}

/** For `t.key = s.key`, a predicate that the table's key is within the range of the source's keys. */
async function keyRange(
  session: Session,
  fields: readonly Field[],
  alias: string,
  source: MergeSource,
  term: JsonObject,
): Promise<Predicate> {
  const sides = [term.left, term.right].map((side) => (isObject(side) ? namesOf(side.column_names) : []));
  const columnOf = (table: string): string =>
    sides.find((path) => path.length === 2 && isSameName(table, path[0]))?.[1] ?? "";
  const field = byName(fields, columnOf(alias));
  const index = source.columns.findIndex((name) => isSameName(name, columnOf(source.alias)));
  if (term.type !== "COMPARE_EQUAL" || field === undefined || index < 0) return ANY_ROW;

  // For other pairs of types, the two sides may order equal values differently.
  const { type } = field;
  const isAlike = isIntegral(type)
    ? /^(TINYINT|SMALLINT|INTEGER|BIGINT)$/.test(source.types[index] ?? "")
    : type.kind === "string" &&
      source.types[index] === sqlType(type) &&
      !source.mayCollate &&
      !isPaddedOrCollated(type);
  if (!isAlike) return ANY_ROW;
  const key = quoteName(source.columns[index] ?? "");
  const bounds = ["min", "max"].map((end) => `TRY_CAST(${end}(${key}) AS ${sqlType(type)})`);
  const [[least = null, greatest = null] = []] = await session.rows(
    `SELECT ${bounds.join(", ")} FROM ${source.from}`,
  );
  const [lower, upper] = [scalarFromEngine(least), scalarFromEngine(greatest)];
  return lower === null || upper === null ? ANY_ROW : inRange(field.id, lower, upper);
}

/** A predicate that holds for every row of the table that could meet the condition, with any row of the source. */
export async function conditionPredicate(
  session: Session,
  fields: readonly Field[],
  alias: string,
  condition: string | undefined,
  source?: MergeSource,
): Promise<Predicate> {
  if (condition === undefined) return ANY_ROW;
  const names = [alias, ...(source === undefined ? [] : [source.alias])].map(quoteName);
  const root = await parseQuery(session, `SELECT 1 FROM ${names.join(", ")} WHERE ${condition}`);
  const use = tableUses(root).find(({ path, select }) => select === root && path[0] === alias);
  if (use === undefined) return ANY_ROW;
  const terms = [await predicateOf(session, fields, use)];
  for (const term of use.conditions.flatMap(conjunctsOf))
    if (source !== undefined) terms.push(await keyRange(session, fields, alias, source, term));
  return allOf(terms);
}
