// Data files with their deletes applied.
import { groupBy } from "../../base/collections";
import { mapConcurrently } from "../../base/concurrency";
import { present } from "../../base/errors";
import { type EqualityDelete, type ScanFile, hasDeletes } from "../../model/scan";
import type { Field, ResolvedField } from "../../model/schema";
import { memberAt, positionalNames, withSqlNames } from "../../sql/duckdb/sql-text";
import type { Session } from "../session/session";
import { loadPositions, loadSimpleRows } from "../session/values";
import type { FileContext, FileRelation } from "./files";
import { readPositionDeletes } from "./position-deletes";
import { maskedRows } from "./position-masks";
import { readTableFiles } from "./unreadable";
import { ensureNoVariantNulls } from "./variants";

interface LiveRelation extends FileRelation {
  /** A query for the `file` and `pos` of the deleted rows. Absent when there are no deletes. */
  readonly deletedSql?: string;
}

/** Queries for the `file` and `pos` of the rows that deletion vectors and position delete files remove. */
export async function deletedPositionQueries(
  session: Session,
  context: FileContext,
  files: readonly ScanFile[],
): Promise<string[]> {
  const queries: string[] = [];
  const vectors = await mapConcurrently(
    files.flatMap(({ deletionVector: read }, index) => (read === undefined ? [] : [{ index, read }])),
    session.signal,
    async ({ index, read }) => [index, await read()] as const,
  );
  if (vectors.length > 0) queries.push(`SELECT file, pos FROM ${await loadPositions(session, vectors)}`);

  const listed = files.flatMap(({ positionDeletes }) => positionDeletes);
  const deleteFiles = [...new Map(listed.map((file) => [file.location, file])).values()];
  if (deleteFiles.length > 0) {
    const deletes = await readPositionDeletes(session, context.storage, deleteFiles);
    const indexes = new Map(deleteFiles.map(({ location }, index) => [location, index]));
    const pairs = files.flatMap(({ recordedPath, positionDeletes }, index) =>
      positionDeletes.map(({ location }) => [indexes.get(location) ?? null, recordedPath, index]),
    );
    queries.push(
      `SELECT applies.c2 AS file, deletes.c1 AS pos FROM (${deletes.sql}) AS deletes
       JOIN ${await loadSimpleRows(session, ["int", "string", "int"], pairs)} AS applies ON applies.c0 = deletes.file AND applies.c1 = deletes.c0`,
    );
  }
  return queries;
}

/** A top-level column cut down to the one member that is the key. */
export function keyColumn({ field, ancestors }: ResolvedField): Field {
  return ancestors.reduceRight(
    (member, parent) => ({
      ...parent,
      type: { kind: "struct", fields: [member] },
      initialDefault: undefined,
    }),
    field,
  );
}

function keySql({ ancestors }: ResolvedField, column: string): string {
  return ancestors.reduce((sql) => memberAt(sql, 0), column);
}

/**
 * SQL that is true for a data row that one of these files deletes. They must share their keys, and be all global or
 * not.
 */
async function equalityMatch(
  session: Session,
  context: FileContext,
  deletes: readonly EqualityDelete[],
  dataColumnOf: (key: ResolvedField) => string,
): Promise<string> {
  const { keys, partitionKey } = present(deletes[0], "a delete file");
  const rows = await readTableFiles(session, context, deletes, withSqlNames(keys.map(keyColumn)));
  const scopes = await loadSimpleRows(
    session,
    ["int", "long", "string"],
    deletes.map((file, index) => [index, file.sequenceNumber, file.partitionKey ?? null]),
  );
  const conditions = [
    "scope.c1 > data.sequence_number",
    ...(partitionKey === undefined ? [] : ["scope.c2 = data.partition_key"]),
    ...keys.map(
      (key, index) =>
        `${keySql(key, `deletes.c${index}`)} IS NOT DISTINCT FROM ${keySql(key, dataColumnOf(key))}`,
    ),
  ];
  return `EXISTS (SELECT 1 FROM (${rows.sql}) AS deletes JOIN ${scopes} AS scope ON scope.c0 = deletes.file WHERE ${conditions.join(" AND ")})`;
}

/** `fields` must have names that DuckDB can tell apart: see `withSqlNames`. */
export async function readLiveRows(
  session: Session,
  context: FileContext,
  files: readonly ScanFile[],
  fields: readonly Field[],
): Promise<LiveRelation> {
  const nullTested = fields.filter(
    ({ name }) => session.nullTested.has(name.toLowerCase()) || session.nullTested.has("*"),
  );
  await ensureNoVariantNulls(session, context, files, nullTested);
  if (!files.some(hasDeletes)) return readTableFiles(session, context, files, fields);

  // Key columns are read on their own, because they may no longer be in the schema.
  const equalities = [...new Set(files.flatMap(({ equalityDeletes }) => equalityDeletes))];
  const keys = [
    ...new Map(equalities.flatMap((file) => file.keys).map((key) => [key.field.id, key])).values(),
  ];
  const withKeys = [...fields, ...withSqlNames(keys.map(keyColumn))];
  let { sql: data } = await readTableFiles(session, context, files, withKeys);

  const positions = await deletedPositionQueries(session, context, files);
  const byPosition = positions.map(
    (query) =>
      `EXISTS (SELECT 1 FROM (${query}) AS gone WHERE gone.file = data.file AND gone.pos = data.pos)`,
  );
  const byEquality: string[] = [];
  if (equalities.length > 0) {
    const fileInfo = await loadSimpleRows(
      session,
      ["int", "long", "string"],
      files.map((file, index) => [index, file.sequenceNumber, file.partitionKey]),
    );
    data = `SELECT stored.*, age.c1 AS sequence_number, age.c2 AS partition_key FROM (${data}) AS stored JOIN ${fileInfo} AS age ON age.c0 = stored.file`;
    const dataColumnOf = (key: ResolvedField): string =>
      `data.c${fields.length + keys.findIndex(({ field }) => field.id === key.field.id)}`;
    const alike = groupBy(
      equalities,
      (file) => `${file.partitionKey === undefined} ${file.keys.map(({ field }) => field.id).join()}`,
    );
    for (const group of alike.values())
      byEquality.push(await equalityMatch(session, context, group, dataColumnOf));
  }

  const columns = [...positionalNames(fields.length), "file", "pos"].join(", ");
  const matches = [...byPosition, ...byEquality];
  const masked = maskedRows(data, files, positions);
  const kept = (masked === undefined ? matches : byEquality).map((match) => `NOT ${match}`);
  return {
    sql: `SELECT ${columns} FROM (${masked ?? data}) AS data WHERE ${kept.join(" AND ") || "true"}`,
    isOrdered: false,
    deletedSql: `SELECT file, pos FROM (${data}) AS data WHERE ${matches.join(" OR ")}`,
  };
}
