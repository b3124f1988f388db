import type { ServerCapabilities } from "vscode-languageserver/node";
import { hintsIn } from "../../../format/common/language/annotations";
import type { LanguageContext } from "./context";
import { answering } from "./parsed-documents";

export function registerHints(context: LanguageContext): ServerCapabilities {
  context.connection.languages.inlayHint.on(
    answering(context, ({ document, reading }, { range }) =>
      hintsIn(reading, { start: document.offsetAt(range.start), end: document.offsetAt(range.end) }).map(
        ({ offset, label }) => ({ position: document.positionAt(offset), label, paddingLeft: true }),
      ),
    ),
  );
  return { inlayHintProvider: true };
}
