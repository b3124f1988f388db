import { type DocumentSymbol, type ServerCapabilities, SymbolKind } from "vscode-languageserver/node";
import { type Section, sectionsOf } from "../../../format/common/language/structure";
import type { LanguageContext } from "./context";
import { answering, rangeOf } from "./parsed-documents";

const KINDS: Readonly<Record<Section["kind"], SymbolKind>> = {
  group: SymbolKind.Namespace,
  value: SymbolKind.Property,
  schema: SymbolKind.Struct,
  column: SymbolKind.Field,
  version: SymbolKind.Event,
  file: SymbolKind.File,
};

export function registerOutline(context: LanguageContext): ServerCapabilities {
  context.connection.onDocumentSymbol(
    answering(context, ({ document, reading }) => {
      const symbolOf = ({ name, detail, kind, span, head, children }: Section): DocumentSymbol => ({
        name,
        detail,
        kind: KINDS[kind],
        range: rangeOf(document, span),
        selectionRange: rangeOf(document, head),
        children: children.map(symbolOf),
      });
      return sectionsOf(reading).map(symbolOf);
    }),
  );
  return { documentSymbolProvider: { label: "Lakescope" } };
}
