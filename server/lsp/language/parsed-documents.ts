// Parses each open document once for all features, and wraps their request handlers.
import type { Range, TextDocumentIdentifier } from "vscode-languageserver/node";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { messageOf } from "../../../format/base/errors";
import type { Span } from "../../../format/model/finding";
import type { Language, ParsedDocument } from "../../../format/common/language/language";
import { LANGUAGES } from "../../../format/features/lint/languages";
import type { LanguageContext } from "./context";
import { type DocumentInfo, documentInfo } from "./document-info";

export interface OpenDocument {
  readonly document: TextDocument;
  readonly info: DocumentInfo;
  readonly language: Language;
  readonly parsed: ParsedDocument;
}

interface Parser {
  readonly parse: (text: string) => Promise<ParsedDocument>;
  last?: { readonly version: number; readonly parsed: Promise<ParsedDocument> };
}

const parsers = new WeakMap<TextDocument, Parser>();

async function openDocument(
  { documents, storage }: LanguageContext,
  uri: string,
): Promise<OpenDocument | undefined> {
  const document = documents.get(uri);
  const info = document && documentInfo(document);
  if (document === undefined || info === undefined) return undefined;
  const language = LANGUAGES[info.format];
  const parser = parsers.get(document) ?? { parse: language.open({ ...info, storage }) };
  parsers.set(document, parser);
  const { version } = document;
  if (parser.last?.version !== version) parser.last = { version, parsed: parser.parse(document.getText()) };
  const parsed = await parser.last.parsed;
  // After an edit, the parsed positions are out of date. The editor sends the request again.
  return document.version === version ? { document, info, language, parsed } : undefined;
}

/** A request handler that answers null unless the document is a table's file. A failure is logged, and never shown. */
export function documentHandler<Params extends { readonly textDocument: TextDocumentIdentifier }, Result>(
  context: LanguageContext,
  respond: (openDocument: OpenDocument, params: Params) => Result | undefined | Promise<Result | undefined>,
): (params: Params) => Promise<Result | null> {
  return async (params) => {
    try {
      const found = await openDocument(context, params.textDocument.uri);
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
