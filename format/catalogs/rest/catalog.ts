// The namespaces and tables of a REST catalog.
import { getOrCreate } from "../../base/collections";
import { type Json, asArray, asObject, asString, optional, printJson, required } from "../../base/json";
import { type TableError, notFound } from "../../base/errors";
import type { CommitResult } from "../../common/commit/publish";
import { recordedRoot } from "../../iceberg/metadata/source";
import { COMMITTED, CONFLICT, changeOrUnknown } from "../commits";
import { namespaceNotEmpty, noSuchNamespace, noSuchTable } from "../errors";
import type { RoutedStorage } from "../../storage/registry/routed";
import { type Catalog, type Identifier, type Namespace, identifierText, isWithin } from "../catalog";
import { renameBody } from "./bodies";
import { type Call, restClient } from "./client";
import { readRoutes } from "./routes";
import { type RestTable, restTable } from "./table";
import type { RestOptions } from "./settings";

export async function restCatalog(options: RestOptions, storage: RoutedStorage): Promise<Catalog> {
  const client = await restClient(options);
  const routes = await readRoutes(client, options);
  const tables = new Map<string, RestTable>();

  /** Each table keeps one object, so that its storage and credentials last from load to load. */
  const tableOf = (table: Identifier): RestTable =>
    getOrCreate(tables, routes.table(table), () => restTable(client, routes, storage, table));

  async function listAll<Item>(
    call: Call,
    namespace: Namespace,
    key: string,
    read: (item: Json) => Item,
  ): Promise<Item[]> {
    const pages: Item[][] = [];
    const tokens = new Set<string>();
    // The first request has no token, since some servers refuse an empty one. Some still answer in pages.
    let pageToken: string | undefined;
    do {
      const reply = await client.read({ ...call, query: { ...call.query, pageToken }, expected: [404] });
      if (reply.status === 404) throw noSuchNamespace(namespace);
      pageToken = client.decode(reply, (body) => {
        pages.push((optional(body, key, asArray) ?? []).map(read));
        const next = optional(body, "next-page-token", asString) ?? "";
        if (tokens.has(next)) throw new Error("its pages go round in a circle");
        tokens.add(next);
        return next;
      });
    } while (pageToken !== "");
    return pages.flat();
  }

  function change(
    whether: string,
    method: "POST" | "DELETE",
    call: Call,
    missing: (error: string) => TableError,
  ): Promise<CommitResult> {
    return changeOrUnknown(whether, async () => {
      const { status, body } = await client.change(method, { ...call, expected: [404, 409] });
      if (status === 404) throw missing(printJson(body?.error ?? ""));
      return status === 409 ? CONFLICT : COMMITTED;
    });
  }

  return {
    prefix: routes.prefix,
    async namespaces(parent, signal) {
      const query = { parent: parent.length === 0 ? undefined : routes.joined(parent) };
      const listed = await listAll(
        { url: `${routes.root}/namespaces`, query, signal },
        parent,
        "namespaces",
        (item) => asArray(item, "a namespace").map((part) => asString(part, "a part of a namespace")),
      );
      // A server with flat namespaces may ignore the parent, which would make the tree endless.
      return listed.filter((found) => found.length > parent.length && isWithin(found, parent));
    },
    tables: async (namespace, signal) =>
      namespace.length === 0
        ? []
        : listAll(
            { url: `${routes.namespace(namespace)}/tables`, signal },
            namespace,
            "identifiers",
            (item) => ({
              name: required(asObject(item, "an identifier"), "name", asString),
              format: "iceberg",
            }),
          ),
    // Not every server has HEAD.
    hasTable: async (table) =>
      (await client.read({ url: routes.table(table), query: { snapshots: "refs" }, expected: [404] }))
        .status !== 404,
    loadTable: (table) => Promise.resolve({ format: "iceberg", operations: tableOf(table) }),

    async createNamespace(namespace) {
      // This throws for a namespace that could not be addressed afterwards.
      routes.namespace(namespace);
      const call = { url: `${routes.root}/namespaces`, body: { namespace, properties: {} } };
      return change(`${namespace.join(".")} was created`, "POST", call, () =>
        noSuchNamespace(namespace.slice(0, -1)),
      );
    },
    async dropNamespace(namespace) {
      const call = { url: routes.namespace(namespace) };
      const result = await change(`${namespace.join(".")} was dropped`, "DELETE", call, () =>
        noSuchNamespace(namespace),
      );
      if (result.kind === "conflict") throw namespaceNotEmpty(namespace);
      return result;
    },
    stageTable: async (table, document) => tableOf(table).stage(document),
    createTable: async (table, document) => tableOf(table).create(document),
    async registerTable(table, metadataFile) {
      const body = { name: table.name, "metadata-location": recordedRoot(metadataFile) };
      const call = { url: `${routes.namespace(table.namespace)}/register`, body };
      return change(`${identifierText(table)} was registered`, "POST", call, (error) =>
        error.includes("NoSuchNamespace")
          ? noSuchNamespace(table.namespace)
          : notFound(
              `The catalog cannot find ${metadataFile} or the namespace ${table.namespace.join(".")}.`,
              "Check both. The catalog itself must be able to read the file.",
            ),
      );
    },
    async renameTable(from, to) {
      routes.table(to);
      const call = { url: `${routes.root}/tables/rename`, body: renameBody(from, to) };
      return change(`${identifierText(from)} was renamed`, "POST", call, (error) =>
        error.includes("NoSuchNamespace") ? noSuchNamespace(to.namespace) : noSuchTable(from),
      );
    },
    async dropTable(table) {
      const call = { url: routes.table(table), query: { purgeRequested: "false" } };
      return change(`${identifierText(table)} was dropped`, "DELETE", call, () => noSuchTable(table));
    },
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
