// One table of a REST catalog.
import {
  type JsonObject,
  asLong,
  asObject,
  asObjects,
  asString,
  asStringMap,
  optional,
  printJson,
  required,
} from "../../base/json";
import { ioError, unsupported } from "../../base/errors";
import type { CommitResult } from "../../common/commit/publish";
import { type Metadata, parseMetadata } from "../../iceberg/metadata/metadata";
import type { TableSource } from "../../iceberg/metadata/source";
import type { TableOperations } from "../../iceberg/commit/table-operations";
import type { Properties } from "../../storage/connection/connection";
import { canonicalScheme, normalizeLocation } from "../../storage/location";
import type { RoutedStorage } from "../../storage/registry/routed";
import { storeAt } from "../../storage/registry/stores";
import { COMMITTED, CONFLICT, catalogSource, commitAndConfirm } from "../commits";
import { isUncertain, noSuchNamespace, noSuchTable, uncertain } from "../errors";
import { type Identifier, type StagedTable, identifierText } from "../catalog";
import { commitBody, createBody, firstCommitBody } from "./bodies";
import type { RestClient } from "./client";
import { type Reply, failureOf } from "./http";
import type { Routes } from "./routes";

export interface RestTable extends TableOperations {
  stage(document: JsonObject): Promise<StagedTable>;
  create(document: JsonObject): Promise<CommitResult>;
}

function metadataOfDocument(document: JsonObject, name: string): Metadata {
  return parseMetadata(Buffer.from(printJson(document)), name);
}

function locationIn(body: JsonObject): string {
  return required(required(body, "metadata", asObject), "location", asString);
}

/** A reply's properties for a table. Of its `storage-credentials`, the longest prefix of the location wins. */
function propertiesIn(body: JsonObject, location: string): [string, string][] {
  const folder = `${normalizeLocation(location)}/`;
  const [closest] = (optional(body, "storage-credentials", asObjects) ?? [])
    .map((entry) => ({ entry, prefix: canonicalScheme(required(entry, "prefix", asString)) }))
    .filter(({ prefix }) => folder.startsWith(prefix))
    .sort((left, right) => right.prefix.length - left.prefix.length);
  const general = [...(optional(body, "config", asStringMap) ?? [])];
  if (closest === undefined) return general;
  // A session token is valid only with the keys that it came with.
  const kept = general.filter(([key]) => !key.includes(".session-token"));
  return [...kept, ...required(closest.entry, "config", asStringMap)];
}

