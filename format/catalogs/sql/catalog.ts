// A catalog in two tables of a database, laid out as Java's JDBC catalog and PyIceberg's SQL catalog share them.
import { invalid, unsupported } from "../../base/errors";
import { joinLocation } from "../../storage/location";
import type { CommitResult } from "../../common/commit/publish";
import type { Storage } from "../../storage/storage";
import { type Database, NAMESPACES, type Row, TABLES, isTableRow, sqliteFile } from "./database";
import { type PointerStore, folderName, pointerTables } from "../pointer";
import { COMMITTED, CONFLICT, changeOrUnknown } from "../commits";
import { namespaceNotEmpty, noSuchNamespace, noSuchTable } from "../errors";
import { type Catalog, type Identifier, type Namespace, identifierText, isWithin } from "../catalog";

export interface SqlOptions {
  /** `sqlite:///path` or `postgresql://…` */
  readonly uri: string;
  /** The `catalog_name` of its rows. */
  readonly name: string;
  readonly password?: string;
  readonly warehouse?: string;
}

const NAME = "VARCHAR(255) NOT NULL";
const COLUMNS = {
  [TABLES]: `catalog_name ${NAME}, table_namespace ${NAME}, table_name ${NAME}, metadata_location VARCHAR(1000),
    previous_metadata_location VARCHAR(1000), iceberg_type VARCHAR(5), PRIMARY KEY (catalog_name, table_namespace, table_name)`,
  [NAMESPACES]: `catalog_name ${NAME}, namespace ${NAME}, property_key ${NAME}, property_value VARCHAR(1000),
    PRIMARY KEY (catalog_name, namespace, property_key)`,
};
const ONE_TABLE = "catalog_name = ? AND table_namespace = ? AND table_name = ?";

