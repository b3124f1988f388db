// The kinds of remote storage. To add one, write its entry in a folder beside s3/, and register it here.
import type { ConnectionSettings } from "../connection/connection";
import type { StoreEntry } from "../connection/store-entry";
import { remoteScheme } from "../location";
import { s3Entry } from "../s3/entry";

const entries: StoreEntry[] = [];

export const STORES: readonly StoreEntry[] = entries;

export function registerStore(entry: StoreEntry): void {
  entries.push(entry);
}

registerStore(s3Entry);

/** Undefined for this machine's disks, and for a scheme that no store has. */
export function storeAt(location: string): StoreEntry | undefined {
  const scheme = remoteScheme(location);
  return scheme === undefined ? undefined : STORES.find(({ schemes }) => schemes.includes(scheme));
}

/** The store's own section of a connection's settings. */
export function sectionOf(settings: Partial<ConnectionSettings>, { type }: StoreEntry): object {
  return settings[type] ?? {};
}
