import * as vscode from "vscode";
import {
  VIEW_SCHEME,
  documentRequest,
  viewAddress,
  type DocumentRef,
  type TableDocument,
  type TableEntry,
  type ViewParams,
} from "../../server/protocol";
import { failureOf } from "../base/failure";
import type { Server } from "../base/server";

function uriOf(view: ViewParams): vscode.Uri {
  return vscode.Uri.from(viewAddress(view));
}

/** A failure as the text of the document. A link opens a document directly, and VS Code would only log the cause. */
function errorDocument({ kind }: ViewParams, error: unknown): TableDocument {
  const { code, message, remedy } = failureOf(error);
  // Metadata documents are linted, so the error text would be marked as invalid JSON.
  if (code === "cancelled" || kind === "metadata") throw error;
  const wrapped = `${message}\n\n${remedy}\n`.replace(/(?=.{80})(.{1,79}) /g, "$1\n");
  return { text: wrapped, language: "plaintext" };
}

/** A table's files as formatted, read-only documents. */
export class Documents implements vscode.TextDocumentContentProvider {
  private readonly opening = new Map<string, TableDocument>();
  private readonly languages = new Map<string, string>();

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    context.subscriptions.push(
      vscode.workspace.registerTextDocumentContentProvider(VIEW_SCHEME, this),
      vscode.workspace.onDidOpenTextDocument((document) => this.setLanguage(document)),
    );
  }

  async open(table: TableEntry, { kind, location }: DocumentRef): Promise<vscode.Uri> {
    const view = { table: table.location, kind, location };
    // Unlike `openTextDocument`, this also opens text that is too large for extensions to see.
    await this.show([view], () => vscode.commands.executeCommand("vscode.open", uriOf(view)));
    return uriOf(view);
  }

  async compare(before: ViewParams, after: ViewParams, title: string): Promise<void> {
    await this.show([before, after], () =>
      vscode.commands.executeCommand("vscode.diff", uriOf(before), uriOf(after), title),
    );
  }

  async provideTextDocumentContent({ query }: vscode.Uri, token: vscode.CancellationToken): Promise<string> {
    const view = JSON.parse(query) as ViewParams;
    const document =
      this.opening.get(query) ??
      (await this.server
        .request(documentRequest, view, token)
        .catch((error: unknown) => errorDocument(view, error)));
    this.languages.set(query, document.language);
    return document.text;
  }

  /** Reads the documents first, so that a failure is shown with its remedy rather than as a broken tab. */
  private async show(views: readonly ViewParams[], open: () => Thenable<unknown>): Promise<void> {
    try {
      for (const view of views)
        this.opening.set(uriOf(view).query, await this.server.request(documentRequest, view));
      await open();
    } finally {
      for (const view of views) this.opening.delete(uriOf(view).query);
    }
  }

  private async setLanguage(document: vscode.TextDocument): Promise<void> {
    const language = this.languages.get(document.uri.query);
    if (language === undefined) return;
    this.languages.delete(document.uri.query);
    if (language !== document.languageId) await vscode.languages.setTextDocumentLanguage(document, language);
  }
}
