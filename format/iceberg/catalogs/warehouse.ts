// A catalog service as a whole: its namespaces and tables. `Catalog` is one table's pointer in it.
import type { JsonObject } from "../../codec/json";
import type { CommitResult } from "../../storage/publish";
import type { AwsOptions, S3Options } from "../../storage/s3-options";
import type { Storage } from "../../storage/storage";
import type { Catalog } from "./catalog";
import type { Pointer } from "./pointer";

export type Namespace = readonly string[];

export interface Identifier {
  readonly namespace: Namespace;
  readonly name: string;
}

export type WarehouseOptions =
  | {
      readonly type: "rest";
      readonly uri: string;
      readonly warehouse?: string;
      readonly token?: string;
      /** `credential` is `client-id:secret`. */
      readonly oauth2?: { readonly credential: string; readonly serverUri?: string; readonly scope?: string };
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
  | (AwsOptions & { readonly type: "glue"; readonly catalogId?: string; readonly warehouse?: string });

/** The storage of the connection's tables. `vended` is what the catalog gave for one of them. */
export type StorageFor = (vended?: S3Options) => Storage;

export interface Place {
  readonly location: string;
  /** For the table's first files. */
  readonly storage: Storage;
  /** The first metadata, with the location and whatever else the catalog has a say in. */
  readonly document: JsonObject;
}

/** Changes throw only when they definitely did not happen, and are never sent twice. */
export interface Warehouse extends AsyncDisposable {
  /** The direct children of `parent`, each in full. The empty namespace is the top. */
  namespaces(parent: Namespace, signal: AbortSignal): Promise<Namespace[]>;
  /** The names of the Iceberg tables directly in a namespace. */
  tables(namespace: Namespace, signal: AbortSignal): Promise<string[]>;
  hasTable(table: Identifier): Promise<boolean>;
  table(table: Identifier): Catalog;
  /** For repairs. Absent when the catalog writes the metadata files itself. */
  pointer?(table: Identifier): Pointer;

  createNamespace(namespace: Namespace): Promise<CommitResult>;
  /** Only an empty one. */
  dropNamespace(namespace: Namespace): Promise<CommitResult>;
  /** Where a new table would go: the catalog chooses unless `document` has a location. It creates nothing. */
  placeFor(table: Identifier, document: JsonObject): Promise<Place>;
  /** `document` is its first metadata, which may hold a snapshot. A name in use is a conflict, here and below. */
  createTable(table: Identifier, document: JsonObject): Promise<CommitResult>;
  registerTable(table: Identifier, metadataFile: string): Promise<CommitResult>;
  renameTable(from: Identifier, to: Identifier): Promise<CommitResult>;
  /** Forgets the table, and deletes no file. */
  dropTable(table: Identifier): Promise<CommitResult>;
}

export type OptionsOf<Type extends WarehouseOptions["type"]> = Extract<WarehouseOptions, { type: Type }>;

/** Reaches the catalog, so that a wrong address or secret fails here. */
export async function openWarehouse(options: WarehouseOptions, storageFor: StorageFor): Promise<Warehouse> {
  switch (options.type) {
    case "rest":
      return (await import("./rest/warehouse")).restWarehouse(options, storageFor);
    case "sql":
      return (await import("./sql")).sqlWarehouse(options, storageFor());
    case "glue":
      return (await import("./glue")).glueWarehouse(options, storageFor());
  }
}
