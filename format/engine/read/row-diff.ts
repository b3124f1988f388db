// The rows in which two versions differ, as multisets: a row that was merely copied cancels out.
import { groupBy } from "../../base/collections";
import { present } from "../../base/errors";
import type { FileDiff, VersionFiles } from "../../model/history";
import type { ScanFile } from "../../model/scan";
import { type DataType, type Field, allFields, fieldById, isFloating } from "../../model/schema";
import { TABLE_NAME } from "../../sql/table-names";
import {
  fieldSql,
  literal,
  namedColumns,
  positionalNames,
  quoteName,
  unionOf,
  withSqlNames,
} from "../../sql/duckdb/sql-text";
import { readLiveRows } from "./relation";
import { readTableFiles } from "./unreadable";
import type { Session } from "../session/session";
import { loadSimpleRows } from "../session/values";

export interface PairCounts {
  readonly inserted: number;
  readonly deleted: number;
  readonly updated: number;
}

function holdsAny(type: DataType, test: (type: DataType) => boolean): boolean {
  return allFields([{ id: 0, name: "", type, required: false }]).some(({ field }) => test(field.type));
}

/** SQL for bytes that are equal exactly when all the values are. SQL's `=` takes -0 for 0, and cannot compare variants. */
export function identitySql(values: readonly (readonly [DataType, string])[]): string {
  const parts = values.flatMap(([type, sql]) => {
    const text = `CAST(${sql} AS VARCHAR)`;
    // In JSON, 1 and 1.0 or a date and its text look alike. Parquet's encoding has the type of every value.
    if (holdsAny(type, ({ kind }) => kind === "variant"))
      return [
        `CAST(CAST(${sql} AS JSON) AS VARCHAR)`,
        `variant_to_parquet_variant(variant_normalize(CAST(${sql} AS VARIANT)))`,
      ];
    if (holdsAny(type, ({ kind }) => kind === "geometry" || kind === "geography")) return [text];
    if (isFloating(type)) return [sql, `(${sql} = 0 AND signbit(${sql}))`];
    return holdsAny(type, isFloating) ? [sql, `replace(${text}, '-nan', 'nan')`] : [sql];
  });
  return `create_sort_key(${parts.map((part) => `${part}, 'ASC NULLS LAST'`).join(", ")})`;
}

/** The identity of a whole row, whose columns are named by `prefix` and their position. */
export function rowIdentity(fields: readonly Field[], prefix = "c"): string {
  return identitySql(fields.map(({ type }, index) => [type, `${prefix}${index}`]));
}

export function keyIdentity(fields: readonly Field[], keyIds: readonly number[]): string {
  return identitySql(
    keyIds.map((id) => [
      present(fieldById(fields, id), "a key").field.type,
      present(fieldSql(fields, id), "a key"),
    ]),
  );
}

/** Adds the column `matches`, the condition's value, to `rows`, which have `c0, c1, …`, `sign`, `file` and `pos`. */
function withMatches(session: Session, fields: readonly Field[], rows: string, condition = "true"): string {
  const kept = ["sign", "file", "pos"];
  const hidden = kept.map((name) => session.uniqueName(name));
  const named = [namedColumns(fields), ...kept.map((name, index) => `${name} AS ${hidden[index] ?? ""}`)];
  const columns = [...fields.map(({ name }) => quoteName(name)), ...hidden, `(${condition})`];
  const positional = [...positionalNames(fields.length), ...kept, "matches"];
  return `SELECT * FROM (SELECT ${columns.join(", ")} FROM (SELECT ${named.join(", ")} FROM (${rows})) AS ${TABLE_NAME}) AS tested(${positional.join(", ")})`;
}

