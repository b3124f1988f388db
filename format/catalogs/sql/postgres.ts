import pg from "pg";
import { type TableError, denial, invalid, ioError, messageOf } from "../../base/errors";
import type { Database, Row } from "./database";
import { redacted, uncertain } from "../errors";

const CONNECT_MS = 10_000;
const STATEMENT_MS = 30_000;
const NO_SUCH_TABLE = "42P01";

/** To libpq or JDBC, each chooses a server, a database or a schema. This driver would ignore them. */
const IGNORED_PARAMETERS = ["hostaddr", "service", "dbname", "currentSchema"];

/** Each applies to the SQLSTATEs that start with its code. */
const REMEDIES = [
  ["28", "Check the user and the password."],
  ["3D", "Check the name of the database."],
  ["42501", "Ask the database's owner for the privilege."],
  ["25006", "Connect to a server that takes writes."],
] as const;

function numbered(statement: string): string {
  let count = 0;
  return statement.replace(/\?/g, () => `$${++count}`);
}

export function postgresDatabase(uri: string, password: string | undefined): Database {
  const address = uri.replace(/^[^:]+/, "postgresql");
  if (!URL.canParse(address))
    throw invalid("The catalog's URI is malformed.", "Write it as postgresql://user@host:5432/database.");
  const url = new URL(address);
  const ignored = IGNORED_PARAMETERS.find((name) => url.searchParams.has(name));
  if (ignored !== undefined) {
    throw invalid(
      `The parameter ${ignored} in the catalog's URI is not supported.`,
      "Write it as postgresql://user@host:5432/database, with ?options=-csearch_path=name for a schema.",
    );
  }
  const server = `PostgreSQL at ${url.host || "this machine"}${url.pathname}`;
  if (password !== undefined) url.searchParams.set("password", password);
  // This makes sslmode mean what it means to psql and PyIceberg.
  url.searchParams.set("uselibpqcompat", "true");
  const pool = new pg.Pool({
    connectionString: url.href,
    max: 4,
    allowExitOnIdle: true,
    connectionTimeoutMillis: CONNECT_MS,
    query_timeout: STATEMENT_MS,
    fallback_application_name: "Lakescope",
  });
  // A connection that breaks is replaced, and a statement that was running on it gets its own error.
  const ignore = (): void => undefined;
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));

  function failureOf(error: unknown): TableError {
    const state = error instanceof pg.DatabaseError ? (error.code ?? "") : undefined;
    const cause = error instanceof AggregateError ? (error.errors[0] as unknown) : error;
    const words = redacted(messageOf(cause), [url.password, url.searchParams.get("password") ?? undefined]);
    return (state?.startsWith("28") === true ? denial : ioError)(
      `${server} ${state === undefined ? "cannot be reached" : "refused"}: ${words}.`,
      REMEDIES.find(([start]) => state?.startsWith(start))?.[1] ??
        "Check the address, the password, and that the server is running.",
    );
  }

  async function run(
    statement: string,
    values: readonly string[],
    access: "read" | "change",
  ): Promise<pg.QueryResult<Row> | undefined> {
    const client = await pool.connect().catch((error: unknown) => {
      throw failureOf(error);
    });
    try {
      const result = await client.query<Row>(numbered(statement), [...values]);
      client.release();
      return result;
    } catch (error) {
      // A lost connection (08), a shutdown (57P) or a fault of the server's (58, XX) may come after the commit.
      const state = error instanceof pg.DatabaseError ? error.code : undefined;
      const wasRefused = state !== undefined && !/^(08|57P|58|XX)/.test(state);
      client.release(!wasRefused);
      if (access === "read" && state === NO_SUCH_TABLE) return undefined;
      throw access === "read" || wasRefused ? failureOf(error) : uncertain(failureOf(error).message);
    }
  }

  return {
    columnsOf: async (table) =>
      (await run(`SELECT * FROM ${table} LIMIT 0`, [], "read"))?.fields.map(({ name }) => name) ?? [],
    select: async (_table, query, values) => (await run(query, values, "read"))?.rows ?? [],
    change: async (statement, values = []) => (await run(statement, values, "change"))?.rowCount ?? 0,
    [Symbol.asyncDispose]: () => pool.end(),
  };
}
