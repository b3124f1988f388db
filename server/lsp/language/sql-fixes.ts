// The quick fixes for a change with two meanings.
import type { TextDocument } from "vscode-languageserver-textdocument";
import {
  type CancellationToken,
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  CodeActionTriggerKind,
} from "vscode-languageserver/node";
import { getOrCreate } from "../../../format/base/collections";
import type { SqlProblem } from "../../../format/sql/statements/script";
import { type SqlFix, dialectFixesRequest } from "../../protocol";
import type { LanguageContext } from "./context";
import { rangeOf } from "./parsed-documents";
import { askAboutScript, partsOf } from "./sql-requests";

const CODE: SqlProblem["code"] = "sql-two-meanings";
const MOST_PREPARED = 10;

/** By the offset of their statement, for each script as it is now. The token is cancelled once it or a table changes. */
const found = new WeakMap<
  TextDocument,
  { readonly token: CancellationToken; readonly fixes: Map<number, Promise<readonly SqlFix[] | undefined>> }
>();

export function forgetFixes(document: TextDocument, token: CancellationToken): void {
  found.set(document, { token, fixes: new Map() });
}

async function fixesAt(
  context: LanguageContext,
  document: TextDocument,
  offset: number,
): Promise<readonly SqlFix[]> {
  const { version } = document;
  const part = (await partsOf(context, document)).findLast(({ span }) => span.start <= offset);
  if (part === undefined || part.statement?.kind === "query" || !context.editor.isTrusted) return [];
  const { start } = part.span;
  // A table that changes meanwhile only starts the work again. An edit makes the offset meaningless.
  for (;;) {
    const now = found.get(document);
    if (now === undefined || now.token.isCancellationRequested || document.version !== version) return [];
    const fixes = await getOrCreate(now.fixes, start, () =>
      askAboutScript(context, dialectFixesRequest, document, now.token, start),
    );
    if (found.get(document) === now) return fixes ?? [];
  }
}

/** Each fix is checked, which takes a moment, so those of the marks are worked out before they are asked for. */
export async function prepareFixes(
  context: LanguageContext,
  document: TextDocument,
  problems: readonly SqlProblem[],
  token: CancellationToken,
): Promise<void> {
  for (const { span } of problems.filter(({ code }) => code === CODE).slice(0, MOST_PREPARED))
    if (!token.isCancellationRequested) await fixesAt(context, document, span.start);
}

/** When the user asks, the statement is checked at once, since its mark comes only after a pause in the typing. */
export async function scriptFixes(
  context: LanguageContext,
  document: TextDocument,
  { range, context: { diagnostics, triggerKind, only } }: CodeActionParams,
): Promise<CodeAction[]> {
  // The fixes of several statements would have the same titles.
  const diagnostic = diagnostics.find(({ code }) => code === CODE);
  const isAsked = triggerKind === CodeActionTriggerKind.Invoked;
  if ((diagnostic === undefined && !isAsked) || only?.includes(CodeActionKind.QuickFix) === false) return [];
  const offset = document.offsetAt((diagnostic?.range ?? range).start);
  const fixes = await fixesAt(context, document, offset);
  // Neither is preferred, since only the author knows which was meant.
  return fixes.map(({ title, changes }) => {
    const edits = changes.map(({ span, text }) => ({ range: rangeOf(document, span), newText: text }));
    return {
      title,
      kind: CodeActionKind.QuickFix,
      diagnostics: diagnostic && [diagnostic],
      edit: { changes: { [document.uri]: edits } },
    };
  });
}
