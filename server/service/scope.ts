// The tables that a statement may name, and where a new one goes.
import { listText } from "../../format/base/display";
import { invalid, notFound } from "../../format/base/errors";
import { traitsOf } from "../../format/model/operation-traits";
import type { Table } from "../../format/model/table";
import type { Scope } from "../../format/model/work";
import { TABLE_NAME } from "../../format/sql/dialect";
import { mentionsIn } from "../../format/sql/mentions";
import type { ChangeStatement, Statement } from "../../format/sql/statements/statements";
import { isFileName, isOwnName, noSuchTable } from "../../format/sql/table-names";
import { tokenize } from "../../format/sql/tokens";
import { absoluteLocation, joinLocation, parentLocation, remoteScheme } from "../../format/storage/location";
import { type StatementScope, addressOf, pathOfAddress } from "../protocol";
import { tableName } from "./discovery";
import type { TableOpener } from "./opener";

export interface NamingScope extends StatementScope {
  /** Those that a name may start with. A prefix may hold tables directly, and a catalog only in namespaces. */
  readonly connections?: readonly { readonly name: string; readonly isPrefix: boolean }[];
  /** The connection that other names are in, as with Spark's current catalog. */
  readonly catalog?: string;
}

/** The scope in which `given` is `t`. If `given` is a connection, unqualified names are looked up in it. */
export async function scopeAt(opener: TableOpener, given: string): Promise<NamingScope> {
  const { address, entry, connection } = await opener.route(given);
  if (connection === undefined || address !== addressOf([connection.name])) return { table: address };
  // An S3 prefix may itself be a table.
  return { catalog: connection.name, table: entry === undefined ? address : undefined };
}

/** Looking for connections has a cost, which a script that names only `t` does not pay. */
export async function withConnections(
  { connections }: TableOpener,
  scope: NamingScope,
  statements?: readonly Statement[],
): Promise<NamingScope> {
  const isForeign = ([first = ""]: readonly string[]): boolean => !isOwnName([first]);
  const namesOthers = (statement: Statement): boolean =>
    (statement.kind === "change" && isForeign(statement.table)) ||
    mentionsIn(tokenize(statement.text)).some(({ path }) => path.length > 1 && isForeign(path));
  if (connections === undefined || statements?.some(namesOthers) === false) return scope;
  const all = (await connections.all()).map((each) => ({
    name: each.name,
    isPrefix: "settings" in each && each.settings.type === "s3",
  }));
  return { ...scope, connections: all };
}

function connectionOf(
  scope: NamingScope,
  first = "",
): NonNullable<NamingScope["connections"]>[number] | undefined {
  return scope.connections?.find(({ name }) => name.toLowerCase() === first.toLowerCase());
}

/** `least` is how many parts a name must have for its first to be taken for a catalog's. */
function addressNamed(scope: NamingScope, path: readonly string[], least = 3): string | undefined {
  const connection = connectionOf(scope, path[0]);
  if (connection !== undefined && path.length >= (connection.isPrefix ? 2 : least))
    return addressOf([connection.name, ...path.slice(1)]);
  return scope.catalog === undefined || isOwnName(path) ? undefined : addressOf([scope.catalog, ...path]);
}

/** The scope's own catalog, or else the first connection that the statement names. */
export function catalogIn(scope: NamingScope, statement: string): string | undefined {
  const named = mentionsIn(tokenize(statement)).map(({ path }) => connectionOf(scope, path[0])?.name);
  return scope.catalog ?? named.find((name) => name !== undefined);
}

/**
 * A table in a folder also answers to a longer name than it needs: `sales.orders`, for the only `orders`. One in
 * a connection answers only to its whole name, and need not exist.
 */
export function locationNamed(scope: NamingScope, path: readonly string[]): string | undefined {
  if (scope.table !== undefined && isOwnName(path)) return scope.table;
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
 * Undefined for a name that is no table's. `prod.sales.orders.snapshots` could be one, so only the catalog can tell
 * that it is an inspection of `prod.sales.orders`.
 */
export async function openNamed<Opened>(
  scope: NamingScope,
  path: readonly string[],
  open: (location: string) => Promise<Opened>,
): Promise<Opened | undefined> {
  const location = locationNamed(scope, path);
  if (location === undefined) return undefined;
  // Any name could be in the scope's connection, but a file's is not.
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
export function scopeOf(opener: TableOpener, scope: NamingScope): Scope {
  const opened = new Map<string, Promise<Table>>();
  function open(location: string): Promise<Table> {
    const table = opened.get(location) ?? opener.open(location);
    opened.set(location, table);
    return table;
  }
  return {
    folder: scope.folder,
    tableNames: namesIn(scope),
    tableNamed: (path) => openNamed(scope, path, open),
  };
}

/** Beside the other tables of its namespace, or else under the scope's folder. */
function newLocation({ tables = [], folder }: StatementScope, path: readonly string[]): string | undefined {
  const odd = path.find((part) => !/^[^.\\/:*?"<>|\p{Cc}]+$/u.test(part) || part.trim() !== part);
  if (odd !== undefined) {
    throw invalid(
      `"${odd}" cannot be the name of a table's folder.`,
      "Use letters, digits, underscores and hyphens.",
    );
  }
  const namespace = path.slice(0, -1).join(".");
  const parents = new Set(
    tables.flatMap(({ location }) => (remoteScheme(location) === undefined ? parentLocation(location) : [])),
  );
  const homes = [...parents].filter(
    (parent) =>
      namespace !== "" && tableName(parent, path.length - 1).toLowerCase() === namespace.toLowerCase(),
  );
  if (homes.length > 1)
    throw invalid(`More than one folder is named ${namespace}.`, `Add a parent's name: ${listText(homes)}.`);
  if (homes[0] !== undefined) return joinLocation(homes[0], ...path.slice(-1));
  return folder === undefined ? undefined : joinLocation(absoluteLocation(folder), ...path);
}

/** The folder, file or address of what a statement changes, or makes. */
export function targetLocation(scope: NamingScope, { table, catalog, operation }: ChangeStatement): string {
  const home = isOwnName(table) ? undefined : connectionOf(scope, catalog);
  const isNamespace = operation.kind === "create-namespace" || operation.kind === "drop-namespace";
  const known =
    home === undefined
      ? ((isNamespace ? addressNamed(scope, table, 2) : undefined) ?? locationNamed(scope, table))
      : addressNamed({ connections: [home], catalog: home.name }, table);
  if (known !== undefined) return known;
  if (isNamespace || operation.kind === "register-table") {
    throw notFound(
      `${table.join(".")} does not start with the name of a connection.`,
      scope.connections?.length
        ? `The connections are ${listText(scope.connections.map(({ name }) => name))}.`
        : "Add one first: see docs/connections.md.",
    );
  }
  const isMaking = traitsOf(operation.kind).target === "folder";
  // On the command line, a statement makes no table but `t` and those of connections.
  if (!isMaking || (scope.table !== undefined && scope.tables === undefined && scope.folder === undefined))
    throw noSuchTable(table, namesIn(scope));
  const location = newLocation(scope, table);
  if (location !== undefined) return location;
  throw invalid(
    `There is no folder to make ${table.join(".")} in.`,
    "Save the statement in a .lake.sql file: the table is made beside it.",
  );
}
