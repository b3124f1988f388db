// Starting DuckDB takes longer than most requests do, so the last one that was used is emptied and kept for a moment.
import { rmSync } from "node:fs";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir, totalmem } from "node:os";
import path from "node:path";
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { textDecoder } from "@duckdb/node-api/lib/vectors/dataAccessors.js";
import { TableError, invalid, messageOf } from "../../base/errors";
import { codeOf } from "../../storage/local/local";
import { quoteText } from "../../sql/duckdb/sql-text";

const IDLE_MS = 10_000;
/** Everything that a session makes goes in here, so that it can all be dropped at once. */
const FRESH_CATALOG = "ATTACH ':memory:' AS lakescope; USE lakescope";

// The library would drop a U+FEFF that starts a string, from results, partition values and statistics alike.
const exactDecoder = new TextDecoder("utf-8", { ignoreBOM: true });
Object.assign(textDecoder, { decode: exactDecoder.decode.bind(exactDecoder) });

/** In memory, and used by one session at a time. */
export interface Database {
  readonly instance: DuckDBInstance;
  readonly connection: DuckDBConnection;
  readonly scratch: string;
  readonly memoryLimit: string;
  readonly threads?: string;
}

let idle: { readonly database: Database; readonly timer: NodeJS.Timeout } | undefined;

/** DuckDB spills to disk above this limit. The default is half of memory, as it overshoots and runs beside an editor. */
function memoryLimit(): string {
  const asked = process.env.LAKESCOPE_MEMORY_LIMIT?.trim() ?? "";
  if (asked === "")
    return `${Math.floor(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2)}B`;
  const [, amount, unit] = /^([1-9]\d{0,5})\s*([MG])i?B$/i.exec(asked) ?? [];
  if (amount === undefined || unit === undefined)
    throw invalid(`LAKESCOPE_MEMORY_LIMIT cannot be ${asked}.`, "Give a size such as 512MB or 4GB.");
  return `${amount}${unit}iB`;
}

/** By default, DuckDB takes every core. */
function threadCount(): string | undefined {
  const asked = process.env.LAKESCOPE_THREADS?.trim() || undefined;
  if (asked === undefined || /^[1-9]\d{0,2}$/.test(asked)) return asked;
  throw invalid(`LAKESCOPE_THREADS cannot be ${asked}.`, "Give a whole number from 1 to 999.");
}

function takeIdle(): Database | undefined {
  const taken = idle;
  idle = undefined;
  clearTimeout(taken?.timer);
  return taken?.database;
}

export async function closeDatabase({ instance, connection, scratch }: Database): Promise<void> {
  connection.closeSync();
  instance.closeSync();
  await rm(scratch, { recursive: true, force: true }).catch(() => undefined);
}

process.once("exit", () => idle && rmSync(idle.database.scratch, { recursive: true, force: true }));

async function newScratchFolder(): Promise<string> {
  try {
    return await mkdtemp(path.join(tmpdir(), "lakescope-"));
  } catch (error) {
    const cause = codeOf(error) === "ENOENT" ? "it does not exist" : messageOf(error).split(",")[0];
    throw new TableError({
      code: "io",
      message: `The temporary folder ${tmpdir()} cannot be used: ${cause ?? ""}.`,
      remedy: `Set ${process.platform === "win32" ? "TEMP" : "TMPDIR"} to a folder that exists and can be written.`,
      cause: error,
    });
  }
}

/** DuckDB knows an offset only after GMT. After UTC, it would drop the minutes. */
export function setZoneSql(zone = "UTC"): string {
  return `SET TimeZone = ${quoteText(/^[+-]/.test(zone) ? `GMT${zone}` : zone)}`;
}

/** The time zone is the one setting that differs between sessions, so it is set whenever a database is borrowed. */
export async function borrowDatabase(zone?: string): Promise<Database> {
  const database = await keptOrNewDatabase();
  try {
    await database.connection.run(setZoneSql(zone));
    return database;
  } catch {
    await closeDatabase(database);
    throw invalid(
      `DuckDB does not know the time zone ${zone ?? "UTC"}.`,
      "Give another of its names, or an offset such as '+09:00'.",
    );
  }
}

async function keptOrNewDatabase(): Promise<Database> {
  const [limit, threads] = [memoryLimit(), threadCount()];
  const kept = takeIdle();
  if (kept?.memoryLimit === limit && kept.threads === threads) return kept;
  if (kept !== undefined) await closeDatabase(kept);

  const scratch = await newScratchFolder();
  const instance = await DuckDBInstance.create(":memory:", {
    // With async threads, a Parquet COPY that fails or is interrupted sometimes hangs.
    async_threads: "0",
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    // The first hands a cast to the CSV reader, where a TRY_CAST fails in place of giving null. After either of the
    // others, an outer or anti join with a side that statistics prove empty is itself taken to have no rows. A sum over
    // it then gets wrong bounds, and a condition on that sum loses rows.
    disabled_optimizers: "type_pushdown,common_subplan,projection_pullup",
    // A file may have changed by the next request, and a partial copy may have been filled in.
    enable_external_file_cache: "false",
    memory_limit: limit,
    ...(threads === undefined ? {} : { threads }),
    temp_directory: path.join(scratch, "spill"),
  });
  const connection = await instance.connect();
  await connection.run(
    `${FRESH_CATALOG}; SET Calendar = 'gregorian'; SET enable_geoparquet_conversion = false;
     SET default_transaction_invalidation_policy = 'SYNTACTIC_ERRORS_DO_NOT_INVALIDATE';
     SET enable_progress_bar = true; SET enable_progress_bar_print = false; 
     SET allowed_configs = ['TimeZone']; SET lock_configuration = true`,
  );
  return { instance, connection, scratch, memoryLimit: limit, threads };
}

/** Drops all that a session made. Returns false if the database has spilled, and so is too large to be worth keeping. */
async function empty({ connection, scratch }: Database): Promise<boolean> {
  const names = await readdir(scratch);
  if (names.includes("spill")) return false;
  await connection.run("ROLLBACK").catch(() => undefined);
  await connection.run(`USE memory; DETACH lakescope; ${FRESH_CATALOG}`);
  for (const name of names) await rm(path.join(scratch, name), { recursive: true, force: true });
  return true;
}

export async function returnDatabase(database: Database): Promise<void> {
  const isEmpty = await empty(database).catch(() => false);
  if (!isEmpty || idle !== undefined) return closeDatabase(database);
  idle = { database, timer: setTimeout(() => void closeDatabase(takeIdle() ?? database), IDLE_MS).unref() };
}
