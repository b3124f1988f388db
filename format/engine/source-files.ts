// A CSV, JSON Lines or Parquet file that a statement names in place of a table.
import { gunzip } from "../codec/compression";
import { decoding, notFound } from "../errors";
import { ensureWithin } from "../limits";
import type { Scope } from "../plan";
import type { Field } from "../schema";
import { localStorage } from "../storage/local";
import { fileName } from "../storage/location";
import { readCsv } from "../transfer/csv";
import { decodeSaved } from "../transfer/encoding";
import { optionalField } from "../transfer/inference";
import { readJsonLines } from "../transfer/json-lines";
import { addNotes } from "../transfer/notes";
import { sourceLocation } from "../transfer/source-location";
import type { TextRows } from "../transfer/text-rows";
import { typedRows } from "../transfer/typed-rows";
import { openLooseParquet } from "./parquet-input";
import type { Session } from "./session";
import { quoteName, withSqlNames } from "./sql-text";
import { loadRows } from "./values";

const textColumns = new WeakMap<Session, readonly Field[]>();

/**
 * For a session whose rows go into these columns. A file's column that has the name of a text one is then text in
 * every query: by way of an inferred decimal, 1.1 would arrive as 1.10.
 */
export function keepTextOf(session: Session, fields: readonly Field[]): void {
  const texts = fields.filter(({ type }) => type.kind === "string");
  // The query may yet leave out the rows that have nulls.
  textColumns.set(
    session,
    texts.map(({ name, type }) => optionalField(name, type)),
  );
}

async function readText(
  scope: Scope,
  given: string,
  size: number,
  expected: readonly Field[],
): Promise<TextRows> {
  const location = sourceLocation(scope, given);
  // A whole path would push the row and the cause out of a notification.
  const name = fileName(location);
  ensureWithin("importBytes", size, name);
  const stored = await localStorage.read(location);
  const isGzip = stored[0] === 0x1f && stored[1] === 0x8b;
  const bytes = isGzip ? decoding(name, () => gunzip(stored, "importBytes")) : stored;
  const { text, encoding, isInferred } = decodeSaved(bytes, name);
  const file = /\.(json|jsonl|ndjson)(\.gz)?$/i.test(name)
    ? readJsonLines(name, text)
    : readCsv(
        name,
        text,
        expected.map((field) => field.name),
      );
  const example = isInferred ? /\p{L}*[^\0-\x7f]\p{L}*/u.exec(text)?.[0].slice(0, 40) : undefined;
  addNotes(scope, {
    details: [`Read ${name} as ${encoding}, ${file.description}.`],
    warnings: [
      ...file.warnings,
      ...(example === undefined
        ? []
        : [
            `${name} is not UTF-8, and was read as ${encoding}. If "${example}" looks wrong, save the file as UTF-8.`,
          ]),
    ],
  });
  return file;
}

/** A query for the file's rows. Text takes the type of the field of its name, or else one that loses nothing. */
export async function sourceFileSql(
  session: Session,
  name: string,
  fields?: readonly Field[],
): Promise<string> {
  const location = sourceLocation(session.scope, name);
  const info = await localStorage.stat(location);
  if (info === undefined)
    throw notFound(`There is no file ${location}.`, "Check the path. It must name one file.");
  if (
    /\.parquet$/i.test(name) ||
    (await localStorage.readRange(location, 0, 5)).toString("latin1") === "PAR1\x15"
  ) {
    return (await openLooseParquet(session, localStorage, location)).sql;
  }
  const file = await readText(session.scope, name, info.size, fields ?? []);
  const typed = typedRows(file, fields ?? textColumns.get(session) ?? []);
  const columns = withSqlNames(typed.fields);
  const rows = await loadRows(session, columns, typed.rows);
  addNotes(session.scope, typed.notes());
  return `SELECT ${columns.map((field, index) => `c${index} AS ${quoteName(field.name)}`).join(", ")} FROM ${rows}`;
}
