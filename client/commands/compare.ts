import * as vscode from "vscode";
import { VIEW_SCHEME, comparisonRequest, type ViewParams } from "../../server/protocol";
import { refused } from "../failure";
import type { Command } from "./command";

function locationOf(uri: vscode.Uri | undefined): string {
  if (uri?.scheme === VIEW_SCHEME) return (JSON.parse(uri.query) as ViewParams).location;
  if (uri?.scheme === "file") return uri.fsPath;
  throw refused("invalid", {
    message: "No file of a table is open.",
    remedy: "Open an Iceberg metadata file, or a commit in a Delta log.",
  });
}

/** The button in an editor's title passes that editor's URI, which need not be the active one's. */
export const compareWithPrevious: Command<vscode.Uri | { readonly location?: string }> = async (
  { server, documents },
  args,
) => {
  const location =
    args instanceof vscode.Uri
      ? locationOf(args)
      : (args.location ?? locationOf(vscode.window.activeTextEditor?.document.uri));
  const { before, after, title } = await server.request(comparisonRequest, { location });
  await documents.compare(before, after, title);
  return { kind: "shown" };
};
