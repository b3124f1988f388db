// When DuckDB cannot decode a value, its error names no column, and at best a local copy of the file. This finds both.
import { TableError, corrupt, messageOf } from "../../base/errors";
import type { Field } from "../../model/schema";
import { type Session, openSession } from "../session/session";
import { type FileContext, type FileRelation, type ReadableFile, readFiles } from "./files";
import type { RowWindow } from "./parquet-copy";

/** The arguments of `readFiles`. */
export interface FileRead {
  readonly context: FileContext;
  readonly files: readonly ReadableFile[];
  readonly fields: readonly Field[];
  readonly window?: RowWindow;
}

const NOT_UTF8 = /UTF-?8/i;
/** Errors of the page decoders often mention neither Parquet nor a file, and DuckDB reports them as "Invalid Error". */
const MAYBE_A_PAGE = /^Invalid Error:|Failed to read file|might be corrupted/;

const readsBySession = new WeakMap<Session, readonly FileRead[]>();

/** Aggregates that make the engine decode these columns, which it skips when nothing uses them. */
export function decodingAll(columns: readonly number[]): string[] {
  return columns.map((index) => `max(hash(c${index}))`);
}

/** Finds an item on which `attempt` fails, by bisection. */
async function findFailing<Item>(
  items: readonly Item[],
  attempt: (items: readonly Item[]) => Promise<void>,
): Promise<{ item: Item; error: TableError } | undefined> {
  const [item] = items;
  if (item === undefined) return undefined;
  try {
    await attempt(items);
    return undefined;
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
    if (items.length === 1) return { item, error };
    const half = Math.ceil(items.length / 2);
    return (await findFailing(items.slice(0, half), attempt)) ?? findFailing(items.slice(half), attempt);
  }
}

/** An error that names the file and the column, if one of them cannot be decoded. It reads the files again. */
export async function findUnreadable(
  { context, files, fields, window }: FileRead,
  signal: AbortSignal,
): Promise<TableError | undefined> {
  // A new session, because the failed statement has aborted the transaction of its own.
  await using session = await openSession(signal);
  async function decode(some: readonly ReadableFile[], columns: readonly Field[]): Promise<void> {
    const { sql } = await readFiles(session, context, some, columns, window);
    await session.run(`SELECT ${["count(*)", ...decodingAll([...columns.keys()])].join(", ")} FROM (${sql})`);
  }
  const file = (await findFailing(files, (some) => decode(some, fields)))?.item;
  const found = file && (await findFailing(fields, (columns) => decode([file], columns)));
  if (file === undefined || found === undefined) return undefined;
  const { item, error } = found;
  // Our own errors start with the file already. The engine calls a failed cast `invalid`.
  if (error.message.startsWith(file.location) || !["corrupt", "invalid"].includes(error.code))
    return undefined;
  const problem = NOT_UTF8.test(error.message)
    ? "holds text that is not valid UTF-8"
    : `cannot be decoded: ${error.message}`;
  return corrupt(file.location, `its column ${item.name} ${problem}`, error.cause);
}

async function explain(
  reads: readonly FileRead[],
  failure: TableError,
  signal: AbortSignal,
): Promise<TableError> {
  const text = messageOf(failure.cause);
  // Reading again is slow, so a mistake in the statement itself must not lead to it.
  if (failure.code !== "corrupt" && !NOT_UTF8.test(failure.message) && !MAYBE_A_PAGE.test(text))
    return failure;
  const named = reads
    .map((read) => ({ ...read, files: read.files.filter(({ location }) => text.includes(location)) }))
    .filter(({ files }) => files.length > 0);
  for (const read of named.length > 0 ? named : reads) {
    const found = await findUnreadable(read, signal);
    if (found !== undefined) return found;
  }
  return failure;
}

/** `readFiles`, but if a later statement cannot decode one of the files, its error names the file and the column. */
export function readTableFiles(
  session: Session,
  context: FileContext,
  files: readonly ReadableFile[],
  fields: readonly Field[],
  window?: RowWindow,
): Promise<FileRelation> {
  const reads = [{ context, files, fields, window }, ...(readsBySession.get(session) ?? [])];
  readsBySession.set(session, reads);
  session.explain = (failure) => explain(reads, failure, session.signal);
  return readFiles(session, context, files, fields, window);
}
