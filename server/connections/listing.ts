// What there is to connect to, and what each connection holds, one level at a time.
import { mapConcurrently } from "../../format/base/concurrency";
import { refusalOf } from "../../format/base/errors";
import { MARKERS, formatOfFolder } from "../../format/common/table-folder";
import { joinLocation } from "../../format/storage/location";
import {
  type ConnectionEntry,
  type Contents,
  type TableEntry,
  addressOf,
  pathOfAddress,
  dottedName,
} from "../protocol";
import type { Connection } from "./connections";
import {
  type ConnectionEnvironment,
  type Definition,
  type Unusable,
  factsOf,
  isPrefix,
  remedied,
} from "./definition";
import { workspaceTablesOf } from "./owners";
import { isWritable } from "./permission";
import { routeIn } from "./routes";
import { secretKeys } from "./secrets";
import { lastSecretStatus, storedSecretsOf } from "./stored-secrets";

export function entryOf(definition: Definition | Unusable): ConnectionEntry {
  const { name, origin, file, line, settingsFile } = definition;
  const entry = { name, origin, file, line, settingsFile, address: addressOf([name]) };
  if ("problem" in definition) return { ...entry, isWritable: false, problem: remedied(definition) };
  const { settings } = definition;
  const { kind, target } = factsOf(definition);
  return {
    ...{ ...entry, kind, target },
    isCatalog: !isPrefix(settings),
    isWritable: isWritable(definition),
    // PyIceberg's headers may hold secrets.
    settings: origin === "pyiceberg" ? { ...settings, headers: undefined } : settings,
    secretKeys: secretKeys(name, settings),
  };
}

/** Adds what only the editor needs: the state of its stored secrets, and the workspace's tables that it lists. */
export async function editorEntryOf(
  environment: ConnectionEnvironment,
  definition: Definition | Unusable,
): Promise<ConnectionEntry> {
  const entry = entryOf(definition);
  // Storage that is locked hides no connection. A request that needs a secret reports it.
  if ("problem" in definition)
    return { ...entry, secretStatus: await lastSecretStatus(environment, definition).catch(() => undefined) };
  const secretStatus = (await storedSecretsOf(environment, definition).catch(() => undefined))?.status;
  const problem = secretStatus?.leftBehind && refusalOf(secretStatus.leftBehind);
  return { ...entry, secretStatus, problem, folders: await workspaceTablesOf(environment, definition) };
}

/** An address in a connection, without the connection's name. */
export function innerPath(address: string): string[] {
  return pathOfAddress(address)?.slice(1) ?? [];
}

export async function contentsOf(
  connection: Connection,
  inner: readonly string[],
  signal: AbortSignal,
): Promise<Contents> {
  const { entry, storage, location } = await routeIn(connection, inner);
  function entryAt(...child: string[]): Omit<TableEntry, "format"> {
    const path = [connection.name, ...inner, ...child];
    return { name: dottedName(path), location: addressOf(path) };
  }
  let children: { name: string; format?: TableEntry["format"] }[];
  if (entry === undefined) {
    const own = inner.length === 0 ? await formatOfFolder(storage, location, MARKERS) : undefined;
    if (own !== undefined) return { namespaces: [], tables: [{ ...entryAt(), format: own.name }] };
    const folders = (await storage.list(location)).filter(
      ({ kind, name }) => kind === "folder" && /^[^._]/.test(name),
    );
    children = await mapConcurrently(folders, signal, async ({ name }) => ({
      name,
      // One folder that is denied should not hide the others. Opening it says why.
      format: (await formatOfFolder(storage, joinLocation(location, name), MARKERS).catch(() => undefined))
        ?.name,
    }));
  } else {
    const [namespaces, tables] = await Promise.all([
      entry.catalog.namespaces(inner, signal),
      inner.length === 0 ? [] : entry.catalog.tables(inner, signal),
    ]);
    children = [...namespaces.map((namespace) => ({ name: namespace.at(-1) ?? "" })), ...tables];
  }
  children.sort((left, right) => left.name.localeCompare(right.name));
  return {
    namespaces: children.flatMap(({ name, format }) => (format === undefined ? entryAt(name) : [])),
    tables: children.flatMap(({ name, format }) =>
      format === undefined ? [] : { ...entryAt(name), format },
    ),
  };
}
