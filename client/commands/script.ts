// Runs statements in turn, and shows their results.
import path from "node:path";
import * as vscode from "vscode";
import { splitRequest, type TableEntry } from "../../server/protocol";
import type { ReviewArguments, Services } from "./command";
import { isDone } from "./review";
import { reportingFailure, type FailedResult } from "../views/report-failure";
import { runInScope, type StatementOutcome } from "./statement";

export interface Script {
  readonly text: string;
  /** The table that it calls `t`. */
  readonly table?: TableEntry;
  /** The file that it comes from. */
  readonly document?: vscode.TextDocument;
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
  { text, table, document }: Script,
  args: ReviewArguments,
): Promise<{ kind: "ran"; outcomes: (StatementOutcome | FailedResult)[] }> {
  const name = table?.name ?? path.basename(document?.fileName ?? "");
  const outcomes: (StatementOutcome | FailedResult)[] = [];
  for (const statement of await services.server.request(splitRequest, { script: text })) {
    // If the workspace cannot be searched for tables, a statement can still run on its own table.
    const tables = await services.tables.entries().catch((error: unknown) => {
      if (table === undefined) throw error;
      return [];
    });
    const scope = { table: table?.location, tables, folder: folderOf(document) };
    const outcome = await reportingFailure(() =>
      runInScope(services, `${table ? "on" : "from"} ${name}`, scope, statement, args, (sql) =>
        runScript(services, { text: sql, table, document }, {}),
      ),
    );
    outcomes.push(outcome);
    if (outcome.kind !== "rows" && outcome.kind !== "planned" && !isDone(outcome)) break;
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
