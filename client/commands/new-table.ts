// What the commands that make a table ask, and how they show it afterwards.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { pathOfAddress, type FormatName, type TableEntry } from "../../server/protocol";
import type { ConnectionList } from "../tables/connection-list";
import { invalid, notFound } from "../base/failure";
import { FORMATS, DEFAULT_FORMAT } from "../base/formats";
import { ask, browse, pick } from "../prompts/ask";
import { addressNamed, connectionChoice, isCatalog, pickNamespaceIn } from "../prompts/connection";
import { addressIn, isAddress, isRemote, nameOf, ownName } from "../tables/paths";
import type { NamespaceArguments, Services } from "./command";

/** Adds tables to the Tables view, and reveals the first. */
export async function addAndReveal(
  { tables, tree }: Services,
  added: readonly TableEntry[],
): Promise<{ kind: "listed"; tables: readonly TableEntry[] }> {
  await tables.add(added);
  const locations = new Set(added.map(({ location }) => location));
  const listed = [
    ...(await tables.entries()).filter(({ location }) => locations.has(location)),
    ...added.filter(({ location }) => isAddress(location)),
  ];
  if (listed[0] !== undefined) await tree.reveal(listed[0]);
  return { kind: "listed", tables: listed };
}

export function workspaceFolders(): readonly string[] {
  return vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [homedir()];
}

export async function askNewFolder(
  title: string,
  parents: readonly string[],
  noun: string,
  value?: string,
): Promise<string> {
  const known = [...new Set(parents)].map((folder) => ({
    value: folder,
    label: path.basename(folder),
    description: folder,
    icon: "folder",
  }));
  const choices = [...known, { value: undefined, label: "Browse…", icon: "folder-opened" }];
  const prompt = `Choose the folder to create the ${noun} in`;
  const parent =
    (await pick<string | undefined>({ title, prompt, choices })) ?? (await browse(title, "folder"));
  const name = await ask({
    title,
    prompt: `The name of the ${noun}, and of its new folder`,
    key: "name",
    value,
    check(text) {
      if (text.trim().split(/[/\\]/).includes("..")) return `The name cannot lead out of ${parent}.`;
      return existsSync(path.join(parent, text.trim())) ? "That folder exists already." : undefined;
    },
  });
  return path.join(parent, name.trim());
}

export async function locateNamespace(connections: ConnectionList, namespace: string): Promise<string> {
  const address = await addressNamed(connections, namespace);
  if (address !== undefined) return address;
  throw notFound(
    `${namespace} does not start with the name of a connection.`,
    "Write it as connection.namespace.",
  );
}

export async function askNameIn(
  { connections }: Services,
  title: string,
  parent: string,
  noun: string,
  value?: string,
): Promise<string> {
  const { namespaces, tables } = await connections.contents(parent);
  const taken = new Set([...namespaces, ...tables].map(({ location }) => ownName(location)));
  const check = (text: string): string | undefined =>
    taken.has(text.trim()) ? `${nameOf(parent)} already has a table or namespace with that name.` : undefined;
  const prompt = `The name of the ${noun} in ${nameOf(parent)}`;
  return (await ask({ title, prompt, key: "name", value, check })).trim();
}

/** The address of the namespace for a new table, or undefined for a folder on this machine. */
async function pickParent(
  { connections }: Services,
  title: string,
  namespace: string | undefined,
): Promise<string | undefined> {
  if (namespace !== undefined) {
    const address = await locateNamespace(connections, namespace);
    // The view's title button passes the focused row. That may be a catalog's root, which cannot hold tables.
    const isRoot = (await connections.usable()).some(
      (entry) => entry.address === address && isCatalog(entry),
    );
    return isRoot ? pickNamespaceIn(connections, title, address, false) : address;
  }
  const usable = await connections.usable();
  if (usable.length === 0) return undefined;
  const choices = [
    { value: undefined, label: "In a Folder…", icon: "folder" },
    ...usable.map(connectionChoice),
  ];
  const parent = await pick({ title, prompt: "Choose where to create the table", choices });
  return parent && pickNamespaceIn(connections, title, parent.address, !isCatalog(parent));
}

export interface NewTableArguments extends NamespaceArguments {
  /** An absolute path, or an `s3://` URL. In a connection, give `namespace` and `name` instead. */
  readonly location?: string;
  readonly name?: string;
  readonly format?: FormatName;
}

export async function newTableLocation(
  services: Services,
  title: string,
  { location, namespace, name }: NewTableArguments,
  suggestion?: string,
): Promise<string> {
  if (location !== undefined) return location;
  const parent = await pickParent(services, title, namespace);
  if (parent !== undefined)
    return addressIn(parent, name ?? (await askNameIn(services, title, parent, "table", suggestion)));
  const neighbours = services.tables.found().map((table) => path.dirname(table.location));
  return askNewFolder(title, [...workspaceFolders(), ...neighbours], "table", name ?? suggestion);
}

/** Only Iceberg tables are created in a catalog, and only Delta ones in a store without a catalog. */
async function onlyFormatAt({ connections }: Services, location: string): Promise<FormatName | undefined> {
  if (!isRemote(location)) return undefined;
  const connection = await connections.find(pathOfAddress(location)?.[0] ?? "");
  return connection !== undefined && isCatalog(connection) ? "iceberg" : "delta";
}

/** The format that is given, or the only one that can be made there. Otherwise it asks, if it may. */
export async function newTableFormat(
  services: Services,
  title: string,
  location: string,
  given: FormatName | undefined,
  mayAsk: boolean,
): Promise<FormatName> {
  const names = Object.keys(FORMATS) as FormatName[];
  const choices = names.map((value) => ({ value, label: FORMATS[value].title }));
  const format =
    given ??
    (await onlyFormatAt(services, location)) ??
    (mayAsk ? await pick({ title, prompt: "Choose the table's format", choices }) : DEFAULT_FORMAT);
  if (names.includes(format)) return format;
  throw invalid(`There is no table format called ${format}.`, `Give ${names.join(" or ")}.`);
}
