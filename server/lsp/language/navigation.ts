import { DocumentHighlightKind, type ServerCapabilities } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { isOnLink } from "../../../format/common/language/annotations";
import { definitionAt, occurrencesAt } from "../../../format/common/language/navigation";
import type { LanguageContext } from "./context";
import { documentHandler, rangeOf } from "./parsed-documents";
import { fileUri } from "./document-info";

export function registerNavigation(context: LanguageContext): ServerCapabilities {
  const { connection, editor } = context;
  connection.onDefinition(
    documentHandler(context, async ({ document, parsed }, { position }) => {
      const offset = document.offsetAt(position);
      // In VS Code one click both follows a link and goes to a definition.
      if (editor.hasViews && isOnLink(parsed, offset)) return undefined;
      const target = await definitionAt(parsed, offset);
      if (target === undefined) return undefined;
      const { source, span } = target;
      // Positions in the decompressed text do not apply to the gzipped file.
      if (source !== undefined && /\.gz(\.metadata\.json)?$/.test(source.location)) return undefined;
      const home =
        source === undefined ? document : TextDocument.create(fileUri(source.location), "", 0, source.text);
      return [{ uri: home.uri, range: rangeOf(home, span) }];
    }),
  );
  connection.onReferences(
    documentHandler(context, ({ document, parsed }, { position, context: { includeDeclaration } }) =>
      occurrencesAt(parsed, document.offsetAt(position))
        .filter(({ isDefinition }) => includeDeclaration || !isDefinition)
        .map(({ span }) => ({ uri: document.uri, range: rangeOf(document, span) })),
    ),
  );
  connection.onDocumentHighlight(
    documentHandler(context, ({ document, parsed }, { position }) =>
      occurrencesAt(parsed, document.offsetAt(position)).map(({ span, isDefinition }) => ({
        range: rangeOf(document, span),
        kind: isDefinition ? DocumentHighlightKind.Write : DocumentHighlightKind.Read,
      })),
    ),
  );
  return { definitionProvider: true, referencesProvider: true, documentHighlightProvider: true };
}
