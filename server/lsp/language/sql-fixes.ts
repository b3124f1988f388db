// The quick fixes for a change with two meanings.
import type { TextDocument } from "vscode-languageserver-textdocument";
import {
  type CancellationToken,
  type CodeAction,
  CodeActionKind,
  type Diagnostic,
} from "vscode-languageserver/node";
import { getOrCreate } from "../../../format/base/collections";
import type { SqlProblem } from "../../../format/sql/statements/script";
import { type SqlFix, dialectFixesRequest } from "../../protocol";
import type { LanguageContext } from "./context";
import { rangeOf } from "./parsed-documents";
import { askAboutScript } from "./sql-requests";

const CODE: SqlProblem["code"] = "sql-two-meanings";
const MOST_PREPARED = 10;

/** By offset, for each script's last check. Its token is cancelled once the script or a table changes. */
const found = new WeakMap<
  TextDocument,
  { readonly token: CancellationToken; readonly fixes: Map<number, Promise<readonly SqlFix[] | undefined>> }
>();

async function fixesAt(
  context: LanguageContext,
  document: TextDocument,
  offset: number,
): Promise<readonly SqlFix[]> {
  const last = found.get(document);
  if (last === undefined || !context.editor.isTrusted) return [];
  const { token, fixes } = last;
  const own = await getOrCreate(fixes, offset, () =>
    askAboutScript(context, dialectFixesRequest, document, token, offset),
  );
  return token.isCancellationRequested ? [] : (own ?? []);
}

/** Each fix is checked, which takes a moment. VS Code says that there are none if its request is overtaken by another. */
export async function prepareFixes(
  context: LanguageContext,
  document: TextDocument,
  problems: readonly SqlProblem[],
  token: CancellationToken,
): Promise<void> {
  found.set(document, { token, fixes: new Map() });
  for (const { span } of problems.filter(({ code }) => code === CODE).slice(0, MOST_PREPARED))
    if (!token.isCancellationRequested) await fixesAt(context, document, span.start);
}

export async function scriptFixes(
  context: LanguageContext,
  document: TextDocument,
  diagnostics: readonly Diagnostic[],
): Promise<CodeAction[]> {
  // The fixes of several statements would have the same titles.
  const diagnostic = diagnostics.find(({ code }) => code === CODE);
  if (diagnostic === undefined) return [];
  const fixes = await fixesAt(context, document, document.offsetAt(diagnostic.range.start));
  // Neither is preferred, since only the author knows which was meant.
  return fixes.map(({ title, changes }) => {
    const edits = changes.map(({ span, text }) => ({ range: rangeOf(document, span), newText: text }));
    return {
      title,
      kind: CodeActionKind.QuickFix,
      diagnostics: [diagnostic],
      edit: { changes: { [document.uri]: edits } },
    };
  });
}
