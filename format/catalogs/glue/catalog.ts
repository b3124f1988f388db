// AWS Glue as a catalog. Its databases are the namespaces, and a table's VersionId makes an update a compare-and-swap.
import {
  CreateDatabaseCommand,
  CreateTableCommand,
  DeleteDatabaseCommand,
  DeleteTableCommand,
  GetDatabaseCommand,
  GetDatabasesCommand,
  GetTableCommand,
  type Table,
  type TableInput,
  UpdateTableCommand,
  paginateGetTables,
} from "@aws-sdk/client-glue";
import { collect } from "../../base/collections";
import { UNCANCELLABLE } from "../../base/concurrency";
import { TableError, invalid, notFound, unsupported } from "../../base/errors";
import { joinLocation } from "../../storage/location";
import type { CommitResult } from "../../common/commit/publish";
import type { Storage } from "../../storage/storage";
import { type GlueOptions, glueClient } from "./client";
import { locationsOf, inputOf, pointingTo } from "./table";
import { type PointerStore, folderName, pointerTables } from "../pointer";
import { COMMITTED, CONFLICT, changeOrUnknown } from "../commits";
import { isUncertain, namespaceNotEmpty, noSuchNamespace, noSuchTable, uncertain } from "../errors";
import { type Catalog, type Identifier, type Namespace, identifierText } from "../catalog";

function databaseName(namespace: Namespace): string {
  const [name, ...deeper] = namespace;
  if (name !== undefined && deeper.length === 0) return name;
  throw invalid(
    "A namespace in Glue is a database, and has exactly one level.",
    "Name a table as database.table.",
  );
}

function ensureNewName(name: string): void {
  if (/^[a-z0-9_]{1,252}$/.test(name)) return;
  throw invalid(
    `Engines cannot use the name ${name} in Glue.`,
    "Use only lower-case letters, digits and underscores.",
  );
}

