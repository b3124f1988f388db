import path from "node:path";
import { randomUUID } from "node:crypto";
import type {
  DuckDBConnection,
  DuckDBDataChunk,
  DuckDBScalarFunction,
  DuckDBType,
  DuckDBValue,
} from "@duckdb/node-api";
import { type ErrorCode, TableError, asTableError, messageOf } from "../../base/errors";
import { nearest } from "../../base/spelling";
import type { Plan } from "../../model/plan";
import type { Field } from "../../model/schema";
import type { FormatName } from "../../model/version";
import type { Scope, Work } from "../../model/work";
import { refusalIn } from "../../sql/duckdb/sql-text";
import { borrowDatabase, closeDatabase, returnDatabase } from "./database";

const INTERRUPT_INTERVAL_MS = 50;

export interface StreamedResult {
  readonly names: readonly string[];
  readonly types: readonly DuckDBType[];
  readonly chunks: AsyncIterable<DuckDBDataChunk>;
}

/** A private, in-memory DuckDB with a scratch folder. One statement runs at a time. */
export interface Session extends AsyncDisposable {
  readonly connection: DuckDBConnection;
  readonly scope: Scope;
  /** Aborted when the session closes, which releases the cached files that its queries read. */
  readonly closed: AbortSignal;
  /** Stops the running statement. A plan outlives the request that made it, so this can be replaced. */
  signal: AbortSignal;
  /** Called while a statement runs, with the fraction of it that is done. */
  onProgress?: (fraction: number) => void;
  /** Called when a statement fails. Returns a more precise error, or the same one. */
  explain?: (failure: TableError) => Promise<TableError>;
  /** Run after each statement. A check throws if a file that the session reads has changed. */
  readonly fileChecks: (() => Promise<void>)[];
  /** The columns that its rows are written to. Their names and types guide the reading of any file. */
  destinationColumns: readonly Field[];
  /** The columns that its SQL tests for null, in lower case, or `*` for any. A variant among them needs the check in read/variants.ts. */
  readonly nullTested: Set<string>;
  /** Whether its statements change a table. With no dialect chosen, each must then have only one meaning. */
  isChange: boolean;
  /** The format of the table that its rows are written to. */
  destinationFormat?: FormatName;
  /** Whether its values come from the clauses of an UPDATE or a MERGE, which match a struct's members by name. */
  isAssigning?: boolean;
  /** The types of a query's columns, or undefined if it does not bind. It runs nothing, and sees none of the session's tables. */
  probe(query: string): Promise<readonly DuckDBType[] | undefined>;
  /** Opens a transaction, unless one is open. */
  begin(): Promise<void>;
  run(sql: string): Promise<void>;
  rows(sql: string): Promise<DuckDBValue[][]>;
  /** The one number that a query returns. */
  count(sql: string): Promise<number>;
  stream(sql: string): Promise<StreamedResult>;
  define(scalarFunction: DuckDBScalarFunction): void;
  /** A name that no other table of this session has. */
  uniqueName(purpose: string): string;
  /** A path that nothing else uses. It is deleted with the session. */
  scratchPath(): string;
}

