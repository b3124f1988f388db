import { MarkupKind, type ServerCapabilities } from "vscode-languageserver/node";
import { hoverAt } from "../../../format/common/language/annotations";
import type { LanguageContext } from "./context";
import { answering, rangeOf } from "./parsed-documents";

export function registerHover(context: LanguageContext): ServerCapabilities {
  context.connection.onHover(
    answering(context, async ({ document, reading }, { position }) => {
      const hover = await hoverAt(reading, document.offsetAt(position));
      return (
        hover && {
          contents: { kind: MarkupKind.Markdown, value: hover.markdown },
          range: rangeOf(document, hover.span),
        }
      );
    }),
  );
  return { hoverProvider: true };
}
