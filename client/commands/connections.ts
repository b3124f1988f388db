// Commands on connections themselves. Those on their namespaces and tables are in catalog.ts.
import * as vscode from "vscode";
import {
  SETTINGS_FILE,
  type ConnectionEntry,
  type ConnectionSettings,
  type Secrets,
  connectionFormsRequest,
} from "../../server/protocol";
import { changesToSave } from "../connections/changes";
import {
  askTopic,
  askWhatToChange,
  test,
  testOrRevise,
  type Draft,
  type FinalDraft,
} from "../connections/draft";
import type { ConnectionList } from "../tables/connection-list";
import { cancelled, invalid, notFound } from "../base/failure";
import { ask, pick } from "../prompts/ask";
import { pickConnection } from "../prompts/connection";
import { ensureAllowed, trustRefusal } from "../tables/refusals";
import { showDone, notify } from "../views/notices";
import type { Command, Services } from "./command";

type Scope = "user" | "workspace";

interface ConnectionArguments {
  /** A name from the Tables view. */
  readonly connection?: string;
}

interface SettingsArguments {
  /** As in lakescope.json. In an edit, only those that change, with null to remove one. */
  readonly settings?: Partial<ConnectionSettings>;
  readonly secrets?: Secrets;
  /** False saves what was given without trying it. */
  readonly test?: boolean;
}

async function targetConnection(
  { connections }: Services,
  title: string,
  { connection }: ConnectionArguments,
  suits?: (entry: ConnectionEntry) => boolean,
): Promise<ConnectionEntry> {
  ensureAllowed(trustRefusal());
  return connections.named(connection ?? (await pickConnection(connections, title, suits)).name);
}

async function nameProblem(connections: ConnectionList, name: string): Promise<string | undefined> {
  if (!/^[A-Za-z_][\w-]*$/.test(name))
    return "A name starts with a letter, and has only letters, digits, underscores and hyphens.";
  return (await connections.find(name)) && `There is a connection named ${name} already.`;
}

function pickScope(title: string): Promise<Scope> | Scope {
  if (vscode.workspace.workspaceFolders === undefined) return "user";
  return pick<Scope>({
    title,
    prompt: "Choose where to keep it. Secrets are never written to either",
    choices: [
      { value: "user", label: "My Settings", description: "for every workspace", icon: "account" },
      { value: "workspace", label: "This Workspace", description: `in its ${SETTINGS_FILE}`, icon: "folder" },
    ],
  });
}

async function askConnection(
  { server, connections }: Services,
  title: string,
  given?: string,
): Promise<FinalDraft> {
  const choices = (await server.request(connectionFormsRequest, {})).map((value) => ({ ...value, value }));
  const { type, kind, topics } = await pick({ title, prompt: "Choose what to connect to", choices });
  const prompt = "A name for it. Statements write its tables as name.namespace.table";
  const check = (text: string): Promise<string | undefined> => nameProblem(connections, text.trim());
  const name = given ?? (await ask({ title, prompt, example: "prod", check })).trim();
  const form = { server, title: `${title}: ${name}`, kind };
  let draft: Draft = { name, settings: { type }, secrets: {} };
  for (const { label, isExtra } of topics) if (isExtra !== true) draft = await askTopic(form, draft, label);
  return testOrRevise(form, draft);
}

async function testUnlessSkipped(
  { server }: Services,
  draft: Draft,
  args: SettingsArguments,
): Promise<FinalDraft> {
  return args.test === false ? draft : { ...draft, summary: await test(server, draft) };
}

export const addConnection: Command<
  SettingsArguments & { readonly name?: string; readonly scope?: Scope }
> = async (services, args) => {
  const { connections, tree } = services;
  ensureAllowed(trustRefusal());
  const title = "Add Connection";
  await connections.reload();
  const problem = (args.name ?? args.settings) ? await nameProblem(connections, args.name ?? "") : undefined;
  if (problem !== undefined) throw invalid(problem, "Give another name.");
  const given = {
    name: args.name ?? "",
    settings: { type: "", ...args.settings },
    secrets: args.secrets ?? {},
  };
  const { name, settings, secrets, summary } = await (args.settings === undefined
    ? askConnection(services, title, args.name)
    : testUnlessSkipped(services, given, args));
  const scope = args.scope ?? (args.settings === undefined ? await pickScope(`${title}: ${name}`) : "user");
  await connections.edit({ name, scope, changes: { ...settings } }, secrets);
  const connection = await connections.named(name);
  showDone(`Added ${name}. ${summary ?? ""}`);
  await tree.revealNamespace(connection.address);
  return { kind: "saved", connection, summary };
};

