// The parsed form of each open document, shared by every feature, and the way that features answer from it.
import type { Range, TextDocumentIdentifier } from "vscode-languageserver/node";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { messageOf } from "../../../format/base/errors";
import type { Span } from "../../../format/model/finding";
import type { Language, Reading } from "../../../format/common/language/reading";
import { LANGUAGES } from "../../../format/features/lint/languages";
import type { LanguageContext } from "./context";
import { type Subject, subjectOf } from "./document-info";

export interface Opened {
  readonly document: TextDocument;
  readonly subject: Subject;
  readonly language: Language;
  readonly reading: Reading;
}

interface Reader {
  readonly read: (text: string) => Promise<Reading>;
  last?: { readonly version: number; readonly reading: Promise<Reading> };
}

const readers = new WeakMap<TextDocument, Reader>();

async function opened({ documents, storage }: LanguageContext, uri: string): Promise<Opened | undefined> {
  const document = documents.get(uri);
  const subject = document && subjectOf(document);
  if (document === undefined || subject === undefined) return undefined;
  const language = LANGUAGES[subject.format];
  const reader = readers.get(document) ?? { read: language.open({ ...subject, storage }) };
  readers.set(document, reader);
  const { version } = document;
  if (reader.last?.version !== version) reader.last = { version, reading: reader.read(document.getText()) };
  const reading = await reader.last.reading;
  // After an edit, positions in the document no longer fit the reading. The editor asks again.
  return document.version === version ? { document, subject, language, reading } : undefined;
}

/** A handler that answers null for a document that is none of ours. A failure is logged, and never shown. */
export function answering<Params extends { readonly textDocument: TextDocumentIdentifier }, Result>(
  context: LanguageContext,
  respond: (opened: Opened, params: Params) => Result | undefined | Promise<Result | undefined>,
): (params: Params) => Promise<Result | null> {
  return async (params) => {
    try {
      const found = await opened(context, params.textDocument.uri);
      return (found && (await respond(found, params))) ?? null;
    } catch (error) {
      context.connection.console.error(`Could not read ${params.textDocument.uri}: ${messageOf(error)}`);
      return null;
    }
  };
}

export function rangeOf(document: TextDocument, { start, end }: Span): Range {
  return { start: document.positionAt(start), end: document.positionAt(end) };
}
