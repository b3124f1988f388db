// The current catalog and namespace, which USE chooses, and what they make of a name.
import { isDefaultTableName, isFileName } from "../../format/sql/table-names";
import { SESSION_CATALOG } from "../../format/sql/table-paths";
import { absoluteLocation, parentLocation } from "../../format/storage/location";
import { tableName } from "../../format/tables/discovery";
import type { StatementScope } from "../protocol";

export const DEFAULT_NAMESPACE = "default";

/** A storage prefix may hold tables directly, but a catalog holds them only in namespaces. */
type NamedConnection = Readonly<{ name: string; isPrefix: boolean }>;

export interface Catalogs extends StatementScope {
  /** The connections that a name may start with. */
  readonly connections?: readonly NamedConnection[];
  /** Throws if settings that cannot be read may give a connection this name. */
  readonly ensureNoConnection?: (name: string) => void;
  /** The connection in which other names are looked up, as with Spark's current catalog. */
  readonly catalog?: string;
  /** A folder that was given in place of a table. The tables under it go by their names. */
  readonly warehouse?: string;
  /** What each earlier USE named, in order. */
  readonly uses?: readonly (readonly string[])[];
}

export interface Place {
  /** A connection. Absent for the tables in folders. */
  readonly catalog?: string;
  readonly namespace: readonly string[];
}

export function connectionOf(scope: Catalogs, first = ""): NamedConnection | undefined {
  return scope.connections?.find(({ name }) => name.toLowerCase() === first.toLowerCase());
}

/** `spark_catalog` means whatever names meant before any USE, unless a connection has that name. */
export function isSessionCatalog(scope: Catalogs, first = ""): boolean {
  return first.toLowerCase() === SESSION_CATALOG && connectionOf(scope, first) === undefined;
}

/** As in Spark, a namespace's name starts with a catalog's, or else lies in the catalog of `from`. */
export function placeNamed(scope: Catalogs, name: readonly string[], from = currentPlace(scope)): Place {
  const connection = connectionOf(scope, name[0]);
  if (connection !== undefined) return { catalog: connection.name, namespace: name.slice(1) };
  const [catalog, namespace] = isSessionCatalog(scope, name[0])
    ? [scope.catalog, name.slice(1)]
    : [from.catalog, name];
  const isTop = catalog === undefined && namespace.join(".").toLowerCase() === DEFAULT_NAMESPACE;
  return { catalog, namespace: isTop ? [] : namespace };
}

export function currentPlace(scope: Catalogs): Place {
  const start: Place = { catalog: scope.catalog, namespace: [] };
  return (scope.uses ?? []).reduce((place, name) => placeNamed(scope, name, place), start);
}

/** A name as it would be written before any USE, and the scope in which to look it up. */
export function beforeUse(scope: Catalogs, name: readonly string[]): [Catalogs, readonly string[]] {
  const plain = { ...scope, uses: undefined };
  if (name.length > 1 && isSessionCatalog(scope, name[0])) return [plain, name.slice(1)];
  if (scope.table !== undefined && isDefaultTableName(name)) return [plain, name];
  const { catalog, namespace } = currentPlace(scope);
  const isBare = name.length === 1 && !isFileName(name[0] ?? "");
  const within = catalog === scope.catalog ? plain : { connections: scope.connections, catalog };
  return [within, isBare ? [...namespace, ...name] : name];
}

/** Spark keeps the default namespace's tables at the top of its warehouse, and the others' in a folder for each. */
export function namespaceOfFolder({ warehouse, folder }: Catalogs, location: string): string {
  const [parent, top] = [parentLocation(location), warehouse ?? folder];
  const isTop =
    (top !== undefined && parent === absoluteLocation(top)) || tableName(parent) === "spark-warehouse";
  return isTop ? DEFAULT_NAMESPACE : tableName(parent);
}
