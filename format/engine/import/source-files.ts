// A CSV, JSON or Parquet file that a statement names in place of a table.
import { invalid, notFound } from "../../base/errors";
import type { RowExtent } from "../../model/scan";
import type { Field } from "../../model/schema";
import type { FileOptions } from "../../sql/file-options";
import { localStorage } from "../../storage/local/local";
import { fileName } from "../../storage/location";
import { sourceLocation } from "../../model/source-location";
import { openLooseParquet } from "../read/parquet-input";
import type { Session } from "../session/session";
import { quoteName, withSqlNames } from "../../sql/duckdb/sql-text";

const destinations = new WeakMap<Session, readonly Field[]>();

/** For a session whose rows go into these columns, by way of any query. Their names and types then guide the reading. */
export function readFilesFor(session: Session, fields: readonly Field[]): void {
  destinations.set(session, fields);
}

function ensureOnly(name: string, options: FileOptions, ...allowed: string[]): void {
  const stray = Object.keys(options).find((option) => !allowed.includes(option));
  if (stray !== undefined) throw invalid(`The option ${stray} does not apply to ${name}.`, "Leave it out.");
}

/**
 * A query for the file's rows. Text takes the type of the field of its name, or else one that loses nothing. Such rows
 * are `checked` to fit those fields.
 */
export async function sourceFile(
  session: Session,
  given: string,
  options: FileOptions = {},
  fields?: readonly Field[],
): Promise<{ sql: string; fields: readonly Field[]; checked?: RowExtent }> {
  const location = sourceLocation(session.scope, given);
  const name = fileName(location);
  if ((await localStorage.stat(location)) === undefined)
    throw notFound(`There is no file ${location}.`, "Check the path. It must name one file.");
  if (
    /\.parquet$/i.test(name) ||
    (await localStorage.readRange(location, 0, 5)).toString("latin1") === "PAR1\x15"
  ) {
    ensureOnly(name, options);
    const file = await openLooseParquet(session, localStorage, location);
    return { sql: file.sql, fields: withSqlNames(file.fields) };
  }
  const isJson = /\.(json|jsonl|ndjson)(\.gz)?$/i.test(name);
  if (isJson) ensureOnly(name, options, "encoding");
  const read = isJson ? (await import("./json")).readJson : (await import("./csv")).readCsv;
  const destination = { fields: fields ?? destinations.get(session) ?? [], isDirect: fields !== undefined };
  const {
    sql,
    fields: found,
    ...checked
  } = await read(session, { given, location, name, options }, destination);
  const named = withSqlNames(found);
  const columns = named.map((field, index) => `c${index} AS ${quoteName(field.name)}`);
  return { sql: `SELECT ${columns.join(", ")} FROM (${sql})`, fields: named, checked };
}
