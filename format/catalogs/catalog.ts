// A catalog maps names to tables, of either format.
import { unsupported } from "../base/errors";
import type { JsonObject } from "../base/json";
import type { CommitResult } from "../common/commit/publish";
import type { TableOperations } from "../iceberg/commit/table-operations";
import type { FormatName } from "../model/version";
import type { Storage } from "../storage/storage";

export type Namespace = readonly string[];

export interface Identifier {
  readonly namespace: Namespace;
  readonly name: string;
}

export type CatalogTable =
  | { readonly format: "iceberg"; readonly operations: TableOperations }
  /** A Delta table's own log says which version is current, so the catalog gives only its folder. */
  | { readonly format: "delta"; readonly location: string; readonly storage: Storage };

export interface StagedTable {
  readonly location: string;
  /** For the table's first files. */
  readonly storage: Storage;
  /** The first metadata, with the location and whatever else the catalog decides. */
  readonly document: JsonObject;
}

/** The metadata files that a catalog records for an Iceberg table, spelled as it spells them. */
export interface MetadataLocations {
  readonly current: string;
  readonly previous?: string;
}

/** A catalog's pointer to an Iceberg table's metadata, for a repair, which replaces the whole document. */
export interface Pointer {
  readonly storage: Storage;
  read(): Promise<MetadataLocations>;
  /** Writes `document` as the version after the file `from`, and points to it unless another writer came first. */
  replace(from: string, document: JsonObject): Promise<CommitResult>;
}

/** What a REST catalog's routes start with. In some catalogs it chooses a branch. */
export interface Prefix {
  readonly value: string;
  /** Whether the server gives it to every client that connects to `uri` without naming a prefix. */
  readonly isDefault: boolean;
  readonly uri: string;
}

/** A change throws only when it definitely did not happen, and is never sent twice. */
export interface Catalog extends AsyncDisposable {
  readonly prefix?: Prefix;
  /** The direct children of `parent`, each in full. The empty namespace is the top. */
  namespaces(parent: Namespace, signal: AbortSignal): Promise<Namespace[]>;
  /** The tables directly in a namespace. */
  tables(namespace: Namespace, signal: AbortSignal): Promise<{ name: string; format: FormatName }[]>;
  hasTable(table: Identifier): Promise<boolean>;
  /** A catalog that holds only Iceberg tables may leave it to `operations.load` to find that there is none. */
  loadTable(table: Identifier): Promise<CatalogTable>;
  /** Absent when the catalog writes the metadata files itself. */
  pointer?(table: Identifier): Pointer;

  createNamespace(namespace: Namespace): Promise<CommitResult>;
  /** Refuses a namespace that is not empty. */
  dropNamespace(namespace: Namespace): Promise<CommitResult>;
  /** Where a new Iceberg table would go: the catalog chooses unless `document` has a location. It creates nothing. */
  stageTable(table: Identifier, document: JsonObject): Promise<StagedTable>;
  /** `document` is its first metadata, which may hold a snapshot. A name in use is a conflict, here and below. */
  createTable(table: Identifier, document: JsonObject): Promise<CommitResult>;
  registerTable(table: Identifier, metadataFile: string): Promise<CommitResult>;
  renameTable(from: Identifier, to: Identifier): Promise<CommitResult>;
  /** Forgets the table, and deletes no file. */
  dropTable(table: Identifier): Promise<CommitResult>;
}

export function identifierText({ namespace, name }: Identifier): string {
  return [...namespace, name].join(".");
}

/** Whether `namespace` is `parent`, or lies below it. */
export function isWithin(namespace: Namespace, parent: Namespace): boolean {
  return parent.every((part, level) => part === namespace[level]);
}

/** For work that only an Iceberg table allows. */
export async function icebergOperations(catalog: Catalog, table: Identifier): Promise<TableOperations> {
  const loaded = await catalog.loadTable(table);
  if (loaded.format === "iceberg") return loaded.operations;
  throw unsupported(
    `${identifierText(table)} is a Delta table, and a catalog does this only for Iceberg tables.`,
    `Name the table by its location, ${loaded.location}.`,
  );
}
