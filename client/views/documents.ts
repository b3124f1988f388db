import * as vscode from "vscode";
import {
  VIEW_SCHEME,
  documentRequest,
  viewAddress,
  type DocumentRef,
  type TableDocument,
  type TableEntry,
  type TableParams,
} from "../../server/protocol";
import type { Server } from "../server";

/** A table's files as formatted, read-only documents. */
export class Documents implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly opening = new Map<string, TableDocument>();
  private readonly languages = new Map<string, string>();
  private readonly registrations = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(VIEW_SCHEME, this),
    vscode.workspace.onDidOpenTextDocument((document) => this.setLanguage(document)),
  );

  constructor(private readonly server: Server) {}

  async open(table: TableEntry, { kind, location }: DocumentRef): Promise<vscode.Uri> {
    const params = { table: table.location, kind, location };
    const uri = vscode.Uri.from(viewAddress(params));
    // Reading before opening lets a failure be told with its remedy, rather than as a broken tab.
    this.opening.set(uri.query, await this.server.request(documentRequest, params));
    try {
      // Unlike `openTextDocument`, this also opens text that is too large for extensions to see.
      await vscode.commands.executeCommand("vscode.open", uri);
    } finally {
      this.opening.delete(uri.query);
    }
    return uri;
  }

  async provideTextDocumentContent({ query }: vscode.Uri, token: vscode.CancellationToken): Promise<string> {
    const params = JSON.parse(query) as TableParams & DocumentRef;
    const document = this.opening.get(query) ?? (await this.server.request(documentRequest, params, token));
    this.languages.set(query, document.language);
    return document.text;
  }

  dispose(): void {
    this.registrations.dispose();
  }

  private async setLanguage(document: vscode.TextDocument): Promise<void> {
    const language = this.languages.get(document.uri.query);
    if (language === undefined) return;
    this.languages.delete(document.uri.query);
    if (language !== document.languageId) await vscode.languages.setTextDocumentLanguage(document, language);
  }
}
