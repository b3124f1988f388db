// Commands that add tables to the list, or take them off it.
import { statSync } from "node:fs";
import * as vscode from "vscode";
import { demoRequest, describeRequest, discoverRequest, type FormatName } from "../../server/protocol";
import { invalid } from "../base/failure";
import { FORMATS } from "../base/formats";
import { ask, browse, pick } from "../prompts/ask";
import { checkingChange } from "../prompts/sql";
import { locateTable } from "../prompts/table";
import { isRemote, nameOf } from "../tables/paths";
import { ensureAllowed, trustRefusal } from "../tables/refusals";
import type { Command, ReviewArguments, TableArguments } from "./command";
import {
  askNewFolder,
  addAndReveal,
  newTableLocation,
  workspaceFolders,
  type NewTableArguments,
  newTableFormat,
} from "./new-table";
import { runInScope } from "./statement";

/** A bare name and then a parenthesis, at the start of an item in a list. */
const CALLS_FUNCTION = /(^|,)\s*\w+\s*\(/;

const IN_TABLES_VIEW = { location: { viewId: "lakescope.tables" } };

interface LocationArguments {
  /** An absolute path, or to open a table, an `s3://` URL. */
  readonly location?: string;
}

async function askLocation(title: string): Promise<string> {
  // On Linux and Windows, one dialog cannot choose both files and folders.
  const kind = await pick<"folder" | "file" | "url">({
    title,
    prompt: "Choose what to open",
    choices: [
      { value: "folder", label: "Folder…", description: "a table, or a warehouse of them", icon: "folder" },
      { value: "file", label: "Metadata File…", description: "one Iceberg version, read-only", icon: "json" },
      { value: "url", label: "S3 URL…", description: "one table, by its s3:// address", icon: "cloud" },
    ],
  });
  if (kind !== "url") return browse(title, kind);
  const url = await ask({
    title,
    prompt:
      "The table's folder or metadata file. An S3 connection that holds it gives the credentials, or else AWS's settings do",
    example: "s3://bucket/warehouse/orders",
    check: (text) => (isRemote(text.trim()) ? undefined : "It must start with s3://"),
  });
  return url.trim();
}

export const openTable: Command<LocationArguments> = async (services, { location }) => {
  const { server } = services;
  location ??= await askLocation("Open Table");
  const isFolder =
    !isRemote(location) && statSync(location, { throwIfNoEntry: false })?.isDirectory() === true;
  const found = isFolder ? await server.request(discoverRequest, { folders: [location] }) : [];
  if (found.length > 0) return addAndReveal(services, found);
  const describing = server.request(describeRequest, { table: location });
  return addAndReveal(services, [await vscode.window.withProgress(IN_TABLES_VIEW, () => describing)]);
};

export const removeTable: Command<TableArguments> = async (services, { table }) => {
  const { tables } = services;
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
      : await locateTable(services, table);
  if (!tables.opened().some((entry) => entry.location === location)) {
    throw invalid(
      `${location} was not added with Open Table.`,
      "A table in the workspace is listed for as long as it is there.",
    );
  }
  await tables.remove(location);
  return { kind: "removed", table: location };
};

export const createDemoWarehouse: Command<LocationArguments> = async (services, { location }) => {
  ensureAllowed(trustRefusal());
  location ??= await askNewFolder("Create Demo Warehouse", workspaceFolders(), "warehouse", "demo-warehouse");
  const params = { folder: location };
  const tables = await services.server.requestWithProgress(
    "Creating the demo warehouse",
    demoRequest,
    params,
  );
  return addAndReveal(services, tables);
};

interface CreateArguments extends NewTableArguments, ReviewArguments {
  /** The SQL text inside the parentheses of CREATE TABLE and of PARTITIONED BY. */
  readonly columns?: string;
  readonly partitionedBy?: string;
}

export const createTable: Command<CreateArguments> = async (services, args) => {
  const { server, tables } = services;
  ensureAllowed(trustRefusal());
  const title = "Create Table";
  const location = await newTableLocation(services, title, args);
  const format = await newTableFormat(services, title, location, args.format, args.columns === undefined);
  const subject = { server, table: { location } };
  const columns =
    args.columns ??
    (await ask({
      title,
      prompt: "The columns, as SQL writes them",
      example: "id BIGINT NOT NULL, event_ts TIMESTAMP, amount DECIMAL(12, 2)",
      check: checkingChange(subject, (text) => createStatement(format, text)),
    }));
  let { partitionedBy } = args;
  if (args.columns === undefined) {
    const { hasTransforms, title: formatTitle } = FORMATS[format];
    partitionedBy ??= await ask({
      title,
      prompt: `The ${hasTransforms ? "partitioning" : "partition columns"}. Leave it empty to have none`,
      example: hasTransforms ? "day(event_ts), bucket(16, id)" : "country, city",
      mayBeEmpty: true,
      check: (text, token) =>
        !hasTransforms && CALLS_FUNCTION.test(text)
          ? `${formatTitle} partitions by plain columns only.`
          : checkingChange(subject, () => createStatement(format, columns, text))(text, token),
    });
  }
  const statement = createStatement(format, columns, partitionedBy);
  const result = await runInScope(services, `on ${nameOf(location)}`, { table: location }, statement, args);
  if (result.kind === "committed") await addAndReveal(services, [await tables.describe(location)]);
  return result;
};

function createStatement(format: FormatName, columns: string, partitionedBy = ""): string {
  return `CREATE TABLE t (${columns}) USING ${format}${partitionedBy.trim() === "" ? "" : ` PARTITIONED BY (${partitionedBy})`}`;
}