function askEdit(
  { server }: Services,
  { name, kind, origin }: ConnectionEntry,
  draft: Draft,
): Promise<FinalDraft> {
  const form = { server, title: `Edit Connection: ${name}`, kind };
  // PyIceberg's configuration decides the rest of such a connection.
  return origin === "pyiceberg" ? askTopic(form, draft, "Spark") : askWhatToChange(form, draft);
}

export const editConnection: Command<ConnectionArguments & SettingsArguments> = async (services, args) => {
  const entry = await targetConnection(services, "Edit Connection", args);
  const { name, settings: before } = entry;
  if (before === undefined) return openConnectionSettings(services, { connection: name });
  const merged = Object.entries<unknown>({ ...before, ...args.settings }).map(([key, value]) => [
    key,
    value ?? undefined,
  ]);
  const draft = {
    name,
    settings: Object.fromEntries(merged) as ConnectionSettings,
    secrets: args.secrets ?? {},
  };
  const { settings, secrets, summary } = await ((args.settings ?? args.secrets)
    ? testUnlessSkipped(services, draft, entry.origin === "pyiceberg" ? { test: false } : args)
    : askEdit(services, entry, draft));
  await services.connections.amend(name, changesToSave(before, settings, args.settings), secrets);
  const connection = await services.connections.named(name);
  showDone(
    `Saved ${name}${entry.isWritable && !connection.isWritable ? ", which is now read-only" : ""}. ${summary ?? ""}`,
  );
  return { kind: "saved", connection, summary };
};

export const openConnectionSettings: Command<ConnectionArguments> = async (services, args) => {
  const { name, origin, file, settingsFile } = await targetConnection(
    services,
    "Open Connection Settings",
    args,
  );
  const source = origin === "found" ? undefined : (file ?? settingsFile);
  if (source === undefined) {
    const from =
      origin === "found"
        ? `was found in ${file ?? "the workspace"}`
        : "comes from PYICEBERG_CATALOG__ variables";
    throw notFound(`${name} ${from}, and has no settings file.`, "Test Connection says what it reaches.");
  }
  await vscode.window.showTextDocument(vscode.Uri.file(source));
  return { kind: "shown" };
};

export const testConnection: Command<ConnectionArguments> = async (services, args) => {
  const { name } = await targetConnection(services, "Test Connection", args);
  const summary = await test(services.server, { name });
  services.connections.relist();
  notify("info", `Tested ${name}. ${summary}`);
  return { kind: "tested", summary };
};

export const removeConnection: Command<ConnectionArguments & { readonly confirm?: boolean }> = async (
  services,
  args,
) => {
  const isListed = (entry: ConnectionEntry): boolean => entry.settingsFile !== undefined;
  const { name, settingsFile } = await targetConnection(services, "Remove Connection", args, isListed);
  if (args.confirm !== false && settingsFile !== undefined) {
    const detail = `It is taken out of ${settingsFile}, and its secrets are forgotten. Its tables stay as they are.`;
    const question = `Remove the connection ${name}?`;
    if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Remove")))
      throw cancelled();
  }
  await services.connections.edit({ name });
  return { kind: "removed", connection: name };
};

function markCommand(title: string, writable: boolean): Command<ConnectionArguments> {
  return async (services, args) => {
    const suits = (entry: ConnectionEntry): boolean => !entry.problem && entry.isWritable !== writable;
    const { name } = await targetConnection(services, title, args, suits);
    await services.connections.amend(name, { writable });
    showDone(
      writable ? `${name} is writable. Each change still shows its preview.` : `${name} is read-only.`,
    );
    return { kind: "saved", connection: await services.connections.named(name) };
  };
}

export const markWritable = markCommand("Mark Writable", true);
export const markReadOnly = markCommand("Mark Read-Only", false);
