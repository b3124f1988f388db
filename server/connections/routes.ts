// Resolves a table's path, URL or name to its storage, connection and catalog.
import path from "node:path";
import { type Refusal, asTableError, invalid, notFound } from "../../format/base/errors";
import type { CatalogPath } from "../../format/catalogs/operations/changes";
import { splitDottedName } from "../../format/sql/tokens";
import {
  absoluteLocation,
  joinLocation,
  normalizeLocation,
  remoteScheme,
} from "../../format/storage/location";
import type { Storage } from "../../format/storage/storage";
import { addressOf, pathOfAddress } from "../protocol";
import type { Connection, Connections } from "./connections";
import { ensureNotHidden } from "./definition";
import { type Owner, ownerFinder } from "./owners";

export interface Route {
  /** What the table is known by: a path, a URL, or an address in a connection. */
  readonly address: string;
  /** Its folder or file. For an address in a catalog, only the catalog knows. */
  readonly location: string;
  readonly storage: Storage;
  readonly connection?: Connection;
  /** Where it is in a catalog, if it is reached through one. */
  readonly entry?: CatalogPath;
  /** Why a folder that a catalog holds, or may hold, cannot be changed through it. */
  readonly refusal?: Refusal;
}

export function folderRoute(storage: Storage, given: string): Route {
  const location = absoluteLocation(given);
  return { address: location, location, storage };
}

export async function routeIn(connection: Connection, inner: readonly string[]): Promise<Route> {
  const { name, settings, clients } = connection;
  const address = addressOf([name, ...inner]);
  if (clients.catalog !== undefined) {
    const entry = { catalog: await clients.catalog(), catalogName: name, path: inner };
    return { address, location: address, storage: clients.storage, connection, entry };
  }
  // Permission to write is granted for the prefix, so no name may lead out of it.
  const odd = inner.find((part) => /^\.*$|[/\\]/.test(part));
  if (odd !== undefined) throw invalid(`"${odd}" is not the name of a folder.`, "Check the table's name.");
  const location = joinLocation(normalizeLocation(settings.uri ?? ""), ...inner);
  return { address, location, storage: clients.storage.confinedTo(location), connection };
}

/** The route to a folder's table through the catalog that holds it. */
export async function routeThrough({ connection, path: inner, root }: Owner): Promise<Route> {
  const location = absoluteLocation(root);
  return { ...(await routeIn(connection, inner)), address: location, location };
}

/** `prod.sales.orders` is a name, unless a file or folder here has it. */
async function pathOfName(connections: Connections, given: string): Promise<string[] | undefined> {
  const { storage } = connections.environment;
  const parts = splitDottedName(given);
  const [first = ""] = parts;
  if (path.isAbsolute(given) || /^\.|[/\\]/.test(given.replace(/`[^`]*`|"[^"]*"/g, "_"))) return undefined;
  const here = absoluteLocation(given);
  if ((await storage.stat(here)) !== undefined || (await storage.list(here)).length > 0) return undefined;
  if (given.endsWith(".json")) return undefined;
  if ((await connections.find(first)) !== undefined) return parts;
  if (parts.length > 1) ensureNotHidden(await connections.declared(), first);
  if (parts.length < 3) return undefined;
  // A mistyped connection must not become a new folder.
  const { remedy } = asTableError(await connections.named(first).catch((error: unknown) => error));
  throw notFound(`There is no connection named ${first}, and no folder ${given}.`, remedy);
}

export async function routeTo(connections: Connections, given: string): Promise<Route> {
  const { storage } = connections.environment;
  const scheme = remoteScheme(normalizeLocation(given));
  const parts = scheme === undefined ? await pathOfName(connections, given) : pathOfAddress(given);
  if (parts !== undefined) return routeIn(await connections.named(parts[0] ?? ""), parts.slice(1));
  const plain = folderRoute(storage, given);
  if (scheme !== undefined) {
    const connection = await connections.holding(plain.location);
    return { ...plain, storage: connection.clients.storage.confinedTo(plain.location), connection };
  }
  const owner = await ownerFinder(connections)(plain.location);
  if (owner === undefined) return plain;
  return "message" in owner ? { ...plain, refusal: owner } : routeThrough(owner);
}
