// The tables that a statement may name, and where a new one goes.
import { listText } from "../../format/display";
import { invalid } from "../../format/errors";
import type { Scope } from "../../format/plan";
import { TABLE_NAME } from "../../format/sql/dialect";
import type { ChangeStatement } from "../../format/sql/statements";
import { isOwnName, noSuchTable } from "../../format/sql/table-names";
import { absoluteLocation, joinLocation, parentLocation } from "../../format/storage/location";
import type { Table } from "../../format/table";
import type { StatementScope } from "../protocol";
import { tableName } from "./discovery";
import type { TableService } from "./service";

/** A table also answers to a longer name than it needs: `sales.orders`, for the only `orders`. */
export function locationNamed(scope: StatementScope, path: readonly string[]): string | undefined {
  if (scope.table !== undefined && isOwnName(path)) return scope.table;
  const { tables = [] } = scope;
  const wanted = path.join(".");
  for (const fold of [(name: string): string => name, (name: string): string => name.toLowerCase()]) {
    const named = tables.filter(({ name }) => fold(name) === fold(wanted));
    const ending = tables.filter(({ location }) => fold(tableName(location, path.length)) === fold(wanted));
    const matches = named.length > 0 ? named : ending;
    if (new Set(matches.map(({ location }) => location)).size > 1) {
      const names = matches.map(({ name, location }) => (named.length > 0 ? location : name));
      throw invalid(`More than one table is named ${wanted}.`, `Say which: ${listText(names)}.`);
    }
    if (matches[0] !== undefined) return matches[0].location;
  }
  return undefined;
}

export function namesIn({ table, tables = [] }: StatementScope): string[] {
  return [...(table === undefined ? [] : [TABLE_NAME]), ...tables.map(({ name }) => name)];
}

/** Each table is opened once, so that a statement sees one version of it however often it is named. */
export function scopeOf(service: Pick<TableService, "open">, scope: StatementScope): Scope {
  const opened = new Map<string, Promise<Table>>();
  return {
    folder: scope.folder,
    tableNames: namesIn(scope),
    async tableNamed(path) {
      const location = locationNamed(scope, path);
      if (location === undefined) return undefined;
      if (!opened.has(location)) opened.set(location, service.open(location));
      return opened.get(location);
    },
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
  const parents = new Set(tables.map(({ location }) => parentLocation(location)));
  const homes = [...parents].filter(
    (parent) =>
      namespace !== "" && tableName(parent, path.length - 1).toLowerCase() === namespace.toLowerCase(),
  );
  if (homes.length > 1)
    throw invalid(`More than one folder is named ${namespace}.`, `Add a parent's name: ${listText(homes)}.`);
  if (homes[0] !== undefined) return joinLocation(homes[0], ...path.slice(-1));
  return folder === undefined ? undefined : joinLocation(absoluteLocation(folder), ...path);
}

/** The folder or file of the table that a statement changes, or makes. */
export function targetLocation(scope: StatementScope, { table, operation }: ChangeStatement): string {
  const known = locationNamed(scope, table);
  if (known !== undefined) return known;
  if (operation.kind !== "create-table" && operation.kind !== "convert-to-delta")
    throw noSuchTable(table, namesIn(scope));
  const location = newLocation(scope, table);
  if (location !== undefined) return location;
  throw invalid(
    `There is no folder to make ${table.join(".")} in.`,
    "Save the statement in a .lake.sql file: the table is made beside it.",
  );
}
