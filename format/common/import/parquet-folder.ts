// A folder of Parquet files that a table is to take over as they are, with Hive's `name=value` folders.
import { isUtf8 } from "node:buffer";
import { mapConcurrently } from "../../base/concurrency";
import { invalid, notFound } from "../../base/errors";
import { type Field, type Scalar, typeText } from "../../model/schema";
import { parseScalarIn } from "../../sql/spark/calendar/session-times";
import type { Work } from "../../model/work";
import { joinLocation } from "../../storage/location";
import type { FileInfo, Storage } from "../../storage/storage";
import { enclosingTable } from "../table-folder";
import { type ForeignFile, readForeignFile } from "./foreign-file";

const HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";

/** Log folders. Only the log knows which of the files beside it are part of the table. */
const LOG_FOLDERS = new Set(["_delta_log", "_spark_metadata", ".hoodie"]);

export interface FoundFile extends FileInfo {
  readonly location: string;
  /** The names of its folders and its own, from the folder that was listed. */
  readonly path: readonly string[];
  /** From its folders' names. */
  readonly partition: readonly { readonly name: string; readonly text: string | null }[];
}

export type FolderFile = FoundFile & ForeignFile;

/** Hive escapes a few ASCII characters, and other writers each byte of UTF-8. A plus sign is itself. */
function unescaped(text: string, folder: string): string {
  return text.replace(/(%[0-9a-f]{2})+/gi, (run) => {
    const bytes = Buffer.from(run.replaceAll("%", ""), "hex");
    if (isUtf8(bytes)) return bytes.toString("utf8");
    throw invalid(
      `The folder ${folder} has ${run}, which is not escaped UTF-8.`,
      "Rename it. Write a percent sign as %25.",
    );
  });
}

function partitionOf(folders: readonly string[]): FoundFile["partition"] {
  return folders.flatMap((folder) => {
    const [, name, text = ""] = /^([^=]+)=(.*)$/s.exec(folder) ?? [];
    return name === undefined
      ? []
      : [{ name: unescaped(name, folder), text: text === HIVE_NULL ? null : unescaped(text, folder) }];
  });
}

async function listUnder(
  storage: Storage,
  root: string,
  folders: readonly string[],
  signal: AbortSignal,
): Promise<FoundFile[]> {
  const entries = (await storage.list(joinLocation(root, ...folders))).sort((a, b) =>
    a.name < b.name ? -1 : 1,
  );
  const found: FoundFile[][] = [];
  for (const { name, kind } of entries) {
    signal.throwIfAborted();
    const path = [...folders, name];
    const location = joinLocation(root, ...path);
    if (LOG_FOLDERS.has(name) && (await storage.list(location)).length > 0)
      throw invalid(
        `${location} is a log, and only it knows which files beside it count.`,
        "Copy the rows with a query instead.",
      );
    if (name.startsWith(".") || (name.startsWith("_") && !name.includes("="))) continue;
    if (kind === "link")
      throw invalid(`${location} is a link.`, "Put the file itself there, or remove the link.");
    const info = kind === "file" ? await storage.stat(location) : undefined;
    if (kind === "folder") found.push(await listUnder(storage, root, path, signal));
    // Hadoop marks folders with empty files.
    else if (info !== undefined && (info.size > 0 || name.endsWith(".parquet")))
      found.push([{ ...info, location, path, partition: partitionOf(folders) }]);
  }
  return found.flat();
}

/** Like Spark, it treats every file that is not hidden as Parquet, since Hive's files have no extension. */
export async function listParquetFolder(
  storage: Storage,
  folder: string,
  signal: AbortSignal,
): Promise<FoundFile[]> {
  const owner = await enclosingTable(storage, folder);
  if (owner !== undefined) {
    throw invalid(
      `${folder} belongs to the table ${owner}, and may hold rows that it has deleted or replaced.`,
      "Copy the rows with a query instead.",
    );
  }
  const files =
    (await storage.stat(folder)) === undefined ? await listUnder(storage, folder, [], signal) : [];
  if (files.length === 0)
    throw notFound(`${folder} is not a folder with files in it.`, "Give a folder of Parquet files.");
  return files;
}

export function readFooters(
  storage: Storage,
  files: readonly FoundFile[],
  work: Work,
): Promise<FolderFile[]> {
  let done = 0;
  return mapConcurrently(files, work.signal, async (file) => {
    work.report({ message: "Reading the files' footers", fraction: done++ / files.length });
    return { ...file, ...(await readForeignFile({ ...file, storage })) };
  });
}

/** Why the files are no longer those that were previewed, if they are not. */
export async function changedReason(
  storage: Storage,
  files: readonly FoundFile[],
  signal: AbortSignal,
): Promise<string | undefined> {
  const now = await mapConcurrently(files, signal, ({ location }) => storage.stat(location));
  const changed = files.find(
    ({ size, modifiedMs }, index) => now[index]?.size !== size || now[index].modifiedMs !== modifiedMs,
  );
  return changed && `${changed.location} has changed since the preview.`;
}

/** The value that a folder's name gives a column. */
export function folderValue(
  { location }: FoundFile,
  { name, type, required }: Field,
  text: string | null,
  zone?: string,
): Scalar | null {
  const value =
    text === null ? null : type.kind === "binary" ? Buffer.from(text) : parseScalarIn(type, text, zone);
  if (value !== undefined && (value !== null || !required)) return value;
  throw invalid(
    `The folder of ${location} gives ${name} the value ${text ?? "null"}, which ${required ? "a required" : "a"} column of type ${typeText(type)} cannot hold.`,
    "Rename the folder, or choose another type for the column.",
  );
}
