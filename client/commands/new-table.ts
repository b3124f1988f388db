// What the commands that make a table ask, and how they show it afterwards.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import type { FormatName, TableEntry } from "../../server/protocol";
import { refused } from "../failure";
import { FORMATS } from "../formats";
import { ask, browse, pick } from "../prompts/ask";
import type { Services } from "./command";

export function ensureFormat(format: FormatName): void {
  if (!Object.hasOwn(FORMATS, format)) {
    throw refused("invalid", {
      message: `There is no table format called ${format}.`,
      remedy: `Give ${Object.keys(FORMATS).join(" or ")}.`,
    });
  }
}

export function pickFormat(title: string): Promise<FormatName> {
  const names = Object.keys(FORMATS) as FormatName[];
  const choices = names.map((value) => ({ value, label: FORMATS[value].title }));
  return pick({ title, prompt: "Choose the table's format", choices });
}

export async function list(
  { tables, tree }: Services,
  added: readonly TableEntry[],
): Promise<{ kind: "listed"; tables: readonly TableEntry[] }> {
  await tables.add(added);
  const locations = new Set(added.map(({ location }) => location));
  const listed = (await tables.entries()).filter(({ location }) => locations.has(location));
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
    value,
    check: (text) => (existsSync(path.join(parent, text.trim())) ? "That folder exists already." : undefined),
  });
  return path.join(parent, name.trim());
}

export function askTableFolder({ tables }: Services, title: string, name?: string): Promise<string> {
  const neighbours = tables.found().map((table) => path.dirname(table.location));
  return askNewFolder(title, [...workspaceFolders(), ...neighbours], "table", name);
}
