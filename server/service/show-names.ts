// SHOW TABLES, NAMESPACES and CATALOGS, and the check that USE names something.
import { listText } from "../../format/base/display";
import { invalid, notFound, present } from "../../format/base/errors";
import { BOOLEAN, STRING, inspection } from "../../format/common/views";
import type { MetadataTable } from "../../format/model/version";
import type { ShownNames } from "../../format/sql/statements/show";
import { TABLE_NAME } from "../../format/sql/table-names";
import { SESSION_CATALOG } from "../../format/sql/table-paths";
import { parentLocation } from "../../format/storage/location";
import { discoverTables, tableName } from "../../format/tables/discovery";
import { contentsOf, innerPath } from "../connections/listing";
import { pathOfAddress, dottedName } from "../protocol";
import {
  type Catalogs,
  DEFAULT_NAMESPACE,
  type Place,
  connectionOf,
  currentPlace,
  namespaceOfFolder,
  placeNamed,
} from "./current";
import type { TableOpener } from "./opener";

interface Listing {
  readonly namespaces: readonly string[];
  readonly tables: readonly { readonly namespace: string; readonly name: string }[];
}

/** In Spark's patterns, `*` is any text and `|` separates alternatives. The rest is a regular expression. */
function matcherOf(pattern = "*"): (name: string) => boolean {
  const alternatives = pattern
    .trim()
    .split("|")
    .flatMap((part) => {
      try {
        return new RegExp(`^(?:${part.replace(/\*+/g, ".*")})$`, "is");
      } catch {
        // As in Spark, a malformed alternative matches nothing.
        return [];
      }
    });
  return (name) => alternatives.some((alternative) => alternative.test(name));
}

/** With no namespace, it lists every table, since each can be named without one. */
function folderListing(scope: Catalogs, namespace: readonly string[], isDefault = false): Listing {
  const all = (scope.tables ?? [])
    .filter(({ location }) => pathOfAddress(location) === undefined)
    .map(({ location }) => ({
      location,
      namespace: namespaceOfFolder(scope, location),
      name: tableName(location),
    }));
  const hasOwn = scope.table !== undefined && scope.warehouse === undefined;
  const own = hasOwn ? [{ namespace: DEFAULT_NAMESPACE, name: TABLE_NAME }] : [];
  const namespaces = [...new Set([DEFAULT_NAMESPACE, ...all.map((table) => table.namespace)])];
  if (namespace.length === 0) {
    const tables = [...own, ...all].filter((table) => !isDefault || table.namespace === DEFAULT_NAMESPACE);
    return { namespaces, tables };
  }
  const wanted = namespace.join(".");
  const tables = all.filter(
    ({ location }) =>
      tableName(parentLocation(location), namespace.length).toLowerCase() === wanted.toLowerCase(),
  );
  if (tables.length > 0) return { namespaces: [], tables };
  const catalogs = scope.connections?.map(({ name }) => name) ?? [];
  throw notFound(
    `There is no catalog or namespace named ${wanted}.`,
    `The names are ${listText([...namespaces, ...catalogs])}.`,
  );
}

async function connectionListing(
  { connections }: TableOpener,
  catalog: string,
  namespace: readonly string[],
  signal: AbortSignal,
): Promise<Listing> {
  const connection = await present(connections, "the connections").named(catalog);
  const contents = await contentsOf(connection, namespace, signal);
  const isEmpty = contents.namespaces.length + contents.tables.length === 0;
  // Some catalogs, and every store, list a namespace that does not exist as empty.
  if (isEmpty && namespace.length > 0) {
    const { namespaces } = await contentsOf(connection, namespace.slice(0, -1), signal);
    const names = namespaces.map(({ location }) => innerPath(location).join("."));
    if (!names.some((name) => name.toLowerCase() === namespace.join(".").toLowerCase())) {
      throw notFound(
        `${catalog} has no namespace named ${namespace.join(".")}.`,
        names.length === 0
          ? `SHOW NAMESPACES IN ${dottedName([catalog])} lists them.`
          : `It has ${listText(names)}.`,
      );
    }
  }
  return {
    namespaces: contents.namespaces.map(({ location }) => dottedName(innerPath(location))),
    tables: contents.tables.map(({ location }) => ({
      namespace: dottedName(namespace),
      name: innerPath(location).at(-1) ?? TABLE_NAME,
    })),
  };
}

/** A warehouse is searched again, because the script's earlier statements may have added to it. */
async function asNow({ storage }: TableOpener, scope: Catalogs, signal: AbortSignal): Promise<Catalogs> {
  const { warehouse } = scope;
  return warehouse === undefined
    ? scope
    : { ...scope, tables: await discoverTables(storage, [warehouse], signal) };
}

/** Throws if the last USE named nothing that exists. */
export async function ensureCurrentExists(
  opener: TableOpener,
  scope: Catalogs,
  signal: AbortSignal,
): Promise<void> {
  const { catalog, namespace } = currentPlace(scope);
  if (catalog === undefined) folderListing(await asNow(opener, scope, signal), namespace);
  else if (namespace.length > 0) await connectionListing(opener, catalog, namespace, signal);
}

function namesTable(column: string, names: readonly string[], pattern?: string): MetadataTable {
  return inspection(names.filter(matcherOf(pattern)).sort(), [[column, STRING, (name) => name]]);
}

export async function shownNames(
  opener: TableOpener,
  scope: Catalogs,
  shown: ShownNames,
  views: readonly string[],
  signal: AbortSignal,
): Promise<MetadataTable> {
  const current = currentPlace(scope);
  if (shown.what === "current-namespace") {
    const top = current.catalog === undefined ? DEFAULT_NAMESPACE : "";
    return inspection<Place>(
      [current],
      [
        ["catalog", STRING, ({ catalog }) => catalog ?? SESSION_CATALOG],
        ["namespace", STRING, ({ namespace }) => dottedName(namespace) || top],
      ],
    );
  }
  if (shown.what === "catalogs") {
    const names = new Set([SESSION_CATALOG, ...(scope.connections ?? []).map(({ name }) => name)]);
    return namesTable("catalog", [...names], shown.pattern);
  }
  const { what, within, pattern } = shown;
  const implied = what === "tables" ? current : { ...current, namespace: [] };
  const { catalog, namespace } = within === undefined ? implied : placeNamed(scope, within);
  const { namespaces, tables } =
    catalog === undefined
      ? folderListing(
          await asNow(opener, scope, signal),
          namespace,
          within?.at(-1)?.toLowerCase() === DEFAULT_NAMESPACE,
        )
      : await connectionListing(opener, catalog, namespace, signal);
  if (what === "namespaces") return namesTable("namespace", namespaces, pattern);
  if (catalog !== undefined && namespace.length === 0 && connectionOf(scope, catalog)?.isPrefix !== true) {
    throw invalid(
      `${catalog} holds its tables in namespaces, and none is in use.`,
      `Write SHOW TABLES IN ${dottedName([catalog])}.${namespaces[0] ?? "namespace"}. SHOW NAMESPACES lists the others.`,
    );
  }
  const matches = matcherOf(pattern);
  const keyOf = (table: Listing["tables"][number]): string => `${table.namespace}\0${table.name}`;
  return inspection(
    [...tables, ...views.map((name) => ({ namespace: "", name, isTemporary: true }))]
      .filter(({ name }) => matches(name))
      .sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)),
    [
      ["namespace", STRING, (table) => table.namespace],
      ["tableName", STRING, ({ name }) => name],
      ["isTemporary", BOOLEAN, (table) => "isTemporary" in table],
    ],
  );
}
