import {
  type Connection,
  type Diagnostic,
  DiagnosticSeverity,
  type TextDocuments,
} from "vscode-languageserver/node";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import { messageOf } from "../../format/errors";
import type { Finding, Severity } from "../../format/finding";
import { lintMetadata, looksLikeIcebergMetadata } from "../../format/iceberg/rules";
import { isGzipText } from "../../format/iceberg/rules/json-invalid";

const LANGUAGE_ID = "iceberg-metadata";
const TABLE_METADATA_PATH = /\/metadata\/[^/]*\.metadata\.json$/;

const TYPING_PAUSE_MS = 150;

/** A document that is slow to lint waits longer, so that linting cannot take up the whole thread. */
const LONGEST_PAUSE_MS = 2000;

const SEVERITIES: Readonly<Record<Severity, DiagnosticSeverity>> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};

interface Watch {
  /** Stays true while the document is open, so that an edit which damages it does not end the linting. */
  isMetadata: boolean;
  pauseMs: number;
  timer?: NodeJS.Timeout;
}

/** Lints Iceberg metadata documents as they are opened and edited. */
export function registerDiagnostics(connection: Connection, documents: TextDocuments<TextDocument>): void {
  const watches = new Map<string, Watch>();

  function publish(uri: string, diagnostics: Diagnostic[], version?: number): void {
    // Sending fails only when the editor has gone, and then there is nobody to tell.
    connection.sendDiagnostics({ uri, version, diagnostics }).catch(() => undefined);
  }

  function lint(document: TextDocument, watch: Watch): void {
    const text = document.getText();
    watch.isMetadata ||= looksLikeIcebergMetadata(text);
    if (!watch.isMetadata) return;
    const started = performance.now();
    // An editor that shows a gzipped file as text has mangled it, which is no fault of the table.
    const findings = isGzipText(text) ? [] : lintMetadata(text);
    watch.pauseMs = Math.min(LONGEST_PAUSE_MS, Math.max(TYPING_PAUSE_MS, performance.now() - started));
    publish(
      document.uri,
      findings.map((finding) => diagnosticOf(document, finding)),
      document.version,
    );
  }

  // This also fires when a document opens.
  documents.onDidChangeContent(({ document }) => {
    const watch = watches.get(document.uri) ?? watchFor(document);
    if (watch === undefined) return;
    watches.set(document.uri, watch);
    clearTimeout(watch.timer);
    watch.timer = setTimeout(() => {
      try {
        lint(document, watch);
      } catch (error) {
        connection.console.error(`Could not lint ${document.uri}: ${messageOf(error)}`);
      }
    }, watch.pauseMs);
  });

  documents.onDidClose(({ document: { uri } }) => {
    const watch = watches.get(uri);
    clearTimeout(watch?.timer);
    watches.delete(uri);
    if (watch?.isMetadata) publish(uri, []);
  });
}

/** Undefined for a document that cannot be metadata, whatever it comes to hold. */
function watchFor(document: TextDocument): Watch | undefined {
  const { path } = URI.parse(document.uri);
  if (document.languageId === LANGUAGE_ID || TABLE_METADATA_PATH.test(path)) {
    return { isMetadata: true, pauseMs: 0 };
  }
  if (!path.endsWith("metadata.json")) return undefined;
  return { isMetadata: looksLikeIcebergMetadata(document.getText()), pauseMs: 0 };
}

function diagnosticOf(document: TextDocument, { rule, severity, span, message }: Finding): Diagnostic {
  return {
    range: { start: document.positionAt(span.start), end: document.positionAt(span.end) },
    severity: SEVERITIES[severity],
    source: "Lakescope",
    code: rule,
    message,
  };
}
