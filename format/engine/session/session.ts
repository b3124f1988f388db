import path from "node:path";
import { randomUUID } from "node:crypto";
import type {
  DuckDBConnection,
  DuckDBDataChunk,
  DuckDBScalarFunction,
  DuckDBType,
  DuckDBValue,
} from "@duckdb/node-api";
import { TableError, asTableError, messageOf } from "../../base/errors";
import type { Plan } from "../../model/plan";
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
  /** Aborted once the session has closed, so that what its queries read can be let go. */
  readonly closed: AbortSignal;
  /** Stops the running statement. A plan outlives the request that made it, so this can be replaced. */
  signal: AbortSignal;
  /** Told, while a statement runs, how much of that statement is done, from 0 to 1. */
  onProgress?: (fraction: number) => void;
  /** Gives a clearer error for a statement that has failed, or the same one. */
  explain?: (failure: TableError) => Promise<TableError>;
  /** Run after each statement. One throws if a file that the session's queries read has changed. */
  readonly fileChecks: (() => Promise<void>)[];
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

/** DuckDB's messages go on to quote the statement, which is ours and would only confuse. */
function engineError(error: unknown): TableError {
  // DuckDB throws only plain errors. Any other is the program's, whatever its message mentions.
  if (error instanceof Error && error.name !== "Error") return asTableError(error);
  const refusal = refusalIn(messageOf(error));
  if (refusal !== undefined) return new TableError({ code: "unsupported", ...refusal });
  const [first = "", ...rest] =
    messageOf(error)
      .split(/\n\s*\n|\nLINE \d+:/)[0]
      ?.split("\n") ?? [];
  const [, kind = "", cause = first] = /^(?:.*?: )??([\w ]+) Error: (.*)$/s.exec(first) ?? [];
  const message = cause.replace(/ when casting from source column \S+$/, "").replace(/[.!]?$/, ".");
  if (cause.startsWith("No files found"))
    return new TableError({ code: "not-found", message, remedy: "Check the path.", cause: error });
  if (kind === "Out of Memory" || kind === "IO") {
    return new TableError({
      code: "io",
      message,
      remedy: "Check the file, and the free memory and disk space.",
      cause: error,
    });
  }
  // A failed assertion of DuckDB's says nothing of the file that it was reading.
  if (kind === "INTERNAL" || kind === "FATAL") return asTableError(new Error(first, { cause: error }));
  // Quoted text that does not name a file is a value, which may be any word.
  const words = first.replace(/(file:? )?(["']).*?\2/gi, (quoted, file?: string) => (file ? quoted : ""));
  if (
    /parquet|thrift|decompress/i.test(words) &&
    !["Parser", "Binder", "Catalog", "Conversion", "Permission"].includes(kind)
  ) {
    return new TableError({
      code: "corrupt",
      message,
      remedy: "Restore the file, or read a version that does not need it.",
      cause: error,
    });
  }
  const hint = rest.find((line) => /^(Candidate bindings|Did you mean)/.test(line));
  const remedy =
    hint?.replace(/^Candidate bindings:[ :]*(.*)/, "Did you mean $1? Text goes in single quotes.") ??
    "Correct the statement and run it again.";
  return new TableError({ code: "invalid", message, remedy, cause: error });
}

export async function openSession(signal: AbortSignal, scope: Scope = {}): Promise<Session> {
  const database = await borrowDatabase();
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
    async begin() {
      // A second BEGIN would spoil the open transaction. Outside one, each statement has an id of its own.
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
      // DuckDB cannot forget a function.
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

/** The session lives as long as the plan, whose staged rows it holds. */
export async function planInSession(
  { signal, scope }: Work,
  build: (session: Session) => Promise<Plan>,
): Promise<Plan> {
  const session = await openSession(signal, scope);
  let plan: Plan | undefined;
  try {
    plan = await build(session);
    return { ...plan, [Symbol.asyncDispose]: () => session[Symbol.asyncDispose]() };
  } finally {
    if (plan === undefined) await session[Symbol.asyncDispose]();
  }
}
