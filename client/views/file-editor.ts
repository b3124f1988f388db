import * as vscode from "vscode";
import { fileCountRequest, fileRequest, fileRowsRequest } from "../../server/protocol";
import { unsupported } from "../base/failure";
import type { Server } from "../base/server";
import { watchPattern } from "../base/watching";
import { openChannel, type Channel, type Handlers } from "./channel";

export const FILE_EDITOR = "lakescope.dataFile";
/** An editor is the default for all of its patterns or none. The second is only offered: a `.stats` may be any text. */
export const FILE_EDITORS = [FILE_EDITOR, "lakescope.otherDataFile"];

/** A file that is being written changes many times a second. */
const DEBOUNCE_MS = 300;

/** The read-only editor of one Parquet, Avro or Puffin file. */
export function registerFileEditor(server: Server, extensionUri: vscode.Uri): vscode.Disposable {
  const provider: vscode.CustomReadonlyEditorProvider = {
    openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
    resolveCustomEditor: ({ uri }, panel) =>
      showFile(server, uri, panel, openChannel(panel, extensionUri, handlersOf(server, uri))),
  };
  const options = {
    supportsMultipleEditorsPerDocument: true,
    webviewOptions: { retainContextWhenHidden: true },
  };
  return vscode.Disposable.from(
    ...FILE_EDITORS.map((viewType) =>
      vscode.window.registerCustomEditorProvider(viewType, provider, options),
    ),
  );
}

function showFile(server: Server, uri: vscode.Uri, panel: vscode.WebviewPanel, channel: Channel): void {
  let changes = 0;
  const show = (): void => channel.show({ kind: "file", changes, dialectChoice: server.dialectChoice });
  // A hidden tab reads nothing: it catches up when it is shown again.
  const draw = (): void => {
    if (panel.visible) show();
  };
  const watcher = watchFile(uri, () => {
    changes++;
    draw();
  });
  panel.onDidChangeViewState(draw);
  const listeners = vscode.Disposable.from(watcher, server.onDidChooseDialect(draw));
  panel.onDidDispose(() => void listeners.dispose());
  show();
}

function handlersOf(server: Server, uri: vscode.Uri): Handlers {
  // The server knows which stores there are, and refuses the others.
  const isInStore = uri.authority !== "" && !/^(file$|vscode-)/.test(uri.scheme);
  const location = isInStore ? `${uri.scheme}://${uri.authority}${uri.path}` : uri.fsPath;
  if (uri.scheme !== "file" && !isInStore) {
    // A `git:` URI has the path of the working copy, which may hold other rows.
    const refusal =
      uri.scheme === "git"
        ? unsupported(
            "This version of the file is in Git, and Lakescope reads only files on disk.",
            'Save it with "git show REVISION:PATH > copy.parquet", and open the copy.',
          )
        : unsupported(
            `This is a ${uri.scheme}: resource, and Lakescope reads only files on disk.`,
            "Save a copy, and open that.",
          );
    return { file: () => Promise.reject(refusal) };
  }
  return {
    file: (_, token) => server.request(fileRequest, { location }, token),
    fileRows: (params, token) => server.request(fileRowsRequest, { ...params, location }, token),
    exportSection: ({ section, filter, sort }) =>
      vscode.commands.executeCommand("lakescope.exportRows", { rows: { location, section, filter, sort } }),
    fileCount: (params, token) => server.request(fileCountRequest, { ...params, location }, token),
  };
}

function watchFile(uri: vscode.Uri, onChange: () => void): vscode.Disposable {
  if (uri.scheme !== "file") return vscode.Disposable.from();
  // The file's own name may hold characters that a pattern would take for wildcards.
  const siblings = new vscode.RelativePattern(vscode.Uri.joinPath(uri, ".."), "*");
  let timer: NodeJS.Timeout | undefined;
  const watcher = watchPattern(siblings, ({ fsPath }) => {
    if (fsPath !== uri.fsPath) return;
    clearTimeout(timer);
    timer = setTimeout(onChange, DEBOUNCE_MS);
  });
  return vscode.Disposable.from(watcher, { dispose: () => clearTimeout(timer) });
}