/** Rows of shared files that are live in `own` and deleted in `other`. Finding them reads only equality deletes' keys. */
async function rowsDeletedByOther(
  session: Session,
  fields: readonly Field[],
  [own, other]: readonly [VersionFiles, VersionFiles],
): Promise<string | undefined> {
  const { deletedSql: gone } = await readLiveRows(session, other, other.files, []);
  if (gone === undefined) return undefined;
  const { deletedSql: goneAlready } = await readLiveRows(session, own, own.files, []);
  const positions = session.uniqueName("positions");
  await session.run(
    `CREATE TABLE ${positions} AS ${gone}${goneAlready === undefined ? "" : ` EXCEPT ${goneAlready}`}`,
  );
  const indexes = (await session.rows(`SELECT DISTINCT file FROM ${positions} ORDER BY 1`)).map(Number);
  if (indexes.length === 0) return undefined;
  const files = indexes.map((index) => present(own.files[index], "a file"));
  const numbers = await loadSimpleRows(session, ["int", "int"], indexes.entries());
  const { sql } = await readTableFiles(session, own, files, fields);
  return `SELECT * FROM (${sql}) SEMI JOIN (SELECT c0 AS file, pos FROM ${positions} JOIN ${numbers} ON c1 = file) USING (file, pos)`;
}

/** Queries for the rows that only one side has live at their place, before equal ones cancel out. See `changedRows`. */
export async function differingRows(
  session: Session,
  fields: readonly Field[],
  { before, after }: Pick<FileDiff, "before" | "after">,
): Promise<Record<"removed" | "added", string[]>> {
  const values = positionalNames(fields.length).join(", ");
  const [was, is] = [before, after].map(({ files }) => groupBy(files, ({ recordedPath }) => recordedPath));
  const isShared = ({ recordedPath }: ScanFile): boolean =>
    was?.get(recordedPath)?.length === 1 && is?.get(recordedPath)?.length === 1;
  const paths = before.files.filter(isShared).map(({ recordedPath }) => recordedPath);
  const sharedBefore = { ...before, files: paths.flatMap((path) => was?.get(path) ?? []) };
  const sharedAfter = { ...after, files: paths.flatMap((path) => is?.get(path) ?? []) };

  async function rowsOf(
    sign: number,
    side: VersionFiles,
    shared: readonly [VersionFiles, VersionFiles],
  ): Promise<string[]> {
    const own = side.files.filter((file) => !isShared(file));
    const whole = own.length === 0 ? undefined : (await readLiveRows(session, side, own, fields)).sql;
    const flipped = await rowsDeletedByOther(session, fields, shared);
    return [whole, flipped].flatMap((sql, index) =>
      sql === undefined
        ? []
        : `SELECT ${values}, ${sign} AS sign, file + ${index * own.length} AS file, pos FROM (${sql})`,
    );
  }
  const removed = await rowsOf(-1, before, [sharedBefore, sharedAfter]);
  return { removed, added: await rowsOf(1, after, [sharedAfter, sharedBefore]) };
}

/**
 * A query with the columns `c0, c1, …`, `sign` (-1 for a removed row and 1 for an added one), and `file` and `pos`,
 * which only give an order. `condition` is in DuckDB's SQL, over the fields' names.
 */
export async function changedRows(
  session: Session,
  columns: readonly Field[],
  diff: Pick<FileDiff, "before" | "after">,
  condition?: string,
): Promise<string> {
  const fields = withSqlNames(columns);
  const values = positionalNames(fields.length).join(", ");
  const { removed, added } = await differingRows(session, fields, diff);
  const none = `SELECT ${values}, 1 AS sign, file, pos FROM (${(await readTableFiles(session, diff.after, [], fields)).sql})`;
  return netRows(session, fields, { removed, added, none }, condition);
}