export function restTable(
  client: RestClient,
  routes: Routes,
  connectionStorage: RoutedStorage,
  table: Identifier,
): RestTable {
  const [url, name] = [routes.table(table), identifierText(table)];
  const tablesUrl = `${routes.namespace(table.namespace)}/tables`;
  /** What came with the latest reply. */
  let known: { location: string; token?: string; etag?: string; revision?: string } | undefined;

  async function read(from: string, headers?: Record<string, string>): Promise<Reply> {
    const reply = await client.read({ url: from, headers, expected: [304, 404] });
    if (reply.status === 404) throw noSuchTable(table);
    return reply;
  }

  const propertiesOf = (body: JsonObject, location: string): Properties =>
    new Map([...routes.config, ...propertiesIn(body, location)]);

  const storageOf = connectionStorage.vended(async () =>
    client.decode(await read(routes.hasCredentialsRoute ? `${url}/credentials` : url), (body) =>
      propertiesOf(body, known?.location ?? ""),
    ),
  );

  function remember(body: JsonObject): Properties {
    const location = locationIn(body);
    const token = optional(body, "config", asStringMap)?.get("token");
    known = { location, token };
    if (token !== undefined) client.http.secrets.add(token);
    return propertiesOf(body, location);
  }

  async function load(previous?: TableSource): Promise<TableSource> {
    // A table's own token comes only with a full reply.
    const etag =
      known?.revision === previous?.revision && known?.token === undefined ? known?.etag : undefined;
    const reply = await read(url, etag === undefined ? undefined : { "if-none-match": etag });
    if (reply.status === 304 && previous !== undefined) return previous;
    return client.decode(reply, (body) => {
      const properties = remember(body);
      if (properties.get("scan-planning-mode")?.toLowerCase() === "server") {
        throw unsupported(
          `The catalog plans the scans of ${name} itself, which Lakescope cannot ask it to do.`,
          "Read the table with an engine that supports server-side planning.",
        );
      }
      const document = required(body, "metadata", asObject);
      const pointer = required(body, "metadata-location", asString);
      // Some servers generate the document on demand, always under the same name.
      const revision = `${pointer} ${required(document, "last-updated-ms", asLong)}`;
      known &&= { ...known, revision, etag: reply.headers.get("etag") ?? undefined };
      const storage = storageOf(properties);
      const deleteRefusal = storeAt(pointer)?.deleteRefusal?.(properties);
      const isSame =
        previous?.storage === storage && previous.deleteRefusal?.message === deleteRefusal?.message;
      if (isSame && previous.revision === revision) return previous;
      return {
        ...catalogSource(storage, metadataOfDocument(document, pointer), pointer, revision),
        deleteRefusal,
      };
    });
  }

  async function post(to: string, body: JsonObject, missing: Error): Promise<CommitResult> {
    const headers = known?.token === undefined ? undefined : { authorization: `Bearer ${known.token}` };
    const reply = await client.change("POST", { url: to, body, headers, expected: [404, 409] });
    if (reply.status === 404) throw missing;
    if (reply.status === 409) return CONFLICT;
    // A gateway's sign-in page has a success status too.
    if (reply.body?.metadata === undefined)
      throw uncertain(`${client.base} answered with no table metadata.`);
    return COMMITTED;
  }

  const loaded = async (): Promise<Metadata> => (await load()).metadata;

  return {
    load,

    commit(base, commit) {
      const added = commit.updates.findLast((update) => update.action === "add-snapshot")?.snapshot;
      const id = added && required(added, "snapshot-id", asLong);
      return commitAndConfirm({
        send: () => post(url, commitBody(table, base.metadata, commit), noSuchTable(table)),
        hasLanded: async () => id !== undefined && (await loaded()).snapshots.has(id),
        whether: `the change to ${name} was committed`,
        check:
          id === undefined
            ? "open the table and look for the change"
            : `look for snapshot ${id} in the table's history`,
      });
    },

    async stage(document) {
      const body = createBody(table, document, "staged");
      const reply = await client
        .change("POST", { url: tablesUrl, body, expected: [404, 501] })
        .catch((error: unknown) => {
          // Staging creates no table, whatever became of the request.
          throw isUncertain(error) ? ioError(error.message, "Try again later.") : error;
        });
      if (reply.status === 404) throw noSuchNamespace(table.namespace);
      if (reply.status === 501) throw failureOf(reply, new URL(tablesUrl), client.http);
      return client.decode(reply, (staged) => {
        const { location, uuid, properties } = metadataOfDocument(
          required(staged, "metadata", asObject),
          name,
        );
        return {
          location,
          storage: storageOf(remember(staged)),
          document: {
            ...document,
            location,
            "table-uuid": uuid ?? document["table-uuid"],
            properties: { ...optional(document, "properties", asObject), ...Object.fromEntries(properties) },
          },
        };
      });
    },

    create(document) {
      const missing = noSuchNamespace(table.namespace);
      return commitAndConfirm({
        send: () =>
          document.location === undefined
            ? post(tablesUrl, createBody(table, document, "at-once"), missing)
            : post(url, firstCommitBody(table, document), missing),
        hasLanded: async () => (await loaded()).uuid === document["table-uuid"],
        whether: `${name} was created`,
        check: "list the namespace's tables",
      });
    },
  };
}
