// Commands that make a table from files, or a file from rows.
import path from "node:path";
import {
  type ExportParams,
  type Operation,
  type RowsParams,
  type TableEntry,
  countText,
  exportRequest,
  fileQuery,
} from "../../server/protocol";
import { askFileToWrite, pick } from "../prompts/ask";
import { ensureAbsolute, sourcePath } from "../prompts/source";
import { entryAt, isRemote, ownName } from "../tables/paths";
import { ensureAllowed, trustRefusal } from "../tables/refusals";
import { notify } from "../views/notices";
import type { Command, ReviewArguments, Services, TableArguments } from "./command";
import {
  type NewTableArguments,
  addAndReveal,
  newTableLocation,
  workspaceFolders,
  newTableFormat,
} from "./new-table";
import { runOperation } from "./operation";
import type { ChangeResult } from "./review";
import { targetLocation } from "./target";

const FILE_FORMATS = [
  { value: "csv", label: "CSV", description: "for spreadsheets" },
  { value: "jsonl", label: "JSON Lines", description: "an object on each line" },
  { value: "json", label: "JSON", description: "one array of objects" },
  { value: "parquet", label: "Parquet", description: "keeps the types" },
];

async function makeTable(
  services: Services,
  table: TableEntry,
  operation: Operation,
  args: ReviewArguments,
): Promise<ChangeResult> {
  const result = await runOperation(services, table, operation, args);
  if (result.kind === "committed")
    await addAndReveal(services, [await services.tables.describe(table.location)]);
  return result;
}

interface CreateArguments extends NewTableArguments, ReviewArguments {
  readonly source?: string;
}

export const createTableFromFile: Command<CreateArguments> = async (services, args) => {
  ensureAllowed(trustRefusal());
  const title = "Create Table from File";
  const source = await sourcePath(title, "file", args, args.source);
  const name = path.parse(source).name.replace(/[^\p{L}\p{N}_]+/gu, "_");
  const location = await newTableLocation(services, title, args, name);
  if (!isRemote(location)) ensureAbsolute(location);
  const format = await newTableFormat(services, title, location, args.format, args.location === undefined);
  const operation: Operation = { kind: "create-table", format, columns: [], source: fileQuery(source) };
  return makeTable(services, entryAt(location, format), operation, args);
};

export const convertToDelta: Command<ReviewArguments & { readonly location?: string }> = async (
  services,
  args,
) => {
  ensureAllowed(trustRefusal());
  const location = await sourcePath("Convert Parquet Folder to Delta", "folder", args, args.location);
  return makeTable(services, entryAt(location, "delta"), { kind: "convert-to-delta" }, args);
};

interface ExportArguments extends TableArguments, Pick<RowsParams, "at" | "filter" | "sort"> {
  readonly sql?: string;
  /** The file to write. */
  readonly location?: string;
  /** What the grid of a result or of a file shows. */
  readonly rows?: ExportParams["rows"];
}

async function rowsOf(
  services: Services,
  title: string,
  args: ExportArguments,
): Promise<ExportParams["rows"]> {
  const { at, filter, sort, sql } = args;
  if (sql === undefined) return { table: await targetLocation(services, title, args), at, filter, sort };
  const table =
    args.table === undefined ? services.tabs.activeTable : await targetLocation(services, title, args);
  return { table, tables: await services.tables.entries(), folder: workspaceFolders()[0], statement: sql };
}

async function askFile(title: string, rows: ExportParams["rows"]): Promise<string> {
  const extension = await pick({ title, prompt: "Choose the file's format", choices: FILE_FORMATS });
  const name =
    "statement" in rows
      ? "result"
      : "table" in rows
        ? ownName(rows.table)
        : `${path.parse(rows.location).name}-${rows.section}`;
  return askFileToWrite(title, path.join(workspaceFolders()[0] ?? "", `${name}.${extension}`), extension);
}

export const exportRows: Command<ExportArguments> = async (services, args) => {
  ensureAllowed(trustRefusal());
  const title = "Export Rows";
  const rows = args.rows ?? (await rowsOf(services, title, args));
  const file = args.location ?? (await askFile(title, rows));
  const name = path.basename(file);
  const exported = await services.server.requestWithProgress(`Exporting to ${name}`, exportRequest, {
    file,
    rows: { ...services.server.dialectChoice, ...rows },
  });
  const sentences = [`Exported ${countText(exported.rowCount, "row")} to ${name}.`, ...exported.warnings];
  notify(exported.warnings.length > 0 ? "warning" : "info", sentences.join(" "));
  return { kind: "exported", location: file, ...exported };
};
