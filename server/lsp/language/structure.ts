// A document's outline and folding ranges.
import { type DocumentSymbol, type ServerCapabilities, SymbolKind } from "vscode-languageserver/node";
import { type Section, foldsOf, sectionsOf } from "../../../format/common/language/structure";
import type { Span } from "../../../format/model/finding";
import type { LanguageContext } from "./context";
import { documentHandler, rangeOf } from "./parsed-documents";

const KINDS: Readonly<Record<Section["kind"], SymbolKind>> = {
  group: SymbolKind.Namespace,
  value: SymbolKind.Property,
  schema: SymbolKind.Struct,
  column: SymbolKind.Field,
  version: SymbolKind.Event,
  file: SymbolKind.File,
};

export function registerStructure(context: LanguageContext): ServerCapabilities {
  context.connection.onDocumentSymbol(
    documentHandler(context, ({ document, parsed }) => {
      const symbolOf = ({ name, detail, kind, span, head, children }: Section): DocumentSymbol => ({
        name,
        detail,
        kind: KINDS[kind],
        range: rangeOf(document, span),
        selectionRange: rangeOf(document, head),
        children: children.map(symbolOf),
      });
      return sectionsOf(parsed).map(symbolOf);
    }),
  );
  context.connection.onFoldingRanges(
    documentHandler(context, ({ document, parsed }) => {
      // The closing bracket stays in view, as its line may open the next entry.
      const linesOf = ({ start, end }: Span): { startLine: number; endLine: number } => ({
        startLine: document.positionAt(start).line,
        endLine: document.positionAt(end - 1).line - 1,
      });
      return foldsOf(parsed, (span) => linesOf(span).endLine > linesOf(span).startLine).map(linesOf);
    }),
  );
  return { documentSymbolProvider: { label: "Lakescope" }, foldingRangeProvider: true };
}
