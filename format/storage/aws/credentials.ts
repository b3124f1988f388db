// Who signs a connection's requests to AWS, or to a service that speaks its protocols.
import type { Refusal } from "../../base/errors";
import { isLoopback } from "../../base/loopback";
import { joinLocation, normalizeLocation } from "../location";
import type { AwsCredentials } from "../s3/options";
import type { Definition, Side, Surroundings } from "../../../server/connections/definition";
import type { Secrets } from "../../../server/connections/schema";
import { hostsOf, missingSecret, unlistedHosts, variableFor } from "../../../server/connections/secrets";

interface AwsSettings {
  readonly endpoint?: string;
  readonly region?: string;
  readonly profile?: string;
}

/** With neither, the SDK finds the user's own credentials. A refusal waits until a request needs them. */
export interface AwsIdentity {
  readonly keys?: AwsCredentials;
  readonly refusal?: Refusal;
}

export function awsSettings(definition: Definition, side: Side): AwsSettings {
  const { settings, origin } = definition;
  if (side === "catalog") {
    if (settings.type === "rest") return { ...settings.sigv4, endpoint: settings.uri };
    return settings.type === "glue" ? settings : {};
  }
  // PyIceberg keeps the two apart. In lakescope.json, the catalog's region and profile serve its files too.
  const shared = origin === "pyiceberg" ? {} : awsSettings(definition, "catalog");
  const { endpoint, region = shared.region, profile = shared.profile } = settings.s3 ?? {};
  return { endpoint, region, profile };
}

export async function awsProfiles({ storage, home, variables }: Surroundings): Promise<string[]> {
  const sections = async (named: string | undefined, usual: string): Promise<string[]> => {
    const file = named?.replace(/^~(?=\/)/, () => home) || joinLocation(home, ".aws", usual);
    const text = (await storage.read(normalizeLocation(file)).catch(() => "")).toString();
    const heading = /^\s*\[\s*(?!sso-session\s|services\s)(?:profile\s+)?["']?([^\]\n]+?)["']?\s*\]/gm;
    return [...text.matchAll(heading)].map(([, name = ""]) => name);
  };
  const names = [
    ...(await sections(variables.AWS_CONFIG_FILE, "config")),
    ...(await sections(variables.AWS_SHARED_CREDENTIALS_FILE, "credentials")),
  ];
  return [...new Set(names)].sort();
}

/** A signed request shows its key's id and session token, and whoever gets it can send it on to AWS. */
function hostRefusal(
  surroundings: Surroundings,
  definition: Definition,
  endpoints: readonly string[],
): Refusal | undefined {
  const { name, origin, file = "The workspace" } = definition;
  const named = [...new Set(endpoints.flatMap(hostsOf))].filter((host) => !isLoopback(host));
  const hosts = unlistedHosts(surroundings, name, named);
  if (hosts.length === 0) return undefined;
  const inEditor = origin === "pyiceberg" ? "" : " choose them with Edit Connection in the editor,";
  return {
    message: `${file} would have your AWS credentials sign requests to ${hosts.join(" and ")}.`,
    remedy: `If they belong there, set ${variableFor(name, "hosts")}=${named.join(",")},${inEditor} or define ${name} in your own settings.`,
  };
}

export async function awsIdentity(
  surroundings: Surroundings,
  definition: Definition,
  side: Side,
  secrets: Secrets,
): Promise<AwsIdentity> {
  const { name, settings, isSteered } = definition;
  const isSigV4 = settings.type === "rest" && settings.auth === "sigv4";
  if (side === "catalog" && !isSigV4 && settings.type !== "glue") return {};
  const { accessKeyId, secretAccessKey, sessionToken } = secrets;
  if (accessKeyId !== undefined || secretAccessKey !== undefined) {
    if (accessKeyId === undefined) throw missingSecret(name, "accessKeyId", "an access key id");
    if (secretAccessKey === undefined) throw missingSecret(name, "secretAccessKey", "a secret access key");
    return { keys: { accessKeyId, secretAccessKey, sessionToken } };
  }

  // The keys that a REST catalog gives in return for a signature are sent to the store.
  const reached: Side[] = side === "catalog" && isSigV4 ? [side, "storage"] : [side];
  const endpoints = reached
    .filter((each) => secrets[`${each}Consent`] === undefined)
    .flatMap((each) => awsSettings(definition, each).endpoint ?? []);
  const refusal = isSteered ? hostRefusal(surroundings, definition, endpoints) : undefined;
  if (refusal !== undefined) return { refusal };

  const { profile } = awsSettings(definition, side);
  if (profile !== undefined) {
    if ((await awsProfiles(surroundings)).includes(profile)) return {};
    // The SDK would go on to the role of the machine or container.
    const message = `The connection ${name} names the AWS profile ${profile}, which does not exist.`;
    return { refusal: { message, remedy: "Add it to ~/.aws/config, or name another." } };
  }
  // AWS's command line and PyIceberg put these keys before AWS_PROFILE. The JavaScript SDK does the opposite.
  const { AWS_PROFILE, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN } = surroundings.variables;
  if (!AWS_PROFILE || !AWS_ACCESS_KEY_ID || !AWS_SECRET_ACCESS_KEY) return {};
  return {
    keys: {
      accessKeyId: AWS_ACCESS_KEY_ID,
      secretAccessKey: AWS_SECRET_ACCESS_KEY,
      sessionToken: AWS_SESSION_TOKEN || undefined,
    },
  };
}