export async function glueCatalog(options: GlueOptions, storage: Storage): Promise<Catalog> {
  const glue = await glueClient(options);
  const CatalogId = options.catalogId;
  const within = (namespace: Namespace): { CatalogId?: string; DatabaseName: string } => ({
    CatalogId,
    DatabaseName: databaseName(namespace),
  });

  async function databases(signal: AbortSignal, MaxResults?: number): Promise<Namespace[]> {
    const found: Namespace[] = [];
    let NextToken: string | undefined;
    do {
      const command = new GetDatabasesCommand({ CatalogId, NextToken, MaxResults });
      const page = await glue.read((client) => client.send(command, { abortSignal: signal }));
      if (page === undefined)
        throw notFound(`Glue has no catalog ${CatalogId ?? ""}.`, "Check the catalog's id.");
      found.push(...(page.DatabaseList ?? []).map(({ Name = "" }) => [Name]));
      NextToken = page.NextToken;
    } while (NextToken && MaxResults === undefined);
    return found;
  }

  /** Lists tables of every format, and views too. */
  async function tablesIn(namespace: Namespace, abortSignal: AbortSignal): Promise<Table[]> {
    const input = within(namespace);
    const pages = await glue.read((client) => collect(paginateGetTables({ client }, input, { abortSignal })));
    if (pages === undefined) throw noSuchNamespace(namespace);
    return pages.flatMap((page) => page.TableList ?? []);
  }

  async function storedTable({ namespace, name }: Identifier): Promise<Table | undefined> {
    const command = new GetTableCommand({ ...within(namespace), Name: name });
    return (await glue.read((client) => client.send(command)))?.Table;
  }

  async function icebergTable(table: Identifier): Promise<Table> {
    const stored = await storedTable(table);
    if (stored === undefined || locationsOf(stored) === undefined) throw noSuchTable(table);
    return stored;
  }

  async function create({ namespace }: Identifier, input: TableInput): Promise<CommitResult> {
    const command = new CreateTableCommand({ ...within(namespace), TableInput: input });
    const answer = await glue.change((client) => client.send(command));
    if (answer === "absent") throw noSuchNamespace(namespace);
    return answer === "done" ? COMMITTED : CONFLICT;
  }

  async function update(table: Identifier, { VersionId }: Table, input: TableInput): Promise<CommitResult> {
    if (VersionId === undefined) {
      throw unsupported(
        `Glue gives no version of ${identifierText(table)}, so a commit could overwrite another writer's.`,
        "Change the table through the catalog that owns it.",
      );
    }
    // Glue limits the number of archived versions, and the metadata has the history already.
    const command = new UpdateTableCommand({
      ...within(table.namespace),
      TableInput: input,
      VersionId,
      SkipArchive: options.skipArchive ?? true,
    });
    const answer = await glue.change((client) => client.send(command));
    if (answer === "absent") throw noSuchTable(table);
    return answer === "done" ? COMMITTED : CONFLICT;
  }

  async function remove({ namespace, name }: Identifier): Promise<CommitResult> {
    const command = new DeleteTableCommand({ ...within(namespace), Name: name });
    return (await glue.change((client) => client.send(command))) === "conflict" ? CONFLICT : COMMITTED;
  }

  /** Glue cannot rename. The old entry gives up its pointer by compare-and-swap, so that no commit to it is lost. */
  async function rename(from: Identifier, to: Identifier): Promise<CommitResult> {
    ensureNewName(to.name);
    const stored = await icebergTable(from);
    if ((await create(to, { ...inputOf(stored), Name: to.name })).kind === "conflict") return CONFLICT;
    const removeLeftover = async (table: Identifier): Promise<void> => {
      if ((await remove(table).catch(() => CONFLICT)).kind === "committed") return;
      throw uncertain(`Glue may hold both names, and ${identifierText(table)} is the one to delete there.`);
    };
    try {
      const { metadata_location: pointer = "", ...others } = stored.Parameters ?? {};
      const emptied = { ...inputOf(stored), Parameters: { ...others, previous_metadata_location: pointer } };
      if ((await update(from, stored, emptied)).kind === "conflict") {
        const message = `Another writer changed ${identifierText(from)} while it was being renamed.`;
        throw new TableError({ code: "stale", message, remedy: "Rename it again." });
      }
    } catch (error) {
      if (!isUncertain(error)) await removeLeftover(to);
      throw error;
    }
    await removeLeftover(from);
    return COMMITTED;
  }

  const pointers: PointerStore = {
    read: async (table) => locationsOf(await storedTable(table)),
    async swap(table, from, to, metadata) {
      const stored = await icebergTable(table);
      return locationsOf(stored)?.current === from
        ? update(table, stored, pointingTo(inputOf(stored), to, metadata))
        : CONFLICT;
    },
    insert: (table, file, metadata) => create(table, pointingTo({ Name: table.name }, file, metadata)),
    async folderOf({ namespace, name }) {
      ensureNewName(name);
      const command = new GetDatabaseCommand({ CatalogId, Name: databaseName(namespace) });
      const found = await glue.read((client) => client.send(command));
      if (found === undefined) throw noSuchNamespace(namespace);
      const own = found.Database?.LocationUri ?? "";
      return own === ""
        ? options.warehouse && joinLocation(options.warehouse, `${folderName(namespace)}.db`)
        : own;
    },
  };

  await databases(UNCANCELLABLE, 1).catch((error: unknown) => {
    // Someone who may not list the databases may still open a table by its name.
    if (!(error instanceof TableError && error.message.includes("denied access"))) throw error;
  });

  return {
    ...pointerTables(pointers, storage),
    namespaces: async (parent, signal) => (parent.length === 0 ? databases(signal) : []),
    tables: async (namespace, signal) =>
      namespace.length === 0
        ? []
        : (await tablesIn(namespace, signal))
            .filter(locationsOf)
            .map(({ Name = "" }) => ({ name: Name, format: "iceberg" })),

    createNamespace: (namespace) =>
      changeOrUnknown(`${namespace.join(".")} was created`, async () => {
        ensureNewName(databaseName(namespace));
        const command = new CreateDatabaseCommand({
          CatalogId,
          DatabaseInput: { Name: databaseName(namespace) },
        });
        return (await glue.change((client) => client.send(command))) === "done" ? COMMITTED : CONFLICT;
      }),
    dropNamespace: (namespace) =>
      changeOrUnknown(`${namespace.join(".")} was dropped`, async () => {
        // Glue would drop the tables along with it.
        if ((await tablesIn(namespace, UNCANCELLABLE)).length > 0) throw namespaceNotEmpty(namespace);
        const command = new DeleteDatabaseCommand({ CatalogId, Name: databaseName(namespace) });
        return (await glue.change((client) => client.send(command))) === "conflict" ? CONFLICT : COMMITTED;
      }),
    renameTable: (from, to) => changeOrUnknown(`${identifierText(from)} was renamed`, () => rename(from, to)),
    dropTable: (table) =>
      changeOrUnknown(`${identifierText(table)} was dropped`, async () => {
        await icebergTable(table);
        return remove(table);
      }),
    [Symbol.asyncDispose]() {
      glue[Symbol.dispose]();
      return Promise.resolve();
    },
  };
}
