import type { ServerCapabilities } from "vscode-languageserver/node";
import { formattingOf } from "../../../format/common/language/formatting";
import type { LanguageContext } from "./context";
import { answering, rangeOf } from "./parsed-documents";

export function registerFormatting(context: LanguageContext): ServerCapabilities {
  context.connection.onDocumentFormatting(
    answering(context, ({ document, subject, language, reading }, { options }) => {
      if (subject.view !== undefined) return undefined;
      const indent = options.insertSpaces ? " ".repeat(options.tabSize) : "\t";
      const change = formattingOf(reading, language.isLines ? undefined : indent);
      return change === undefined ? [] : [{ range: rangeOf(document, change.span), newText: change.text }];
    }),
  );
  return { documentFormattingProvider: true };
}
