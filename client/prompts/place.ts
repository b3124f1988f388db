// Choosing in connections, one level at a time, so that nothing is listed that is not looked at.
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
  suits: (entry: ConnectionEntry) => boolean = () => true,
): Promise<ConnectionEntry> {
  const entries = await connections.entries();
  return pick({
    title,
    prompt: "Choose a connection",
    choices: entries.filter(suits).map(connectionChoice),
    whenEmpty: entries.length === 0 ? "There are no connections." : `${title} suits none of the connections.`,
  });
}

export function isCatalog({ settings }: ConnectionEntry): boolean {
  return settings !== undefined && settings.type !== "s3";
}

/** The address that an argument means. It may be one already, or a dotted name that starts with a connection's. */
export async function addressNamed(connections: ConnectionList, given: string): Promise<string | undefined> {
  const parts = [...given.matchAll(/`([^`]+)`|"([^"]+)"|([^.]+)/g)].map(([all, a, b]) => a ?? b ?? all);
  const [first = "", ...inner] = pathOfAddress(given) ?? parts;
  const connection = await connections.find(first);
  return connection && addressOf([connection.name, ...inner]);
}

function listed(connections: ConnectionList, address: string): Thenable<Contents> {
  const progress = {
    location: vscode.ProgressLocation.Window,
    title: withoutMarkup(`Listing ${ownName(address)}`),
  };
  return vscode.window.withProgress(progress, () => connections.contents(address));
}

type Step = Choice<{ readonly location: string; readonly isEnd?: boolean }>;

function stepsInto(places: Contents["namespaces"], icon: string, isEnd?: boolean): Step[] {
  return places.map(({ name, location }) => ({ value: { location, isEnd }, label: name, icon }));
}

export async function pickTableIn(
  connections: ConnectionList,
  title: string,
  address: string,
): Promise<string> {
  const { namespaces, tables } = await listed(connections, address);
  const { location, isEnd } = await pick({
    title,
    prompt: `Choose in ${ownName(address)}`,
    choices: [...stepsInto(namespaces, "symbol-namespace"), ...stepsInto(tables, "table", true)],
    whenEmpty: `${ownName(address)} holds no tables.`,
  });
  return isEnd === true ? location : pickTableIn(connections, title, location);
}

/** `mayStay` says whether the place that it starts from is an answer too. */
export async function pickNamespaceIn(
  connections: ConnectionList,
  title: string,
  address: string,
  mayStay: boolean,
): Promise<string> {
  const { namespaces } = await listed(connections, address);
  if (mayStay && namespaces.length === 0) return address;
  const here = {
    value: { location: address, isEnd: true },
    label: `${ownName(address)} itself`,
    icon: "check",
  };
  const { location, isEnd } = await pick<Step["value"]>({
    title,
    prompt: "Choose a namespace",
    choices: [...(mayStay ? [here] : []), ...stepsInto(namespaces, "symbol-namespace")],
    whenEmpty: `${ownName(address)} has no namespace yet.`,
  });
  return isEnd === true ? location : pickNamespaceIn(connections, title, location, true);
}
