// The tables that a statement may name, and where a new one goes.
import { getOrCreate } from "../../format/base/collections";
import { listText } from "../../format/base/display";
import { invalid, notFound } from "../../format/base/errors";
import { locationIn } from "../../format/common/create/replacement";
import { traitsOf } from "../../format/model/operation-traits";
import type { Table } from "../../format/model/table";
import type { Scope, SqlSettings } from "../../format/model/work";
import { tableReferencesIn } from "../../format/sql/table-references";
import type { ScriptState } from "../../format/sql/statements/state";
import type { ChangeStatement, Statement } from "../../format/sql/statements/statements";
import { TABLE_NAME, isFileName, isDefaultTableName, noSuchTable } from "../../format/sql/table-names";
import { readTokens, tokenize } from "../../format/sql/tokens";
import { absoluteLocation, joinLocation, parentLocation, remoteScheme } from "../../format/storage/location";
import { isPrefix } from "../connections/definition";
import { type StatementScope, addressOf, pathOfAddress } from "../protocol";
import { tableName } from "../../format/tables/discovery";
import type { TableOpener } from "./opener";

/** A storage prefix may hold tables directly, but a catalog holds them only in namespaces. */
type NamedConnection = Readonly<{ name: string; isPrefix: boolean }>;

export interface NamingScope extends StatementScope, SqlSettings {
  /** The connections that a name may start with. */
  readonly connections?: readonly NamedConnection[];
  /** The connection in which other names are looked up, as with Spark's current catalog. */
  readonly catalog?: string;
}

/** The scope in which `given` is `t`. If `given` is a connection, unqualified names are looked up in it. */
export async function scopeAt(opener: TableOpener, given: string): Promise<NamingScope> {
  const { address, entry, connection } = await opener.route(given);
  if (connection === undefined || address !== addressOf([connection.name])) return { table: address };
  // A prefix in a store may itself be a table.
  return { catalog: connection.name, table: entry === undefined ? address : undefined };
}

/** The scope of a statement, given what the statements before it have set. */
export function scopeIn(scope: NamingScope, { dialect, timeZone }: ScriptState): NamingScope {
  return { ...scope, dialect, timeZone };
}

/** Adds the connections to a scope. Finding them takes time, so it is skipped if the statements cannot name one. */
export async function withConnections(
  { connections }: TableOpener,
  scope: NamingScope,
  statements?: readonly Statement[],
): Promise<NamingScope> {
  const isOtherName = ([first = ""]: readonly string[]): boolean => !isDefaultTableName([first]);
  const namesOthers = (statement: Statement): boolean =>
    (statement.kind === "change" && isOtherName(statement.table)) ||
    tableReferencesIn(readTokens(statement.text, true)).some(
      ({ path }) => path.length > 1 && isOtherName(path),
    );
  if (connections === undefined || statements?.some(namesOthers) === false) return scope;
  const all = (await connections.all()).map((each) => ({
    name: each.name,
    isPrefix: "settings" in each && isPrefix(each.settings),
  }));
  return { ...scope, connections: all };
}

function connectionOf(scope: NamingScope, first = ""): NamedConnection | undefined {
  return scope.connections?.find(({ name }) => name.toLowerCase() === first.toLowerCase());
}

/** A name's first part is taken as a catalog only if the name has at least `minParts` parts. */
function addressNamed(scope: NamingScope, path: readonly string[], minParts = 3): string | undefined {
  const connection = connectionOf(scope, path[0]);
  if (connection !== undefined && path.length >= (connection.isPrefix ? 2 : minParts))
    return addressOf([connection.name, ...path.slice(1)]);
  return scope.catalog === undefined || isDefaultTableName(path)
    ? undefined
    : addressOf([scope.catalog, ...path]);
}

/** The scope's own catalog, or else the first connection that the statement names. */
export function catalogIn(scope: NamingScope, statement: string): string | undefined {
  const named = tableReferencesIn(tokenize(statement)).map(({ path }) => connectionOf(scope, path[0])?.name);
  return scope.catalog ?? named.find((name) => name !== undefined);
}

/**
 * A table in a folder also matches a longer name than it needs, such as `sales.orders` for the only `orders`. A table
 * in a connection matches only its whole name, and need not exist.
 */
export function locationNamed(scope: NamingScope, path: readonly string[]): string | undefined {
  if (scope.table !== undefined && isDefaultTableName(path)) return scope.table;
  const tables = (scope.tables ?? []).filter(({ location }) => pathOfAddress(location) === undefined);
  const wanted = path.join(".");
  const address = addressNamed(scope, path);
  for (const fold of [(name: string): string => name, (name: string): string => name.toLowerCase()]) {
    const named = tables.filter(({ name }) => fold(name) === fold(wanted));
    const ending = tables.filter(({ location }) => fold(tableName(location, path.length)) === fold(wanted));
    const matches = named.length > 0 || address !== undefined ? named : ending;
    if (address !== undefined && matches[0] !== undefined) {
      throw invalid(
        `${wanted} is both ${matches[0].location} and a name in a connection.`,
        "Rename the connection, or the folder.",
      );
    }
    if (new Set(matches.map(({ location }) => location)).size > 1) {
      const names = matches.map(({ name, location }) => (named.length > 0 ? location : name));
      throw invalid(`More than one table is named ${wanted}.`, `Say which: ${listText(names)}.`);
    }
    if (matches[0] !== undefined) return matches[0].location;
  }
  return address;
}

