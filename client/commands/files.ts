// Commands on a single file, outside any table.
import path from "node:path";
import * as vscode from "vscode";
import { fileRequest } from "../../server/protocol";
import { browse } from "../prompts/ask";
import { FILE_EDITOR } from "../views/file-editor";
import type { Command, Services } from "./command";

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
