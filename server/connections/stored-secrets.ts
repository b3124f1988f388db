// Where a connection's secrets come from, and what becomes of the stored ones when its address changes.
import { createHash } from "node:crypto";
import { listText } from "../../format/base/display";
import { TableError } from "../../format/base/errors";
import type { Secrets } from "../../format/storage/connection/connection";
import { ensureHostsListed, variableFor } from "../../format/storage/connection/secret-variables";
import type { LeftBehind, SecretStatus } from "../protocol";
import { conceal } from "./concealing";
import type { ConnectionEnvironment, Definition, Side, Unusable } from "./definition";
import { formerSecretKeys, hostsFor, placesOf, secretKeys, secretNames } from "./secrets";

/**
 * By secret, where it was last found. The editor's storage cannot list its keys, so this is kept there too, for each
 * file that defines the connection.
 */
type SecretRecord = Partial<Record<string, { readonly key: string; readonly addresses: readonly string[] }>>;

/** A consent lapses with its address, and the request that needs it says so. */
const isConsent = (secret: string): boolean => secret.endsWith("Consent");

/** Such as "access key id". */
const nounOf = (secret: string): string =>
  secret
    .replace(/[A-Z]/g, " $&")
    .toLowerCase()
    .replace(/^spark/, "Spark");

function leftBehindOf(
  definition: Definition,
  left: readonly { secret: string; addresses: readonly string[] }[],
): LeftBehind {
  const { name } = definition;
  const secrets = left.map(({ secret }) => secret);
  const before = left.flatMap(({ addresses }) => addresses);
  const after = secrets.flatMap((secret) => placesOf(definition, secret));
  const only = (some: string[], others: string[]): string =>
    listText([...new Set(some)].filter((address) => !others.includes(address))) || "the default endpoint";
  const [from, to] = [only(before, after), only(after, before)];
  const nouns = new Intl.ListFormat("en-GB").format(secrets.map(nounOf));
  const [was, it] = secrets.length === 1 ? ["was", "it"] : ["were", "them"];
  return {
    ...{ secrets, nouns, from, to },
    message: `The address of ${name} has changed from ${from} to ${to}. Its stored ${nouns} ${was} not sent there.`,
    remedy: `Enter ${it} again, send ${it} to the new address, or change the address back.`,
    action: { command: "editConnection", args: { connection: name }, title: "Review Secrets…" },
  };
}

/** Each workspace may give one of PyIceberg's catalogs a Spark of its own, so lakescope.json comes first. */
function recordKeyOf({ name, file = "", settingsFile = file }: Definition | Unusable): string {
  return `${name}/addresses/${createHash("sha256").update(settingsFile).digest("hex")}`;
}

function keysIn(record: SecretRecord): SecretStatus["keys"] {
  return Object.fromEntries(Object.entries(record).map(([secret, place]) => [secret, place?.key ?? ""]));
}

/** Where its secrets were when its settings could last be read, so that they can be removed with it. */
export async function lastSecretStatus(
  { storedSecrets }: ConnectionEnvironment,
  connection: Unusable,
): Promise<SecretStatus> {
  const recordKey = recordKeyOf(connection);
  const [text] = (await storedSecrets?.([recordKey])) ?? [];
  return { keys: keysIn(JSON.parse(text ?? "{}") as SecretRecord), recordKey };
}

/** The secrets in the editor's storage. Those that are `given` anew are not missed. */
export async function storedSecretsOf(
  { storedSecrets }: ConnectionEnvironment,
  definition: Definition,
  given: Secrets = {},
): Promise<{ values: Secrets; status?: SecretStatus }> {
  const { name, origin, settings } = definition;
  if (storedSecrets === undefined || origin === "found" || origin === "url") return { values: {} };
  async function read(keys: readonly string[]): Promise<Map<string, string | undefined>> {
    const wanted = [...new Set(keys)];
    const values = wanted.length === 0 ? [] : await storedSecrets?.(wanted);
    return new Map(wanted.map((key, at) => [key, values?.[at] ?? undefined]));
  }
  const [keys, asWritten] = [secretKeys(name, settings), formerSecretKeys(name, settings)];
  const recordKey = recordKeyOf(definition);
  const stored = await read([recordKey, ...Object.values(keys), ...Object.values(asWritten)]);
  const addressesOf = (secret: string): string[] => placesOf(definition, secret);

  const values: Record<string, string | undefined> = {};
  const record: SecretRecord = {};
  for (const [secret, own] of Object.entries(keys)) {
    const key = [asWritten[secret] ?? own, own].find((each) => stored.get(each) !== undefined);
    if (key === undefined) continue;
    values[secret] = stored.get(key);
    record[secret] = { key, addresses: addressesOf(secret) };
  }

  // An earlier key still holds a secret that was entered for another spelling, or for another address.
  const earlier = Object.entries(JSON.parse(stored.get(recordKey) ?? "{}") as SecretRecord).flatMap(
    ([secret, place]) => (place === undefined || secret in record ? [] : [{ secret, ...place }]),
  );
  const kept = await read(earlier.map(({ key }) => key));
  const left: typeof earlier = [];
  for (const { secret, key, addresses } of earlier.filter((each) => kept.get(each.key) !== undefined)) {
    const now = addressesOf(secret);
    const isUnwanted = secret === "sparkToken" && now.length === 0;
    record[secret] = { key, addresses };
    if (JSON.stringify(addresses) === JSON.stringify(now)) values[secret] = kept.get(key);
    else if (given[secret] === undefined && !isUnwanted && !isConsent(secret))
      left.push({ secret, key, addresses });
  }

  const text = Object.keys(record).length === 0 ? undefined : JSON.stringify(record);
  const status = {
    keys: keysIn(record),
    recordKey,
    newRecord: text === stored.get(recordKey) ? undefined : text,
    leftBehind: left.length === 0 ? undefined : leftBehindOf(definition, left),
  };
  return { values, status };
}

/**
 * In order of precedence: `given`, PyIceberg's configuration, the editor's secret storage, and environment variables.
 * Only PyIceberg's can give the catalog and the storage different values.
 */
export async function secretsOf(
  environment: ConnectionEnvironment,
  definition: Definition,
  given: Secrets = {},
): Promise<Record<Side, Secrets>> {
  const { name, file, origin, isFromWorkspace, isSparkFromWorkspace = isFromWorkspace } = definition;
  if (origin === "found" || origin === "url") return { catalog: {}, storage: {} };
  const { variables } = environment;
  const { values: stored, status } = await storedSecretsOf(environment, definition, given);
  // Without its own keys, it would go on with the user's default ones.
  if (status?.leftBehind !== undefined) throw new TableError({ ...status.leftBehind, code: "invalid" });

  function secretsFor(side: Side): Secrets {
    const secrets: Record<string, string> = {};
    for (const secret of secretNames()) {
      const variable = variableFor(name, secret);
      const known = given[secret] ?? definition.secrets?.[side][secret] ?? stored[secret];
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
