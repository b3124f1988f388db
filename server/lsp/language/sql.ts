// Lenses, completion and diagnostics for *.lake.sql. Whatever needs a table is asked of the table process.
import * as protocol from "../../protocol";
import type { TextDocument } from "vscode-languageserver-textdocument";
import {
  type CancellationToken,
  CancellationTokenSource,
  type CodeLens,
  type CompletionItem,
  CompletionItemKind,
  DiagnosticSeverity,
  type Position,
} from "vscode-languageserver/node";
import type { LanguageContext } from "./context";
import { SOURCE, linkedMessage } from "./diagnostic-of";
import { rangeOf } from "./parsed-documents";
import { forgetFixes, prepareFixes } from "./sql-fixes";
import { askAboutScript, forgetSearches, partsOf } from "./sql-requests";

const TYPING_PAUSE_MS = 300;

const ITEM_KINDS: Readonly<Record<protocol.SqlSuggestion["kind"], CompletionItemKind>> = {
  table: CompletionItemKind.Struct,
  column: CompletionItemKind.Field,
  ref: CompletionItemKind.Reference,
  version: CompletionItemKind.Constant,
  procedure: CompletionItemKind.Function,
  function: CompletionItemKind.Function,
  argument: CompletionItemKind.Variable,
  keyword: CompletionItemKind.Keyword,
};

/** The open document at an address, if it is a script. */
export function scriptAt({ documents }: LanguageContext, uri: string): TextDocument | undefined {
  const document = documents.get(uri);
  return document?.languageId === protocol.SQL_LANGUAGE || /\.lake\.sql$/i.test(uri) ? document : undefined;
}

export async function scriptLenses(context: LanguageContext, document: TextDocument): Promise<CodeLens[]> {
  if (!context.editor.hasViews || !context.editor.isTrusted) return [];
  const parts = await partsOf(context, document);
  const { uri } = document;
  return parts.flatMap(({ span, statement }, index) => {
    const range = rangeOf(document, span);
    // A plain space after an icon is not shown.
    const title = `$(play)\u00a0Run${statement?.kind === "change" ? "…" : ""}`;
    const run = { title, command: "lakescope.runStatement", arguments: [{ uri, offset: span.start }] };
    const runAll = { title: "Run All", command: "lakescope.runFile", arguments: [{ uri }] };
    const commands = [
      ...(statement === undefined ? [] : [run]),
      ...(index === 0 && parts.length > 1 ? [runAll] : []),
    ];
    return commands.map((command) => ({ range, command }));
  });
}

export async function scriptCompletions(
  context: LanguageContext,
  document: TextDocument,
  position: Position,
  token: CancellationToken,
): Promise<CompletionItem[]> {
  const offset = document.offsetAt(position);
  const found = await askAboutScript(context, protocol.completeScriptRequest, document, token, offset);
  if (found === undefined) return [];
  const range = rangeOf(document, found.span);
  const quote = /^['"`]/.exec(document.getText(range))?.[0] ?? "";
  return found.items.map(({ kind, label, text, detail }, index) => ({
    label,
    kind: ITEM_KINDS[kind],
    labelDetails: { description: detail },
    detail,
    filterText: quote + label + quote,
    sortText: String(index).padStart(5, "0"),
    textEdit: { range, newText: text },
  }));
}

/** Returns a function that checks every open script again, for when the tables may have changed. */
export function registerScripts(context: LanguageContext): () => void {
  const { connection, documents, editor } = context;
  const running = new Map<string, { timer: NodeJS.Timeout; source: CancellationTokenSource }>();

  async function check(document: TextDocument, token: CancellationToken): Promise<void> {
    const { uri, version } = document;
    const checked = editor.isTrusted
      ? await askAboutScript(context, protocol.checkScriptRequest, document, token)
      : undefined;
    const problems = checked ?? (await partsOf(context, document)).flatMap(({ problem }) => problem ?? []);
    if (token.isCancellationRequested) return;
    const diagnostics = problems.map(({ span, code, severity, message }) => ({
      range: rangeOf(document, span),
      severity: severity === "error" ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
      source: SOURCE,
      code,
      ...linkedMessage(message),
    }));
    await Promise.all([
      connection.sendDiagnostics({ uri, version, diagnostics }),
      prepareFixes(context, document, problems, token),
    ]);
  }

  function stop(uri: string): boolean {
    clearTimeout(running.get(uri)?.timer);
    running.get(uri)?.source.cancel();
    return running.delete(uri);
  }

  function schedule({ uri }: TextDocument): void {
    const document = scriptAt(context, uri);
    if (document === undefined) return;
    const pauseMs = stop(uri) ? TYPING_PAUSE_MS : 0;
    const source = new CancellationTokenSource();
    forgetFixes(document, source.token);
    // Sending fails when the editor has gone, and then there is nobody to tell.
    const timer = setTimeout(() => void check(document, source.token).catch(() => undefined), pauseMs);
    running.set(uri, { timer, source });
  }

  function recheck(): void {
    forgetSearches();
    documents.all().forEach(schedule);
  }

  documents.onDidChangeContent(({ document }) => schedule(document));
  documents.onDidSave(recheck);
  documents.onDidClose(({ document: { uri } }) => {
    if (stop(uri)) connection.sendDiagnostics({ uri, diagnostics: [] }).catch(() => undefined);
  });
  connection.onNotification(protocol.tablesChangedNotification.method, recheck);
  return recheck;
}
