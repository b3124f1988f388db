// Commands that add tables to the list, or take them off it.
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import {
  demoRequest,
  describeRequest,
  discoverRequest,
  type FormatName,
  type TableEntry,
} from "../../server/protocol";
import { refused } from "../failure";
import { DEFAULT_FORMAT, FORMATS } from "../formats";
import { ask, browse, pick } from "../prompts/ask";
import { syntaxProblem } from "../prompts/sql";
import { locateTable } from "../prompts/table";
import { ensureAllowed, trustRefusal } from "../tables/refusals";
import type { Command, ReviewArguments, Services, TableArguments } from "./command";
import { runStatement } from "./statement";

/** A bare name and then a parenthesis, at the start of an item in a list. */
const CALLS_FUNCTION = /(^|,)\s*\w+\s*\(/;

interface LocationArguments {
  /** An absolute path. */
  readonly location?: string;
}

export const openTable: Command<LocationArguments> = async (services, { location }) => {
  const { server } = services;
  const title = "Open Table";
  // On Linux and Windows, one dialog cannot choose both files and folders.
  location ??= await browse(
    title,
    await pick<"folder" | "file">({
      title,
      prompt: "Choose what to open",
      choices: [
        { value: "folder", label: "Folder…", description: "a table, or a warehouse of them", icon: "folder" },
        {
          value: "file",
          label: "Metadata File…",
          description: "one Iceberg version, read-only",
          icon: "json",
        },
      ],
    }),
  );
  const isFolder = statSync(location, { throwIfNoEntry: false })?.isDirectory() === true;
  const found = isFolder ? await server.request(discoverRequest, { folders: [location] }) : [];
  return list(
    services,
    found.length > 0 ? found : [await server.request(describeRequest, { table: location })],
  );
};

export const removeTable: Command<TableArguments> = async ({ tables }, { table }) => {
  const location =
    table === undefined
      ? await pick({
          title: "Remove Table from List",
          prompt: "Choose a table. Its files stay as they are",
          choices: tables
            .opened()
            .map((entry) => ({ value: entry.location, label: entry.name, description: entry.location })),
          whenEmpty: "No table has been opened from outside the workspace.",
        })
      : await locateTable(tables, table);
  if (!tables.opened().some((entry) => entry.location === location)) {
    throw refused("invalid", {
      message: `${location} was not added with Open Table.`,
      remedy: "A table in the workspace is listed for as long as it is there.",
    });
  }
  await tables.remove(location);
  return { kind: "removed", table: location };
};

export const createDemoWarehouse: Command<LocationArguments> = async (services, { location }) => {
  ensureAllowed(trustRefusal());
  location ??= await askNewFolder("Create Demo Warehouse", workspaceFolders(), "warehouse", "demo-warehouse");
  const params = { folder: location };
  return list(
    services,
    await services.server.requestWithProgress("Creating the demo warehouse", demoRequest, params),
  );
};

interface CreateArguments extends LocationArguments, ReviewArguments {
  readonly format?: FormatName;
  /** As between the parentheses of CREATE TABLE, and of its PARTITIONED BY. */
  readonly columns?: string;
  readonly partitionedBy?: string;
}

export const createTable: Command<CreateArguments> = async (services, args) => {
  const { server, tables } = services;
  ensureAllowed(trustRefusal());
  const title = "Create Table";
  const neighbours = tables.found().map((table) => path.dirname(table.location));
  const location =
    args.location ?? (await askNewFolder(title, [...workspaceFolders(), ...neighbours], "table"));
  const format = args.format ?? (args.columns === undefined ? await pickFormat(title) : DEFAULT_FORMAT);
  if (!Object.hasOwn(FORMATS, format)) {
    throw refused("invalid", {
      message: `There is no table format called ${format}.`,
      remedy: `Give ${Object.keys(FORMATS).join(" or ")}.`,
    });
  }
  const columns =
    args.columns ??
    (await ask({
      title,
      prompt: "The columns, as SQL writes them",
      example: "id BIGINT NOT NULL, event_ts TIMESTAMP, amount DECIMAL(12, 2)",
      check: (text) => syntaxProblem(server, createStatement(format, text)),
    }));
  let { partitionedBy } = args;
  if (args.columns === undefined) {
    const { hasTransforms, title: formatTitle } = FORMATS[format];
    partitionedBy ??= await ask({
      title,
      prompt: `The ${hasTransforms ? "partitioning" : "partition columns"}. Leave it empty to have none`,
      example: hasTransforms ? "day(event_ts), bucket(16, id)" : "country, city",
      mayBeEmpty: true,
      check: (text) =>
        !hasTransforms && CALLS_FUNCTION.test(text)
          ? `${formatTitle} partitions by plain columns only.`
          : syntaxProblem(server, createStatement(format, columns, text)),
    });
  }
  const table = { location, name: path.basename(location), format };
  const result = await runStatement(services, table, createStatement(format, columns, partitionedBy), args);
  if (result.kind === "committed") await list(services, [await tables.describe(location)]);
  return result;
};

function pickFormat(title: string): Promise<FormatName> {
  const names = Object.keys(FORMATS) as FormatName[];
  const choices = names.map((value) => ({ value, label: FORMATS[value].title }));
  return pick({ title, prompt: "Choose the table's format", choices });
}

function createStatement(format: FormatName, columns: string, partitionedBy = ""): string {
  return `CREATE TABLE t (${columns}) USING ${format}${partitionedBy.trim() === "" ? "" : ` PARTITIONED BY (${partitionedBy})`}`;
}

async function list(
  { tables, tree }: Services,
  added: readonly TableEntry[],
): Promise<{ kind: "listed"; tables: readonly TableEntry[] }> {
  await tables.add(added);
  const locations = new Set(added.map(({ location }) => location));
  const listed = (await tables.entries()).filter(({ location }) => locations.has(location));
  if (listed[0] !== undefined) await tree.reveal(listed[0]);
  return { kind: "listed", tables: listed };
}

function workspaceFolders(): readonly string[] {
  return vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [homedir()];
}

async function askNewFolder(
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
