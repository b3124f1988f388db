// Finds the statements that a command means, runs them in turn, and shows their results.
import path from "node:path";
import * as vscode from "vscode";
import { splitRequest, type TableEntry, SQL_LANGUAGE, statementSpansRequest } from "../../server/protocol";
import { invalid } from "../base/failure";
import type { Server } from "../base/server";
import { showDone, type FailedResult } from "../views/notices";
import type { ReviewArguments, Services } from "./command";
import { isDone } from "./review";
import { type ScriptSource, placedError, reportThrown, reportUnfinished } from "./script-stop";
import { runInScope, type StatementOutcome } from "./statement";

export interface Script extends ScriptSource {
  /** Where the statements to run start. Of those before, only the likes of SET count. */
  readonly from?: number;
  /** The table that it calls `t`. */
  readonly table?: TableEntry;
}

function folderOf(document: vscode.TextDocument | undefined): string | undefined {
  if (document?.uri.scheme === "file") return path.dirname(document.uri.fsPath);
  return vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
}

/** A result goes into another group, so that the script stays visible and keeps the focus. */
async function showInOtherGroup(document: vscode.TextDocument | undefined, show: () => void): Promise<void> {
  const editor = vscode.window.visibleTextEditors.find((each) => each.document === document);
  if (editor === undefined) {
    show();
    return;
  }
  const back = (): Thenable<unknown> => vscode.window.showTextDocument(editor.document, editor.viewColumn);
  const isAlone = vscode.window.tabGroups.all.length === 1;
  await back();
  await vscode.commands.executeCommand(`workbench.action.${isAlone ? "newGroupBelow" : "focusNextGroup"}`);
  show();
  await back();
}

/** Statements commit one by one, so the result has an outcome for each, up to the first that did not finish. */
export async function runScript(
  services: Services,
  source: Script,
  args: ReviewArguments,
): Promise<{ kind: "ran"; outcomes: (StatementOutcome | FailedResult)[] }> {
  const { text, from = 0, table, document } = source;
  const name = table?.name ?? path.basename(document?.fileName ?? "");
  // A choice that is made while a preview waits must not change the rest of the script.
  const { dialectChoice } = services.server;
  const outcomes: (StatementOutcome | FailedResult)[] = [];
  const script = { script: text, folder: folderOf(document) };
  const all = await services.server.request(statementSpansRequest, script);
  const spans = all.filter(({ end }) => end > from);
  const statements = await services.server
    .request(splitRequest, { ...script, from })
    .catch((error: unknown) => {
      const index = spans.findIndex(({ kind }) => kind === undefined);
      throw index < 0 ? error : placedError({ source, spans, index, outcomes }, error);
    });
  for (const [index, statement] of statements.entries()) {
    // If the workspace cannot be searched for tables, a statement can still run on its own table.
    const tables = await services.tables.entries().catch((error: unknown) => {
      if (table === undefined) throw error;
      return [];
    });
    const scope = { ...dialectChoice, table: table?.location, tables, folder: folderOf(document) };
    const stop = { source, spans, index, outcomes: [...outcomes], standalone: statement };
    const outcome = await runInScope(
      services,
      `${table ? "on" : "from"} ${name}`,
      scope,
      statement,
      args,
      (sql) => runScript(services, { text: sql, table, document }, {}),
    ).catch((error: unknown) => reportThrown(stop, error));
    outcomes.push(outcome);
    if (outcome.kind === "session") {
      showDone(outcome.summary);
      continue;
    }
    if (outcome.kind === "failed" || outcome.kind === "cancelled") break;
    if (outcome.kind !== "rows" && outcome.kind !== "planned" && !isDone(outcome)) {
      reportUnfinished(stop, outcome.kind);
      break;
    }
    if (outcome.kind === "rows") {
      const number = outcomes.filter(({ kind }) => kind === "rows").length;
      const title = `${name}: Result${number > 1 ? ` ${number}` : ""}`;
      await showInOtherGroup(table ? undefined : document, () =>
        services.results.show(title, { ...outcome, engine: args.engine }, { ...scope, statement }),
      );
    }
  }
  return { kind: "ran", outcomes };
}

export async function scriptDocument(uri: vscode.Uri | string | undefined): Promise<vscode.TextDocument> {
  if (uri !== undefined)
    return vscode.workspace.openTextDocument(typeof uri === "string" ? vscode.Uri.parse(uri) : uri);
  const document = vscode.window.activeTextEditor?.document;
  if (document?.languageId === SQL_LANGUAGE) return document;
  throw invalid("No script is open.", "Open a file whose name ends in .lake.sql.");
}

/**
 * The statements that a range touches, whole, since part of a DELETE may match every row. A cursor between two
 * means the one that ends on its line, or else the next.
 */
export async function statementsAt(
  server: Server,
  document: vscode.TextDocument,
  range: vscode.Range,
): Promise<Script> {
  const [script, from, to] = [
    document.getText(),
    document.offsetAt(range.start),
    document.offsetAt(range.end),
  ];
  const spans = await server.request(statementSpansRequest, { script, folder: folderOf(document) });
  const touched = spans.filter(({ start, end }) =>
    range.isEmpty ? start <= from && from <= end : start < to && from < end,
  );
  const nearest =
    spans.findLast(({ end }) => end <= from && document.positionAt(end).line === range.start.line) ??
    spans.find(({ start }) => start >= from) ??
    spans.at(-1);
  const [first, last] = [touched[0] ?? nearest, touched.at(-1) ?? nearest];
  return { text: script.slice(0, last?.end ?? 0), from: first?.start, document, offset: 0 };
}
