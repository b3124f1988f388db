// The language server: open documents on its own thread, and table requests passed to the table process.
import path from "node:path";
import {
  type CancellationToken,
  type Connection,
  TextDocumentSyncKind,
  TextDocuments,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import { TableError } from "../format/errors";
import { localStorage } from "../format/storage/local";
import { normalizeLocation } from "../format/storage/location";
import type { Editor } from "./language/context";
import { registerDiagnostics } from "./language/diagnostics";
import { registerFeatures } from "./language/features";
import * as protocol from "./protocol";
import { toResponseError } from "./tables/response-error";
import { tableProcess } from "./tables/table-process";

const BROWSING = [
  protocol.discoverRequest,
  protocol.describeRequest,
  protocol.childrenRequest,
  protocol.documentRequest,
  protocol.versionsRequest,
  protocol.rowsRequest,
  protocol.rowCountRequest,
  protocol.choicesRequest,
  protocol.splitRequest,
  protocol.discardRequest,
  ...protocol.FILE_REQUESTS,
];

const NEEDING_TRUST = [
  protocol.planRequest,
  protocol.applyRequest,
  protocol.statementRequest,
  protocol.demoRequest,
];

export function startServer(connection: Connection): void {
  const editor: Editor = { isTrusted: true, hasViews: false, folders: [] };
  const send = tableProcess(path.join(__dirname, "worker.js"), {
    onProgress: (progress) =>
      void connection.sendNotification(protocol.progressNotification.method, progress),
    onLog: (text) => connection.console.log(text),
  });

  const documents = new TextDocuments(TextDocument);
  const context = { connection, documents, storage: localStorage, send, editor };
  const features = registerFeatures(context);
  registerDiagnostics(connection, documents);

  connection.onInitialize(({ initializationOptions, workspaceFolders }) => {
    const options = (initializationOptions ?? {}) as protocol.InitializationOptions;
    editor.isTrusted = options.trusted !== false;
    editor.hasViews = options.hasViews === true;
    editor.folders = (workspaceFolders ?? []).map(({ uri }) => normalizeLocation(URI.parse(uri).fsPath));
    const textDocumentSync = {
      openClose: true,
      change: TextDocumentSyncKind.Incremental,
      save: true,
    } as const;
    return { capabilities: { textDocumentSync, ...features }, serverInfo: { name: "Lakescope" } };
  });
  connection.onNotification(protocol.trustNotification.method, () => {
    editor.isTrusted = true;
  });

  for (const { method } of BROWSING)
    connection.onRequest(method, (params: unknown, token: CancellationToken) => send(method, params, token));
  // Hiding a command does not disable it, so trust is checked here.
  for (const { method } of NEEDING_TRUST) {
    connection.onRequest(method, (params: unknown, token: CancellationToken) => {
      if (editor.isTrusted) return send(method, params, token);
      const message = "In an untrusted workspace, Lakescope only browses and lints.";
      return toResponseError(
        new TableError({
          code: "read-only",
          message,
          remedy: 'Run "Workspaces: Manage Workspace Trust" to trust it.',
        }),
      );
    });
  }

  documents.listen(connection);
  connection.listen();
}
