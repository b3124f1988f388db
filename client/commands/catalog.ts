// Commands that change what a catalog lists. None of them writes or deletes a file.
import { addressOf, pathOfAddress } from "../../server/protocol";
import { invalid } from "../base/failure";
import { ask } from "../prompts/ask";
import { isCatalog, pickConnection, pickNamespaceIn, pickTableIn } from "../prompts/connection";
import { fileProblem } from "../prompts/source";
import { locateTable } from "../prompts/table";
import { addressIn, entryAt, nameOf } from "../tables/paths";
import { ensureAllowed, trustRefusal } from "../tables/refusals";
import type { Command, NamespaceArguments, ReviewArguments, Services, TableArguments } from "./command";
import { askNameIn, locateNamespace } from "./new-table";
import { runOperation } from "./operation";

type NameArguments = NamespaceArguments & ReviewArguments & { readonly name?: string };

async function targetNamespace(
  { connections }: Services,
  title: string,
  { namespace }: NamespaceArguments,
  allowsRoot = false,
): Promise<string> {
  ensureAllowed(trustRefusal());
  if (namespace !== undefined) return locateNamespace(connections, namespace);
  const { address } = await pickConnection(connections, title, isCatalog);
  return pickNamespaceIn(connections, title, address, allowsRoot);
}

/** The table is not opened, since one whose metadata is lost must still be droppable. */
async function targetAddress(services: Services, title: string, { table }: TableArguments): Promise<string> {
  const { connections } = services;
  ensureAllowed(trustRefusal());
  if (table === undefined)
    return pickTableIn(connections, title, (await pickConnection(connections, title, isCatalog)).address);
  const location = await locateTable(services, table);
  if (pathOfAddress(location) !== undefined) return location;
  throw invalid(`${table} is not a table's name in a catalog.`, "Write it as connection.namespace.table.");
}

export const createNamespace: Command<NameArguments> = async (services, args) => {
  const title = "Create Namespace";
  const parent = await targetNamespace(services, title, args, true);
  const address = addressIn(parent, args.name ?? (await askNameIn(services, title, parent, "namespace")));
  const result = await runOperation(services, entryAt(address), { kind: "create-namespace" }, args);
  if (result.kind === "committed") await services.tree.revealNamespace(address);
  return result;
};

export const dropNamespace: Command<NamespaceArguments & ReviewArguments> = async (services, args) => {
  const address = await targetNamespace(services, "Drop Namespace", args);
  return runOperation(services, entryAt(address), { kind: "drop-namespace" }, args);
};

export const registerTable: Command<NameArguments & { readonly metadataFile?: string }> = async (
  services,
  args,
) => {
  const title = "Register Table";
  const parent = await targetNamespace(services, title, args);
  const prompt = "The table's newest metadata file, as an s3:// URL or an absolute path";
  const example = "s3://bucket/orders/metadata/00042-….metadata.json";
  const metadataFile =
    args.metadataFile ?? (await ask({ title, prompt, example, check: fileProblem })).trim();
  const folder = /([^/\\]+)[/\\]metadata[/\\][^/\\]+$/.exec(metadataFile)?.[1];
  const location = addressIn(
    parent,
    args.name ?? (await askNameIn(services, title, parent, "table", folder)),
  );
  const table = entryAt(location);
  const result = await runOperation(services, table, { kind: "register-table", metadataFile }, args);
  if (result.kind === "committed") await services.tree.reveal(table);
  return result;
};

export const renameTable: Command<TableArguments & NameArguments> = async (services, args) => {
  const { connections } = services;
  const title = "Rename Table";
  const location = await targetAddress(services, title, args);
  const path = pathOfAddress(location) ?? [];
  const parent =
    args.namespace === undefined
      ? addressOf(path.slice(0, -1))
      : await locateNamespace(connections, args.namespace);
  const [connection = "", ...namespace] = pathOfAddress(parent) ?? [];
  if (connection !== path[0]) {
    throw invalid(
      "A rename cannot move a table to another connection.",
      "Drop it from this one, and then register it in the other.",
    );
  }
  const name =
    args.name ?? (await askNameIn(services, `${title}: ${nameOf(location)}`, parent, "table", path.at(-1)));
  const to = [connection, ...namespace, name];
  return runOperation(services, entryAt(location), { kind: "rename-table", to }, args);
};

export const dropTable: Command<TableArguments & ReviewArguments> = async (services, args) => {
  const location = await targetAddress(services, "Drop Table", args);
  return runOperation(services, entryAt(location), { kind: "drop-table" }, args);
};
