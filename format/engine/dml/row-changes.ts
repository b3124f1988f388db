// DELETE, UPDATE and MERGE, for any format and mode: which rows are removed from which files, and which are written.
import { collect, sumOf } from "../../base/collections";
import { invalid, present } from "../../base/errors";
import { type EncodedVector, loadVectorEncoder } from "../../codec/puffin/deletion-vector";
import type { MergeClause } from "../../model/operation";
import { ANY_ROW, type Predicate } from "../../model/predicate";
import type { Scan, ScanFile } from "../../model/scan";
import type { Field } from "../../model/schema";
import type { Table } from "../../model/table";
import {
  literal,
  namedColumns,
  positionalNames,
  quoteName,
  withSqlNames,
  unionOf,
} from "../../sql/duckdb/sql-text";
import type { FileContext } from "../read/files";
import { readLiveRows, deletedPositionQueries } from "../read/relation";
import type { Session } from "../session/session";
import { loadSimpleRows } from "../session/values";
import { fitQuery } from "./fitting";
import { type MergeSource, conditionPredicate, materializeSource } from "./merge-source";
import { namedMetadataFields } from "./named-metadata";
import {
  type PreparedStatement,
  type RowStatement,
  assignedFields,
  ensureOneValueEach,
  isFromFile,
  newValues,
  prepareStatement,
  starAssignments,
} from "./row-clauses";
import { type TargetRelation, decideRows } from "./row-decisions";
import type { PairCounts } from "../read/row-diff";

export interface TouchedFile {
  readonly file: ScanFile;
  /** Its number in the `file` column of every query. */
  readonly index: number;
  /** How many of its live rows are deleted or updated, and how many are not. */
  readonly removedCount: number;
  readonly keptCount: number;
}

/** The rows that one clause writes, checked to fit. An updated row has the `file` and `pos` of the one it replaces. */
export interface NewRows {
  readonly action: "update" | "insert";
  readonly sql: string;
  /** The top-level columns that the statement gave values for. */
  readonly assigned: readonly Field[];
}

export interface RowCounts extends PairCounts {
  /** Text for a change that its counts do not describe, such as `Revert version 5`. `unchanged` is a whole sentence. */
  readonly purpose?: Readonly<Record<"planned" | "done" | "unchanged", string>>;
}

/** Every query here has the columns `c0, c1, …` for the schema's and the carried fields, then `file` and `pos`. */
export interface RowChanges extends RowCounts {
  /** The conflict filter: rows that fail it could not have affected the change. */
  readonly reads: Predicate;
  /** Whether the change depends on rows that it leaves alone, as a merge does. Removing those is then a conflict too. */
  readonly dependsOnOthers: boolean;
  readonly sourceCount?: number;
  /** The files that were searched. */
  readonly searched: readonly ScanFile[];
  readonly touched: readonly TouchedFile[];
  /** The old values of the deleted rows, and of the updated rows. */
  readonly deletedSql: string;
  readonly replacedSql: string;
  /** The other rows of the touched files. */
  readonly keptSql: string;
  /** The `file` and `pos` of the deleted and updated rows. */
  readonly positionsSql: string;
  /** Those of the deleted rows alone. */
  readonly deletedPositionsSql: string;
  readonly written: readonly NewRows[];
}

export interface RowChangeTarget {
  readonly table: Table;
  readonly scan: Scan;
  /** Metadata fields, such as row lineage, that a copied row keeps. An inserted row has null in them. */
  readonly carried?: readonly Field[];
  /** The carried fields in which an updated row has null too. */
  readonly resetByUpdate?: readonly Field[];
  /** Columns that the format computes, such as generated ones, which a statement may leave out. */
  readonly filledLater?: readonly Field[];
}

const POSITION_FIELDS: readonly Field[] = [
  { id: -101, name: "lakescope_file", type: { kind: "int" }, required: false },
  { id: -102, name: "lakescope_pos", type: { kind: "long" }, required: false },
];

interface Decided {
  readonly statement: PreparedStatement;
  readonly decisions: string;
  /** Only the touched files. */
  readonly target: TargetRelation;
  readonly source: MergeSource | undefined;
}

interface SearchedRows {
  readonly read: readonly ScanFile[];
  /** The metadata columns, such as `_file`, that the statement's values may read. */
  readonly named?: readonly Field[];
}

