// Commands that show or copy something, and change no table.
import * as vscode from "vscode";
import type { DocumentRef } from "../../server/protocol";
import { refused } from "../base/failure";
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

export const showHistory: Command<TableArguments> = (services, args) =>
  showTab(services, "Show History", args, { panel: "history" });

export const showStorage: Command<TableArguments> = (services, args) =>
  showTab(services, "Show Storage", args, { panel: "storage" });

export const openDocument: Command<TableArguments & { readonly document?: DocumentRef }> = async (
  services,
  args,
) => {
  if (args.document === undefined) {
    throw refused("invalid", { message: "No file was given.", remedy: "Choose one in the Tables view." });
  }
  const table = await targetTable(services, "Open File", args);
  return { kind: "shown", uri: (await services.documents.open(table, args.document)).toString() };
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
