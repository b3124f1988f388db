// SQLite, through Node's own module. The file is opened for each statement, so that no lock outlasts one.
import { existsSync } from "node:fs";
import { type TableError, ioError, messageOf, notFound, unsupported } from "../../base/errors";
import { absoluteLocation, normalizeLocation, parentLocation } from "../../storage/location";
import { type Database, NAMESPACES, type Row, TABLES, isTableRow } from "./database";
import { uncertain } from "../errors";
import type { Identifier } from "../catalog";

interface Connection {
  exec(statement: string): void;
  prepare(statement: string): {
    all(...values: readonly string[]): Row[];
    run(...values: readonly string[]): { changes: number };
  };
  close(): void;
}

interface Sqlite {
  readonly DatabaseSync: new (file: string, options: { readOnly: boolean }) => Connection;
}

const LOCK_WAIT_MS = 10_000;
const [BUSY, IO_ERROR] = [5, 10];

function sqliteFor(file: string): Sqlite {
  // Node 22 announces on loading that the module is experimental, which is of no use to our users.
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = () => undefined;
  try {
    const sqlite = process.getBuiltinModule("node:sqlite");
    if (sqlite !== undefined) return sqlite as Sqlite;
  } finally {
    process.emitWarning = emitWarning;
  }
  throw unsupported(
    `The SQLite catalog ${file} needs Node 22.13 or later, and this is Node ${process.versions.node}.`,
    "Run the command line under a newer Node, or update VS Code.",
  );
}

function failureOf(error: unknown, file: string, access: "read" | "change"): TableError {
  const code = ((error as { errcode?: number }).errcode ?? 0) & 0xff;
  const message = `Cannot ${access} the catalog ${file}: ${messageOf(error)}.`;
  if (access === "change" && code === IO_ERROR) return uncertain(message);
  const remedy =
    code === BUSY
      ? "Another program holds a lock on it. Try again when that has finished."
      : `Check that it is a SQLite file that you may ${access}.`;
  return ioError(message, remedy);
}

function columnsIn(connection: Connection, table: string): string[] {
  // Only a real table counts, since a view of that name could run for ever.
  const query =
    "SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name = ?";
  return connection
    .prepare(query)
    .all(table)
    .flatMap(({ name }) => name ?? []);
}

/** A file that does not exist is an empty catalog, which its first namespace creates. */
export function sqliteDatabase(given: string): Database {
  const file = absoluteLocation(given);
  const { DatabaseSync } = sqliteFor(file);
  const folder = parentLocation(file);
  if (!existsSync(folder))
    throw notFound(`There is no folder ${folder} for the catalog ${file}.`, "Check the connection's URI.");

  function withConnection<Result>(
    access: "read" | "change",
    work: (connection: Connection) => Result,
  ): Promise<Result> {
    let connection: Connection | undefined;
    try {
      connection = new DatabaseSync(file, { readOnly: access === "read" });
      connection.exec(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}`);
      return Promise.resolve(work(connection));
    } catch (error) {
      return Promise.reject(failureOf(error, file, access));
    } finally {
      connection?.close();
    }
  }
  const read = <Item>(work: (connection: Connection) => Item[]): Promise<Item[]> =>
    existsSync(file) ? withConnection("read", work) : Promise.resolve([]);

  return {
    folder,
    columnsOf: (table) => read((connection) => columnsIn(connection, table)),
    select: (table, query, values) =>
      read((connection) =>
        columnsIn(connection, table).length === 0 ? [] : connection.prepare(query).all(...values),
      ),
    change: (statement, values = []) =>
      withConnection("change", (connection) => connection.prepare(statement).run(...values).changes),
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}

/** The catalogs that have a table or a namespace in a file. None if it is some other database. */
export async function sqliteCatalogNames(file: string): Promise<string[]> {
  const database = sqliteDatabase(file);
  const rows = await Promise.all(
    [TABLES, NAMESPACES].map((table) =>
      database.select(table, `SELECT DISTINCT catalog_name FROM ${table}`, []),
    ),
  );
  return [...new Set(rows.flat().flatMap((row) => row.catalog_name ?? []))].sort();
}

/** Every table of every catalog in a file, with its current metadata file, normalised. */
export async function sqliteTables(
  file: string,
): Promise<{ catalog: string; table: Identifier; metadataFile: string }[]> {
  const rows = await sqliteDatabase(file).select(TABLES, `SELECT * FROM ${TABLES}`, []);
  return rows.filter(isTableRow).map((row) => ({
    catalog: row.catalog_name ?? "",
    table: {
      namespace: row.table_namespace ? row.table_namespace.split(".") : [],
      name: row.table_name ?? "",
    },
    metadataFile: normalizeLocation(row.metadata_location),
  }));
}
