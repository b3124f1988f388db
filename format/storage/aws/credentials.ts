// Which credentials sign a connection's requests to AWS, or to a service that speaks its protocols.
import { TableError, denial, messageOf } from "../../base/errors";
import { isLoopback } from "../../base/loopback";
import type { ConnectionContext, Environment } from "../connection/connection";
import { hostsOf, missingSecret, unlistedHosts, variableFor } from "../connection/secret-variables";
import { joinLocation, normalizeLocation } from "../location";

export interface AwsCredentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
  readonly expiration?: Date;
}

/** Whatever is left out comes from the usual AWS variables and profile files. */
export interface AwsOptions {
  readonly endpoint?: string;
  readonly region?: string;
  readonly profile?: string;
  /** Called again when they have expired. */
  readonly credentials?: () => Promise<AwsCredentials>;
  /** What `credentials` gives, why it refuses, or where the profiles lead, so that other options differ as JSON. */
  readonly identity?: AwsCredentials | string;
}

type Signer = Pick<AwsOptions, "credentials" | "identity">;

// The SDK adds to the object that it is given, so it gets a copy.
const withKeys = (keys: AwsCredentials): Signer => ({
  identity: keys,
  credentials: () => Promise.resolve({ ...keys }),
});

/** The refusal waits until a request needs credentials, since a catalog may vend others. */
const refusing = ({ name, isFromPyiceberg }: ConnectionContext, message: string, remedy: string): Signer => ({
  identity: message,
  credentials() {
    const action = {
      command: isFromPyiceberg ? "openConnectionSettings" : "editConnection",
      args: { connection: name },
    } as const;
    return Promise.reject(new TableError({ code: "invalid", message, remedy, action }));
  },
});

export function noAwsCredentials(target: string, cause: unknown, profile?: string): TableError {
  if (cause instanceof TableError) return cause;
  const whose = profile === undefined ? "" : ` in the profile ${profile}`;
  return denial(
    /expired/i.test(messageOf(cause))
      ? `The AWS sign-in${whose} has expired, so ${target} cannot be reached.`
      : `No AWS credentials were found${whose} for ${target}.`,
    "Sign in (aws sso login), set AWS_PROFILE, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
  );
}

export function awsFiles({
  home,
  variables,
}: Omit<Environment, "storage">): Record<"config" | "credentials", string> {
  const file = (named: string | undefined, usual: string): string =>
    normalizeLocation(named?.replace(/^~(?=\/)/, () => home) || joinLocation(home, ".aws", usual));
  return {
    config: file(variables.AWS_CONFIG_FILE, "config"),
    credentials: file(variables.AWS_SHARED_CREDENTIALS_FILE, "credentials"),
  };
}

async function awsFilesText(environment: Environment): Promise<string> {
  const texts = Object.values(awsFiles(environment)).map((file) =>
    environment.storage.read(file).catch(() => ""),
  );
  return (await Promise.all(texts)).join("\n");
}

/** A client keeps its region and endpoint, so a change to those in the files needs a new one. New keys do not. */
async function byFiles(environment: Environment): Promise<Signer> {
  const lines = (await awsFilesText(environment)).match(/^[ \t]*(region|endpoint_url|services)\b.*/gm);
  return { identity: lines?.join() };
}

export async function awsProfiles(environment: Environment): Promise<string[]> {
  const heading = /^\s*\[\s*(?!sso-session\s|services\s)(?:profile\s+)?["']?([^\]\n]+?)["']?\s*\]/gm;
  const names = [...(await awsFilesText(environment)).matchAll(heading)].map(([, name = ""]) => name);
  return [...new Set(names)].sort();
}

/** `endpoints` are where the signed requests, or keys that they fetch, are sent. Without a signer, the SDK finds one. */
export async function awsSigner(
  context: ConnectionContext,
  profile: string | undefined,
  endpoints: { readonly catalog?: string; readonly storage?: readonly (string | undefined)[] },
): Promise<Signer> {
  const { name, secrets, variables, file = "The workspace" } = context;
  const { accessKeyId, secretAccessKey, sessionToken } = secrets;
  if (accessKeyId !== undefined || secretAccessKey !== undefined) {
    if (accessKeyId === undefined) throw missingSecret(name, "accessKeyId", "an access key id");
    if (secretAccessKey === undefined) throw missingSecret(name, "secretAccessKey", "a secret access key");
    return withKeys({ accessKeyId, secretAccessKey, sessionToken });
  }

  // A signed request shows its key's id and session token, and whoever receives it can send it on to AWS.
  const unconfirmed = [
    secrets.catalogConsent === undefined ? endpoints.catalog : undefined,
    secrets.storageConsent === undefined ? endpoints.storage : undefined,
  ].flat();
  const hosts = hostsOf(unconfirmed.filter((each) => each !== undefined)).filter((host) => !isLoopback(host));
  const unlisted = unlistedHosts({ ...context, hosts });
  if (context.isFromWorkspace && unlisted.length > 0) {
    const inEditor = context.isFromPyiceberg ? "" : " choose them with Edit Connection in the editor,";
    return refusing(
      context,
      `${file} would have your AWS credentials sign requests to ${unlisted.join(" and ")}.`,
      `If they belong there, set ${variableFor(name, "hosts")}=${hosts.join(",")},${inEditor} or define ${name} in your own settings.`,
    );
  }

  if (profile !== undefined) {
    if ((await awsProfiles(context)).includes(profile)) return byFiles(context);
    // The SDK would fall back to the role of the machine or container.
    const message = `The connection ${name} names the AWS profile ${profile}, which does not exist.`;
    return refusing(context, message, "Add it to ~/.aws/config, or name another.");
  }
  // AWS's command line and PyIceberg put these keys before AWS_PROFILE. The JavaScript SDK does the opposite.
  const { AWS_PROFILE, AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: secret, AWS_SESSION_TOKEN } = variables;
  if (!AWS_PROFILE || !id || !secret) return byFiles(context);
  return withKeys({ accessKeyId: id, secretAccessKey: secret, sessionToken: AWS_SESSION_TOKEN || undefined });
}
