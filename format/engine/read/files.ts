// Parquet and Avro files as one relation, in the columns of a schema.
import { groupBy } from "../../base/collections";
import { mapConcurrently } from "../../base/concurrency";
import { countText } from "../../base/display";
import { corrupt, present } from "../../base/errors";
import { openAvro } from "../../codec/avro/container";
import type { ParquetFooter } from "../../codec/parquet/footer";
import {
  FILE_PATH,
  LAST_UPDATED,
  PARTITION_ID,
  ROW_ID,
  ROW_POSITION,
  SPEC_ID,
  type Scan,
  type ScanFile,
  type TableFile,
  ensureReadable,
} from "../../model/scan";
import { type Field, NO_FIELD_ID, type Value, mapChildren } from "../../model/schema";
import { literal, positionalNames } from "../../sql/duckdb/sql-text";
import type { Session } from "../session/session";
import { loadRows } from "../session/values";
import type { RowWindow } from "./parquet-copy";
import { type ParquetInput, openParquet, parquetFrom } from "./parquet-input";
import { type ReadPlan, readPlanOf } from "./parquet-read-plan";
import { projectField } from "./projection";

export type FileContext = Pick<Scan, "storage" | "identify">;
export type ReadableFile = TableFile &
  Partial<Omit<ScanFile, "deletionVector" | "positionDeletes" | "equalityDeletes">>;

/** By field id, the metadata columns that have one value for a whole file. */
const PER_FILE_COLUMNS = new Map<number, (file: ReadableFile) => Value | undefined>([
  [FILE_PATH.id, (file) => file.recordedPath],
  [SPEC_ID.id, (file) => file.specId],
  [PARTITION_ID, (file) => file.partition],
]);

export interface FileRelation {
  /** A query with the columns `c0, c1, …`, then `file` (the index in the list of files) and `pos`. */
  readonly sql: string;
  /** Whether its rows come in the order of `file` and `pos` without being sorted. */
  readonly isOrdered: boolean;
}

interface OpenedFile {
  readonly file: ReadableFile;
  readonly index: number;
  /** Files with one signature are read together. */
  readonly signature: string;
  /** With the ids of the table's fields. */
  readonly fields: readonly Field[];
  readonly parquet?: ParquetInput;
  readonly avroRecords?: () => Iterable<readonly Value[]>;
}

function hasNoIds(fields: readonly Field[]): boolean {
  return fields.every(({ id }) => id === NO_FIELD_ID);
}

function ensureRowCount({ location, recordCount }: ReadableFile, found: number): void {
  if (recordCount !== undefined && recordCount !== found) {
    throw corrupt(
      location,
      `it holds ${countText(found, "row")}, and the table's metadata says ${recordCount}`,
    );
  }
}

function constantsKey({ constants }: ReadableFile): string {
  return [...(constants?.keys() ?? [])].join();
}

/** Returns a function that gives a file's read plan. Files with the same schema and constants share one. */
function cachedReadPlans(
  { identify }: FileContext,
  wanted: readonly Field[],
): (file: ReadableFile, footer: ParquetFooter) => ReadPlan {
  const known = new Map<string, ReadPlan>();
  return (file, footer) => {
    const key = `${constantsKey(file)} ${footer.signature}`;
    const readPlan =
      known.get(key) ??
      readPlanOf(file.location, footer, identify(footer.fields, file), wanted, file.followsCalendar === true);
    known.set(key, readPlan);
    return readPlan;
  };
}

async function openFile(
  session: Session,
  { storage, identify }: FileContext,
  [index, file]: readonly [number, ReadableFile],
  readPlanFor: ReturnType<typeof cachedReadPlans>,
  window?: RowWindow,
): Promise<OpenedFile> {
  ensureReadable(file);
  if (file.format === "parquet") {
    const planFor = (footer: ParquetFooter): ReadPlan => readPlanFor(file, footer);
    const parquet = await openParquet(session, storage, file.location, planFor, window);
    const { footer, readPlan, calendarKey } = parquet;
    ensureRowCount(file, footer.rowCount);
    return { file, index, signature: `${calendarKey} ${footer.signature}`, fields: readPlan.fields, parquet };
  }
  const avro = openAvro(await storage.read(file.location), file.location);
  function* avroRecords(): Generator<readonly Value[]> {
    let position = 0;
    for (const record of avro.records()) yield [...record, index, BigInt(position++)];
    // A file cut off between two blocks is still valid Avro.
    ensureRowCount(file, position);
  }
  const signature = `avro${JSON.stringify(avro.fields)}`;
  return { file, index, signature, fields: identify(avro.fields, file), avroRecords };
}

function withPositionalMembers(field: Field, name: string): Field {
  let index = 0;
  const isVariant =
    field.type.kind === "struct" && hasNoIds(field.type.fields) && field.type.fields[0]?.name === "metadata";
  if (isVariant) return { ...field, name };
  return {
    ...field,
    name,
    type: mapChildren(field.type, (child) => withPositionalMembers(child, `m${index++}`)),
  };
}

