// A document's outline, folding ranges and formatting.
import { type DocumentSymbol, type ServerCapabilities, SymbolKind } from "vscode-languageserver/node";
import { formattingOf } from "../../../format/common/language/formatting";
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
  context.connection.onDocumentFormatting(
    documentHandler(context, ({ document, info, language, parsed }, { options }) => {
      if (info.view !== undefined) return undefined;
      const indent = options.insertSpaces ? " ".repeat(options.tabSize) : "\t";
      const change = formattingOf(parsed, language.isLines ? undefined : indent);
      return change === undefined ? [] : [{ range: rangeOf(document, change.span), newText: change.text }];
    }),
  );
  return {
    documentSymbolProvider: { label: "Lakescope" },
    foldingRangeProvider: true,
    documentFormattingProvider: true,
  };
}
