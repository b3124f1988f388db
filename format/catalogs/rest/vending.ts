// The storage of one table, with the credentials that its catalog hands out for it.
import { type JsonObject, asObjects, asString, asStringMap, optional, required } from "../../base/json";
import { type Refusal, TableError } from "../../base/errors";
import { normalizeLocation } from "../../storage/location";
import { sseIn } from "../../storage/s3/encryption";
import type { AwsCredentials } from "../../storage/s3/options";
import type { Storage } from "../../storage/storage";
import type { StorageFor } from "../catalog";
import { type Lease, Renewing } from "../../storage/remote/renewing";

export type Settings = ReadonlyMap<string, string>;

/** Credentials that give no expiry are still asked for again, since most of them have one. */
const ASSUMED_LIFETIME_MS = 15 * 60_000;

/** A reply's settings for a table. Of its `storage-credentials`, the longest prefix of the location wins. */
export function settingsIn(body: JsonObject, location: string): Settings {
  const folder = `${normalizeLocation(location)}/`;
  const [closest] = (optional(body, "storage-credentials", asObjects) ?? [])
    .map((entry) => ({ entry, prefix: required(entry, "prefix", asString).replace(/^s3[an]/, "s3") }))
    .filter(({ prefix }) => folder.startsWith(prefix))
    .sort((left, right) => right.prefix.length - left.prefix.length);
  const general = [...(optional(body, "config", asStringMap) ?? [])];
  if (closest === undefined) return new Map(general);
  return new Map([
    ...general.filter(([key]) => !key.startsWith("s3.session-token")),
    ...required(closest.entry, "config", asStringMap),
  ]);
}

/** Such a catalog's engines leave each file for the bucket's lifecycle rules, so that it can be had back until then. */
export function deleteRefusalIn(settings: Settings): Refusal | undefined {
  if ((settings.get("s3.delete-enabled") ?? "true").toLowerCase() === "true") return undefined;
  return {
    message: "The catalog has s3.delete-enabled off, which says that the table's files must not be deleted.",
    remedy: "Clean the table up with Spark, which can tag them for the bucket's lifecycle rules.",
    isLimit: true,
  };
}

function leaseIn(settings: Settings): Lease<AwsCredentials> | undefined {
  const [accessKeyId, secretAccessKey] = [
    settings.get("s3.access-key-id"),
    settings.get("s3.secret-access-key"),
  ];
  if (accessKeyId === undefined || secretAccessKey === undefined) return undefined;
  const expiresMs =
    Number(settings.get("s3.session-token-expires-at-ms")) || Date.now() + ASSUMED_LIFETIME_MS;
  const sessionToken = settings.get("s3.session-token");
  return {
    value: { accessKeyId, secretAccessKey, sessionToken, expiration: new Date(expiresMs) },
    expiresMs,
  };
}

/** Gives the storage for the newest settings, and the same one for as long as only the credentials change. */
export function vendedStorage(
  storageFor: StorageFor,
  renew: () => Promise<Settings>,
): (settings: Settings) => Storage {
  const credentials = new Renewing(async () => {
    const lease = leaseIn(await renew());
    if (lease !== undefined) return lease;
    throw new TableError({
      code: "io",
      message: "The storage credentials have expired, and the catalog gave no new ones.",
      remedy: "Open the table again, or ask the catalog's owner for the privilege.",
    });
  });
  let held: { readonly key: string; readonly storage: Storage } | undefined;

  return (settings) => {
    const lease = leaseIn(settings);
    if (lease !== undefined) credentials.set(lease);
    const region = settings.get("client.region") ?? settings.get("s3.region");
    const [endpoint, pathStyle] = [
      settings.get("s3.endpoint") || undefined,
      settings.get("s3.path-style-access"),
    ];
    const [sse, acl] = [sseIn(settings), settings.get("s3.acl")];
    const vended = {
      ...(sse && { sse }),
      ...(acl && { acl }),
      ...(region !== undefined && { region }),
      ...(lease && {
        credentials: () => credentials.get(),
        ...(endpoint !== undefined && { endpoint }),
        ...(pathStyle !== undefined && { pathStyle: pathStyle.toLowerCase() === "true" }),
      }),
    };
    const key = JSON.stringify([vended, endpoint, lease !== undefined]);
    if (held?.key !== key) {
      const given = Object.keys(vended).length > 0 ? vended : undefined;
      held = { key, storage: storageFor(given, lease === undefined ? endpoint : undefined) };
    }
    return held.storage;
  };
}