/**
 * Undefined if the name is not a table's. `prod.sales.orders.snapshots` could be a table, so it counts as an
 * inspection table only if it fails to open and `prod.sales.orders` opens.
 */
export async function openNamed<Opened>(
  scope: NamingScope,
  path: readonly string[],
  open: (location: string) => Promise<Opened>,
): Promise<Opened | undefined> {
  const location = locationNamed(scope, path);
  if (location === undefined) return undefined;
  // With a current catalog every name has an address, but one such as 'rows.csv' means a file.
  if (pathOfAddress(location) !== undefined && path.length === 1 && isFileName(path[0] ?? ""))
    return undefined;
  try {
    return await open(location);
  } catch (error) {
    const outer =
      pathOfAddress(location) && path.length > 1 ? locationNamed(scope, path.slice(0, -1)) : undefined;
    const isInspection = outer !== undefined && (await open(outer).then(Boolean, () => false));
    if (isInspection) return undefined;
    throw error;
  }
}

export function namesIn({ table, tables = [] }: StatementScope): string[] {
  return [...(table === undefined ? [] : [TABLE_NAME]), ...tables.map(({ name }) => name)];
}

/** Each table is opened once, so that a statement sees one version of it however often it is named. */
export function scopeOf(
  opener: TableOpener,
  scope: NamingScope,
  opened = new Map<string, Promise<Table>>(),
): Scope {
  const open = (location: string): Promise<Table> =>
    getOrCreate(opened, location, () => opener.open(location));
  return {
    dialect: scope.dialect,
    timeZone: scope.timeZone,
    folder: scope.folder,
    tableNames: namesIn(scope),
    tableNamed: (path) => openNamed(scope, path, open),
  };
}

/** Where a new table goes: beside the other tables of its namespace, or else under the scope's folder. */
function newLocation({ tables = [], folder }: StatementScope, path: readonly string[]): string | undefined {
  const illegal = path.find((part) => !/^[^.\\/:*?"<>|\p{Cc}]+$/u.test(part) || part.trim() !== part);
  if (illegal !== undefined) {
    throw invalid(
      `"${illegal}" cannot be the name of a table's folder.`,
      "Use letters, digits, underscores and hyphens.",
    );
  }
  const namespace = path.slice(0, -1).join(".");
  const parents = new Set(
    tables.flatMap(({ location }) => (remoteScheme(location) === undefined ? parentLocation(location) : [])),
  );
  const folders = [...parents].filter(
    (parent) =>
      namespace !== "" && tableName(parent, path.length - 1).toLowerCase() === namespace.toLowerCase(),
  );
  if (folders.length > 1)
    throw invalid(
      `More than one folder is named ${namespace}.`,
      `Add a parent's name: ${listText(folders)}.`,
    );
  if (folders[0] !== undefined) return joinLocation(folders[0], ...path.slice(-1));
  return folder === undefined ? undefined : joinLocation(absoluteLocation(folder), ...path);
}

/** The folder, file or address of what a statement changes or creates. */
export function targetLocation(scope: NamingScope, { table, catalog, operation }: ChangeStatement): string {
  const connection = isDefaultTableName(table) ? undefined : connectionOf(scope, catalog);
  const isNamespace = operation.kind === "create-namespace" || operation.kind === "drop-namespace";
  const known =
    connection === undefined
      ? ((isNamespace ? addressNamed(scope, table, 2) : undefined) ?? locationNamed(scope, table))
      : addressNamed({ connections: [connection], catalog: connection.name }, table);
  if (known !== undefined) return known;
  if (isNamespace || operation.kind === "register-table") {
    throw notFound(
      `${table.join(".")} does not start with the name of a connection.`,
      scope.connections?.length
        ? `The connections are ${listText(scope.connections.map(({ name }) => name))}.`
        : "Add one first: see docs/connections.md.",
    );
  }
  if (operation.kind === "create-table" && operation.location !== undefined)
    return locationIn(scope, operation.location);
  const createsTable = traitsOf(operation.kind).target === "folder";
  // On the command line, a statement can create only `t` or a table in a connection.
  if (
    !createsTable ||
    (scope.table !== undefined && scope.tables === undefined && scope.folder === undefined)
  )
    throw noSuchTable(table, namesIn(scope));
  const location = newLocation(scope, table);
  if (location !== undefined) return location;
  throw invalid(
    `There is no folder to make ${table.join(".")} in.`,
    "Save the statement in a .lake.sql file: the table is made beside it.",
  );
}
