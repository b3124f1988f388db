import type { ServerCapabilities } from "vscode-languageserver/node";
import type { Span } from "../../../format/model/finding";
import { foldsOf } from "../../../format/common/language/structure";
import type { LanguageContext } from "./context";
import { answering } from "./parsed-documents";

export function registerFolding(context: LanguageContext): ServerCapabilities {
  context.connection.onFoldingRanges(
    answering(context, ({ document, reading }) => {
      // The closing bracket stays in view, as its line may open the next entry.
      const linesOf = ({ start, end }: Span): { startLine: number; endLine: number } => ({
        startLine: document.positionAt(start).line,
        endLine: document.positionAt(end - 1).line - 1,
      });
      return foldsOf(reading, (span) => linesOf(span).endLine > linesOf(span).startLine).map(linesOf);
    }),
  );
  return { foldingRangeProvider: true };
}
