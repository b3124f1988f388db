// The catalogs of .pyiceberg.yaml and of PYICEBERG_CATALOG__… variables, found and merged as PyIceberg does.
import { unescape } from "node:querystring";
import { type Refusal, asTableError, invalid } from "../../../format/errors";
import { joinLocation, normalizeLocation } from "../../../format/storage/location";
import { conceal } from "./concealing";
import { type Definition, NO_HIVE, type Surroundings, type Unusable } from "./definition";
import type { ConnectionSettings, SecretName, Secrets } from "./schema";
import { ensureMeantFor } from "./secrets";

const FILE_NAME = ".pyiceberg.yaml";

/** One catalog's, by their dotted names. */
type Properties = ReadonlyMap<string, string>;

const SECRET_PROPERTIES: readonly (readonly [SecretName, RegExp])[] = [
  ["token", /^(token|header\..*)$/],
  ["credential", /^(credential|auth\.oauth2\.client[_-]secret|auth\.basic\.password)$/],
  ["secretAccessKey", /\.(secret-access-key|session-token)$/],
];

function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

function flattened(value: unknown, prefix = ""): [string, string][] {
  return entriesOf(value).flatMap(([key, inner]): [string, string][] =>
    typeof inner === "string"
      ? [[prefix + key.toLowerCase(), inner]]
      : flattened(inner, `${prefix}${key.toLowerCase()}.`),
  );
}

/** Only the first file that says anything counts. */
async function readConfiguration({
  storage,
  variables,
  home,
  folders,
}: Surroundings): Promise<{ file?: string; isOwn: boolean; catalogs: Map<string, Properties> }> {
  const own = [variables.PYICEBERG_HOME, home].flatMap((folder) => (folder ? normalizeLocation(folder) : []));
  for (const folder of [...own, ...folders]) {
    const file = joinLocation(folder, FILE_NAME);
    if ((await storage.stat(file).catch(() => undefined)) === undefined) continue;
    const { parseDocument } = await import("yaml");
    const document = parseDocument((await storage.read(file)).toString("utf8"), { schema: "failsafe" });
    const [fault] = document.errors;
    // The parser's own message quotes the line, which may hold a secret.
    if (fault !== undefined)
      throw invalid(
        `${file} is not valid YAML, at line ${fault.linePos?.[0].line ?? 1}.`,
        "Correct that line.",
      );
    const sections = entriesOf(document.toJS());
    if (sections.length === 0) continue;
    const listed = entriesOf(sections.find(([key]) => key.toLowerCase() === "catalog")?.[1]);
    const catalogs = new Map(listed.map(([name, given]) => [name.toLowerCase(), new Map(flattened(given))]));
    return { file, isOwn: own.includes(folder), catalogs };
  }
  return { isOwn: true, catalogs: new Map() };
}

interface Variable {
  readonly variable: string;
  readonly name: string;
  readonly key: string;
  readonly value: string;
}

