// The file or folder that rows come from.
import { statSync } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { invalid, unsupported } from "../base/failure";
import { isRemote } from "../tables/paths";
import { browse } from "./ask";

/** The Explorer's menu passes a Uri in place of a command's arguments. */
export async function sourcePath(
  title: string,
  kind: "file" | "folder",
  args: object,
  given: string | undefined,
): Promise<string> {
  if (args instanceof vscode.Uri && args.scheme !== "file") {
    const message = `This is a ${args.scheme}: resource, and Lakescope reads only files on disk.`;
    throw unsupported(message, "Save a copy, and use that.");
  }
  const source = args instanceof vscode.Uri ? args.fsPath : (given ?? (await browse(title, kind)));
  ensureAbsolute(source);
  if (vscode.workspace.textDocuments.some(({ isDirty, uri }) => isDirty && uri.fsPath === source))
    throw invalid(`${source} has changes that are not saved.`, "Save it first.");
  return source;
}

/** What is wrong with the typed location of a file. A store is not asked, since half a URL names another's bucket. */
export function fileProblem(text: string): string | undefined {
  const location = text.trim();
  if (isRemote(location) || location.startsWith("file:")) return undefined;
  if (!path.isAbsolute(location)) return "Give the whole path, or a URL.";
  return statSync(location, { throwIfNoEntry: false })?.isFile() === true
    ? undefined
    : "There is no such file.";
}

export function ensureAbsolute(location: string): void {
  if (!path.isAbsolute(location))
    throw invalid(`${location} is not an absolute path.`, "Give the whole path.");
}
