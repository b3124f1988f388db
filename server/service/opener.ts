// Opens tables and data files by name, and caches them so that unchanged metadata is not parsed again.
import { getHeapStatistics } from "node:v8";
import { LRUCache } from "lru-cache";
import type { CatalogTable } from "../../format/catalogs/catalog";
import { identifierAt } from "../../format/catalogs/operations/changes";
import { formatOfFolder } from "../../format/common/table-folder";
import { type DataFile, openDataFile } from "../../format/features/files/open";
import { openWithOperations } from "../../format/iceberg/table";
import type { Table } from "../../format/model/table";
import type { Dialect } from "../../format/model/work";
import { remoteScheme } from "../../format/storage/location";
import type { Storage } from "../../format/storage/storage";
import { FORMATS, formatNamed, openTable } from "../../format/tables/formats";
import type { Clients } from "../connections/clients";
import type { Connections } from "../connections/connections";
import { configuredDialect } from "../connections/dialect";
import { type Route, folderRoute, routeTo } from "../connections/routes";

const HIGH_MEMORY_BYTES = 512 * 1024 ** 2;
const KEPT_AT_HIGH_MEMORY = 2;
const PAGED_MS = 60_000;

/** One table can take a gigabyte, so only the last few entries are kept once memory use is high. */
function shrinkAtHighMemory(cache: { readonly size: number; pop(): unknown }): void {
  const { used_heap_size: heap, external_memory: buffers } = getHeapStatistics();
  if (heap + buffers > HIGH_MEMORY_BYTES) while (cache.size > KEPT_AT_HIGH_MEMORY) cache.pop();
}

function openInCatalog(table: CatalogTable, address: string, previous?: Table): Promise<Table> {
  if (table.format === "iceberg") return openWithOperations(table.operations, address, previous);
  // The name may have led to another folder, or with other credentials, when it was last opened.
  const isSame = previous?.root === table.location && previous.storage === table.storage;
  return formatNamed(table.format).open(table.storage, table.location, isSame ? previous : undefined);
}

export class TableOpener {
  readonly #tables = new LRUCache<string, { table: Table; clients?: Clients }>({ max: 32 });
  readonly #paged = new LRUCache<string, { table: Table; clients?: Clients }>({
    max: 4,
    ttl: PAGED_MS,
    ttlAutopurge: true,
  });
  readonly #files = new LRUCache<string, DataFile>({ max: 8 });

  /** Without connections, every name is a path in `storage`. */
  constructor(
    readonly storage: Storage,
    readonly connections?: Connections,
  ) {}

  /** `given` is a path, a URL, or a name or an address in a connection. */
  async route(given: string): Promise<Route> {
    return this.connections ? routeTo(this.connections, given) : folderRoute(this.storage, given);
  }

  /** `chosen` is from a flag or a request, which overrides lakescope.json. `folder` holds the script, if there is one. */
  async dialect(chosen: Dialect | undefined, folder?: string): Promise<Dialect | undefined> {
    return chosen ?? (this.connections && configuredDialect(this.connections.environment, folder));
  }

  /** It does not open the table, so that one which is damaged is not taken for absent. */
  async hasTable({ entry, storage, location }: Route): Promise<boolean> {
    if (entry !== undefined) return entry.catalog.hasTable(identifierAt(entry));
    return (await formatOfFolder(storage, location, FORMATS)) !== undefined;
  }

  /** The table's current version. */
  async open(given: string): Promise<Table> {
    return this.openAt(await this.route(given));
  }

  /** A table that keeps changing would give each page from another revision, so those being paged are kept a while. */
  async openForPage({ table: given, revision }: { table: string; revision?: string }): Promise<Table> {
    const route = await this.route(given);
    const clients = route.connection?.clients;
    const kept = revision === undefined ? undefined : this.#paged.get(`${route.address} ${revision}`);
    const table = kept !== undefined && kept.clients === clients ? kept.table : await this.openAt(route);
    this.#paged.set(`${route.address} ${table.revision}`, { table, clients });
    if (table !== kept?.table) shrinkAtHighMemory(this.#paged);
    return table;
  }

  async openAt({ address, location, storage, entry, connection }: Route): Promise<Table> {
    const cached = this.#tables.get(address);
    // A table keeps the credentials that it was opened with, so it is not reused once its connection has changed.
    const previous = cached?.clients === connection?.clients ? cached?.table : undefined;
    const table =
      entry === undefined
        ? await openTable(storage, location, previous)
        : await openInCatalog(await entry.catalog.loadTable(identifierAt(entry)), location, previous);
    this.#tables.set(address, { table, clients: connection?.clients });
    if (table !== previous) shrinkAtHighMemory(this.#tables);
    return table;
  }

  /** One file by itself, whether or not it belongs to a table. */
  async openFile(given: string): Promise<DataFile> {
    const isRemote = remoteScheme(given) !== undefined;
    const { storage, location } = isRemote ? await this.route(given) : folderRoute(this.storage, given);
    const file = await openDataFile(storage, location, this.#files.get(location));
    this.#files.set(location, file);
    shrinkAtHighMemory(this.#files);
    return file;
  }
}
