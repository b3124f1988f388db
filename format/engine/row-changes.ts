// DELETE and UPDATE by copy-on-write, for any format: which files change, and the rows that take their place.
import { collect, sumOf } from "../collections";
import { invalid, present } from "../errors";
import type { Predicate } from "../expression/predicate";
import type { OperationOf } from "../operation";
import type { Scan, ScanFile } from "../scan";
import { type Field, type PlacedField, byName, isRepeated, nameOf } from "../schema";
import { findField } from "../schema-edits";
import { TABLE_NAME } from "../sql/dialect";
import { fitQuery } from "./fitting";
import { checkedExpression, matchingRows, prepareFilter } from "./paging";
import { namedColumns } from "./query";
import { readLiveRows } from "./relation";
import type { Session } from "./session";
import { literal, memberAt, positionalNames, quoteName, structOf, withSqlNames } from "./sql-text";
import { loadRows } from "./values";

/** Every query here has the columns `c0, c1, …`, then `file` and `pos`. */
export interface RowMatch {
  /** The pruning that chose `read`. A concurrent commit that adds a file which meets it is a conflict. */
  readonly predicate: Predicate;
  readonly read: readonly ScanFile[];
  /** The files that hold a matching row, and must go. */
  readonly touched: readonly ScanFile[];
  /** How many of those hold nothing else, and so need no rewriting. */
  readonly wholeFiles: number;
  readonly matchedCount: number;
  readonly matchedSql: string;
  /** The other rows of the touched files. */
  readonly keptCount: number;
  readonly keptSql: string;
}

async function countsByFile(session: Session, rows: string): Promise<Map<number, number>> {
  const counts = await session.rows(`SELECT file, count(*) FROM (${rows}) GROUP BY file ORDER BY file`);
  return new Map(counts.map(([file, count]) => [Number(file), Number(count)]));
}

/** Evaluates the condition once, so that each row is either matched or kept, even under `random()`. */
export async function matchRows(session: Session, scan: Scan, where: string | undefined): Promise<RowMatch> {
  const fields = withSqlNames(scan.fields);
  const filter = await prepareFilter(session, scan, where);
  if (where !== undefined && filter.sql === undefined)
    throw invalid("The condition is empty.", "Give a condition. For every row, leave out WHERE.");
  const read = await collect(scan.files(filter.predicate, session.signal));
  const hits = session.uniqueName("hits");
  await session.run(
    `CREATE TABLE ${hits} AS SELECT file, pos FROM (${(await matchingRows(session, scan, read, filter)).sql})`,
  );
  if (filter.sql !== undefined) await session.run("COMMIT");
  const hitCounts = await countsByFile(session, `FROM ${hits}`);
  const fileAt = (index: number): ScanFile => present(read[index], "a file");

  /** The live rows of some of the files, numbered as they are in `read`. */
  async function rowsOf(indexes: readonly number[]): Promise<string> {
    const { sql } = await readLiveRows(session, scan, indexes.map(fileAt), fields);
    const numbers = await loadRows(
      session,
      [{ type: { kind: "int" } }, { type: { kind: "int" } }],
      indexes.entries(),
    );
    const columns = positionalNames(fields.length).map((name) => `live.${name}`);
    return `SELECT ${columns.join(", ")}, numbers.c1 AS file, live.pos FROM (${sql}) AS live JOIN ${numbers} AS numbers ON numbers.c0 = live.file`;
  }

  const touched = [...hitCounts.keys()];
  const touchedSql = await rowsOf(touched);
  const liveCounts = await countsByFile(session, touchedSql);
  const keptIn = (index: number): number => (liveCounts.get(index) ?? 0) - (hitCounts.get(index) ?? 0);
  const partly = touched.filter((index) => keptIn(index) > 0);
  return {
    predicate: filter.predicate,
    read,
    touched: touched.map(fileAt),
    wholeFiles: touched.length - partly.length,
    matchedCount: sumOf([...hitCounts.values()], (count) => count),
    matchedSql: `SELECT touched.* FROM (${touchedSql}) AS touched SEMI JOIN ${hits} USING (file, pos)`,
    keptCount: sumOf(partly, keptIn),
    keptSql: `SELECT touched.* FROM (${await rowsOf(partly)}) AS touched ANTI JOIN ${hits} USING (file, pos)`,
  };
}

/** The fields that an UPDATE sets, in the order of its assignments. */
export function assignedFields(
  fields: readonly Field[],
  { assignments }: OperationOf<"update">,
): PlacedField[] {
  const isQualified = ([first = "", second]: readonly string[]): boolean =>
    first.toLowerCase() === TABLE_NAME && second !== undefined && byName(fields, first) === undefined;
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
    if (targets.some((other) => other !== target && line.includes(other.field))) {
      throw invalid(`${nameOf(target)} is set twice.`, "Set each column once.");
    }
  }
  return targets;
}

/** The matched rows with their new values, which are worked out now and checked to fit. */
export async function updatedRows(
  session: Session,
  scan: Scan,
  match: RowMatch,
  update: OperationOf<"update">,
): Promise<string> {
  const fields = withSqlNames(scan.fields);
  const values = new Map<number, string>();
  const parents = new Set<number>();
  for (const [index, { field, ancestors }] of assignedFields(scan.fields, update).entries()) {
    const text = update.assignments[index]?.value ?? "";
    values.set(
      field.id,
      /^default$/i.test(text)
        ? literal(field.type, field.writeDefault ?? null)
        : (await checkedExpression(session, text)).sql,
    );
    for (const { id } of ancestors) parents.add(id);
  }
  const valueOf = ({ id, type }: Field, old: string): string =>
    values.get(id) ??
    (type.kind === "struct" && parents.has(id)
      ? structOf(type.fields, (member, index) => valueOf(member, memberAt(old, index)))
      : old);

  const columns = fields.map((field) => valueOf(field, `${TABLE_NAME}.${quoteName(field.name)}`));
  const rows = `SELECT ${namedColumns(fields)} FROM (${match.matchedSql}) AS matched ORDER BY matched.file, matched.pos`;
  return fitQuery(session, `SELECT ${columns.join(", ")} FROM (${rows}) AS ${TABLE_NAME}`, scan.fields);
}
