import * as vscode from "vscode";
import { VIEW_SCHEME, comparisonRequest, type ViewParams } from "../../server/protocol";
import { refused } from "../base/failure";
import type { Command } from "./command";

interface Compared {
  readonly location: string;
  readonly table?: string;
}

function fileAt(uri: vscode.Uri | undefined): Compared {
  if (uri?.scheme === VIEW_SCHEME) return JSON.parse(uri.query) as ViewParams;
  if (uri?.scheme === "file") return { location: uri.fsPath };
  throw refused("invalid", {
    message: "No file of a table is open.",
    remedy: "Open an Iceberg metadata file, or a commit in a Delta log.",
  });
}

/** The button in an editor's title passes that editor's URI, which need not be the active one's. */
export const compareWithPrevious: Command<vscode.Uri | Partial<Compared>> = async (
  { server, documents },
  args,
) => {
  const { location, table } =
    args instanceof vscode.Uri
      ? fileAt(args)
      : args.location === undefined
        ? fileAt(vscode.window.activeTextEditor?.document.uri)
        : { ...args, location: args.location };
  const { before, after, title } = await server.request(comparisonRequest, { location, table });
  await documents.compare(before, after, title);
  return { kind: "shown" };
};
