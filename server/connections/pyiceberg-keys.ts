// One catalog of PyIceberg's configuration, as a connection. Each key that chooses where a request goes, or as whom,
// is honoured or refuses the connection. The others only tune PyIceberg, or concern stores that are refused by name.
import { unescape } from "node:querystring";
import { type TableError, unsupported } from "../../format/base/errors";
import { sseIn } from "../../format/storage/s3/encryption";
import { conceal } from "./concealing";
import { type Definition, NO_HIVE, type Surroundings } from "./definition";
import type { ConnectionSettings, Secrets } from "./schema";

/** By their dotted names, in lower case. */
export type Properties = ReadonlyMap<string, string>;

type Translation = Required<Pick<Definition, "settings" | "secrets">>;
type SettingsOf<Type> = Extract<ConnectionSettings, { type: Type }>;

const BY_HAND = "Add it as a connection of its own, or read its tables by their folders or s3:// URLs.";
const BY_PROFILE = "Put role_arn in a profile of ~/.aws/config, and give its name as s3.profile-name.";

/** What Python's `strtobool` takes for true. */
const TRUE = /^(y|yes|t|true|on|1)$/i;

interface Unsupported {
  readonly key: string;
  /** The values that ask for it. By default, any. */
  readonly when?: RegExp;
  /** Completes "It sets the key, and Lakescope". */
  readonly lack: string;
  readonly remedy?: string;
}

const UNSUPPORTED: readonly Unsupported[] = [
  { key: "py-catalog-impl", lack: "cannot run a Python class", remedy: "Give the catalog's type instead." },
  {
    key: "py-io-impl",
    when: /^(?!pyiceberg\.io\.(pyarrow\.PyArrow|fsspec\.Fsspec)FileIO$)/,
    lack: "cannot run a Python class",
  },
  { key: "s3.role-arn", lack: "assumes a role only through an AWS profile", remedy: BY_PROFILE },
  { key: "client.role-arn", lack: "assumes a role only through an AWS profile", remedy: BY_PROFILE },
  { key: "s3.anonymous", when: TRUE, lack: "signs every request to S3" },
  { key: "s3.signer", lack: "cannot have requests signed remotely" },
  { key: "s3.proxy-uri", lack: "uses no proxy" },
];

const UNSUPPORTED_IN_REST: readonly Unsupported[] = [
  { key: "auth.impl", lack: "cannot run a Python class" },
  { key: "auth.type", when: /^(?!(noop|oauth2)$)/, lack: "knows only the types noop and oauth2" },
  { key: "ssl.client.cert", lack: "cannot sign in with a client certificate" },
  { key: "scan-planning-mode", when: /^server$/i, lack: "plans every scan itself" },
];

function refusalOf({ key, lack, remedy = BY_HAND }: Unsupported): TableError {
  return unsupported(`It sets ${key}, and Lakescope ${lack}.`, remedy);
}

function ensureSupported(properties: Properties, list: readonly Unsupported[]): void {
  const found = list.find(
    ({ key, when = /./ }) => properties.has(key) && when.test(properties.get(key) ?? ""),
  );
  if (found !== undefined) throw refusalOf(found);
}

function first(properties: Properties, ...keys: string[]): string | undefined {
  return keys.map((key) => properties.get(key)).find(Boolean);
}

/** A service's own key comes before the `client.` one that all share. No service takes another's. */
function awsOf(
  properties: Properties,
  service: string,
): { region?: string; profile?: string; keys: Secrets } {
  const get = (name: string): string | undefined => first(properties, `${service}.${name}`, `client.${name}`);
  return {
    region: get("region"),
    profile: get("profile-name"),
    keys: {
      accessKeyId: get("access-key-id"),
      secretAccessKey: get("secret-access-key"),
      sessionToken: get("session-token"),
    },
  };
}

function storageOf(properties: Properties): { s3: ConnectionSettings["s3"]; secrets: Secrets } {
  const isOn = (key: string): boolean => TRUE.test(properties.get(key) ?? "");
  const { region, profile, keys } = awsOf(properties, "s3");
  const [endpoint, sse] = [properties.get("s3.endpoint"), sseIn(properties)];
  const isCustom = sse?.type === "custom";
  return {
    s3: {
      endpoint,
      profile,
      region: isOn("s3.resolve-region") && endpoint === undefined ? undefined : region,
      pathStyle: isOn("s3.force-virtual-addressing") ? false : undefined,
      sse: isCustom ? { type: sse.type } : sse,
    },
    secrets: { ...keys, sseKey: isCustom ? sse.key : undefined },
  };
}

/** An `auth` block replaces the older keys altogether. */
function signInOf(properties: Properties): { oauth2: SettingsOf<"rest">["oauth2"]; secrets: Secrets } {
  const get = (key: string): string | undefined => properties.get(key);
  if (![...properties.keys()].some((key) => key.startsWith("auth."))) {
    const [scope, audience, resource] = ["scope", "audience", "resource"].map(get);
    return {
      oauth2: { serverUri: get("oauth2-server-uri"), scope, audience, resource },
      secrets: { token: get("token"), credential: get("credential") },
    };
  }
  if (get("auth.type") === "noop") return { oauth2: undefined, secrets: {} };
  const lacking = ["auth.type", "auth.oauth2.client-id", "auth.oauth2.client-secret"].find(
    (key) => !get(key),
  );
  if (lacking !== undefined) throw unsupported(`Its auth block lacks ${lacking}.`, "Add that key.");
  return {
    oauth2: { serverUri: get("auth.oauth2.token-url"), scope: get("auth.oauth2.scope"), basic: true },
    secrets: {
      credential: `${get("auth.oauth2.client-id") ?? ""}:${get("auth.oauth2.client-secret") ?? ""}`,
    },
  };
}

