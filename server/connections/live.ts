// A connection in use: its catalog, its storage and its Spark, each opened when first needed.
import { invalid } from "../../format/base/errors";
import type { Catalog, CatalogOptions } from "../../format/catalogs/catalog";
import type { TableOperations } from "../../format/iceberg/commit/table-operations";
import type { TableSource } from "../../format/iceberg/metadata/source";
import type { SparkEndpoint } from "../../format/spark/endpoint";
import { remoteScheme } from "../../format/storage/location";
import { routedStorage } from "../../format/storage/registry/routed";
import { s3Storage } from "../../format/storage/s3/index";
import type { AwsOptions, S3Options } from "../../format/storage/s3/options";
import type { Storage } from "../../format/storage/storage";
import { type AwsIdentity, awsSettings } from "../../format/storage/aws/credentials";
import type { Definition, Side } from "./definition";
import type { Secrets } from "./schema";
import { missingSecret } from "./secrets";

export interface Live extends AsyncDisposable {
  readonly s3: Storage;
  /** S3 or this machine's disks, by the location. */
  readonly storage: Storage;
  /** Absent for a plain S3 prefix. */
  readonly warehouse?: () => Promise<Catalog>;
  readonly spark?: SparkEndpoint;
}

export interface Access {
  readonly secrets: Secrets;
  readonly aws: AwsIdentity;
}

function credentialsOf({ keys, refusal }: AwsIdentity): AwsOptions["credentials"] {
  if (refusal !== undefined) return () => Promise.reject(invalid(refusal.message, refusal.remedy));
  // The SDK adds to the object that it is given.
  return keys && (() => Promise.resolve({ ...keys }));
}

function storageOptions(definition: Definition, { secrets, aws }: Access): S3Options {
  const { pathStyle, sse } = definition.settings.s3 ?? {};
  return {
    ...awsSettings(definition, "storage"),
    pathStyle,
    credentials: credentialsOf(aws),
    sse: sse?.type === "custom" ? { ...sse, key: secrets.sseKey } : sse,
  };
}

/** What a REST catalog says of a table's storage, laid over the connection's own settings. */
export function withVended(own: S3Options, vended: S3Options): S3Options {
  const { type, key } = vended.sse ?? own.sse ?? {};
  const sse = type && { type, key: key ?? (type === own.sse?.type ? own.sse.key : undefined) };
  const isOwnKey = type === "custom" && vended.sse?.key === undefined && sse?.key !== undefined;
  return {
    ...own,
    // A catalog often knows its store by a name that only its own network resolves.
    endpoint: own.endpoint ?? (isOwnKey ? undefined : vended.endpoint),
    // The user's own secrets never go to a host of the catalog's choosing.
    catalogEndpoint: vended.catalogEndpoint ?? vended.endpoint,
    pathStyle: own.pathStyle ?? vended.pathStyle,
    region: vended.region ?? own.region,
    credentials: vended.credentials ?? own.credentials,
    acl: vended.acl,
    sse,
  };
}

function warehouseOptions(
  { name, settings }: Definition,
  { secrets, aws }: Access,
): CatalogOptions | undefined {
  const { token, credential, password } = secrets;
  const credentials = credentialsOf(aws);
  switch (settings.type) {
    case "rest": {
      const { type, uri, warehouse, prefix, namespaceSeparator, headers, auth } = settings;
      if (auth === "token" && token === undefined) throw missingSecret(name, "token", "a token");
      if (auth === "oauth2" && credential === undefined)
        throw missingSecret(name, "credential", "a client id and secret");
      const usesOauth = credential !== undefined && auth !== "token";
      return {
        ...{ type, uri, warehouse, prefix, namespaceSeparator, headers },
        hasOwnSse: settings.s3?.sse !== undefined,
        token: usesOauth ? undefined : token,
        oauth2: usesOauth ? { ...settings.oauth2, credential } : undefined,
        sigv4: auth === "sigv4" ? { ...settings.sigv4, credentials } : undefined,
      };
    }
    case "sql": {
      const { type, uri, warehouse, catalog = name } = settings;
      return { type, uri, warehouse, name: catalog, password };
    }
    case "glue": {
      const { type, region, profile, catalogId, endpoint, warehouse, skipArchive } = settings;
      return { type, region, profile, catalogId, endpoint, warehouse, skipArchive, credentials };
    }
    case "s3":
      return undefined;
  }
}

/**
 * A table's paths are untrusted, so it reads only the kind of storage that holds it: a local one contacts no host,
 * and a remote one cannot have this machine's files compacted into it.
 */
function confined(catalog: TableOperations, storageOf: (source: TableSource) => Storage): TableOperations {
  const inner = new WeakMap<TableSource, TableSource>();
  return {
    ...catalog,
    async load(previous) {
      const known = previous && inner.get(previous);
      const loaded = await catalog.load(known);
      if (previous !== undefined && loaded === known) return previous;
      const source = { ...loaded, storage: storageOf(loaded) };
      inner.set(source, loaded);
      return source;
    },
    commit: (base, commit) => catalog.commit(inner.get(base) ?? base, commit),
  };
}

export function goLive(definition: Definition, access: Record<Side, Access>, disks: Storage): Live {
  const { name, settings, origin } = definition;
  const own = storageOptions(definition, access.storage);
  // Nobody has asked for a catalog that was merely found to reach the network.
  const s3 = origin === "found" ? disks : s3Storage(own);
  const remotes = new WeakMap<Storage, Storage>();

  function storageFor(vended?: S3Options, catalogEndpoint?: string): Storage {
    if (origin === "found") return disks;
    const isPlain = vended === undefined && catalogEndpoint === undefined;
    const remote = isPlain ? s3 : s3Storage(withVended(own, { ...vended, catalogEndpoint }));
    const routed = routedStorage(() => remote);
    remotes.set(routed, remote);
    return routed;
  }
  const storageOf = ({ root, storage }: TableSource): Storage =>
    remoteScheme(root) === undefined ? disks : (remotes.get(storage) ?? storage);

  const options = warehouseOptions(definition, access.catalog);
  let opening: Promise<Catalog> | undefined;
  async function open(given: CatalogOptions): Promise<Catalog> {
    const { openWarehouse } = await import("../../format/catalogs/catalog");
    const warehouse = await openWarehouse(given, storageFor).catch((error: unknown) => {
      opening = undefined;
      throw error;
    });
    return { ...warehouse, table: (table) => confined(warehouse.table(table), storageOf) };
  }
  return {
    s3,
    storage: storageFor(),
    warehouse: options && (() => (opening ??= open(options))),
    spark: settings.spark && {
      url: settings.spark.url,
      catalog: settings.spark.catalog ?? name,
      token: access.catalog.secrets.sparkToken,
    },
    async [Symbol.asyncDispose]() {
      await (await opening?.catch(() => undefined))?.[Symbol.asyncDispose]();
    },
  };
}
