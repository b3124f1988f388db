// The catalog's configuration, and the addresses that follow from it.
import { type JsonObject, asArray, asStringMap, optional } from "../../base/json";
import { TableError, amended, invalid, notFound } from "../../base/errors";
import { correctedAddress } from "../../storage/connection/address";
import type { Identifier, Namespace, Prefix } from "../catalog";
import { correctionOf } from "../errors";
import type { RestClient } from "./client";
import { NoReplyError, replyText } from "./http";
import { type RestOptions, URI_CORRECTIONS } from "./settings";

export interface Routes {
  /** The server's defaults, then the connection's settings, then the server's overrides. */
  readonly config: ReadonlyMap<string, string>;
  readonly prefix?: Prefix;
  readonly hasCredentialsRoute: boolean;
  /** What every route starts with. */
  readonly root: string;
  /** A namespace as one string, for a query. */
  joined(namespace: Namespace): string;
  namespace(namespace: Namespace): string;
  table(table: Identifier): string;
}

function segment(name: string): string {
  // A URL would resolve these as relative path segments, and reach another route.
  if (/^\.{0,2}$/.test(name)) throw invalid(`A REST catalog cannot address "${name}".`, "Use another name.");
  return encodeURIComponent(name);
}

/** The server may give its clients another URI on the same host. The credentials were not given for any other host. */
function baseOf({ base }: RestClient, offered: string | undefined): string {
  const isOwn =
    offered !== undefined && URL.canParse(offered) && new URL(offered).origin === new URL(base).origin;
  return isOwn ? offered.replace(/\/+$/, "") : base;
}

function configOf(
  body: JsonObject,
  { prefix, namespaceSeparator, ignoredDefaults = [] }: RestOptions,
): Map<string, string> {
  const sent = (key: string): [string, string][] => [...(optional(body, key, asStringMap) ?? [])];
  const config = new Map(
    sent("defaults").filter(([key]) => !ignoredDefaults.some((ignored) => ignored.test(key))),
  );
  if (prefix !== undefined) config.set("prefix", prefix);
  if (namespaceSeparator !== undefined) config.set("namespace-separator", namespaceSeparator);
  return new Map([...config, ...sent("overrides")]);
}

export async function readRoutes(client: RestClient, options: RestOptions): Promise<Routes> {
  try {
    return await routesOf(client, options);
  } catch (error) {
    // A server may refuse a route that it does not have in any way, even by asking for credentials.
    const corrected = correctedAddress(options.uri, URI_CORRECTIONS);
    if (corrected === options.uri || !(error instanceof TableError) || error instanceof NoReplyError)
      throw error;
    const { remedy, action } = correctionOf(corrected, options.connection);
    const otherwise = error.code === "not-found" ? "" : ` If not: ${error.remedy}`;
    throw amended(error, { remedy: `${remedy} Lakescope adds /v1 itself.${otherwise}`, action });
  }
}

async function routesOf(client: RestClient, options: RestOptions): Promise<Routes> {
  const { warehouse } = options;
  const reply = await client.read({ url: `${client.base}/v1/config`, query: { warehouse }, expected: [404] });
  if (reply.status === 404) {
    throw notFound(
      `${client.base} has no Iceberg REST catalog${warehouse === undefined ? "" : ` for the warehouse ${warehouse}`} (${replyText(reply, client.http)}).`,
      "Check the warehouse's name, and the URI, which ends before /v1.",
    );
  }
  const { config, usualPrefix, endpoints } = client.decode(reply, (body) => ({
    config: configOf(body, options),
    usualPrefix: configOf(body, { ...options, prefix: undefined }).get("prefix"),
    endpoints: optional(body, "endpoints", asArray) ?? [],
  }));
  // The prefix and the separator come already encoded.
  const prefix = config.get("prefix")?.replace(/^\/+|\/+$/g, "");
  const root = `${baseOf(client, config.get("uri"))}/v1${prefix ? `/${prefix}` : ""}`;
  const separator = config.get("namespace-separator") ?? "%1F";
  const plainSeparator = client.decode(reply, () => decodeURIComponent(separator));

  function parts(namespace: Namespace): Namespace {
    if (namespace.length === 0) throw invalid("A table needs a namespace.", "Name it as namespace.table.");
    const ambiguous = namespace.find((part) => part.includes(plainSeparator));
    if (ambiguous === undefined) return namespace;
    throw invalid(
      `This catalog takes ${JSON.stringify(ambiguous)} for a namespace of several levels.`,
      `Use a name without ${JSON.stringify(plainSeparator)}.`,
    );
  }
  const namespace = (name: Namespace): string =>
    `${root}/namespaces/${parts(name).map(segment).join(separator)}`;
  return {
    config,
    root,
    prefix: prefix
      ? { value: prefix, isDefault: usualPrefix === config.get("prefix"), uri: client.base }
      : undefined,
    hasCredentialsRoute: endpoints.includes(
      "GET /v1/{prefix}/namespaces/{namespace}/tables/{table}/credentials",
    ),
    joined: (name) => parts(name).join(plainSeparator),
    namespace,
    table: (table) => `${namespace(table.namespace)}/tables/${segment(table.name)}`,
  };
}
