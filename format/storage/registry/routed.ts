// The storage of one connection, which sends each location to this machine's disks or to the store of its scheme.
import { getOrCreate, groupBy } from "../../base/collections";
import { type TableError, asTableError, unsupported } from "../../base/errors";
import type { Properties } from "../connection/connection";
import type { StoreEntry } from "../connection/store-entry";
import { localStorage } from "../local/local";
import { remoteScheme } from "../location";
import type { Storage } from "../storage";
import { STORES, storeAt } from "./stores";

export interface RoutedStorage extends Storage {
  /** Only the disks or the store that holds `location`. */
  confinedTo(location: string): Storage;
  /** For one table of a REST catalog: see `StoreEntry.vendedOptions`. */
  vended(renew: () => Promise<Properties>): (properties: Properties) => RoutedStorage;
}

/** Names for the schemes that are refused until a store is registered for them. */
const OTHER_STORES: readonly (readonly [schemes: RegExp, name: string])[] = [
  [/^gc?s$/, "Google Cloud Storage"],
  [/^(abfss?|wasbs?|adl|az)$/, "Azure storage"],
  [/^(hdfs|s?webhdfs|viewfs)$/, "HDFS"],
  [/^dbfs$/, "the Databricks file system"],
];

export function unsupportedStore(location: string): TableError {
  const scheme = remoteScheme(location) ?? "";
  const name = OTHER_STORES.find(([schemes]) => schemes.test(scheme))?.[1];
  const known = new Intl.ListFormat("en").format([
    "local disks",
    ...STORES.map((store) => store.displayName),
  ]);
  return unsupported(
    `${location} is on ${name === undefined ? `${scheme} storage` : `${name} (${scheme})`}, and Lakescope reads only ${known}.`,
    /^https?$/.test(scheme)
      ? "Name it as s3://bucket/path, and give the server's address as the connection's endpoint."
      : "Reach it through a Spark connection, or copy the table's whole folder to this machine and open the copy.",
  );
}

/** Passes each call on to the storage that `at` gives for its location. */
function delegatingStorage(at: (location: string) => Storage | Promise<Storage>): Storage {
  return {
    read: async (location) => (await at(location)).read(location),
    readRange: async (location, offset, length) => (await at(location)).readRange(location, offset, length),
    stat: async (location) => (await at(location)).stat(location),
    list: async (folder) => (await at(folder)).list(folder),
    async *walk(folder, signal) {
      yield* (await at(folder)).walk(folder, signal);
    },
    isSameFolder: (left, right) => localStorage.isSameFolder(left, right),
    create: async (location, bytes, naming) => (await at(location)).create(location, bytes, naming),
    overwrite: async (location, bytes) => (await at(location)).overwrite(location, bytes),
    delete: async (location) => (await at(location)).delete(location),

    async deleteAll(locations) {
      const failures = new Map<string, Error>();
      for (const group of groupBy(locations, remoteScheme).values()) {
        try {
          const storage = await at(group[0] ?? "");
          for (const [location, error] of await storage.deleteAll(group)) failures.set(location, error);
        } catch (error) {
          for (const location of group) failures.set(location, asTableError(error));
        }
      }
      return failures;
    },

    async move(from, to) {
      if (remoteScheme(from) === remoteScheme(to)) return (await at(from)).move(from, to);
      throw unsupported(`${from} cannot be moved to ${to}.`, "Choose a place on the same storage.");
    },
    localCopy: async (location, request) => (await at(location)).localCopy(location, request),
    adopt: async (localPath, location) => (await at(location)).adopt(localPath, location),
  };
}

/** By the identity of their options, so that the tables which share options share a client. */
const openedStores = new WeakMap<object, Storage>();

/** The adapter is loaded on first use. */
function storageOf(store: StoreEntry, options: object): Storage {
  let loading: Promise<Storage> | undefined;
  return getOrCreate(openedStores, options, () => delegatingStorage(() => (loading ??= store.open(options))));
}

/** A store that has no options in `stores` is not contacted: `disks` refuses its locations. */
export function routedStorage(disks: Storage, stores: ReadonlyMap<StoreEntry, object>): RoutedStorage {
  function confinedTo(location: string): Storage {
    if (remoteScheme(location) === undefined) return disks;
    const store = storeAt(location);
    if (store === undefined) return delegatingStorage(() => Promise.reject(unsupportedStore(location)));
    const options = stores.get(store);
    return options === undefined ? disks : storageOf(store, options);
  }

  return {
    ...delegatingStorage(confinedTo),
    confinedTo,
    vended(renew) {
      const vendors = [...stores].map(([store, own]) => ({
        store,
        own,
        of: store.vendedOptions?.(own, renew),
      }));
      let last: { options: typeof stores; storage: RoutedStorage } | undefined;
      return (properties) => {
        const options = new Map(vendors.map(({ store, own, of }) => [store, of?.(properties) ?? own]));
        if (last === undefined || [...last.options].some(([store, old]) => options.get(store) !== old))
          last = { options, storage: routedStorage(disks, options) };
        return last.storage;
      };
    },
  };
}
