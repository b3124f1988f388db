// Commands that only look.
import * as vscode from "vscode";
import type { DocumentRef, VersionSelector } from "../../server/protocol";
import { refused } from "../base/failure";
import { copyTextOf } from "../views/tree-nodes";
import type { Command, TableArguments } from "./command";
import { targetTable } from "./target";

export const viewRows: Command<
  TableArguments & { readonly at?: VersionSelector; readonly filter?: string }
> = async (services, args) => {
  const { name, location } = await targetTable(services, "View Rows", args);
  services.tabs.show(name, { table: location, at: args.at, filter: args.filter });
  return { kind: "shown", table: location };
};

export const showHistory: Command<TableArguments> = async (services, args) => {
  const { name, location } = await targetTable(services, "Show History", args);
  services.tabs.show(name, { table: location, panel: "history" });
  return { kind: "shown", table: location };
};

export const showStorage: Command<TableArguments> = async (services, args) => {
  const { name, location } = await targetTable(services, "Show Storage", args);
  services.tabs.show(name, { table: location, panel: "storage" });
  return { kind: "shown", table: location };
};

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
