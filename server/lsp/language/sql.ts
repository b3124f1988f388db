// Lenses, completion, diagnostics and quick fixes for *.lake.sql. Whatever needs a table is asked of the table process.
import { homedir } from "node:os";
import { getOrCreate } from "../../../format/base/collections";
import * as protocol from "../../protocol";
import { LRUCache } from "lru-cache";
import type { TextDocument } from "vscode-languageserver-textdocument";
import {
  type CancellationToken,
  CancellationTokenSource,
  type CodeAction,
  CodeActionKind,
  type CodeLens,
  type CompletionItem,
  CompletionItemKind,
  type Diagnostic,
  DiagnosticSeverity,
  type Position,
  type RequestType,
} from "vscode-languageserver/node";
import { URI } from "vscode-uri";
import { messageOf } from "../../../format/base/errors";
import { type ScriptPart, readScript } from "../../../format/sql/statements/script";
import { normalizeLocation, parentLocation } from "../../../format/storage/location";
import { configuredDialect } from "../../connections/dialect";
import { askTables } from "../ipc/table-process";
import type { LanguageContext } from "./context";
import { SOURCE } from "./diagnostic-of";
import { rangeOf } from "./parsed-documents";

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

type Tables = protocol.StatementScope["tables"];

/** Other editors have no list of tables, so the folders are searched. The cache saves doing that at every keystroke. */
const searches = new LRUCache<string, Promise<Tables>>({ max: 8, ttl: 5000 });

/** The open document at an address, if it is a script. */
export function scriptAt({ documents }: LanguageContext, uri: string): TextDocument | undefined {
  const document = documents.get(uri);
  return document?.languageId === protocol.SQL_LANGUAGE || /\.lake\.sql$/i.test(uri) ? document : undefined;
}

async function tablesNear({ connection, editor, send }: LanguageContext, folder?: string): Promise<Tables> {
  if (editor.hasViews) return connection.sendRequest<Tables>(protocol.listedRequest.method, {});
  const folders = editor.folders.length > 0 || folder === undefined ? editor.folders : [folder];
  return getOrCreate(searches, folders.join(), () => askTables(send, protocol.discoverRequest, { folders }));
}

function folderOf({ editor }: LanguageContext, { uri }: TextDocument): string | undefined {
  const { scheme, fsPath } = URI.parse(uri);
  return scheme === "file" ? parentLocation(normalizeLocation(fsPath)) : editor.folders[0];
}

/** Parses a script here, without the table process. */
async function partsOf(context: LanguageContext, document: TextDocument): Promise<ScriptPart[]> {
  const { dialectChoice } = context.editor;
  if (dialectChoice.isDialectChosen === true) return readScript(document.getText(), dialectChoice);
  const places = {
    storage: context.storage,
    folders: context.editor.folders,
    home: homedir(),
    variables: process.env,
  };
  // Running a statement reports a mistake in the settings.
  const dialect = await configuredDialect(places, folderOf(context, document)).catch(() => undefined);
  return readScript(document.getText(), { dialect });
}

async function ask<Result>(
  context: LanguageContext,
  request: RequestType<protocol.ScriptParams, Result, protocol.ErrorData>,
  document: TextDocument,
  token: CancellationToken,
  offset?: number,
): Promise<Result | undefined> {
  const [script, folder] = [document.getText(), folderOf(context, document)];
  try {
    const params = {
      ...context.editor.dialectChoice,
      script,
      offset,
      folder,
      tables: await tablesNear(context, folder),
    };
    return await askTables(context.send, request, params, token);
  } catch (error) {
    if (!token.isCancellationRequested)
      context.connection.console.error(`Could not read ${document.uri}: ${messageOf(error)}`);
    return undefined;
  }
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
  const found = await ask(context, protocol.completeScriptRequest, document, token, offset);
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

export async function scriptFixes(
  context: LanguageContext,
  document: TextDocument,
  diagnostics: readonly Diagnostic[],
  token: CancellationToken,
): Promise<CodeAction[]> {
  // The fixes of several statements would have the same titles.
  const diagnostic = diagnostics.find(({ code }) => code === "sql-two-meanings");
  if (diagnostic === undefined || !context.editor.isTrusted) return [];
  const { uri, version } = document;
  const offset = document.offsetAt(diagnostic.range.start);
  const fixes = await ask(context, protocol.dialectFixesRequest, document, token, offset);
  if (fixes === undefined || document.version !== version) return [];
  // Neither is preferred, since only the author knows which was meant.
  return fixes.map(({ title, changes }) => ({
    title,
    kind: CodeActionKind.QuickFix,
    diagnostics: [diagnostic],
    edit: {
      changes: {
        [uri]: changes.map(({ span, text }) => ({ range: rangeOf(document, span), newText: text })),
      },
    },
  }));
}

/** Returns a function that checks every open script again, for when the tables may have changed. */
export function registerScripts(context: LanguageContext): () => void {
  const { connection, documents, editor } = context;
  const running = new Map<string, { timer: NodeJS.Timeout; source: CancellationTokenSource }>();

  async function check(document: TextDocument, token: CancellationToken): Promise<void> {
    const { uri, version } = document;
    const checked = editor.isTrusted
      ? await ask(context, protocol.checkScriptRequest, document, token)
      : undefined;
    const problems = checked ?? (await partsOf(context, document)).flatMap(({ problem }) => problem ?? []);
    if (token.isCancellationRequested) return;
    const diagnostics = problems.map(({ span, code, severity, message }) => ({
      range: rangeOf(document, span),
      severity: severity === "error" ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
      source: SOURCE,
      code,
      message,
    }));
    await connection.sendDiagnostics({ uri, version, diagnostics });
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
    // Sending fails when the editor has gone, and then there is nobody to tell.
    const timer = setTimeout(() => void check(document, source.token).catch(() => undefined), pauseMs);
    running.set(uri, { timer, source });
  }

  function recheck(): void {
    searches.clear();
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