function restOf(
  properties: Properties,
  uri: string,
  variables: Surroundings["variables"],
): { settings: SettingsOf<"rest">; secrets: Secrets } {
  ensureSupported(properties, UNSUPPORTED_IN_REST);
  const authorities = properties.get("ssl.cabundle");
  if (authorities !== undefined && authorities !== variables.NODE_EXTRA_CA_CERTS) {
    const lack = "takes certificate authorities only from NODE_EXTRA_CA_CERTS";
    throw refusalOf({ key: "ssl.cabundle", lack, remedy: `Set that variable to ${authorities}.` });
  }
  const headers = [...properties].filter(([name]) => name.startsWith("header."));
  for (const [name, value] of headers) if (/authorization|cookie|key|token|secret/.test(name)) conceal(value);
  const { oauth2, secrets } = signInOf(properties);
  const { region, profile, keys } = awsOf(properties, "client");
  return {
    settings: {
      type: "rest",
      uri,
      prefix: properties.get("prefix"),
      namespaceSeparator: properties.get("namespace-separator"),
      auth: TRUE.test(properties.get("rest.sigv4-enabled") ?? "") ? "sigv4" : undefined,
      oauth2,
      sigv4: {
        service: properties.get("rest.signing-name"),
        region: properties.get("rest.signing-region") ?? region,
        profile,
      },
      headers: Object.fromEntries(headers.map(([name, value]) => [name.slice("header.".length), value])),
    },
    secrets: { ...secrets, ...keys },
  };
}

function glueOf(
  properties: Properties,
  variables: Surroundings["variables"],
): { settings: SettingsOf<"glue">; secrets: Secrets } {
  const { region, profile, keys } = awsOf(properties, "glue");
  const skipsArchive = properties.get("glue.skip-archive");
  return {
    settings: {
      type: "glue",
      // Each region has a catalog of its own, and PyIceberg's SDK goes by this variable rather than AWS_REGION.
      region: region ?? (variables.AWS_DEFAULT_REGION || undefined),
      profile,
      catalogId: properties.get("glue.id"),
      endpoint: properties.get("glue.endpoint"),
      skipArchive: skipsArchive === undefined ? undefined : TRUE.test(skipsArchive),
    },
    secrets: keys,
  };
}

function withoutPassword(uri: string): { uri: string; password?: string } {
  const [, start, password, rest] = /^([^/]*\/\/[^/:@]*):(.*)(@[^@]*)$/s.exec(uri) ?? [];
  if (password !== undefined) {
    conceal(password);
    return { uri: `${start ?? ""}${rest ?? ""}`, password: unescape(password) };
  }
  const [parameter = "", value] = /(?<=[?&])password=([^&]*)&?/.exec(uri) ?? [];
  return { uri: uri.replace(parameter, ""), password: value && unescape(value) };
}

function catalogOf(
  properties: Properties,
  variables: Surroundings["variables"],
): { settings: SettingsOf<"rest" | "sql" | "glue">; secrets: Secrets } {
  const { uri, password } = withoutPassword(properties.get("uri") ?? "");
  const inferred = { http: "rest", thrift: "hive", sqlite: "sql", postgresql: "sql" };
  const type =
    properties.get("type")?.toLowerCase() ??
    Object.entries(inferred).find(([start]) => uri.startsWith(start))?.[1];
  if (type === "hive") throw unsupported(NO_HIVE.message, NO_HIVE.remedy);
  if (type === "glue") return glueOf(properties, variables);
  if (type !== undefined && type !== "rest" && type !== "sql")
    throw unsupported(`Lakescope does not connect to catalogs of the type ${type}.`, BY_HAND);
  if (type === undefined || uri === "")
    throw unsupported("Its settings give no uri that tells its type.", "Give it a uri and a type.");
  if (type === "sql") {
    if (/^sqlite.*(\?|:memory:)/.test(uri))
      throw refusalOf({ key: "uri", lack: "opens a SQLite catalog only by the plain path of its file" });
    return { settings: { type, uri: uri.replace(/^(\w+)\+\w+:/, "$1:") }, secrets: { password } };
  }
  // Python's HTTP client would sign in with them.
  if (password !== undefined) throw refusalOf({ key: "uri", lack: "takes no password in a REST address" });
  return restOf(properties, uri, variables);
}

/** Throws why the catalog cannot be used. */
export function translate(properties: Properties, variables: Surroundings["variables"]): Translation {
  ensureSupported(properties, UNSUPPORTED);
  const [catalog, storage] = [catalogOf(properties, variables), storageOf(properties)];
  return {
    settings: { ...catalog.settings, warehouse: properties.get("warehouse"), s3: storage.s3 },
    secrets: { catalog: catalog.secrets, storage: storage.secrets },
  };
}
