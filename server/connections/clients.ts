// A connection in use: its catalog, its storage and its Spark, each opened when first needed.
import type { Catalog, CatalogTable } from "../../format/catalogs/catalog";
import { catalogOfType } from "../../format/catalogs/registry/catalogs";
import type { TableSource } from "../../format/iceberg/metadata/source";
import type { SparkEndpoint } from "../../format/spark/connect/endpoint";
import type { ConnectionContext, Secrets } from "../../format/storage/connection/connection";
import type { StoreEntry } from "../../format/storage/connection/store-entry";
import { normalizeLocation } from "../../format/storage/location";
import { type RoutedStorage, routedStorage } from "../../format/storage/registry/routed";
import { sectionOf } from "../../format/storage/registry/stores";
import type { Storage } from "../../format/storage/storage";
import {
  type Definition,
  type Side,
  type ConnectionEnvironment,
  factsOf,
  storeAddresses,
  storesOf,
} from "./definition";
import { hostsFor } from "./secrets";
import { secretsOf } from "./stored-secrets";

export interface Clients extends AsyncDisposable {
  /** This machine's disks or a store, by the location. */
  readonly storage: RoutedStorage;
  /** Absent for a prefix in a store. */
  readonly catalog?: () => Promise<Catalog>;
  readonly spark?: SparkEndpoint;
}

/** All that the clients are opened with. */
interface ClientOptions {
  readonly catalog?: object;
  readonly stores: readonly (readonly [StoreEntry, object])[];
  readonly spark?: SparkEndpoint;
}

/** `given` are secrets that are not stored yet. It contacts nothing. */
export async function clientOptions(
  environment: ConnectionEnvironment,
  definition: Definition,
  given?: Secrets,
): Promise<ClientOptions> {
  const { name, settings, origin, file, isFromWorkspace } = definition;
  const isFromPyiceberg = origin === "pyiceberg";
  const bareUrl = origin === "url" ? settings.uri : undefined;
  const secrets = await secretsOf(environment, definition, given);
  const shared = { ...environment, name, file, isFromWorkspace, isFromPyiceberg, bareUrl };
  const contextOf = (side: Side, own: object): ConnectionContext => ({
    ...shared,
    settings: own,
    secrets: secrets[side],
    hosts: hostsFor(definition),
    storeAddresses: storeAddresses(settings),
  });
  const catalog = await catalogOfType(settings.type)?.resolve(contextOf("catalog", settings));
  // PyIceberg keeps a catalog's settings apart from those of its files.
  const defaults = isFromPyiceberg ? undefined : factsOf(definition).storeDefaults;
  // A catalog that was only found in the workspace gets no store, since nobody asked for it to reach the network.
  const stores = (origin === "found" ? [] : storesOf(settings)).map(async (store) => {
    const section = { ...defaults?.[store.type], ...sectionOf(settings, store) };
    return [store, await store.resolve(contextOf("storage", section))] as const;
  });
  const spark = settings.spark && {
    url: settings.spark.url,
    catalog: settings.spark.catalog ?? name,
    token: secrets.catalog.sparkToken,
  };
  return { catalog, stores: await Promise.all(stores), spark };
}

/** Each confined source's original, which is what its catalog knows. */
const originals = new WeakMap<TableSource, TableSource>();

/**
 * A table's paths are untrusted, so it reads only the kind of storage that holds it: a local table contacts no host,
 * and a remote one cannot have this machine's files compacted into it.
 */
function confined(table: CatalogTable, own: RoutedStorage): CatalogTable {
  const confine = (storage: Storage | RoutedStorage, root: string): Storage =>
    ("confinedTo" in storage ? storage : own).confinedTo(root);
  if (table.format === "delta") {
    const location = normalizeLocation(table.location);
    return { ...table, location, storage: confine(table.storage, location) };
  }
  return {
    format: "iceberg",
    operations: {
      async load(previous) {
        const known = previous && originals.get(previous);
        const loaded = await table.operations.load(known);
        if (previous !== undefined && loaded === known) return previous;
        const source = { ...loaded, storage: confine(loaded.storage, loaded.root) };
        originals.set(source, loaded);
        return source;
      },
      commit: (base, commit) => table.operations.commit(originals.get(base) ?? base, commit),
    },
  };
}

export function openClients(type: string, options: ClientOptions, disks: Storage): Clients {
  const entry = catalogOfType(type);
  const storage = routedStorage(disks, new Map(options.stores));
  let opening: Promise<Catalog> | undefined;
  return {
    storage,
    spark: options.spark,
    catalog:
      entry &&
      (() =>
        (opening ??= entry.open(options.catalog ?? {}, storage).then(
          (catalog) => ({
            ...catalog,
            loadTable: async (table) => confined(await catalog.loadTable(table), storage),
          }),
          (error: unknown) => {
            // The next request tries again.
            opening = undefined;
            throw error;
          },
        ))),
    async [Symbol.asyncDispose]() {
      await (await opening?.catch(() => undefined))?.[Symbol.asyncDispose]();
    },
  };
}
