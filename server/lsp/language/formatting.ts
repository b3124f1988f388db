import type { ServerCapabilities } from "vscode-languageserver/node";
import { formattingOf } from "../../../format/common/language/formatting";
import type { LanguageContext } from "./context";
import { documentHandler, rangeOf } from "./parsed-documents";

export function registerFormatting(context: LanguageContext): ServerCapabilities {
  context.connection.onDocumentFormatting(
    documentHandler(context, ({ document, info, language, parsed }, { options }) => {
      if (info.view !== undefined) return undefined;
      const indent = options.insertSpaces ? " ".repeat(options.tabSize) : "\t";
      const change = formattingOf(parsed, language.isLines ? undefined : indent);
      return change === undefined ? [] : [{ range: rangeOf(document, change.span), newText: change.text }];
    }),
  );
  return { documentFormattingProvider: true };
}
