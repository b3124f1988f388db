import path from "node:path";
import * as vscode from "vscode";
import { citationIn } from "../../server/protocol";

/** Opens a page of the manual at the cited heading. Pages send citations too, so it is checked. */
export async function openManual(citation: string): Promise<unknown> {
  if (citationIn(citation) !== citation) return undefined;
  const [page = "", fragment] = citation.split("#");
  // The bundle is in dist/, beside the manual's folder.
  const uri = vscode.Uri.file(path.join(__dirname, "..", page));
  return vscode.commands.executeCommand(
    "markdown.showPreview",
    fragment === undefined ? uri : uri.with({ fragment }),
  );
}
