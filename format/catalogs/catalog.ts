// A catalog service as a whole: its namespaces and tables. `Catalog` is one table's pointer in it.
import type { JsonObject } from "../base/json";
import type { CommitResult } from "../common/commit/publish";
import type { AwsOptions, S3Options } from "../storage/s3/options";
import type { Storage } from "../storage/storage";
import type { TableOperations } from "../iceberg/commit/table-operations";
import type { Pointer } from "./pointer";

export type Namespace = readonly string[];

export interface Identifier {
  readonly namespace: Namespace;
  readonly name: string;
}

export interface OAuth2Options {
  /** `client-id:secret` */
  readonly credential: string;
  readonly serverUri?: string;
  readonly scope?: string;
  readonly audience?: string;
  readonly resource?: string;
  /** For a token server that knows nothing of Iceberg: HTTP Basic, no default scope, and none of the catalog's headers. */
  readonly basic?: boolean;
}

export type CatalogOptions =
  | {
      readonly type: "rest";
      readonly uri: string;
      readonly warehouse?: string;
      /** These two come after the server's defaults, and before its overrides. Both are already encoded. */
      readonly prefix?: string;
      readonly namespaceSeparator?: string;
      /** Whether the connection chooses an encryption, which the server's defaults then do not. */
      readonly hasOwnSse?: boolean;
      readonly token?: string;
      readonly oauth2?: OAuth2Options;
      readonly sigv4?: AwsOptions & { readonly service?: string };
      readonly headers?: Readonly<Record<string, string>>;
      /** How long the catalog may stay silent. A change is given four times as long. */
      readonly timeoutMs?: number;
    }
  /** `uri` is `sqlite:///path` or `postgresql://…`, and `name` is the `catalog_name` of its rows. */
  | {
      readonly type: "sql";
      readonly uri: string;
      readonly name: string;
      readonly password?: string;
      readonly warehouse?: string;
    }
  | (AwsOptions & {
      readonly type: "glue";
      readonly catalogId?: string;
      readonly warehouse?: string;
      readonly skipArchive?: boolean;
    });

/**
 * The storage of the connection's tables. `vended` is what the catalog gave for one of them. An endpoint that came
 * without credentials is no part of that, since the user's own never go to a host of the catalog's choosing.
 */
export type StorageFor = (vended?: S3Options, keylessEndpoint?: string) => Storage;

export interface TableLocation {
  readonly location: string;
  /** For the table's first files. */
  readonly storage: Storage;
  /** The first metadata, with the location and whatever else the catalog has a say in. */
  readonly document: JsonObject;
}

/** What a REST catalog's routes start with. In some it chooses a branch. */
export interface Prefix {
  readonly value: string;
  /** Whether the server gives it to any client that comes by `uri` and names none. */
  readonly isDefault: boolean;
  readonly uri: string;
}

/** Changes throw only when they definitely did not happen, and are never sent twice. */
export interface Catalog extends AsyncDisposable {
  readonly prefix?: Prefix;
  /** The direct children of `parent`, each in full. The empty namespace is the top. */
  namespaces(parent: Namespace, signal: AbortSignal): Promise<Namespace[]>;
  /** The names of the Iceberg tables directly in a namespace. */
  tables(namespace: Namespace, signal: AbortSignal): Promise<string[]>;
  hasTable(table: Identifier): Promise<boolean>;
  table(table: Identifier): TableOperations;
  /** For repairs. Absent when the catalog writes the metadata files itself. */
  pointer?(table: Identifier): Pointer;

  createNamespace(namespace: Namespace): Promise<CommitResult>;
  /** Only an empty one. */
  dropNamespace(namespace: Namespace): Promise<CommitResult>;
  /** Where a new table would go: the catalog chooses unless `document` has a location. It creates nothing. */
  placeFor(table: Identifier, document: JsonObject): Promise<TableLocation>;
  /** `document` is its first metadata, which may hold a snapshot. A name in use is a conflict, here and below. */
  createTable(table: Identifier, document: JsonObject): Promise<CommitResult>;
  registerTable(table: Identifier, metadataFile: string): Promise<CommitResult>;
  renameTable(from: Identifier, to: Identifier): Promise<CommitResult>;
  /** Forgets the table, and deletes no file. */
  dropTable(table: Identifier): Promise<CommitResult>;
}

export type OptionsOf<Type extends CatalogOptions["type"]> = Extract<CatalogOptions, { type: Type }>;

/** Reaches the catalog, so that a wrong address or secret fails here. */
export async function openWarehouse(options: CatalogOptions, storageFor: StorageFor): Promise<Catalog> {
  switch (options.type) {
    case "rest":
      return (await import("./rest/catalog")).restWarehouse(options, storageFor);
    case "sql":
      return (await import("./sql/catalog")).sqlWarehouse(options, storageFor());
    case "glue":
      return (await import("./glue/catalog")).glueWarehouse(options, storageFor());
  }
}
