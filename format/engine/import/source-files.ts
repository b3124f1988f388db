// A CSV, JSON or Parquet file that a statement names in place of a table.
import { invalid, notFound } from "../../base/errors";
import type { SourceSize } from "../../model/scan";
import type { Field } from "../../model/schema";
import { sourceLocation } from "../../model/source-location";
import { namedColumns, withSqlNames } from "../../sql/duckdb/sql-text";
import type { FileOptions } from "../../sql/file-options";
import { localStorage } from "../../storage/local/local";
import { fileName } from "../../storage/location";
import { openStandaloneParquet } from "../read/parquet-input";
import type { Session } from "../session/session";

function ensureOnly(name: string, options: FileOptions, ...allowed: string[]): void {
  const stray = Object.keys(options).find((option) => !allowed.includes(option));
  if (stray !== undefined) throw invalid(`The option ${stray} does not apply to ${name}.`, "Leave it out.");
}

/**
 * A query for the file's rows. A text column takes the type of the field with its name, or else an inferred type that
 * loses nothing. `checked` is present for CSV and JSON, whose values are then known to fit those types.
 */
export async function sourceFile(
  session: Session,
  given: string,
  options: FileOptions = {},
  fields?: readonly Field[],
): Promise<{ sql: string; fields: readonly Field[]; isText: boolean; checked?: SourceSize }> {
  const location = sourceLocation(session.scope, given);
  const name = fileName(location);
  if ((await localStorage.stat(location)) === undefined)
    throw notFound(`There is no file ${location}.`, "Check the path. It must name one file.");
  const magic = async (): Promise<string> =>
    (await localStorage.readRange(location, 0, 5)).toString("latin1");
  if (/\.parquet$/i.test(name) || (await magic()) === "PAR1\x15") {
    ensureOnly(name, options);
    const file = await openStandaloneParquet(session, localStorage, location);
    return { sql: file.sql, fields: withSqlNames(file.fields), isText: false };
  }
  const isJson = /\.(json|jsonl|ndjson)(\.gz)?$/i.test(name);
  if (isJson) ensureOnly(name, options, "encoding");
  const read = isJson ? (await import("./json")).readJson : (await import("./csv")).readCsv;
  const destination = {
    fields: fields ?? session.destinationColumns,
    isDirect: fields !== undefined,
    timeZone: session.scope.timeZone,
  };
  const file = { given, location, name, options };
  const { sql, fields: found, ...checked } = await read(session, file, destination);
  const named = withSqlNames(found);
  return { sql: `SELECT ${namedColumns(named)} FROM (${sql})`, fields: named, isText: true, checked };
}
