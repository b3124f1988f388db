import {
  type CompletionItem,
  CompletionItemKind,
  type CompletionParams,
  InsertTextFormat,
  MarkupKind,
  type ServerCapabilities,
} from "vscode-languageserver/node";
import { type Completion, completionsAt } from "../../../format/common/language/completion";
import type { LanguageContext } from "./context";
import { documentHandler, rangeOf } from "./parsed-documents";
import { scriptAt, scriptCompletions } from "./sql";

const SQL_TRIGGERS = [".", "'"];

const SUGGEST_AGAIN = { title: "Suggest", command: "editor.action.triggerSuggest" };

function snippetOf({ parts }: Completion): string {
  const [before = "", blank = "", after = ""] = parts.map((part) => part.replace(/[\\$}]/g, "\\$&"));
  return `${before}${blank === "" ? "$0" : `\${1:${blank}}`}${after}`;
}

export function registerCompletion(context: LanguageContext): ServerCapabilities {
  const inMetadata = documentHandler(
    context,
    ({ document, info, language, parsed }, { position, context: cause }: CompletionParams) => {
      if (info.view !== undefined || SQL_TRIGGERS.includes(cause?.triggerCharacter ?? "")) return undefined;
      const found = completionsAt(parsed, document.offsetAt(position), language.isLines ? "" : " ");
      if (found === undefined) return undefined;
      const { span, commaAt, isQuoted, items } = found;
      const range = rangeOf(document, span);
      // Only the extension is known to take snippets.
      const { hasViews } = context.editor;
      // The order of two edits at one position is undefined, so that comma goes into the main edit.
      const lead = commaAt === span.start ? "," : "";
      const commas =
        commaAt === undefined || lead !== ""
          ? undefined
          : [{ range: rangeOf(document, { start: commaAt, end: commaAt }), newText: "," }];
      return items.map((item, index): CompletionItem => ({
        label: item.label,
        kind: item.kind === "key" ? CompletionItemKind.Property : CompletionItemKind.Value,
        labelDetails: item.detail ? { description: item.detail } : undefined,
        detail: item.detail,
        documentation: item.meaning && { kind: MarkupKind.Markdown, value: item.meaning },
        filterText: isQuoted ? `"${item.label}"` : item.label,
        sortText: String(index).padStart(5, "0"),
        insertTextFormat: hasViews ? InsertTextFormat.Snippet : InsertTextFormat.PlainText,
        textEdit: { range, newText: lead + (hasViews ? snippetOf(item) : item.parts.join("")) },
        additionalTextEdits: commas,
        command: hasViews && item.suggestsAgain === true ? SUGGEST_AGAIN : undefined,
      }));
    },
  );
  context.connection.onCompletion((params, token) => {
    const script = scriptAt(context, params.textDocument.uri);
    return script === undefined
      ? inMetadata(params)
      : scriptCompletions(context, script, params.position, token);
  });
  return { completionProvider: { triggerCharacters: ['"', ...SQL_TRIGGERS] } };
}
