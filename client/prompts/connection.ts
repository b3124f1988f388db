// Prompts for a connection, and for a namespace or table in one. Only the levels that the user enters are listed.
import * as vscode from "vscode";
import {
  addressOf,
  pathOfAddress,
  type ConnectionEntry,
  type Contents,
  withoutMarkup,
} from "../../server/protocol";
import type { ConnectionList } from "../tables/connection-list";
import { ownName } from "../tables/paths";
import { pick, type Choice } from "./ask";

export function connectionChoice(entry: ConnectionEntry): Choice<ConnectionEntry> {
  return { value: entry, label: entry.name, description: entry.target, icon: "plug" };
}

export async function pickConnection(
  connections: ConnectionList,
  title: string,
  appliesTo: (entry: ConnectionEntry) => boolean = () => true,
): Promise<ConnectionEntry> {
  const entries = await connections.entries();
  return pick({
    title,
    prompt: "Choose a connection",
    choices: entries.filter(appliesTo).map(connectionChoice),
    whenEmpty:
      entries.length === 0 ? "There are no connections." : `${title} applies to none of the connections.`,
  });
}

export function isCatalog(entry: ConnectionEntry): boolean {
  return entry.isCatalog === true;
}

/** The address that an argument means. It may be one already, or a dotted name that starts with a connection's. */
export async function addressNamed(connections: ConnectionList, given: string): Promise<string | undefined> {
  const parts = [...given.matchAll(/`([^`]+)`|"([^"]+)"|([^.]+)/g)].map(([all, a, b]) => a ?? b ?? all);
  const [first = "", ...inner] = pathOfAddress(given) ?? parts;
  const connection = await connections.find(first);
  return connection && addressOf([connection.name, ...inner]);
}

function listContents(connections: ConnectionList, address: string): Thenable<Contents> {
  const progress = {
    location: vscode.ProgressLocation.Window,
    title: withoutMarkup(`Listing ${ownName(address)}`),
  };
  return vscode.window.withProgress(progress, () => connections.contents(address));
}

type ChildChoice = Choice<{ readonly location: string; readonly isFinal?: boolean }>;

function childChoices(children: Contents["namespaces"], icon: string, isFinal?: boolean): ChildChoice[] {
  return children.map(({ name, location }) => ({ value: { location, isFinal }, label: name, icon }));
}

export async function pickTableIn(
  connections: ConnectionList,
  title: string,
  address: string,
): Promise<string> {
  const { namespaces, tables } = await listContents(connections, address);
  const { location, isFinal } = await pick({
    title,
    prompt: `Choose in ${ownName(address)}`,
    choices: [...childChoices(namespaces, "symbol-namespace"), ...childChoices(tables, "table", true)],
    whenEmpty: `${ownName(address)} holds no tables.`,
  });
  return isFinal === true ? location : pickTableIn(connections, title, location);
}

/** `includesSelf` also offers `address` itself. */
export async function pickNamespaceIn(
  connections: ConnectionList,
  title: string,
  address: string,
  includesSelf: boolean,
): Promise<string> {
  const { namespaces } = await listContents(connections, address);
  if (includesSelf && namespaces.length === 0) return address;
  const here = {
    value: { location: address, isFinal: true },
    label: `${ownName(address)} itself`,
    icon: "check",
  };
  const { location, isFinal } = await pick<ChildChoice["value"]>({
    title,
    prompt: "Choose a namespace",
    choices: [...(includesSelf ? [here] : []), ...childChoices(namespaces, "symbol-namespace")],
    whenEmpty: `${ownName(address)} has no namespace yet.`,
  });
  return isFinal === true ? location : pickNamespaceIn(connections, title, location, true);
}
