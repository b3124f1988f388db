// The schema of a connection in lakescope.json, put together from the registries. No key takes a secret.
import { z } from "zod";
import type { CatalogEntry } from "../../format/catalogs/catalog-entry";
import { CATALOGS, catalogOfType } from "../../format/catalogs/registry/catalogs";
import type { ConnectionSettings, SchemaKit } from "../../format/storage/connection/connection";
import { SECRET_NAME } from "../../format/storage/connection/secret-variables";
import { HTTP_ADDRESS } from "../../format/storage/connection/questions";
import type { StoreEntry } from "../../format/storage/connection/store-entry";
import { STORES } from "../../format/storage/registry/stores";
import { NO_HIVE, storesOf } from "./definition";
import { secretNames } from "./secrets";

export const CONNECTION_NAME = /^[A-Za-z_][\w-]*$/;

const SECRET_IN_ADDRESS = /^[^/]*\/\/[^/@]*:[^/]*@|[?&;](password|token|access_token|authorization)=/i;

function address(shape: RegExp, example: string): z.ZodString {
  return z
    .string()
    .refine(
      (text) => !SECRET_IN_ADDRESS.test(text),
      "holds a password or a token, which no settings file may",
    )
    .regex(shape, `must look like ${example}`);
}

const text = z.string().min(1);

const kit: SchemaKit = {
  ...{ z, text, address, http: address(HTTP_ADDRESS, "https://host/path") },
  conditionalPuts: z
    .boolean()
    .optional()
    .describe("Confirms that every writer of these Delta tables commits by conditional puts."),
};

const common = {
  writable: z.boolean().optional().describe("Until this is true, a remote connection is read-only."),
  spark: z
    .strictObject({
      url: address(/^sc:\/\/[^/\s]+\S*$/, "sc://host:15002/;use_ssl=true"),
      catalog: text.optional().describe("What Spark calls this catalog. By default, the connection's name."),
    })
    .optional()
    .describe("A Spark Connect endpoint that sees the same tables."),
};

const PYICEBERG = z.strictObject({
  type: z.literal("pyiceberg").describe("Adds to the catalog of this name in PyIceberg's configuration."),
  ...common,
});

function schemaOf(entry: CatalogEntry | StoreEntry, own: z.ZodRawShape): z.ZodObject {
  const shape: z.core.$ZodLooseShape = {
    type: z.literal(entry.type).describe(entry.description),
    ...own,
    ...common,
  };
  for (const { type, schema } of storesOf(entry))
    shape[type] = z.strictObject(schema(kit)).optional().describe("How to reach the tables' files.");
  return z.strictObject(shape);
}

export function connectionTypes(): string[] {
  return [...[...CATALOGS, ...STORES].map(({ type }) => type), "pyiceberg"];
}

export function connectionSchema(): z.ZodType<ConnectionSettings> {
  const catalogs = CATALOGS.map((catalog) => schemaOf(catalog, catalog.schema(kit)));
  const prefixes = STORES.map((store) => {
    const [uri, { conditionalPuts }] = [address(store.uri.pattern, store.uri.example), kit];
    return schemaOf(store, store.needsConditionalPuts ? { uri, conditionalPuts } : { uri });
  });
  const [first, ...others] = [...catalogs, ...prefixes, PYICEBERG];
  // The keys of `ConnectionSettings` are among those above, which the compiler cannot see through the registries.
  return z.discriminatedUnion("type", [first, ...others]) as z.ZodType as z.ZodType<ConnectionSettings>;
}

/** What is wrong with one connection. `path` leads to it. It never quotes a value, which may be a secret. */
export function connectionIssue(
  issue: z.core.$ZodIssue,
  path: string,
  given: unknown,
): { cause: string; remedy: string } {
  const { type, uri } = (given ?? {}) as { type?: unknown; uri?: unknown };
  const isHive = type === "hive" || (typeof uri === "string" && /^thrift:/i.test(uri));
  if (isHive && catalogOfType("hive") === undefined)
    return {
      cause: `it names a Hive Metastore, and ${NO_HIVE.message.slice(0, -1)}`,
      remedy: NO_HIVE.remedy,
    };
  const asSecret = "Give secrets to Edit Connection in the editor, or in variables: see docs/connections.md.";
  const remedy = "docs/connections.md shows each type of connection.";
  switch (issue.code) {
    case "unrecognized_keys": {
      const [key = ""] = issue.keys;
      return SECRET_NAME.test(key) || secretNames().includes(key)
        ? { cause: `"${path}.${key}" is a secret, which no settings file may hold`, remedy: asSecret }
        : { cause: `"${path}" has no setting "${key}"`, remedy };
    }
    case "custom":
      return { cause: `"${path}" ${issue.message}`, remedy: asSecret };
    case "invalid_format":
      return { cause: `"${path}" ${issue.message}`, remedy };
    case "invalid_key":
      return { cause: `"${path}" cannot be a name`, remedy: "Use letters, digits, underscores and hyphens." };
    case "invalid_union":
      return { cause: `"${path}" is not a type`, remedy: `Write one of: ${connectionTypes().join(", ")}.` };
    default:
      return { cause: `"${path}" is missing or wrong`, remedy };
  }
}
