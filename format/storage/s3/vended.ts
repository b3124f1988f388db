// The S3 settings and credentials that a REST catalog sends with a table.
import { type Refusal, ioError } from "../../base/errors";
import type { AwsCredentials } from "../aws/credentials";
import type { Properties } from "../connection/connection";
import { type Lease, Renewing } from "../remote/renewing";
import { sseIn } from "./encryption";
import type { S3Options } from "./options";

/** Credentials that state no expiry are still asked for again, since most of them do expire. */
const ASSUMED_LIFETIME_MS = 15 * 60_000;

/** With deletes off, engines leave each file to the bucket's lifecycle rules, and until then it can be restored. */
export function deleteRefusal(properties: Properties): Refusal | undefined {
  if ((properties.get("s3.delete-enabled") ?? "true").toLowerCase() === "true") return undefined;
  return {
    message: "The catalog has s3.delete-enabled off, which says that the table's files must not be deleted.",
    remedy: "Clean the table up with Spark, which can tag them for the bucket's lifecycle rules.",
    isLimit: true,
  };
}

function leaseIn(properties: Properties): Lease<AwsCredentials> | undefined {
  const get = (name: string): string | undefined => properties.get(`s3.${name}`);
  const [accessKeyId, secretAccessKey] = [get("access-key-id"), get("secret-access-key")];
  if (accessKeyId === undefined || secretAccessKey === undefined) return undefined;
  const expiresMs = Number(get("session-token-expires-at-ms")) || Date.now() + ASSUMED_LIFETIME_MS;
  return {
    value: {
      accessKeyId,
      secretAccessKey,
      sessionToken: get("session-token"),
      expiration: new Date(expiresMs),
    },
    expiresMs,
  };
}

export function withVended(own: S3Options, vended: S3Options): S3Options {
  const { type, key } = vended.sse ?? own.sse ?? {};
  const sse = type && { type, key: key ?? (type === own.sse?.type ? own.sse.key : undefined) };
  const isOwnKey = type === "custom" && vended.sse?.key === undefined && sse?.key !== undefined;
  return {
    ...own,
    // A catalog often knows its store by a name that only its own network resolves.
    endpoint: own.endpoint ?? (isOwnKey ? undefined : vended.endpoint),
    // The user's own secrets never go to a host that the catalog chose.
    catalogEndpoint: vended.catalogEndpoint ?? vended.endpoint,
    pathStyle: own.pathStyle ?? vended.pathStyle,
    region: vended.region ?? own.region,
    credentials: vended.credentials ?? own.credentials,
    acl: vended.acl,
    sse,
  };
}

export function vendedOptions(
  own: S3Options,
  renew: () => Promise<Properties>,
): (properties: Properties) => S3Options {
  const credentials = new Renewing(async () => {
    const lease = leaseIn(await renew());
    if (lease !== undefined) return lease;
    throw ioError(
      "The storage credentials have expired, and the catalog gave no new ones.",
      "Open the table again, or ask the catalog's owner for the privilege.",
    );
  });
  let last = { key: "{}", options: own };

  return (properties) => {
    const lease = leaseIn(properties);
    if (lease !== undefined) credentials.set(lease);
    const endpoint = properties.get("s3.endpoint") || undefined;
    const pathStyle = properties.get("s3.path-style-access")?.toLowerCase();
    const vended: S3Options = {
      sse: sseIn(properties),
      acl: properties.get("s3.acl") || undefined,
      region: properties.get("client.region") ?? properties.get("s3.region"),
      // An endpoint is used only with the credentials that came with it.
      ...(lease === undefined
        ? { catalogEndpoint: endpoint }
        : {
            endpoint,
            pathStyle: pathStyle === undefined ? undefined : pathStyle === "true",
            identity: "vended",
            credentials: () => credentials.get(),
          }),
    };
    const key = JSON.stringify(vended);
    if (last.key !== key) last = { key, options: withVended(own, vended) };
    return last.options;
  };
}
