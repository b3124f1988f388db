// What is shown on top of the text: hovers, inlay hints and links.
import { type DocumentLink, MarkupKind, type ServerCapabilities } from "vscode-languageserver/node";
import { hintsIn, hoverAt, linksOf } from "../../../format/common/language/annotations";
import type { Link } from "../../../format/common/language/language";
import type { LanguageContext } from "./context";
import { fileUri, viewUri } from "./document-info";
import { documentHandler, rangeOf } from "./parsed-documents";

function targetOf({ location, view, isData }: Link, hasViews: boolean): Omit<DocumentLink, "range"> {
  if (hasViews && view !== undefined) return { target: viewUri(view.table, view), tooltip: "Open decoded" };
  if (!hasViews || isData !== true) return { target: fileUri(location) };
  // VS Code decodes a command's arguments twice, which would spoil a partition folder such as `at=12%3A00`.
  const json = JSON.stringify([{ location }]).replaceAll("%", "\\u0025");
  return { target: `command:lakescope.openDataFile?${encodeURIComponent(json)}`, tooltip: "Open data file" };
}

export function registerAnnotations(context: LanguageContext): ServerCapabilities {
  context.connection.onHover(
    documentHandler(context, async ({ document, parsed }, { position }) => {
      const hover = await hoverAt(parsed, document.offsetAt(position));
      return (
        hover && {
          contents: { kind: MarkupKind.Markdown, value: hover.markdown },
          range: rangeOf(document, hover.span),
        }
      );
    }),
  );
  context.connection.languages.inlayHint.on(
    documentHandler(context, ({ document, parsed }, { range }) =>
      hintsIn(parsed, { start: document.offsetAt(range.start), end: document.offsetAt(range.end) }).map(
        ({ offset, label }) => ({ position: document.positionAt(offset), label, paddingLeft: true }),
      ),
    ),
  );
  context.connection.onDocumentLinks(
    documentHandler(context, ({ document, parsed }) =>
      linksOf(parsed).map((link) => ({
        range: rangeOf(document, link.span),
        ...targetOf(link, context.editor.hasViews),
      })),
    ),
  );
  return { hoverProvider: true, inlayHintProvider: true, documentLinkProvider: { resolveProvider: false } };
}