/** DuckDB suggests the nearest names however far they are, and those of our own columns too. */
function suggestion(cause: string, hint = ""): string | undefined {
  const names = [...hint.matchAll(/"([^"]+)"/g)]
    .map(([, name = ""]) => name)
    .filter((name) => !name.includes("lakescope"));
  const written =
    /(?:with name "?|(?:column|table|key|named) ")([^\s"]+)/.exec(cause)?.[1]?.toLowerCase() ?? "";
  // A candidate may be qualified by its table.
  const bare = names.map((name) => name.toLowerCase().split(".").at(-1) ?? "");
  // Two letters that have changed places are two edits apart, which is too far for a short name otherwise.
  const lettersOf = (name: string): string => name.split("").sort().join("");
  const reordered = bare.filter((name) => lettersOf(name) === lettersOf(written));
  const close = bare.includes(written)
    ? written
    : (nearest(written, bare, written.length > 4 ? 2 : 1) ?? nearest(written, reordered));
  const guess = close === undefined ? undefined : `Did you mean "${names[bare.indexOf(close)] ?? ""}"?`;
  if (!hint.startsWith("Candidate")) return guess;
  const others = names.length === 0 ? "Check the name." : `The columns include "${names.join('", "')}".`;
  return `${guess ?? others} Text goes in single quotes.`;
}

/** Converts one of DuckDB's errors. Its quotation of the statement is cut, since the user did not write that SQL. */
function engineError(error: unknown): TableError {
  // DuckDB throws only plain `Error`s. Any other class comes from our own code, whatever its message says.
  if (error instanceof Error && error.name !== "Error") return asTableError(error);
  const refusal = refusalIn(messageOf(error));
  if (refusal !== undefined) return new TableError({ code: "unsupported", ...refusal });
  const [first = "", ...rest] =
    messageOf(error)
      .split(/\n\s*\n|\nLINE \d+:/)[0]
      ?.split("\n") ?? [];
  const [, kind = "", cause = first] = /^(?:.*?: )??([\w ]+) Error: (.*)$/s.exec(first) ?? [];
  const message = cause
    .replace(/^Values list /, "Table ")
    .replace(/ when casting from source column \S+$/, "")
    .replace(/[.!]?$/, ".");
  const failure = (code: ErrorCode, remedy: string): TableError =>
    new TableError({ code, message, remedy, cause: error });
  if (cause.startsWith("No files found")) return failure("not-found", "Check the path.");
  if (kind === "Out of Memory" || kind === "IO")
    return failure("io", "Check the file, and the free memory and disk space.");
  // A failed assertion in DuckDB is no evidence that the file it was reading is corrupt.
  if (kind === "INTERNAL" || kind === "FATAL") return asTableError(new Error(first, { cause: error }));
  // Quoted values are ignored, because a user's value may contain a word such as "parquet". File names are kept.
  const words = first.replace(/(file:? )?(["']).*?\2/gi, (quoted, file?: string) => (file ? quoted : ""));
  const isAboutStatement = ["Parser", "Binder", "Catalog", "Conversion", "Permission"].includes(kind);
  if (/parquet|thrift|decompress/i.test(words) && !isAboutStatement)
    return failure("corrupt", "Restore the file, or read a version that does not need it.");
  const hint = rest.find((line) => /^(Candidate bindings|Did you mean)/.test(line));
  const remedy = suggestion(cause, hint) ?? "Correct the statement and run it again.";
  return failure("invalid", remedy);
}

export async function openSession(signal: AbortSignal, scope: Scope = {}): Promise<Session> {
  const database = await borrowDatabase(scope.timeZone);
  const { connection, scratch } = database;
  let isReusable = true;
  let names = 0;
  let running = 0;
  const closing = new AbortController();

  async function guarded<T>(work: () => Promise<T>): Promise<T> {
    const { signal } = session;
    if (closing.signal.aborted) throw new Error("The session has closed");
    signal.throwIfAborted();
    // An interrupt that comes just before the statement starts is lost, so it is repeated.
    const watcher = setInterval(() => {
      if (signal.aborted) connection.interrupt();
      else if (session.onProgress !== undefined)
        session.onProgress(Math.max(0, connection.progress.percentage / 100));
    }, INTERRUPT_INTERVAL_MS);
    running++;
    try {
      return await work().finally(() => Promise.all(session.fileChecks.map((check) => check())));
    } catch (error) {
      isReusable = false;
      signal.throwIfAborted();
      if (error instanceof TableError) throw error;
      const failure = engineError(error);
      throw (await session.explain?.(failure)) ?? failure;
    } finally {
      clearInterval(watcher);
      running--;
    }
  }

  const session: Session = {
    connection,
    scope,
    closed: closing.signal,
    signal,
    fileChecks: [],
    destinationColumns: [],
    nullTested: new Set(),
    isChange: false,
    async probe(query) {
      // A failure would abort the session's own transaction.
      const own = await database.instance.connect();
      try {
        const prepared = await own.prepare(query);
        return Array.from({ length: prepared.columnCount }, (_, at) => prepared.columnType(at));
      } catch {
        return undefined;
      } finally {
        own.closeSync();
      }
    },
    async begin() {
      // A second BEGIN would abort the open transaction. Outside a transaction, each statement gets a new id.
      const transaction = (): Promise<number> => session.count("SELECT txid_current()");
      if ((await transaction()) !== (await transaction())) await session.run("BEGIN");
    },
    async run(sql) {
      await guarded(() => connection.run(sql));
    },
    rows: (sql) => guarded(async () => (await connection.runAndReadAll(sql)).getRows()),
    count: async (sql) => Number((await session.rows(sql))[0]?.[0]),
    async stream(sql) {
      // A streamed result ends quietly when the query fails midway, so the query runs to its end first.
      const result = await guarded(() => connection.run(sql));
      async function* chunks(): AsyncGenerator<DuckDBDataChunk> {
        for (;;) {
          const chunk = await guarded(() => result.fetchChunk());
          if (chunk === null || chunk.rowCount === 0) return;
          yield chunk;
        }
      }
      return { names: result.columnNames(), types: result.columnTypes(), chunks: chunks() };
    },
    define(scalarFunction) {
      // A registered function cannot be removed, so the next session must not get this database.
      isReusable = false;
      connection.registerScalarFunction(scalarFunction);
    },
    uniqueName: (purpose) => `lakescope_${purpose}_${names++}`,
    scratchPath: () => path.join(scratch, randomUUID()),
    async [Symbol.asyncDispose]() {
      if (closing.signal.aborted) return;
      const isIdle = running === 0 && !session.signal.aborted;
      const released = (isReusable && isIdle ? returnDatabase : closeDatabase)(database);
      closing.abort();
      await released;
    },
  };
  return session;
}

/** Runs `work` under a signal of its own. No transaction may be open, since cancelling would roll it back. */
export async function withSignal<Result>(
  session: Session,
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  const own = session.signal;
  session.signal = signal;
  try {
    return await work();
  } finally {
    session.signal = own;
  }
}

/** The session lives as long as the plan, whose staged rows it holds. */
export async function planInSession(
  { signal, scope }: Work,
  build: (session: Session) => Promise<Plan>,
): Promise<Plan> {
  const session = await openSession(signal, scope);
  session.isChange = true;
  let plan: Plan | undefined;
  try {
    plan = await build(session);
    return { ...plan, [Symbol.asyncDispose]: () => session[Symbol.asyncDispose]() };
  } finally {
    if (plan === undefined) await session[Symbol.asyncDispose]();
  }
}
