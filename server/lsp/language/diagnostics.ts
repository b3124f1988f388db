// Publishes each file's findings: those of its text as it is typed, and those of its table's last check.
import {
  type CancellationToken,
  CodeLensRefreshRequest,
  DidChangeWatchedFilesNotification,
  ResponseError,
  WatchKind,
} from "vscode-languageserver/node";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import { markedEncoding } from "../../../format/codec/text";
import { asTableError, messageOf } from "../../../format/base/errors";
import type { Finding } from "../../../format/model/finding";
import { isGzipText } from "../../../format/iceberg/rules/structure/json-invalid";
import { LINTERS } from "../../../format/features/lint/linters";
import { fileName, normalizeLocation, remoteScheme } from "../../../format/storage/location";
import { SETTINGS_FILE, withoutLinks } from "../../protocol";
import { type Settings, settingsNear, withSeverities } from "../../connections/settings";
import { withManualPath } from "../../service/manual";
import type { LanguageContext } from "./context";
import { type LocatedFinding, diagnosticOf, locateTableFindings } from "./diagnostic-of";
import { statusOfFile } from "./file-status";
import { rangeOf } from "./parsed-documents";
import { fileUri, documentInfo, viewUri } from "./document-info";
import { TableChecks, touches } from "./table-checks";

const TYPING_PAUSE_MS = 150;

/** A document that is slow to lint waits longer, so that linting cannot take up the whole thread. */
const MAX_PAUSE_MS = 2000;

/** A commit writes several files, which should lead to one refresh. */
const LENS_PAUSE_MS = 300;

/** Enough for a byte-order mark. */
const HEAD_BYTES = 4;

const WATCHERS = [
  { globPattern: `**/${SETTINGS_FILE}` },
  { globPattern: "**/metadata/*.{metadata.json,json.gz,text}" },
  { globPattern: "**/_delta_log/*" },
  // These are written once, so only their coming and going matters.
  { globPattern: "**/*.{avro,parquet,puffin,bin}", kind: WatchKind.Create | WatchKind.Delete },
];

interface Linted {
  readonly version: number;
  readonly findings: readonly Finding[];
  readonly pauseMs: number;
}

export interface Diagnostics {
  readonly checks: TableChecks;
  /** What the document rules find in the text as it is now. */
  readonly findingsOf: (document: TextDocument) => readonly Finding[];
  /** Asks the editor to watch for commits and changed settings. */
  readonly watchFiles: () => Promise<unknown>;
  /** Asks the extension for code lenses again, as after trust is granted. */
  readonly refreshLenses: () => void;
  /** Answers `lakescope/lint`, with the severities that the diagnostics have. */
  readonly verify: (params: unknown, token: CancellationToken) => Promise<unknown>;
}