async function databaseAt({ uri, password }: SqlOptions): Promise<Database> {
  const file = sqliteFile(uri);
  if (file !== undefined) return (await import("./sqlite")).sqliteDatabase(file);
  if (/^postgres(ql)?(\+\w+)?:\/\//.test(uri))
    return (await import("./postgres")).postgresDatabase(uri, password);
  throw unsupported(
    "Lakescope reaches SQL catalogs only in SQLite files and PostgreSQL.",
    "Give a URI such as sqlite:///catalog.db or postgresql://user@host/database, or put a REST catalog in front.",
  );
}

function stored(namespace: Namespace): string {
  if (namespace.every((part) => part !== "" && !part.includes("."))) return namespace.join(".");
  throw invalid(
    "A SQL catalog joins the levels of a namespace with dots, so a level cannot be empty or have a dot.",
    "Use another name.",
  );
}

const resultOf = (changed: number): CommitResult => (changed > 0 ? COMMITTED : CONFLICT);

export async function sqlCatalog(options: SqlOptions, storage: Storage): Promise<Catalog> {
  const database = await databaseAt(options);
  const catalog = options.name;
  const keyOf = ({ namespace, name }: Identifier): string[] => [catalog, stored(namespace), name];

  /** A namespace exists when a row names it, or names one below it. Returns those that rows name, at or under `parent`. */
  async function namespacesFrom(parent: Namespace): Promise<Namespace[]> {
    const namesIn = (table: string, column: string): Promise<Row[]> =>
      database.select(table, `SELECT DISTINCT ${column} AS name FROM ${table} WHERE catalog_name = ?`, [
        catalog,
      ]);
    const rows = await Promise.all([namesIn(TABLES, "table_namespace"), namesIn(NAMESPACES, "namespace")]);
    const found = rows
      .flat()
      .flatMap(({ name }) => (name ? [name.split(".")] : []))
      .filter((namespace) => isWithin(namespace, parent));
    if (found.length === 0 && parent.length > 0) throw noSuchNamespace(parent);
    return found;
  }

  const rowsWhere = (condition: string, values: readonly string[]): Promise<Row[]> =>
    database.select(TABLES, `SELECT * FROM ${TABLES} WHERE ${condition}`, values);
  const rowsIn = (namespace: Namespace): Promise<Row[]> =>
    rowsWhere("catalog_name = ? AND table_namespace = ?", [catalog, stored(namespace)]);

  async function createTables(): Promise<void> {
    // A user who may change rows need not be allowed to create tables.
    for (const [table, columns] of Object.entries(COLUMNS)) {
      if ((await database.columnsOf(table)).length === 0)
        await database.change(`CREATE TABLE IF NOT EXISTS ${table} (${columns})`);
    }
  }

  const pointers: PointerStore = {
    folder: database.folder,
    async read(table) {
      const row = (await rowsWhere(ONE_TABLE, keyOf(table))).find(isTableRow);
      return row && { current: row.metadata_location, previous: row.previous_metadata_location ?? undefined };
    },
    async swap(table, from, to) {
      const statement = `UPDATE ${TABLES} SET metadata_location = ?, previous_metadata_location = ? WHERE ${ONE_TABLE} AND metadata_location = ?`;
      return resultOf(await database.change(statement, [to, from, ...keyOf(table), from]));
    },
    async insert(table, file) {
      const [column, value] = (await database.columnsOf(TABLES)).includes("iceberg_type")
        ? [", iceberg_type", ", 'TABLE'"]
        : ["", ""];
      const statement = `INSERT INTO ${TABLES} (catalog_name, table_namespace, table_name, metadata_location${column})
        VALUES (?, ?, ?, ?${value}) ON CONFLICT DO NOTHING`;
      return resultOf(await database.change(statement, [...keyOf(table), file]));
    },
    async folderOf({ namespace }) {
      if (namespace.length === 0) throw invalid("A table needs a namespace.", "Name it as namespace.table.");
      await namespacesFrom(namespace);
      const query = `SELECT property_value FROM ${NAMESPACES} WHERE catalog_name = ? AND namespace = ? AND property_key = 'location'`;
      const [own] = await database.select(NAMESPACES, query, [catalog, stored(namespace)]);
      return (
        own?.property_value ?? (options.warehouse && joinLocation(options.warehouse, folderName(namespace)))
      );
    },
  };

  async function ensureTable(table: Identifier): Promise<void> {
    if ((await pointers.read(table)) === undefined) throw noSuchTable(table);
  }

  await database.columnsOf(TABLES).catch(async (error: unknown) => {
    await database[Symbol.asyncDispose]();
    throw error;
  });

  return {
    ...pointerTables(pointers, storage),

    async namespaces(parent) {
      const children = (await namespacesFrom(parent)).flatMap((namespace) => namespace[parent.length] ?? []);
      return [...new Set(children)].sort().map((child) => [...parent, child]);
    },
    async tables(namespace) {
      const rows = await rowsIn(namespace);
      if (rows.length === 0) await namespacesFrom(namespace);
      return rows
        .filter(isTableRow)
        .flatMap((row) => row.table_name ?? [])
        .sort()
        .map((name) => ({ name, format: "iceberg" }));
    },

    createNamespace: (namespace) =>
      changeOrUnknown(`${namespace.join(".")} was created`, async () => {
        const values = [catalog, stored(namespace)];
        if ((await namespacesFrom([])).some((found) => isWithin(found, namespace))) return CONFLICT;
        await createTables();
        const statement = `INSERT INTO ${NAMESPACES} (catalog_name, namespace, property_key, property_value)
          VALUES (?, ?, 'exists', 'true') ON CONFLICT DO NOTHING`;
        return resultOf(await database.change(statement, values));
      }),
    dropNamespace: (namespace) =>
      changeOrUnknown(`${namespace.join(".")} was dropped`, async () => {
        const hasChildren = (await namespacesFrom(namespace)).some(({ length }) => length > namespace.length);
        if (hasChildren || (await rowsIn(namespace)).length > 0) throw namespaceNotEmpty(namespace);
        await database.change(`DELETE FROM ${NAMESPACES} WHERE catalog_name = ? AND namespace = ?`, [
          catalog,
          stored(namespace),
        ]);
        return COMMITTED;
      }),
    renameTable: (from, to) =>
      changeOrUnknown(`${identifierText(from)} was renamed`, async () => {
        await ensureTable(from);
        await pointers.folderOf(to);
        const statement = `UPDATE ${TABLES} SET table_namespace = ?, table_name = ?
          WHERE ${ONE_TABLE} AND NOT EXISTS (SELECT 1 FROM ${TABLES} WHERE ${ONE_TABLE})`;
        return resultOf(
          await database.change(statement, [stored(to.namespace), to.name, ...keyOf(from), ...keyOf(to)]),
        );
      }),
    dropTable: (table) =>
      changeOrUnknown(`${identifierText(table)} was dropped`, async () => {
        await ensureTable(table);
        await database.change(`DELETE FROM ${TABLES} WHERE ${ONE_TABLE}`, keyOf(table));
        return COMMITTED;
      }),
    [Symbol.asyncDispose]: () => database[Symbol.asyncDispose](),
  };
}
