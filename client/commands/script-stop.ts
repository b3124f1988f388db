// Tells the user where a script stopped and what became of its other statements, with a way to get there.
import * as vscode from "vscode";
import { type StatementSpan, otherStatementsText, statementText } from "../../server/protocol";
import { type Action, actionsOf, failureOf, withAction } from "../base/failure";
import { CHANGE_ANSWER } from "../prompts/steps";
import { type FailedResult, notify, reportingFailure } from "../views/notices";

/** The text of a script, and where it comes from. */
export interface ScriptSource {
  readonly text: string;
  /** The file that it comes from. */
  readonly document?: vscode.TextDocument;
  /** Where the text starts in `document`. Absent if it is not there as it stands. */
  readonly offset?: number;
  /** For typed statements: asks again, starting from this text. */
  readonly retype?: (text: string) => Promise<unknown>;
}

interface Stop {
  readonly source: ScriptSource;
  /** The statements that were to run, and the position among them of the one that stopped the rest. */
  readonly spans: readonly StatementSpan[];
  readonly index: number;
  /** Those of the statements before it. */
  readonly outcomes: readonly { readonly kind: string }[];
  /** The statement after the earlier ones that it depends on, such as SET. Absent if nothing has run. */
  readonly standalone?: string;
}

const ENDINGS: Readonly<Record<string, string>> = {
  committed: "was only partly done",
  stale: "was not committed",
  unknown: "may or may not have been committed",
};

/** The file may have been edited since, so the statement is looked for, nearest to where it was. */
async function reveal(document: vscode.TextDocument, statement: string, offset: number): Promise<void> {
  const editor = vscode.window.visibleTextEditors.find((each) => each.document === document);
  const shown = await vscode.window.showTextDocument(document.uri, { viewColumn: editor?.viewColumn });
  const text = shown.document.getText();
  const [found] = [text.lastIndexOf(statement, offset), text.indexOf(statement, offset)]
    .filter((at) => at >= 0)
    .sort((left, right) => Math.abs(left - offset) - Math.abs(right - offset));
  const [start, end] = found === undefined ? [offset, offset] : [found, found + statement.length];
  shown.selection = new vscode.Selection(shown.document.positionAt(end), shown.document.positionAt(start));
  shown.revealRange(shown.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

function describe(
  { source, spans, index, outcomes, standalone }: Stop,
  remedy = "",
): {
  subject: string;
  others: string;
  actions: Action[];
} {
  const { document, offset, retype } = source;
  const { start = 0, end = 0 } = spans[index] ?? {};
  const text = source.text.slice(start, end);
  const isInFile = document !== undefined && offset !== undefined;
  const linesAbove = isInFile ? document.positionAt(offset).line : 0;
  const hasLines = isInFile || (document === undefined && source.text.includes("\n"));
  const line = hasLines ? linesAbove + source.text.slice(0, start).split("\n").length : undefined;
  const committed = outcomes.flatMap(({ kind }, at) => (kind === "committed" ? [at + 1] : []));
  const stop = { number: index + 1, count: spans.length, text, line, committed };

  const actions: Action[] = [];
  if (isInFile) actions.push({ title: "Go to Statement", run: () => reveal(document, text, offset + start) });
  if (retype !== undefined) {
    // What has been committed is left out, so that it is not run twice.
    const isWhole = standalone === undefined || committed.length === 0;
    const again = isWhole ? source.text : standalone.replaceAll("\n", " ") + source.text.slice(end);
    actions.push({ title: isWhole ? CHANGE_ANSWER : "Edit the Rest", run: () => retype(again) });
  }
  const others =
    standalone === undefined ? `${remedy} No statement was run.` : otherStatementsText(stop, remedy);
  return { subject: statementText(stop), others, actions };
}

/** The error of a statement, with its place in the script if that has several. */
export function placedError(stop: Stop, error: unknown): Error {
  const failure = failureOf(error);
  const { subject, others, actions } = describe(stop, failure.remedy);
  const placed = {
    ...failure,
    message: `${subject} failed. ${failure.message}`,
    remedy: others,
  };
  return withAction(
    stop.spans.length > 1 ? placed : failure,
    ...(actionsOf(error) ?? []),
    ...actions.map((action) => ({ ...action, isSecondary: true })),
  );
}

/** For a statement that did not fail and did not finish. By itself, its own outcome says enough. */
export function reportUnfinished(stop: Stop, kind: string): void {
  if (stop.spans.length <= 1) return;
  const { subject, others, actions } = describe(stop);
  const dismissed = stop.spans[stop.index]?.kind === "change" ? "was discarded" : "was cancelled";
  // Typing it again could repeat a commit.
  const isSafe = stop.source.retype === undefined || kind === "cancelled" || kind === "stale";
  const text = `${subject} ${ENDINGS[kind] ?? dismissed}. ${others}`;
  notify(kind === "cancelled" ? "info" : "warning", text, isSafe ? actions : []);
}

/** Shows why a statement threw. The result has the statement's own failure, as programs are promised. */
export async function reportThrown(stop: Stop, error: unknown): Promise<FailedResult> {
  const failure = failureOf(error);
  if (failure.code === "cancelled") {
    reportUnfinished(stop, "cancelled");
    return { kind: "cancelled" };
  }
  await reportingFailure(() => Promise.reject(placedError(stop, error)));
  return { ...failure, kind: "failed" };
}
