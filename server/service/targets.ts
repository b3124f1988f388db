// The table that a change is aimed at, and where a new one goes.
import { listText } from "../../format/base/display";
import { invalid, notFound } from "../../format/base/errors";
import { locationIn } from "../../format/common/create/replacement";
import { traitsOf } from "../../format/model/operation-traits";
import type { ChangeStatement } from "../../format/sql/statements/statements";
import { isDefaultTableName, noSuchTable } from "../../format/sql/table-names";
import { tablePathOf } from "../../format/sql/table-paths";
import { absoluteLocation, joinLocation, parentLocation, remoteScheme } from "../../format/storage/location";
import { tableName } from "../../format/tables/discovery";
import {
  type Catalogs,
  DEFAULT_NAMESPACE,
  beforeUse,
  connectionOf,
  currentPlace,
  isSessionCatalog,
} from "./current";
import { locationOfPath } from "./paths";
import { addressNamed, locationNamed, namesIn } from "./lookup";

/** Where a new table goes: beside the other tables of its namespace, or else under the scope's folder. */
function newLocation(scope: Catalogs, path: readonly string[]): string | undefined {
  const { tables = [], warehouse, folder = warehouse } = scope;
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
  const inner = namespace.toLowerCase() === DEFAULT_NAMESPACE ? path.slice(-1) : path;
  return folder === undefined ? undefined : joinLocation(absoluteLocation(folder), ...inner);
}

/** The folder, file or address of what a statement changes or creates. */
export function targetLocation(
  named: Catalogs,
  { table: name, catalog, operation }: ChangeStatement,
): string {
  const given = tablePathOf(name);
  if (given?.rest.length === 0) return locationOfPath(named, given);
  if (given !== undefined) throw invalid(`${name.join(".")} cannot be changed.`, "Name the table itself.");
  const isNamespace = operation.kind === "create-namespace" || operation.kind === "drop-namespace";
  const connection = isDefaultTableName(name) ? undefined : connectionOf(named, catalog);
  // The current namespace applies only to tables, and only in the current catalog.
  const isElsewhere = (connection?.name ?? named.catalog) !== currentPlace(named).catalog;
  const isCalledElsewhere = isElsewhere && (connection !== undefined || isSessionCatalog(named, catalog));
  const [scope, qualified] = beforeUse(isCalledElsewhere ? { ...named, uses: undefined } : named, name);
  const table = isNamespace && name.length === 1 ? name : qualified;
  const known =
    connection === undefined
      ? ((isNamespace ? addressNamed(scope, table, 2) : undefined) ?? locationNamed(scope, table))
      : addressNamed({ connections: [connection], catalog: connection.name }, table);
  if (known !== undefined) return known;
  if (table.length > 1) named.ensureNoConnection?.(table[0] ?? "");
  if (isNamespace || operation.kind === "register-table") {
    throw notFound(
      `${table.join(".")} does not start with the name of a connection.`,
      scope.connections?.length
        ? `The connections are ${listText(scope.connections.map(({ name }) => name))}.`
        : operation.kind === "create-namespace"
          ? "Leave it out, since CREATE TABLE makes a namespace's folder. For a catalog, add a connection: see docs/connections.md."
          : "Add one first: see docs/connections.md.",
    );
  }
  if (operation.kind === "create-table" && operation.location !== undefined)
    return locationIn(scope, operation.location);
  // A longer name may start with a mistyped connection.
  const mayBeAbsent = operation.kind === "drop-table" && operation.ifExists === true && table.length < 3;
  if (traitsOf(operation.kind).target !== "folder" && !mayBeAbsent) throw noSuchTable(table, namesIn(scope));
  // On the command line, a statement that is given one table can create another only by its path, or in a connection.
  if (scope.table !== undefined && scope.tables === undefined && scope.folder === undefined) {
    if (operation.kind !== "create-table") throw noSuchTable(table, namesIn(scope));
    throw notFound(
      `The command was given one table, so there is no folder to make ${table.join(".")} in.`,
      "Name it as delta.`path` or iceberg.`path`, or give the command a folder of tables.",
    );
  }
  const location = newLocation(scope, table);
  if (location !== undefined) return location;
  throw invalid(
    `There is no folder to make ${table.join(".")} in.`,
    "Save the statement in a .lake.sql file: the table is made beside it.",
  );
}
