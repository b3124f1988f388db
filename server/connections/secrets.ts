// Where a connection's secrets come from, and the only places that they may go.
import { createHash } from "node:crypto";
import { CATALOGS } from "../../format/catalogs/registry/catalogs";
import type { ConnectionSettings, Secrets } from "../../format/storage/connection/connection";
import { ensureHostsListed, hostsOf, variableFor } from "../../format/storage/connection/secret-variables";
import { STORES, storeAt } from "../../format/storage/registry/stores";
import { conceal } from "./concealing";
import {
  type Definition,
  type Side,
  type ConnectionEnvironment,
  factsOf,
  storeAddresses,
} from "./definition";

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

/** A key depends on where its secret is sent, so a connection of the same name that leads elsewhere finds nothing. */
export function secretKeys(name: string, settings: ConnectionSettings): Record<string, string> {
  return Object.fromEntries(
    secretNames().map((secret) => {
      const hash = createHash("sha256").update(JSON.stringify(destinations({ name, settings }, secret)));
      return [secret, `${name}/${secret}/${hash.digest("hex")}`];
    }),
  );
}

/**
 * In order of precedence: `given`, PyIceberg's configuration, the editor's secret storage, and environment variables.
 * Only PyIceberg's can give the catalog and the storage different values.
 */
export async function secretsOf(
  { storedSecrets, variables }: ConnectionEnvironment,
  definition: Definition,
  given: Secrets = {},
): Promise<Record<Side, Secrets>> {
  const {
    name,
    file,
    settings,
    origin,
    isFromWorkspace,
    isSparkFromWorkspace = isFromWorkspace,
  } = definition;
  if (origin === "found" || origin === "url") return { catalog: {}, storage: {} };
  const keys = secretKeys(name, settings);
  const stored = await storedSecrets?.(Object.values(keys));

  function secretsFor(side: Side): Secrets {
    const secrets: Record<string, string> = {};
    for (const [index, secret] of Object.keys(keys).entries()) {
      const variable = variableFor(name, secret);
      const known = given[secret] ?? definition.secrets?.[side][secret] ?? stored?.[index] ?? undefined;
      const value = known ?? variables[variable];
      if (value === undefined || value === "") continue;
      // An id is not a secret, and is often an ordinary word.
      if (!secret.endsWith("Id")) conceal(value);
      if (known === undefined && (secret === "sparkToken" ? isSparkFromWorkspace : isFromWorkspace))
        ensureHostsListed({ name, file, variables, hosts: hostsFor(definition, secret) }, variable);
      secrets[secret] = value;
    }
    return secrets;
  }
  return { catalog: secretsFor("catalog"), storage: secretsFor("storage") };
}
