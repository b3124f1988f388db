// Tests a connection, saved or not, and reports what was tried and what was not.
import { countText } from "../../format/base/display";
import {
  type Refusal,
  TableError,
  asTableError,
  invalid,
  present,
  refusalOf,
} from "../../format/base/errors";
import { identifierAt } from "../../format/catalogs/operations/changes";
import { joinLocation, normalizeLocation, parentLocation, remoteScheme } from "../../format/storage/location";
import { locateTable } from "../../format/tables/formats";
import type {
  ConnectionSettings,
  Contents,
  SecretStatus,
  TableEntry,
  TestConnectionParams,
  ConnectionTestResult,
} from "../protocol";
import type { Connection, Connections } from "./connections";
import { type Definition, factsOf, isPrefix, withAbsolutePaths } from "./definition";
import { checkConnection } from "./faults";
import { contentsOf, innerPath } from "./listing";
import { routeIn } from "./routes";
import { storedSecretsOf } from "./stored-secrets";

/** A connection as it would be with the settings that are `given`, which are not saved. */
async function draftOf(connections: Connections, name: string, given: object): Promise<Definition> {
  const checked = checkConnection(name, given);
  if ("cause" in checked)
    throw new TableError({
      ...checked,
      code: "invalid",
      message: `The connection cannot be used: ${checked.cause}.`,
    });
  if (checked.settings.type === "pyiceberg")
    throw invalid("PyIceberg's catalogs are listed as they are.", "Change it in .pyiceberg.yaml.");
  const { folders, home } = connections.environment;
  const settings = withAbsolutePaths(checked.settings, folders[0] ?? home);
  // The user typed all the settings of a new connection. An edit may keep some from a workspace's file.
  const known = await connections.find(name);
  const isFromWorkspace = known !== undefined && (!("isFromWorkspace" in known) || known.isFromWorkspace);
  return { name, origin: "user", file: known?.file, isFromWorkspace, settings };
}

/** What would become of the stored secrets if the draft were saved. */
export async function draftSecretStatus(
  connections: Connections,
  { name, settings = {}, secrets }: TestConnectionParams,
): Promise<SecretStatus | null> {
  const known = await connections.find(name);
  if (known === undefined) return null;
  // A draft may be saved without a test, and it is checked then.
  const draft = { ...known, isFromWorkspace: false, settings: settings as ConnectionSettings };
  const resolved = {
    ...draft,
    settings: withAbsolutePaths(draft.settings, parentLocation(known.file ?? "/")),
  };
  return (await storedSecretsOf(connections.environment, resolved, secrets)).status ?? null;
}

/** A catalog may have thousands of empty namespaces. */
const MAX_LISTINGS = 200;

/** Reads a byte of the table's metadata from storage, and says where that is. */
async function readTable(connection: Connection, { location: address }: TableEntry): Promise<string> {
  const { entry, ...route } = await routeIn(connection, innerPath(address));
  const table = await entry?.catalog.loadTable(identifierAt(entry));
  if (table?.format === "iceberg") {
    const source = await table.operations.load();
    await source.storage.readRange(source.metadataFile, 0, 1);
    return source.root;
  }
  const { storage, location } = table ?? route;
  const { format, root } = await locateTable(storage, location);
  const folder = joinLocation(root, format.markerFolder);
  const commit = (await storage.list(folder)).find(({ name }) => format.isCommitFile(name));
  await storage.readRange(joinLocation(folder, present(commit, "a commit").name), 0, 1);
  return root;
}

/** The first table of each namespace, level by level. `unlisted` collects the errors of namespaces that were skipped. */
async function* sampleTables(
  connection: Connection,
  top: Contents,
  unlisted: Refusal[],
  signal: AbortSignal,
): AsyncGenerator<TableEntry> {
  yield* top.tables.slice(0, 1);
  const queue = [...top.namespaces];
  for (const [index, { name, location }] of queue.entries()) {
    if (index === MAX_LISTINGS) return;
    try {
      const { namespaces, tables } = await contentsOf(connection, innerPath(location), signal);
      queue.push(...namespaces.slice(0, MAX_LISTINGS));
      yield* tables.slice(0, 1);
    } catch (error) {
      signal.throwIfAborted();
      unlisted.push(failed(`${name} cannot be listed.`, error));
    }
  }
}

function failed(what: string, error: unknown): Refusal {
  const refusal = refusalOf(asTableError(error));
  return { ...refusal, message: `${what} ${refusal.message}` };
}

/** A catalog may answer although its files cannot be read. Returns what was read, or why that failed. */
async function tryStorage(
  connection: Connection,
  top: Contents,
  signal: AbortSignal,
): Promise<string | Refusal | undefined> {
  const unlisted: Refusal[] = [];
  let done: string | undefined;
  for await (const table of sampleTables(connection, top, unlisted, signal)) {
    try {
      const root = await readTable(connection, table);
      done = `The metadata of ${table.name} was read from ${root}.`;
      // Reading a local table does not show that remote ones can be read, so the search goes on.
      if (remoteScheme(root) !== undefined) return done;
    } catch (error) {
      return failed(`the files of ${table.name} cannot be read.`, error);
    }
  }
  const { warehouse } = factsOf(connection);
  if (warehouse === undefined || remoteScheme(warehouse) === undefined) return done ?? unlisted[0];
  return connection.clients.storage.list(normalizeLocation(warehouse)).then(
    () => `The warehouse ${warehouse} was listed.`,
    (error: unknown) => failed("its warehouse cannot be listed.", error),
  );
}

export async function testConnection(
  connections: Connections,
  { name, settings, secrets }: TestConnectionParams,
  signal: AbortSignal,
): Promise<ConnectionTestResult> {
  const connection = await (settings === undefined
    ? connections.named(name)
    : connections.connect(await draftOf(connections, name, settings), secrets));
  const top = await contentsOf(connection, [], signal);
  const { namespaces, tables } = top;
  const [answers, holds] = isPrefix(connection.settings)
    ? [
        "The store answers",
        `${countText(tables.length, "table")} and ${countText(namespaces.length, "other folder")}`,
      ]
    : ["The catalog answers", countText(namespaces.length, "namespace")];
  const listed = `${answers}, and holds ${holds}.`;
  const tried = await tryStorage(connection, top, signal);
  if (typeof tried === "object")
    return { summary: listed, problem: { ...tried, message: `${answers}, but ${tried.message}` } };
  const untried = [
    ...(tried === undefined ? ["reading files, since no table was found"] : []),
    "writing",
    ...(connection.clients.spark === undefined ? [] : ["Spark"]),
  ];
  return { summary: [listed, tried, `Not tried: ${untried.join("; ")}.`].filter(Boolean).join(" ") };
}
