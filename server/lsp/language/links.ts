import { type DocumentLink, type ServerCapabilities } from "vscode-languageserver/node";
import { linksOf } from "../../../format/common/language/annotations";
import type { Link } from "../../../format/common/language/reading";
import type { LanguageContext } from "./context";
import { answering, rangeOf } from "./parsed-documents";
import { fileUri, viewUri } from "./document-info";

function targetOf({ location, view, isData }: Link, hasViews: boolean): Omit<DocumentLink, "range"> {
  if (hasViews && view !== undefined) return { target: viewUri(view.table, view), tooltip: "Open decoded" };
  if (!hasViews || isData !== true) return { target: fileUri(location) };
  // VS Code decodes a command's arguments twice, which would spoil a partition folder such as `at=12%3A00`.
  const json = JSON.stringify([{ location }]).replaceAll("%", "\\u0025");
  return { target: `command:lakescope.openDataFile?${encodeURIComponent(json)}`, tooltip: "Open data file" };
}

export function registerLinks(context: LanguageContext): ServerCapabilities {
  context.connection.onDocumentLinks(
    answering(context, ({ document, reading }) =>
      linksOf(reading).map((link) => ({
        range: rangeOf(document, link.span),
        ...targetOf(link, context.editor.hasViews),
      })),
    ),
  );
  return { documentLinkProvider: { resolveProvider: false } };
}
