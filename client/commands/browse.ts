// Commands that show or copy something, and change no table.
import * as vscode from "vscode";
import path from "node:path";
import {
  type DocumentRef,
  fileRequest,
  VIEW_SCHEME,
  comparisonRequest,
  type ViewParams,
} from "../../server/protocol";
import { invalid } from "../base/failure";
import { browse } from "../prompts/ask";
import { pickPastVersion } from "../prompts/version";
import { FILE_EDITOR } from "../views/file-editor";
import { copyTextOf } from "../views/tree-nodes";
import type { TableView } from "../views/messages";
import type { Command, Services, TableArguments } from "./command";
import { targetTable } from "./target";

async function showTab(
  services: Services,
  title: string,
  args: TableArguments,
  view: Omit<TableView, "table">,
): Promise<{ kind: "shown"; table: string }> {
  const { name, location } = await targetTable(services, title, args);
  services.tabs.show(name, { ...view, table: location });
  return { kind: "shown", table: location };
}

export const viewRows: Command<TableArguments & Pick<TableView, "at" | "filter">> = (services, args) =>
  showTab(services, "View Rows", args, { at: args.at, filter: args.filter });

export const showProfile: Command<TableArguments> = (services, args) =>
  showTab(services, "Profile Columns", args, { panel: "profile" });

export const timeTravel: Command<TableArguments & Pick<TableView, "at">> = async (services, args) => {
  const table = await targetTable(services, "Time Travel", args);
  const at = args.at ?? (await pickPastVersion(services.server, table, `Time Travel: ${table.name}`));
  return viewRows(services, { table: table.location, at });
};

export const showHistory: Command<TableArguments> = (services, args) =>
  showTab(services, "Show History", args, { panel: "history" });

export const showStorage: Command<TableArguments> = (services, args) =>
  showTab(services, "Show Storage", args, { panel: "storage" });

export const openDocument: Command<TableArguments & { readonly document?: DocumentRef }> = async (
  services,
  args,
) => {
  if (args.document === undefined) {
    throw invalid("No file was given.", "Choose one in the Tables view.");
  }
  const table = await targetTable(services, "Open File", args);
  return { kind: "shown", uri: (await services.documents.open(table, args.document)).toString() };
};

/** The server normalizes any other form of location, and refuses those that it cannot reach. */
async function uriOf({ server }: Services, given: string): Promise<vscode.Uri> {
  if (path.isAbsolute(given)) return vscode.Uri.file(given);
  const { location } = await server.request(fileRequest, { location: given });
  // An object's key is not percent-encoded, so `Uri.parse` would misread it.
  const [, scheme, authority, key] = /^([^:/]{2,}):\/\/([^/]+)(.*)$/s.exec(location) ?? [];
  return scheme === undefined ? vscode.Uri.file(location) : vscode.Uri.from({ scheme, authority, path: key });
}

/** An unreadable file still opens: its tab shows the error, and then the content once the file is fixed. */
export const openDataFile: Command<vscode.Uri | { readonly location?: string }> = async (services, args) => {
  const uri =
    args instanceof vscode.Uri
      ? args
      : await uriOf(services, args.location ?? (await browse("Open Data File", "file")));
  await vscode.commands.executeCommand("vscode.openWith", uri, FILE_EDITOR);
  return { kind: "shown" };
};

interface Compared {
  readonly location: string;
  readonly table?: string;
}

function fileAt(uri: vscode.Uri | undefined): Compared {
  if (uri?.scheme === VIEW_SCHEME) return JSON.parse(uri.query) as ViewParams;
  if (uri?.scheme === "file") return { location: uri.fsPath };
  throw invalid("No file of a table is open.", "Open an Iceberg metadata file, or a commit in a Delta log.");
}

/** The button in an editor's title passes that editor's URI, which need not be the active one's. */
export const compareWithPrevious: Command<vscode.Uri | Partial<Compared>> = async (
  { server, documents },
  args,
) => {
  const { location, table } =
    args instanceof vscode.Uri
      ? fileAt(args)
      : args.location === undefined
        ? fileAt(vscode.window.activeTextEditor?.document.uri)
        : { ...args, location: args.location };
  const { before, after, title } = await server.request(comparisonRequest, { location, table });
  await documents.compare(before, after, title);
  return { kind: "shown" };
};

export const copy: Command<{ readonly text?: string }> = async ({ tree: { selected } }, args) => {
  const text = args.text ?? (selected && copyTextOf(selected));
  if (text === undefined) return { kind: "cancelled" };
  await vscode.env.clipboard.writeText(text);
  return { kind: "copied", text };
};

export const refresh: Command<unknown> = async ({ tables, connections }) => {
  const rechecking = tables.recheckFiles();
  await Promise.all([tables.rediscover(), connections.reload()]);
  // This redraws the tree, which must not wait for a catalog that has stopped answering.
  connections.relist();
  await rechecking;
  return { kind: "listed", tables: await tables.entries() };
};
