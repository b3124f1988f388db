// The tables that a statement may name.
import { getOrCreate } from "../../format/base/collections";
import { type Table, inSessionZone } from "../../format/model/table";
import type { QueryTable, Scope, SqlSettings } from "../../format/model/work";
import { tableReferencesIn } from "../../format/sql/table-references";
import type { ScriptState } from "../../format/sql/statements/state";
import type { Statement } from "../../format/sql/statements/statements";
import { isDefaultTableName } from "../../format/sql/table-names";
import { ensurePathFormat } from "../../format/sql/table-paths";
import { readTokens, tokenize } from "../../format/sql/tokens";
import { relativeLocation } from "../../format/storage/location";
import { ensureNotHidden, isPrefix } from "../connections/definition";
import { addressOf, pathOfAddress } from "../protocol";
import { discoverTables, tableName } from "../../format/tables/discovery";
import { locateTable } from "../../format/tables/formats";
import { type Catalogs, beforeUse, connectionOf, currentPlace, isSessionCatalog } from "./current";
import type { TableOpener } from "./opener";
import { openFilesNamed } from "./paths";
import { locationNamed, namesIn, openNamed } from "./lookup";
import { targetLocation } from "./targets";

export type NamingScope = Catalogs & SqlSettings;

/** The scope in which `given` is `t`. If `given` is a connection, or a folder of tables, names are looked up in it. */
export async function scopeAt(opener: TableOpener, given: string): Promise<NamingScope> {
  const { address, entry, connection } = await opener.route(given);
  if (connection === undefined) {
    const isFolder = (await opener.storage.list(address).catch(() => [])).length > 0;
    const isWarehouse = isFolder && !(await locateTable(opener.storage, address).then(Boolean, () => false));
    return isWarehouse ? { table: address, warehouse: address } : { table: address };
  }
  if (address !== addressOf([connection.name])) return { table: address };
  // A prefix in a store may itself be a table.
  return { catalog: connection.name, table: entry === undefined ? address : undefined };
}

/** The scope of a statement, given what the statements before it have set. */
export function scopeIn(scope: NamingScope, { dialect, timeZone, uses, calledIn }: ScriptState): NamingScope {
  const within = { ...scope, dialect, timeZone, uses };
  // As for any procedure, the name of a catalog that is not connected is ignored.
  if (calledIn === undefined || !(connectionOf(scope, calledIn) ?? isSessionCatalog(scope, calledIn)))
    return within;
  const there = { ...within, uses: [...(uses ?? []), [calledIn]] };
  return currentPlace(there).catalog === currentPlace(within).catalog ? within : there;
}

/** A table's folders below the warehouse, as a dotted name. */
function nameIn(warehouse: string, location: string): string {
  return tableName(location, relativeLocation(warehouse, location)?.split("/").length);
}

/** The editor finds the tables again before each statement. The command line must add those that its script creates. */
function withCreated(scope: NamingScope, statements: readonly Statement[] = []): NamingScope {
  return statements.reduce((known, statement) => {
    if (statement.kind !== "change" || statement.operation.kind !== "create-table") return known;
    const within = scopeIn(known, statement.state);
    if (locationNamed(within, statement.table) !== undefined) return known;
    const location = targetLocation(within, statement);
    if (pathOfAddress(location) !== undefined) return known;
    const name = beforeUse(within, statement.table)[1]
      .join(".")
      .replace(/^default\./i, "");
    return { ...known, tables: [...(known.tables ?? []), { name, location }] };
  }, scope);
}

/** Adds the connections, and a warehouse's tables. Finding them takes time, so it is skipped if only `t` is named. */
export async function withConnections(
  { connections, storage }: TableOpener,
  scope: NamingScope,
  statements?: readonly Statement[],
): Promise<NamingScope> {
  const isOtherName = ([first = ""]: readonly string[]): boolean => !isDefaultTableName([first]);
  const { warehouse } = scope;
  const namesOthers = (statement: Statement): boolean =>
    statement.kind === "show" ||
    (statement.kind === "change" &&
      (isOtherName(statement.table) || "like" in statement.operation || "clone" in statement.operation)) ||
    (statement.state.uses ?? statement.state.calledIn) !== undefined ||
    (statement.kind === "session" && (statement.next.uses ?? statement.view) !== undefined) ||
    tableReferencesIn(readTokens(statement.kind === "query" ? statement.query : statement.text, true)).some(
      ({ path }) => (path.length > 1 || warehouse !== undefined) && isOtherName(path),
    );
  if (statements?.some(namesOthers) === false) return scope;
  const defined = await connections?.all();
  const all = defined?.map((each) => ({
    name: each.name,
    isPrefix: "settings" in each ? isPrefix(each.settings) : each.claims?.prefix !== undefined,
  }));
  const ensureNoConnection = (name: string): void => ensureNotHidden(defined ?? [], name);
  const connected = { ...scope, connections: all ?? scope.connections, ensureNoConnection };
  if (scope.tables !== undefined) return connected;
  if (warehouse === undefined) return withCreated(connected, statements);
  const found = await discoverTables(storage, [warehouse], new AbortController().signal);
  const tables = found.map(({ location }) => ({ name: nameIn(warehouse, location), location }));
  return withCreated({ ...connected, tables }, statements);
}

/** The current catalog, or else the first connection that the statement names. */
export function catalogIn(scope: NamingScope, statement: string): string | undefined {
  const named = tableReferencesIn(tokenize(statement)).map(({ path }) => connectionOf(scope, path[0])?.name);
  return currentPlace(scope).catalog ?? named.find((name) => name !== undefined);
}

/** Each table is opened once, so that a statement sees one version of it however often it is named. */
export function scopeOf(
  opener: TableOpener,
  scope: NamingScope,
  opened = new Map<string, Promise<Table>>(),
): Scope {
  const named = new Map<string, Promise<QueryTable | undefined>>();
  const open = (location: string): Promise<Table> =>
    getOrCreate(opened, location, () => opener.open(location));
  return {
    dialect: scope.dialect,
    timeZone: scope.timeZone,
    folder: scope.folder,
    tableNames: namesIn(scope),
    async tableNamed(path) {
      const files = await getOrCreate(named, JSON.stringify(path), () => openFilesNamed(opener, scope, path));
      if (files !== undefined) return files;
      const table = await openNamed(scope, path, open);
      if (table !== undefined) ensurePathFormat(path, table.format);
      return table && inSessionZone(table, scope);
    },
  };
}
