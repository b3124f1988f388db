// The extension's end of a webview: its page, and the calls that it may make.
import * as vscode from "vscode";
import type { Progress } from "../../server/protocol";
import { failureOf } from "../base/failure";
import type { Calls, ExtensionMessage, SavedView, Screen, WebviewMessage } from "./messages";
import { openManual } from "./manual";
import { runAction } from "./notices";

type Handler<Params, Result> = (
  params: Params,
  token: vscode.CancellationToken,
  report: (progress: Progress) => void,
) => Result | Thenable<Result>;

export type Handlers = { readonly [Name in keyof Calls]?: Handler<Calls[Name][0], Calls[Name][1]> };

export interface Channel {
  /** The editor gives `saved` back after a reload. */
  show(screen: Screen, saved?: SavedView): void;
}

/** Loads the page into a tab, and serves it until that is closed. */
export function openChannel(
  owner: vscode.WebviewPanel,
  extensionUri: vscode.Uri,
  ownHandlers: Handlers | (() => Handlers),
): Channel {
  const { webview } = owner;
  const handlers = (): Handlers => ({
    copy: ({ text }) => vscode.env.clipboard.writeText(text),
    runAction,
    openManual,
    ...(typeof ownHandlers === "function" ? ownHandlers() : ownHandlers),
  });
  const running = new Map<number, vscode.CancellationTokenSource>();
  let current: ExtensionMessage | undefined;
  let isOpen = true;

  const post = (message: ExtensionMessage): void => {
    if (isOpen) void webview.postMessage(message);
  };

  const answer = async (id: number, name: keyof Calls, params: unknown): Promise<void> => {
    const cancellation = new vscode.CancellationTokenSource();
    running.set(id, cancellation);
    try {
      const handler = handlers()[name] as Handler<unknown, unknown>;
      const report = (progress: Progress): void => post({ type: "progress", id, progress });
      post({ type: "reply", id, result: await handler(params, cancellation.token, report) });
    } catch (error) {
      post({ type: "reply", id, failure: failureOf(error) });
    } finally {
      running.delete(id);
      cancellation.dispose();
    }
  };

  const listener = webview.onDidReceiveMessage((message: WebviewMessage) => {
    if (message.type === "call") void answer(message.id, message.name, message.params);
    else if (message.type === "cancel") running.get(message.id)?.cancel();
    // The page loads anew whenever it moves to another window.
    else if (current !== undefined) post(current);
  });
  owner.onDidDispose(() => {
    isOpen = false;
    listener.dispose();
    for (const cancellation of running.values()) cancellation.cancel();
  });

  const assets = vscode.Uri.joinPath(extensionUri, "dist", "webview");
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
  webview.html = page(webview.cspSource, webview.asWebviewUri(assets).toString());
  return {
    show(screen, saved) {
      current = { type: "show", screen, saved };
      post(current);
    },
  };
}

/** The page holds no table text: all of that arrives in messages, and is drawn as text nodes. */
function page(source: string, assets: string): string {
  const policy = `default-src 'none'; script-src ${source}; style-src ${source}; font-src ${source}; base-uri 'none'`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <title>Lakescope</title>
    <link rel="stylesheet" href="${assets}/main.css">
  </head>
  <body><script src="${assets}/main.js"></script></body>
</html>`;
}

/** Opens an editor tab that keeps its page while it is hidden. `isAside` leaves the active editor in view and in focus. */
export function createTab(
  viewType: string,
  title: string,
  extensionUri: vscode.Uri,
  isAside = false,
): vscode.WebviewPanel {
  const { Active, Beside } = vscode.ViewColumn;
  const place = { viewColumn: isAside ? Beside : Active, preserveFocus: isAside };
  const options = { retainContextWhenHidden: true };
  const panel = vscode.window.createWebviewPanel(viewType, title, place, options);
  panel.iconPath = tabIcon(extensionUri);
  return panel;
}

export function tabIcon(extensionUri: vscode.Uri): vscode.Uri {
  return vscode.Uri.joinPath(extensionUri, "media", "table.svg");
}
