// The language server: open documents on its own thread, and table requests passed to the table process.
import path from "node:path";
import {
  type CancellationToken,
  CodeActionKind,
  type Connection,
  TextDocumentSyncKind,
  TextDocuments,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import { TableError } from "../../format/base/errors";
import { localStorage } from "../../format/storage/local/local";
import { normalizeLocation, remoteScheme } from "../../format/storage/location";
import { comparisonOf, comparisonSchema } from "../service/comparison";
import { registerAnnotations } from "./language/annotations";
import { registerCompletion } from "./language/completion";
import type { Editor } from "./language/context";
import { registerDiagnostics } from "./language/diagnostics";
import { registerFixes } from "./language/fixes";
import { registerLenses } from "./language/lenses";
import { registerNavigation } from "./language/navigation";
import { REPAIR_COMMAND, registerRepairCommand } from "./language/repair-command";
import { registerScripts } from "./language/sql";
import { registerStructure } from "./language/structure";
import * as protocol from "../protocol";
import { toResponseError } from "./ipc/response-error";
import { type SendToTables, tableProcess } from "./ipc/table-process";

/** The requests that go to the table process even in an untrusted workspace. */
const BROWSING = [
  protocol.discoverRequest,
  protocol.describeRequest,
  protocol.existsRequest,
  protocol.childrenRequest,
  protocol.documentRequest,
  protocol.healthRequest,
  protocol.storageUsageRequest,
  protocol.versionsRequest,
  protocol.graphRequest,
  protocol.trendRequest,
  protocol.diffRequest,
  protocol.blameRequest,
  protocol.explainRequest,
  protocol.whatIfRequest,
  protocol.followColumnsRequest,
  protocol.enginesRequest,
  protocol.profileRequest,
  protocol.rowsRequest,
  protocol.rowCountRequest,
  protocol.choicesRequest,
  protocol.checkReadRequest,
  protocol.splitRequest,
  protocol.statementSpansRequest,
  protocol.dialectRequest,
  protocol.previewPageRequest,
  protocol.discardRequest,
  protocol.connectionsRequest,
  protocol.fileRequest,
  protocol.fileRowsRequest,
  protocol.fileCountRequest,
];

const NEEDING_TRUST = [
  protocol.checkChangeRequest,
  protocol.planRequest,
  protocol.applyRequest,
  protocol.statementRequest,
  protocol.demoRequest,
  protocol.exportRequest,
  protocol.contentsRequest,
  protocol.testConnectionRequest,
  protocol.draftSecretsRequest,
  protocol.editConnectionRequest,
  protocol.connectionFormsRequest,
];

const UNTRUSTED = new TableError({
  code: "read-only",
  message: "In an untrusted workspace, Lakescope only browses and lints.",
  remedy: 'Run "Workspaces: Manage Workspace Trust" to trust it.',
});

function folderOf({ uri }: { uri: string }): string {
  return normalizeLocation(URI.parse(uri).fsPath);
}

export function startServer(connection: Connection): void {
  const editor: Editor = { isTrusted: true, hasViews: false, folders: [], dialectChoice: {} };
  const send = tableProcess(path.join(__dirname, "worker.js"), {
    onProgress: (progress) =>
      void connection.sendNotification(protocol.progressNotification.method, progress),
    onLog: (text) => connection.console.log(text),
    workspace: () => ({ isTrusted: editor.isTrusted, folders: editor.folders }),
    // Only the extension has secret storage. Other editors give secrets in environment variables.
    secrets: async (keys) =>
      editor.hasViews ? connection.sendRequest(protocol.secretsRequest.method, { keys }) : [],
  });

  // Hiding a command does not disable it, so trust is checked here.
  const sendIfTrusted: SendToTables = async (method, params, token) => {
    if (!editor.isTrusted) return toResponseError(UNTRUSTED);
    const reply = await send(method, params, token);
    // The editor may not be watching the table's folder.
    if (method === protocol.applyRequest.method) {
      diagnostics.checks.changed();
      recheckScripts();
    }
    return reply;
  };

  const documents = new TextDocuments(TextDocument);
  const context = { connection, documents, storage: localStorage, send, editor };
  const features = {
    ...registerAnnotations(context),
    ...registerStructure(context),
    ...registerNavigation(context),
    ...registerCompletion(context),
    ...registerLenses(context),
  };
  const diagnostics = registerDiagnostics(context);
  const recheckScripts = registerScripts(context);
  registerFixes(context, diagnostics);
  registerRepairCommand(context, sendIfTrusted);

  connection.onInitialize(({ initializationOptions, workspaceFolders, capabilities }) => {
    const options = (initializationOptions ?? {}) as protocol.InitializationOptions;
    editor.isTrusted = options.trusted !== false;
    editor.hasViews = options.hasViews === true;
    editor.dialectChoice = options.dialectChoice ?? {};
    editor.folders = (workspaceFolders ?? []).map(folderOf);
    connection.onInitialized(() => {
      const { didChangeWatchedFiles, workspaceFolders: reportsFolders } = capabilities.workspace ?? {};
      if (didChangeWatchedFiles?.dynamicRegistration === true)
        diagnostics.watchFiles().catch(() => undefined);
      if (reportsFolders !== true) return;
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        const gone = removed.map(folderOf);
        editor.folders = [
          ...editor.folders.filter((folder) => !gone.includes(folder)),
          ...added.map(folderOf),
        ];
      });
    });
    return {
      capabilities: {
        ...features,
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
        workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
        codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
        executeCommandProvider: editor.hasViews ? undefined : { commands: [REPAIR_COMMAND] },
      },
      serverInfo: { name: "Lakescope" },
    };
  });
  connection.onNotification(protocol.trustNotification.method, () => {
    editor.isTrusted = true;
    recheckScripts();
    diagnostics.refreshLenses();
  });
  connection.onNotification(protocol.dialectNotification, (choice) => {
    editor.dialectChoice = choice;
    recheckScripts();
    diagnostics.refreshLenses();
  });

  function route({ method }: { method: string }, respond: SendToTables): void {
    connection.onRequest(method, (params: unknown, token: CancellationToken) =>
      respond(method, params, token),
    );
  }
  for (const request of BROWSING) route(request, send);
  for (const request of NEEDING_TRUST) route(request, sendIfTrusted);
  route(protocol.lintRequest, (_method, params, token) => diagnostics.verify(params, token));
  route(protocol.comparisonRequest, (method, params, token) => {
    const { location = "", table } = comparisonSchema.safeParse(params).data ?? {};
    // Only the table process has connections.
    return table !== undefined && remoteScheme(location) !== undefined
      ? send(method, params, token)
      : comparisonOf(localStorage, params).catch(toResponseError);
  });

  documents.listen(connection);
  connection.listen();
}