function catalogVariables({ variables }: Surroundings): Variable[] {
  const spelled = (text: string): string => text.replaceAll("__", ".").replaceAll("_", "-");
  return Object.entries(variables).flatMap(([variable, value]) => {
    const [, name, key] = /^pyiceberg_catalog__(.+?)__(.+)$/.exec(variable.toLowerCase()) ?? [];
    return name && key && value ? [{ variable, name: spelled(name), key: spelled(key), value }] : [];
  });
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

function translate(properties: Properties): { settings: ConnectionSettings; secrets: Secrets } | Refusal {
  const get = (...keys: string[]): string | undefined => keys.map((key) => properties.get(key)).find(Boolean);
  const isOn = (key: string): boolean => get(key)?.toLowerCase() === "true";
  const { uri, password } = withoutPassword(get("uri") ?? "");
  const inferred = { http: "rest", thrift: "hive", sqlite: "sql", postgresql: "sql" };
  const type =
    get("type")?.toLowerCase() ?? Object.entries(inferred).find(([start]) => uri.startsWith(start))?.[1];
  const aws = (prefix: string): { region?: string; profile?: string } => ({
    region: get(`${prefix}.region`, "client.region"),
    profile: get(`${prefix}.profile-name`, "client.profile-name"),
  });
  const key = (name: string): string | undefined => get(`s3.${name}`, `client.${name}`, `glue.${name}`);
  const [clientId, clientSecret] = ["id", "secret"].map((part) =>
    get(`auth.oauth2.client_${part}`, `auth.oauth2.client-${part}`),
  );
  const secrets = {
    token: get("token"),
    credential: get("credential") ?? (clientSecret && `${clientId ?? ""}:${clientSecret}`),
    password,
    accessKeyId: key("access-key-id"),
    secretAccessKey: key("secret-access-key"),
    sessionToken: key("session-token"),
  };
  const pathStyle = isOn("s3.force-virtual-addressing") ? false : undefined;
  const shared = {
    warehouse: get("warehouse"),
    s3: { endpoint: get("s3.endpoint"), ...aws("s3"), pathStyle },
  };
  const byHand = "Add it as a connection of its own, or read its tables by their folders or s3:// URLs.";

  // Going on without the role would act as someone else than PyIceberg does.
  if (get("s3.role-arn", "client.role-arn") !== undefined) {
    return {
      message: "Its settings name a role to assume, which Lakescope takes only from an AWS profile.",
      remedy: "Put role_arn in a profile of ~/.aws/config, and give its name as client.profile-name.",
    };
  }
  if (type === "hive") return NO_HIVE;
  if (type === "glue") {
    const own = { ...aws("glue"), catalogId: get("glue.id"), endpoint: get("glue.endpoint") };
    return { settings: { type, ...own, ...shared }, secrets };
  }
  if (type !== undefined && type !== "rest" && type !== "sql")
    return { message: `Lakescope does not connect to ${type} catalogs.`, remedy: byHand };
  if (type === undefined || uri === "")
    return { message: "Its settings give no uri that tells its type.", remedy: "Give it a uri and a type." };
  if (type === "sql")
    return { settings: { type, uri: uri.replace(/^(\w+)\+\w+:/, "$1:"), ...shared }, secrets };

  const signIn = get("auth.type");
  if (signIn !== undefined && !["noop", "oauth2"].includes(signIn))
    return { message: `Lakescope cannot sign in by the auth type ${signIn}.`, remedy: byHand };
  const headers = [...properties].filter(([name]) => name.startsWith("header."));
  for (const [name, value] of headers) if (/authorization|key|token/.test(name)) conceal(value);
  const settings: ConnectionSettings = {
    type,
    uri,
    ...shared,
    auth: isOn("rest.sigv4-enabled") ? "sigv4" : undefined,
    oauth2: {
      serverUri: get("oauth2-server-uri", "auth.oauth2.token_url", "auth.oauth2.token-url"),
      scope: get("scope", "auth.oauth2.scope"),
    },
    sigv4: {
      service: get("rest.signing-name"),
      region: get("rest.signing-region", "client.region"),
      profile: get("client.profile-name"),
    },
    headers: Object.fromEntries(headers.map(([name, value]) => [name.slice("header.".length), value])),
  };
  return { settings, secrets };
}

export async function pyicebergCatalogs(surroundings: Surroundings): Promise<(Definition | Unusable)[]> {
  const { file, isOwn, catalogs } = await readConfiguration(surroundings);
  const variables = catalogVariables(surroundings);
  const names = new Set([...catalogs.keys(), ...variables.map(({ name }) => name)]);
  return [...names].map((name) => {
    const own = variables.filter((variable) => variable.name === name);
    const written = catalogs.get(name);
    const origin = { name, origin: "pyiceberg", file: written && file } as const;
    const translated = translate(
      new Map([...(written ?? []), ...own.map(({ key, value }) => [key, value] as const)]),
    );
    if ("message" in translated) return { ...origin, problem: translated };
    const definition = { ...origin, ...translated, isSteered: written !== undefined && !isOwn };
    try {
      for (const { key, variable } of definition.isSteered ? own : []) {
        const [secret] = SECRET_PROPERTIES.find(([, pattern]) => pattern.test(key)) ?? [];
        if (secret !== undefined) ensureMeantFor(surroundings, definition, secret, variable);
      }
    } catch (error) {
      const { message, remedy } = asTableError(error);
      return { ...origin, problem: { message, remedy } };
    }
    return definition;
  });
}
