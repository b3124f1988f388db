// The schema of a connection in lakescope.json, put together from the registries. No key takes a secret.
import { z } from "zod";
import type { CatalogEntry } from "../../format/catalogs/catalog-entry";
import { CATALOGS } from "../../format/catalogs/registry/catalogs";
import type { SchemaKit } from "../../format/storage/connection/connection";
import { HTTP_ADDRESS } from "../../format/storage/connection/questions";
import type { StoreEntry } from "../../format/storage/connection/store-entry";
import { STORES } from "../../format/storage/registry/stores";
import { storesOf } from "./definition";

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

let built: { readonly types: string; readonly schemas: ReadonlyMap<string, z.ZodObject> } | undefined;

/** By type. Settings are read for every request, so the schemas are built again only after a new type is registered. */
export function connectionSchemas(): ReadonlyMap<string, z.ZodObject> {
  const types = connectionTypes().join();
  if (built?.types === types) return built.schemas;
  const catalogs = CATALOGS.map((catalog) => [catalog.type, schemaOf(catalog, catalog.schema(kit))] as const);
  const prefixes = STORES.map((store) => {
    const [uri, { conditionalPuts }] = [address(store.uri.pattern, store.uri.example), kit];
    const own: z.ZodRawShape = store.needsConditionalPuts ? { uri, conditionalPuts } : { uri };
    return [store.type, schemaOf(store, own)] as const;
  });
  built = { types, schemas: new Map([...catalogs, ...prefixes, ["pyiceberg", PYICEBERG]]) };
  return built.schemas;
}