/** A FROM item with the stored columns as `s0, s1, …`, and SQL for each row's file and position. */
async function sourceOf(
  session: Session,
  group: readonly OpenedFile[],
): Promise<{ from: string; fileSql: string; posSql: string; stored: readonly Field[] }> {
  const { index: first, fields: stored, avroRecords } = present(group[0], "a file");
  if (avroRecords !== undefined) {
    const columns = positionalNames(stored.length, "s").join(", ");
    const loadable = stored.map((field) => withPositionalMembers(field, field.name));
    function* records(): Generator<readonly Value[]> {
      for (const file of group) yield* file.avroRecords?.() ?? [];
    }
    const types = [...loadable, { type: { kind: "int" } }, { type: { kind: "long" } }] as const;
    const from = `${await loadRows(session, types, records())} AS stored(${columns}, file, pos)`;
    return { from, fileSql: "stored.file", posSql: "stored.pos", stored: loadable };
  }
  const isRun = group.every(({ index }, offset) => index === first + offset);
  return {
    from: parquetFrom(group.map(({ parquet }) => present(parquet, "a Parquet file"))),
    fileSql: isRun
      ? `CAST(file_index AS INTEGER) + ${first}`
      : `[${group.map(({ index }) => index).join(", ")}][CAST(file_index AS INTEGER) + 1]`,
    posSql: "file_row_number",
    stored,
  };
}

async function groupSql(
  session: Session,
  group: readonly OpenedFile[],
  fields: readonly Field[],
  window?: RowWindow,
): Promise<string> {
  const first = present(group[0], "a file");
  const { from, fileSql, posSql, stored } = await sourceOf(session, group);

  const perFile = (
    { type }: Pick<Field, "type">,
    valueOf: (file: ReadableFile) => Value | undefined,
  ): string => {
    const values = group.map(({ file }) => literal(type, valueOf(file) ?? null));
    if (new Set(values).size === 1) return present(values[0], "a file");
    const offset = first.avroRecords
      ? `list_position([${group.map(({ index }) => index).join(", ")}], ${fileSql})`
      : "CAST(file_index AS INTEGER) + 1";
    return `[${values.join(", ")}][${offset}]`;
  };
  const constantSql = (field: Field): string | undefined =>
    first.file.constants?.has(field.id) === true
      ? perFile(field, ({ constants }) => constants?.get(field.id))
      : undefined;
  const locationSql = first.avroRecords
    ? perFile({ type: { kind: "string" } }, ({ location }) => location)
    : "filename";
  const context = { location: first.file.location, locationSql, constantSql };
  const columnSql = (field: Field): string => {
    if (field.id === ROW_POSITION.id) return posSql;
    const valueOf = PER_FILE_COLUMNS.get(field.id);
    if (valueOf !== undefined) return perFile(field, valueOf);
    const own = projectField(field, stored, (at) => `s${at}`, context);
    if (field.id !== ROW_ID.id && field.id !== LAST_UPDATED.id) return own;
    const firstRowId = perFile(ROW_ID, (file) => file.firstRowId);
    const inherited =
      field.id === ROW_ID.id ? `${firstRowId} + ${posSql}` : perFile(field, (file) => file.sequenceNumber);
    return `CASE WHEN ${firstRowId} IS NOT NULL THEN coalesce(${own}, ${inherited}) END`;
  };
  const columns = fields.map((field, index) => `${columnSql(field)} AS c${index}`);
  const where = window === undefined ? "" : ` WHERE ${posSql} >= ${window.from} AND ${posSql} < ${window.to}`;
  return `SELECT ${[...columns, `${fileSql} AS file`, `${posSql} AS pos`].join(", ")} FROM ${from}${where}`;
}

/** A balanced tree of unions, because DuckDB limits how deep a query may nest, and a chain nests once for each part. */
function unionAll(parts: readonly string[]): string {
  if (parts.length <= 1) return parts.join("");
  const half = Math.ceil(parts.length / 2);
  return `(${unionAll(parts.slice(0, half))}) UNION ALL (${unionAll(parts.slice(half))})`;
}

/** `fields` must have names that DuckDB can tell apart: see `withSqlNames`. `window` applies to each file. */
export async function readFiles(
  session: Session,
  context: FileContext,
  files: readonly ReadableFile[],
  fields: readonly Field[],
  window?: RowWindow,
): Promise<FileRelation> {
  if (files.length === 0) {
    const columns = fields.map(({ type }, index) => `${literal(type, null)} AS c${index}`);
    const sql = `SELECT ${[...columns, "0 AS file", "CAST(0 AS BIGINT) AS pos"].join(", ")} WHERE false`;
    return { sql, isOrdered: true };
  }
  const readPlanFor = cachedReadPlans(context, fields);
  const opened = await mapConcurrently([...files.entries()], session.signal, (entry) =>
    openFile(session, context, entry, readPlanFor, window),
  );
  const parts: string[] = [];
  const groups = groupBy(opened, ({ signature, file }) => `${constantsKey(file)} ${signature}`);
  for (const group of groups.values()) parts.push(await groupSql(session, group, fields, window));
  return { sql: unionAll(parts), isOrdered: parts.length === 1 };
}
