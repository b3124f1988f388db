// The language server: open documents on its own thread, and table requests passed to the table process.
import path from "node:path";
import {
  type CancellationToken,
  type Connection,
  TextDocumentSyncKind,
  TextDocuments,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { TableError } from "../format/errors";
import { registerDiagnostics } from "./language/diagnostics";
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
];

const NEEDING_TRUST = [
  protocol.planRequest,
  protocol.applyRequest,
  protocol.statementRequest,
  protocol.demoRequest,
];

export function startServer(connection: Connection): void {
  let isTrusted = true;
  const send = tableProcess(path.join(__dirname, "worker.js"), {
    onProgress: (progress) =>
      void connection.sendNotification(protocol.progressNotification.method, progress),
    onLog: (text) => connection.console.log(text),
  });

  connection.onInitialize(({ initializationOptions }) => {
    isTrusted =
      (initializationOptions as protocol.InitializationOptions | null | undefined)?.trusted !== false;
    return {
      capabilities: { textDocumentSync: TextDocumentSyncKind.Incremental },
      serverInfo: { name: "Lakescope" },
    };
  });
  connection.onNotification(protocol.trustNotification.method, () => {
    isTrusted = true;
  });

  for (const { method } of BROWSING)
    connection.onRequest(method, (params: unknown, token: CancellationToken) => send(method, params, token));
  // Hiding a command does not disable it, so trust is checked here.
  for (const { method } of NEEDING_TRUST) {
    connection.onRequest(method, (params: unknown, token: CancellationToken) => {
      if (isTrusted) return send(method, params, token);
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

  const documents = new TextDocuments(TextDocument);
  registerDiagnostics(connection, documents);
  documents.listen(connection);
  connection.listen();
}
