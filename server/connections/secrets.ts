// The secrets that a connection may have, and the only places that they may go.
import { createHash } from "node:crypto";
import { CATALOGS, catalogOfType } from "../../format/catalogs/registry/catalogs";
import { canonicalAddress, correctedAddress } from "../../format/storage/connection/address";
import type { ConnectionSettings } from "../../format/storage/connection/connection";
import { hostsOf } from "../../format/storage/connection/secret-variables";
import { STORES, storeAt } from "../../format/storage/registry/stores";
import { type Definition, factsOf, storeAddresses } from "./definition";

type Named = Pick<Definition, "name" | "settings">;

export function secretNames(): string[] {
  return [...new Set([...CATALOGS, ...STORES].flatMap(({ secrets }) => secrets)), "sparkToken"];
}

/** The stores' addresses count for a catalog's secret too, since what the catalog vends in return is sent there. */
function destinations({ name, settings }: Named, secret?: string): string[] {
  const addresses =
    secret === "sparkToken"
      ? [settings.spark?.url]
      : [...factsOf({ name, settings }).addresses, ...storeAddresses(settings)];
  return addresses.filter((address) => address !== undefined);
}

/** The hosts that a secret would be sent to. Only Spark's token has hosts of its own. */
export function hostsFor(definition: Named, secret?: string): string[] {
  return hostsOf(destinations(definition, secret).filter((address) => !storeAt(address)?.uri.namesBucket));
}

/** A route with `..` in it, however that is spelt, may lead to another tenant's path on the same host. */
const MAY_CLIMB = /\.\s*\.|%/;

/** One spelling of each place where a secret is sent. A slip that its type corrects leads to the same server. */
export function placesOf(definition: Named, secret: string): string[] {
  const corrections = catalogOfType(definition.settings.type)?.uriCorrections;
  return destinations(definition, secret).map((address) => {
    const isCorrectable = address === definition.settings.uri && !MAY_CLIMB.test(address);
    return canonicalAddress(isCorrectable ? correctedAddress(address, corrections) : address);
  });
}

function keysBy(
  placesFor: typeof placesOf,
  name: string,
  settings: ConnectionSettings,
): Record<string, string> {
  return Object.fromEntries(
    secretNames().map((secret) => {
      const hash = createHash("sha256").update(JSON.stringify(placesFor({ name, settings }, secret)));
      return [secret, `${name}/${secret}/${hash.digest("hex")}`];
    }),
  );
}

/** A key depends on where its secret is sent, so a connection of the same name that leads elsewhere finds nothing. */
export function secretKeys(name: string, settings: ConnectionSettings): Record<string, string> {
  return keysBy(placesOf, name, settings);
}

/** The keys under which version 0.1.0 stored them. It took each address as it was written. */
export function formerSecretKeys(name: string, settings: ConnectionSettings): Record<string, string> {
  return keysBy(destinations, name, settings);
}
