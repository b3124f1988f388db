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
  secretsOf,
  settleSecrets,
  test,
  testOrRevise,
  type Draft,
  type FinalDraft,
  type Form,
} from "../connections/draft";
import type { ConnectionList } from "../tables/connection-list";
import { cancelled, failureOf, invalid, notFound, refused } from "../base/failure";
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

interface AddArguments extends SettingsArguments {
  readonly name?: string;
  readonly scope?: Scope;
  /** A bucket or prefix that the questions start from. */
  readonly url?: string;
}

interface EditArguments extends ConnectionArguments, SettingsArguments {
  /** After a change of address, true sends the stored secrets to the new one, and false forgets them. */
  readonly keepSecrets?: boolean;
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
  { name: given, url }: AddArguments,
): Promise<FinalDraft> {
  const choices = (await server.request(connectionFormsRequest, {})).map((value) => ({ ...value, value }));
  const { type, kind, topics } =
    choices.find(({ schemes = [] }) => schemes.some((scheme) => url?.startsWith(`${scheme}://`))) ??
    (await pick({ title, prompt: "Choose what to connect to", choices }));
  const prompt = "A name for it. Statements write its tables as name.namespace.table";
  const check = (text: string): Promise<string | undefined> => nameProblem(connections, text.trim());
  const value = url?.split("/")[2]?.replace(/\W/g, "_").replace(/^\d/, "_$&");
  const name = given ?? (await ask({ title, prompt, value, example: "prod", check })).trim();
  const form = { server, connections, title: `${title}: ${name}`, kind };
  let draft: Draft = { name, settings: { type, ...(url && { uri: url }) }, secrets: {} };
  for (const { label, isExtra } of topics) if (isExtra !== true) draft = await askTopic(form, draft, label);
  return testOrRevise(form, draft);
}

async function testUnlessSkipped(
  { server }: Services,
  draft: Draft,
  args: SettingsArguments,
): Promise<FinalDraft> {
  if (args.test === false) return draft;
  try {
    return { ...draft, summary: await test(server, draft) };
  } catch (error) {
    // Its button would act on the saved connection, and not on these settings.
    const failure = failureOf(error);
    throw refused(failure.code, { ...failure, action: undefined });
  }
}

export const addConnection: Command<AddArguments> = async (services, args) => {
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
    ? askConnection(services, title, args)
    : testUnlessSkipped(services, given, args));
  const scope = args.scope ?? (args.settings === undefined ? await pickScope(`${title}: ${name}`) : "user");
  await connections.edit({ name, scope, changes: { ...settings } }, secrets);
  const connection = await connections.named(name);
  showDone(`Added ${name}. ${summary ?? ""}`);
  await tree.revealNamespace(connection.address);
  return { kind: "saved", connection, summary };
};

async function askEdit(form: Form, { origin, problem }: ConnectionEntry, draft: Draft): Promise<FinalDraft> {
  // With a problem, its address was changed by hand, and only its secrets are in question.
  if (origin !== "pyiceberg") return problem ? testOrRevise(form, draft) : askWhatToChange(form, draft);
  // PyIceberg's configuration decides the rest of such a connection.
  return settleSecrets(form, problem ? draft : await askTopic(form, draft, "Spark"));
}

async function editedDraft(
  services: Services,
  entry: ConnectionEntry,
  args: EditArguments,
): Promise<FinalDraft> {
  const { name, kind, origin } = entry;
  const merged = Object.entries<unknown>({ ...entry.settings, ...args.settings });
  const settings = Object.fromEntries(
    merged.map(([key, value]) => [key, value ?? undefined]),
  ) as ConnectionSettings;
  const draft = { name, settings, secrets: args.secrets ?? {} };
  const stored = Object.keys(entry.secretStatus?.keys ?? {});
  const form = { ...services, title: `Edit Connection: ${name}`, kind, stored };
  if ((args.settings ?? args.secrets ?? args.keepSecrets) === undefined) return askEdit(form, entry, draft);
  const settled = args.keepSecrets === undefined ? draft : await settleSecrets(form, draft, args.keepSecrets);
  // Settings that cannot be read as they stand are known only to the server, which checks them as it saves.
  const canTest = origin !== "pyiceberg" && entry.settings !== undefined;
  return testUnlessSkipped(services, settled, canTest ? args : { test: false });
}

export const editConnection: Command<EditArguments> = async (services, args) => {
  const entry = await targetConnection(services, "Edit Connection", args);
  const { name, settings: before } = entry;
  if ((before ?? args.settings) === undefined) return openConnectionSettings(services, { connection: name });
  const draft = await editedDraft(services, entry, args);
  const { settings, summary } = draft;
  const changes = before === undefined ? settings : changesToSave(before, settings, args.settings);
  await services.connections.amend(name, changes, secretsOf(draft));
  const connection = await services.connections.named(name);
  showDone(
    `Saved ${name}${entry.isWritable && !connection.isWritable ? ", which is now read-only" : ""}. ${summary ?? ""}`,
  );
  return { kind: "saved", connection, summary };
};

export const openConnectionSettings: Command<ConnectionArguments> = async (services, args) => {
  const {
    name,
    origin,
    file,
    line = 1,
    settingsFile,
  } = await targetConnection(services, "Open Connection Settings", args);
  const source = origin === "found" ? undefined : (file ?? settingsFile);
  if (source === undefined) {
    const from =
      origin === "found"
        ? `was found in ${file ?? "the workspace"}`
        : "comes from PYICEBERG_CATALOG__ variables";
    throw notFound(`${name} ${from}, and has no settings file.`, "Test Connection says what it reaches.");
  }
  await vscode.window.showTextDocument(vscode.Uri.file(source), {
    selection: new vscode.Range(line - 1, 0, line - 1, 0),
  });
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