/** Cancels the rows that are on both sides. Each query has the columns of `changedRows`, and `none` has no rows. */
export async function netRows(
  session: Session,
  fields: readonly Field[],
  { removed, added, none }: Record<"removed" | "added", readonly string[]> & { readonly none: string },
  condition?: string,
): Promise<string> {
  const values = positionalNames(fields.length).join(", ");
  const every = unionOf([...removed, ...added]) ?? none;
  const rows =
    condition === undefined
      ? every
      : `SELECT * EXCLUDE matches FROM (${withMatches(session, fields, every, condition)}) WHERE matches`;
  if (removed.length === 0 || added.length === 0) return rows;

  const [net, changed] = [session.uniqueName("net"), session.uniqueName("changed")];
  const keyed = `SELECT *, ${rowIdentity(fields)} AS identity FROM (${rows})`;
  await session.run(
    `CREATE TABLE ${net} AS SELECT identity, sum(sign) AS surplus FROM (${keyed}) GROUP BY identity HAVING surplus <> 0`,
  );
  if ((await session.count(`SELECT count(*) FROM ${net}`)) === 0) return none;
  await session.run(
    `CREATE TABLE ${changed} AS SELECT ${values}, sign, file, pos FROM (${keyed}) JOIN ${net} USING (identity)
     WHERE sign * surplus > 0 QUALIFY row_number() OVER (PARTITION BY identity ORDER BY file DESC, pos DESC) <= abs(surplus)`,
  );
  return `FROM ${changed}`;
}

/**
 * Pairs the result of `changedRows` by key. The query has `change`, `b0, b1, …` (the row before), `c0, c1, …` (after),
 * `file`, `pos` and `nth`, which is over 1 for a duplicate key. A removed and an added row with the same key make one
 * update, which is kept if either meets the condition.
 */
export function pairedRows(
  session: Session,
  columns: readonly Field[],
  changed: string,
  keyIds: readonly number[],
  condition?: string,
): string {
  const fields = withSqlNames(columns);
  const tested = withMatches(session, fields, changed, condition);
  if (keyIds.length === 0) {
    const image = (sign: number, prefix: string): string[] =>
      fields.map(
        ({ type }, at) =>
          `CASE WHEN sign = ${sign} THEN c${at} ELSE ${literal(type, null)} END AS ${prefix}${at}`,
      );
    const images = [...image(-1, "b"), ...image(1, "c")].join(", ");
    return `SELECT CASE WHEN sign < 0 THEN 'deleted' ELSE 'inserted' END AS change, ${images}, file, pos, 1 AS nth FROM (${tested}) WHERE matches`;
  }
  const ranked = (sign: number): string =>
    `SELECT *, row_number() OVER (PARTITION BY identity ORDER BY file, pos) AS nth
     FROM (SELECT *, ${keyIdentity(fields, keyIds)} AS identity FROM (${tested}) WHERE sign = ${sign})`;
  const images = [
    ...fields.map((_, at) => `was.c${at} AS b${at}`),
    ...fields.map((_, at) => `now.c${at} AS c${at}`),
  ];
  return `SELECT CASE WHEN now.sign IS NULL THEN 'deleted' WHEN was.sign IS NULL THEN 'inserted' ELSE 'updated' END AS change,
      ${images.join(", ")}, coalesce(now.file, was.file) AS file, coalesce(now.pos, was.pos) AS pos, nth
    FROM (${ranked(-1)}) AS was FULL JOIN (${ranked(1)}) AS now USING (identity, nth) WHERE was.matches OR now.matches`;
}

/** `hasSharedKeys` says that several rows had the same key, and so were paired in the order of their files. */
export async function countPairs(
  session: Session,
  pairs: string,
): Promise<PairCounts & { hasSharedKeys: boolean }> {
  const [[inserted, deleted, updated, shared] = []] = await session.rows(
    `SELECT ${["inserted", "deleted", "updated"].map((change) => `count(*) FILTER (change = '${change}')`).join(", ")}, max(nth) FROM (${pairs})`,
  );
  const counts = { inserted: Number(inserted), deleted: Number(deleted), updated: Number(updated) };
  return { ...counts, hasSharedKeys: counts.updated > 0 && Number(shared) > 1 };
}