async function newRowsOf(
  session: Session,
  { scan, carried = [], resetByUpdate = [], filledLater = [] }: RowChangeTarget,
  { statement, decisions, target, source }: Decided,
  clause: MergeClause,
  index: number,
): Promise<NewRows> {
  const { alias } = statement;
  const isUpdate = clause.action === "update";
  const assignments =
    clause.assignments ?? starAssignments(scan.fields, present(source, "a source"), filledLater);
  const all = [...scan.fields, ...carried];
  const named = withSqlNames(all);
  const oldOf = (field: Field): string => {
    const { name, type } = present(named[all.indexOf(field)], "a column");
    return isUpdate ? `${quoteName(alias)}.${quoteName(name)}` : literal(type, null);
  };
  const assigned = assignedFields(scan.fields, assignments, alias);
  const given = newValues(scan.fields, assigned, assignments, oldOf);
  const exact = assigned
    .filter((_, at) => isFromFile(statement, source, assignments[at]?.value ?? ""))
    .map(({ field, ancestors }) => (ancestors[0] ?? field).name);
  const kept = isUpdate ? all.filter((field) => !given.has(field) && !resetByUpdate.includes(field)) : [];

  const [file, pos, row] = ["file", "pos", "row"].map((purpose) => session.uniqueName(purpose));
  const joins = [
    `(SELECT file AS ${file}, pos AS ${pos}, source_row AS ${row} FROM ${decisions} WHERE clause = ${index})`,
    ...(isUpdate ? [`JOIN ${target.from} ON ${target.file} = ${file} AND ${target.pos} = ${pos}`] : []),
    ...(source && clause.when !== "not-matched-by-source"
      ? [`JOIN ${source.from} ON ${source.rowNumber} = ${row}`]
      : []),
  ];
  await ensureOneValueEach(session, [...given.values()], joins.join(" "));
  const columns = [
    ...given.values(),
    ...kept.map(oldOf),
    `coalesce(${file}, -1)`,
    `coalesce(${pos}, ${row})`,
  ];
  const lenient = all.map((field) =>
    !isUpdate && filledLater.includes(field) && !given.has(field) ? { ...field, required: false } : field,
  );
  const fitted = await fitQuery(
    session,
    `SELECT ${columns.join(", ")} FROM ${joins.join(" ")} ORDER BY ${file}, ${pos}, ${row}`,
    [...lenient, ...POSITION_FIELDS],
    [...given.keys(), ...kept, ...POSITION_FIELDS],
    { exact },
  );
  const [values, { length }] = [positionalNames(all.length).join(", "), all];
  return {
    action: isUpdate ? "update" : "insert",
    sql: `SELECT ${values}, c${length} AS file, c${length + 1} AS pos FROM (${fitted})`,
    assigned: [...given.keys()],
  };
}

export async function countsByFile(session: Session, rows: string): Promise<Map<number, number>> {
  const counts = await session.rows(`SELECT file, count(*) FROM (${rows}) GROUP BY file ORDER BY file`);
  return new Map(counts.map(([file, count]) => [Number(file), Number(count)]));
}

function pruningPredicate(
  session: Session,
  fields: readonly Field[],
  { alias, clauses, merge }: PreparedStatement,
  source: MergeSource | undefined,
): Promise<Predicate> {
  if (merge === undefined) return conditionPredicate(session, fields, alias, clauses[0]?.condition);
  const reachesEveryRow = clauses.some(({ when }) => when === "not-matched-by-source");
  return conditionPredicate(session, fields, alias, reachesEveryRow ? undefined : merge.on, source);
}

function targetRelation(
  session: Session,
  fields: readonly Field[],
  alias: string,
  rows: string,
): TargetRelation {
  const [file, pos] = [session.uniqueName("file"), session.uniqueName("pos")];
  const from = `(SELECT ${namedColumns(fields)}, file AS ${file}, pos AS ${pos} FROM (${rows})) AS ${quoteName(alias)}`;
  return { from, file, pos };
}

export async function findRowChanges(
  session: Session,
  changeTarget: RowChangeTarget,
  given: RowStatement,
): Promise<RowChanges> {
  const { table, scan, carried = [] } = changeTarget;
  const { hiddenFields = [] } = scan;
  session.destinationColumns = scan.fields;
  session.destinationFormat = table.format;
  const nameable = [...scan.fields, ...namedMetadataFields(hiddenFields, given)];
  const statement = await prepareStatement(session, table, nameable, given);
  const { alias, merge, readsTable } = statement;
  const source = merge && (await materializeSource(session, merge.source, merge.alias));
  if (source?.alias.toLowerCase() === alias.toLowerCase())
    throw invalid(
      `The table and the source are both called ${alias}.`,
      "Give the source an alias: USING … AS s.",
    );

  const named = namedMetadataFields(hiddenFields, given, source?.columns).filter(
    (each) => !carried.includes(each),
  );
  const fields = withSqlNames([...scan.fields, ...carried, ...named]);
  const predicate = await pruningPredicate(session, fields.slice(0, scan.fields.length), statement, source);
  const read = await collect(scan.files(predicate, session.signal));
  const everyRow = await readLiveRows(session, scan, read, fields);
  const target = targetRelation(session, fields, alias, everyRow.sql);
  const decisions = await decideRows(session, statement, target, source);
  return {
    ...(await changesFromDecisions(session, changeTarget, { statement, source, read, decisions, named })),
    reads: readsTable ? ANY_ROW : predicate,
    dependsOnOthers: readsTable || merge !== undefined,
  };
}

