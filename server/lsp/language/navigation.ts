import { DocumentHighlightKind, type ServerCapabilities } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { isOnLink } from "../../../format/common/language/annotations";
import { definitionAt, mentionsAt } from "../../../format/common/language/navigation";
import type { LanguageContext } from "./context";
import { answering, rangeOf } from "./parsed-documents";
import { fileUri } from "./document-info";

export function registerNavigation(context: LanguageContext): ServerCapabilities {
  const { connection, editor } = context;
  connection.onDefinition(
    answering(context, async ({ document, reading }, { position }) => {
      const offset = document.offsetAt(position);
      // In VS Code one click both follows a link and goes to a definition.
      if (editor.hasViews && isOnLink(reading, offset)) return undefined;
      const target = await definitionAt(reading, offset);
      if (target === undefined) return undefined;
      const { source, span } = target;
      // A position in unpacked text is none in the gzipped file.
      if (source !== undefined && /\.gz(\.metadata\.json)?$/.test(source.location)) return undefined;
      const home =
        source === undefined ? document : TextDocument.create(fileUri(source.location), "", 0, source.text);
      return [{ uri: home.uri, range: rangeOf(home, span) }];
    }),
  );
  connection.onReferences(
    answering(context, ({ document, reading }, { position, context: { includeDeclaration } }) =>
      mentionsAt(reading, document.offsetAt(position))
        .filter(({ isDefinition }) => includeDeclaration || !isDefinition)
        .map(({ span }) => ({ uri: document.uri, range: rangeOf(document, span) })),
    ),
  );
  connection.onDocumentHighlight(
    answering(context, ({ document, reading }, { position }) =>
      mentionsAt(reading, document.offsetAt(position)).map(({ span, isDefinition }) => ({
        range: rangeOf(document, span),
        kind: isDefinition ? DocumentHighlightKind.Write : DocumentHighlightKind.Read,
      })),
    ),
  );
  return { definitionProvider: true, referencesProvider: true, documentHighlightProvider: true };
}
