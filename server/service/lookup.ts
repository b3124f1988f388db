// From a name in a statement to the location of its table.
import { listText } from "../../format/base/display";
import { invalid } from "../../format/base/errors";
import { TABLE_NAME, isFileName, isDefaultTableName } from "../../format/sql/table-names";
import { tablePathOf } from "../../format/sql/table-paths";
import { addressOf, pathOfAddress } from "../protocol";
import { tableName } from "../../format/tables/discovery";
import { type Catalogs, DEFAULT_NAMESPACE, beforeUse, connectionOf, namespaceOfFolder } from "./current";
import { locationOfPath } from "./paths";

/** A name's first part is taken as a catalog only if the name has at least `minParts` parts. */
export function addressNamed(scope: Catalogs, path: readonly string[], minParts = 3): string | undefined {
  const connection = connectionOf(scope, path[0]);
  if (connection !== undefined && path.length >= (connection.isPrefix ? 2 : minParts))
    return addressOf([connection.name, ...path.slice(1)]);
  return scope.catalog === undefined || isDefaultTableName(path)
    ? undefined
    : addressOf([scope.catalog, ...path]);
}

/**
 * A table in a folder also matches a longer name than it needs, such as `sales.orders` for the only `orders`. A table
 * in a warehouse or a connection matches only its whole name, and one in a connection need not exist.
 */
function locationListed(scope: Catalogs, path: readonly string[]): string | undefined {
  if (scope.table !== undefined && isDefaultTableName(path)) return scope.table;
  const tables = (scope.tables ?? []).filter(({ location }) => pathOfAddress(location) === undefined);
  const wanted = path.join(".");
  const address = addressNamed(scope, path);
  for (const fold of [(name: string): string => name, (name: string): string => name.toLowerCase()]) {
    const named = tables.filter(({ name }) => fold(name) === fold(wanted));
    const ending = tables.filter(({ location }) => fold(tableName(location, path.length)) === fold(wanted));
    const matches = named.length > 0 || (address ?? scope.warehouse) !== undefined ? named : ending;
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

/** `default.orders` is never the `orders` of another namespace, even if that is the only one. */
function locationInDefault(scope: Catalogs, [first = "", ...rest]: readonly string[]): string | undefined {
  if (first.toLowerCase() !== DEFAULT_NAMESPACE || rest.length !== 1) return undefined;
  const { table, warehouse } = scope;
  const isInDefault = ({ location }: { location: string }): boolean =>
    warehouse !== undefined || namespaceOfFolder(scope, location) === DEFAULT_NAMESPACE;
  return locationListed({ table, warehouse, tables: scope.tables?.filter(isInDefault) }, rest);
}

/** The folder, file or address that a name stands for. */
export function locationNamed(scope: Catalogs, name: readonly string[]): string | undefined {
  const given = tablePathOf(name);
  if (given !== undefined) return given.rest.length === 0 ? locationOfPath(scope, given) : undefined;
  const [within, path] = beforeUse(scope, name);
  return locationListed(within, path) ?? locationInDefault(within, path);
}

/**
 * Undefined if the name is not a table's. `prod.sales.orders.snapshots` could be a table, so it counts as an
 * inspection table only if it fails to open and `prod.sales.orders` opens.
 */
export async function openNamed<Opened>(
  scope: Catalogs,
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
    // DESCRIBE of an inspection table adds one more part.
    for (const added of path.at(-1) === "columns" ? [1, 2] : [1]) {
      const outer =
        pathOfAddress(location) && path.length > added
          ? locationNamed(scope, path.slice(0, -added))
          : undefined;
      if (outer !== undefined && (await open(outer).then(Boolean, () => false))) return undefined;
    }
    throw error;
  }
}

export function namesIn({ table, warehouse, tables = [] }: Catalogs): string[] {
  return [
    ...(table === undefined || warehouse !== undefined ? [] : [TABLE_NAME]),
    ...tables.map(({ name }) => name),
  ];
}