/** `decisions` is a table as `decideRows` makes it, whose files are numbered as in `read`. It ends the transaction. */
export async function changesFromDecisions(
  session: Session,
  changeTarget: RowChangeTarget,
  { statement, source, read, decisions, named = [] }: Omit<Decided, "target"> & SearchedRows,
): Promise<Omit<RowChanges, "reads" | "dependsOnOthers">> {
  const { scan, carried = [] } = changeTarget;
  const { alias, clauses } = statement;
  const fields = withSqlNames([...scan.fields, ...carried]);
  const fileAt = (index: number): ScanFile => present(read[index], "a file");

  /** The live rows of some of the files, numbered as they are in `read`. */
  async function rowsOf(indexes: readonly number[], wanted = fields): Promise<string> {
    const { sql } = await readLiveRows(session, scan, indexes.map(fileAt), wanted);
    const numbers = await loadSimpleRows(session, ["int", "int"], indexes.entries());
    const columns = positionalNames(wanted.length).map((name) => `live.${name}`);
    return `SELECT ${columns.join(", ")}, numbers.c1 AS file, live.pos FROM (${sql}) AS live JOIN ${numbers} AS numbers ON numbers.c0 = live.file`;
  }
  const decided = (...actions: readonly MergeClause["action"][]): string => {
    const indexes = clauses.flatMap(({ action }, index) => (actions.includes(action) ? [index] : []));
    return `FROM ${decisions} WHERE clause IN (${[-1, ...indexes].join(", ")})`;
  };
  const positionsOf = (...actions: readonly MergeClause["action"][]): string =>
    `SELECT DISTINCT file, pos ${decided(...actions)}`;

  const positionsSql = positionsOf("delete", "update");
  const removedCounts = await countsByFile(session, positionsSql);
  const touchedSql = await rowsOf([...removedCounts.keys()]);
  const liveCounts = await countsByFile(session, touchedSql);
  const touched = [...removedCounts].map(([index, removedCount]) => {
    const keptCount = (liveCounts.get(index) ?? 0) - removedCount;
    return { file: fileAt(index), index, removedCount, keptCount };
  });

  const written: NewRows[] = [];
  const readable = withSqlNames([...scan.fields, ...carried, ...named]);
  const readableSql = named.length === 0 ? touchedSql : await rowsOf([...removedCounts.keys()], readable);
  const context = {
    statement,
    decisions,
    target: targetRelation(session, readable, alias, readableSql),
    source,
  };
  for (const [index, clause] of clauses.entries())
    if (clause.action !== "delete")
      written.push(await newRowsOf(session, changeTarget, context, clause, index));
  await session.run("COMMIT");

  const updated = await session.count(`SELECT count(*) ${decided("update")}`);
  const among = (rows: string, join: string, positions: string): string =>
    `SELECT touched.* FROM (${rows}) AS touched ${join} JOIN (${positions}) AS gone USING (file, pos)`;
  const partly = touched.flatMap(({ index, keptCount }) => (keptCount > 0 ? [index] : []));
  return {
    sourceCount: source?.rowCount,
    searched: read,
    touched,
    deleted: sumOf(touched, ({ removedCount }) => removedCount) - updated,
    updated,
    inserted: await session.count(`SELECT count(*) ${decided("insert")}`),
    deletedSql: among(touchedSql, "SEMI", positionsOf("delete")),
    replacedSql: among(touchedSql, "SEMI", positionsOf("update")),
    keptSql: among(await rowsOf(partly), "ANTI", positionsSql),
    positionsSql,
    deletedPositionsSql: positionsOf("delete"),
    written,
  };
}

/** A vector for each file, in order. It replaces all of its file's earlier position deletes, so it holds them too. */
export async function deletionVectorsFor(
  session: Session,
  context: FileContext,
  touched: readonly TouchedFile[],
  positionsSql: string,
): Promise<EncodedVector[]> {
  if (touched.length === 0) return [];
  const encode = await loadVectorEncoder();
  const indexes = `[${touched.map(({ index }) => index).join(", ")}]`;
  const files = touched.map(({ file }) => file);
  const earlier = (await deletedPositionQueries(session, context, files)).map(
    (sql) => `SELECT ${indexes}[file + 1] AS file, pos FROM (${sql})`,
  );
  const { chunks } = await session.stream(unionOf([positionsSql, ...earlier]) ?? positionsSql);
  const positions = new Map(touched.map(({ index }): [number, number[]] => [index, []]));
  for await (const chunk of chunks)
    for (const [file, pos] of chunk.getRows()) positions.get(Number(file))?.push(Number(pos));
  return [...positions.values()].map(encode);
}