export function registerDiagnostics(context: LanguageContext): Diagnostics {
  const { connection, documents, storage, editor } = context;
  const linted = new WeakMap<TextDocument, Linted>();
  const timers = new Map<string, NodeJS.Timeout>();
  /** The first stored bytes of a table's files that are not plain UTF-8, which an editor's text does not show. */
  const heads = new WeakMap<TextDocument, Uint8Array | undefined>();
  const checks = new TableChecks(context, (files) => files.forEach(publishFile), refreshLensesOf);
  const remoteViews = new Map<string, string>();
  let lensTimer: NodeJS.Timeout | undefined;
  let publishing = Promise.resolve();
  let lastSettingsError = "";

  const showing = (file: string): TextDocument[] =>
    documents.all().filter((document) => documentInfo(document)?.file === file);

  function findingsOf(document: TextDocument): readonly Finding[] {
    const [info, known] = [documentInfo(document), linted.get(document)];
    if (known?.version === document.version) return known.findings;
    const [text, started] = [document.getText(), performance.now()];
    // An editor that shows a gzipped file as text has mangled it, which is no fault of the table.
    const isLintable = info?.form === "stored" && !isGzipText(text);
    const findings = isLintable ? LINTERS[info.format].lintText(text, info.name, heads.get(document)) : [];
    const pauseMs = Math.min(MAX_PAUSE_MS, Math.max(TYPING_PAUSE_MS, performance.now() - started));
    linted.set(document, { version: document.version, findings, pauseMs });
    return findings;
  }

  /** Invalid settings are reported once, and then ignored. */
  async function settingsFor(location: string | undefined): Promise<Settings> {
    try {
      return await settingsNear(storage, [...(location === undefined ? [] : [location]), ...editor.folders]);
    } catch (error) {
      const { message, remedy } = asTableError(error);
      if (message !== lastSettingsError)
        connection.window.showErrorMessage(withoutLinks(`${message} ${withManualPath(remedy)}`));
      lastSettingsError = message;
      return {};
    }
  }

  function findingsAt(uri: string, file: string | undefined): LocatedFinding[] {
    const document = documents.get(uri);
    // A file that is open under another address has its findings there.
    const tables =
      file === undefined || (!document && showing(file).length > 0) ? [] : checks.findingsIn(file);
    const own = document
      ? findingsOf(document).map((finding) => ({ ...finding, range: rangeOf(document, finding.span) }))
      : [];
    return [...own, ...tables.flatMap((table) => locateTableFindings(table, document, editor.hasViews))];
  }

  /** Publishes in sequence, reading the state at each turn, so that an older list never replaces a newer one. */
  function publish(uri: string, file: string | undefined): void {
    publishing = publishing
      .then(async () => {
        const settings = await settingsFor(file);
        const diagnostics = withSeverities(settings, findingsAt(uri, file)).map(diagnosticOf);
        await connection.sendDiagnostics({ uri, version: documents.get(uri)?.version, diagnostics });
      })
      .catch((error: unknown) => connection.console.error(`Could not lint ${uri}: ${messageOf(error)}`))
      // Logging fails too when the editor has gone, and then there is nobody to tell.
      .catch(() => undefined);
  }

  /** A remote file can be opened only as a view, whose address is kept so that its findings can be withdrawn. */
  function closedUris(file: string): string[] {
    if (remoteScheme(file) === undefined) return [fileUri(file)];
    const [{ address, format } = {}] = checks.findingsIn(file);
    if (address !== undefined && editor.hasViews)
      remoteViews.set(
        file,
        viewUri(address, { kind: format === "delta" ? "log" : "metadata", location: file }),
      );
    return [remoteViews.get(file) ?? []].flat();
  }

  function publishFile(file: string): void {
    const open = showing(file).map(({ uri }) => uri);
    const isOpenItself = open.some((uri) => uri.startsWith("file:"));
    for (const uri of new Set(isOpenItself ? open : [...open, ...closedUris(file)])) publish(uri, file);
  }

  function refreshLenses(): void {
    if (!editor.hasViews) return;
    lensTimer ??= setTimeout(() => {
      lensTimer = undefined;
      connection.sendRequest(CodeLensRefreshRequest.type).catch(() => undefined);
    }, LENS_PAUSE_MS);
  }

  function refreshLensesOf(changed: string | undefined): void {
    const roots = documents.all().flatMap((document) => documentInfo(document)?.root ?? []);
    if (roots.some((root) => touches(changed, root))) refreshLenses();
  }

  async function noteEncoding(document: TextDocument, file: string): Promise<void> {
    const head = await storage.readRange(file, 0, HEAD_BYTES).catch(() => undefined);
    const isMarked = head !== undefined && markedEncoding(head) !== undefined;
    if (!isMarked && heads.get(document) === undefined) return;
    heads.set(document, isMarked ? head : undefined);
    linted.delete(document);
    publish(document.uri, file);
  }

  async function checkTableOf(document: TextDocument): Promise<void> {
    const { file, root } = documentInfo(document) ?? {};
    if (file === undefined || root === undefined) return;
    if ((await statusOfFile(context, file)) !== "current") return;
    if (documents.get(document.uri) !== undefined) checks.watch(root);
    await noteEncoding(document, file);
  }

  documents.onDidOpen(({ document }) => void checkTableOf(document));
  documents.onDidSave(({ document }) => void checkTableOf(document));

  // This also fires when a document opens.
  documents.onDidChangeContent(({ document }) => {
    const info = documentInfo(document);
    if (info === undefined) return;
    const isOpening = !linted.has(document) && info.file !== undefined && checks.files().has(info.file);
    clearTimeout(timers.get(document.uri));
    const lint = (): void => (isOpening ? publishFile(info.file ?? "") : publish(document.uri, info.file));
    timers.set(document.uri, setTimeout(lint, linted.get(document)?.pauseMs ?? 0));
  });

  documents.onDidClose(({ document }) => {
    const info = documentInfo(document);
    if (info === undefined) return;
    const { file, root } = info;
    clearTimeout(timers.get(document.uri));
    timers.delete(document.uri);
    if (root !== undefined && !documents.all().some((other) => documentInfo(other)?.root === root))
      checks.release(root);
    const isStored = file !== undefined && document.uri === fileUri(file);
    publish(document.uri, isStored ? file : undefined);
    if (file !== undefined && !isStored && checks.files().has(file)) publishFile(file);
  });

  connection.onDidChangeWatchedFiles(({ changes }) => {
    const files = changes.map(({ uri }) => normalizeLocation(URI.parse(uri).fsPath));
    for (const file of files) if (fileName(file) !== SETTINGS_FILE) checks.changed(file);
    if (!files.some((file) => fileName(file) === SETTINGS_FILE)) return;
    lastSettingsError = "";
    checks.files().forEach(publishFile);
    for (const document of documents.all()) {
      const info = documentInfo(document);
      if (info !== undefined) publish(document.uri, info.file);
    }
  });

  const watchFiles = (): Promise<unknown> =>
    connection.client.register(DidChangeWatchedFilesNotification.type, { watchers: WATCHERS });

  async function verify(params: unknown, token: CancellationToken): Promise<unknown> {
    const result = await checks.verify(params, token);
    if (result instanceof ResponseError) return result;
    return { ...result, findings: withSeverities(await settingsFor(result.root), result.findings) };
  }

  return { checks, findingsOf, watchFiles, refreshLenses, verify };
}
