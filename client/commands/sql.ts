import * as vscode from "vscode";
import { SQL_LANGUAGE } from "../../server/protocol";
import { unsupported } from "../base/failure";
import { ask } from "../prompts/ask";
import { checkingChange } from "../prompts/sql";
import { ensureAllowed, trustRefusal } from "../tables/refusals";
import { showDone } from "../views/notices";
import type { Command, ReviewArguments, TableArguments } from "./command";
import { runScript, type Script, scriptDocument, statementsAt } from "./script";
import { targetTable } from "./target";

type FileArguments = ReviewArguments & { readonly uri?: string };

let lastTyped = "SELECT * FROM t LIMIT 100";

export const runSql: Command<TableArguments & ReviewArguments & { readonly sql?: string }> = async (
  services,
  args,
) => {
  ensureAllowed(trustRefusal());
  const isSpark = args.engine === "spark";
  const title = isSpark ? "Run SQL on Spark" : "Run SQL";
  const table = await targetTable(services, title, args);
  const given = args.sql === undefined ? selectedSql() : { text: args.sql };
  if (given !== undefined) return runScript(services, { ...given, table }, args);
  const retype = async (value: string): ReturnType<typeof runScript> => {
    lastTyped = await ask({
      title: `${title}: ${table.name}`,
      prompt: `The table is called t. ${isSpark ? "A query is in Spark SQL, and a" : "A"} change shows its preview first`,
      value,
      check: checkingChange({ server: services.server, table, engine: args.engine }, (typed) => typed),
    });
    return runScript(services, { text: lastTyped, table, retype }, args);
  };
  return retype(lastTyped);
};

/** Runs the statement at `offset`, or else those at the cursor or in the selection. */
export const runStatement: Command<FileArguments & { readonly offset?: number }> = async (services, args) => {
  ensureAllowed(trustRefusal());
  const document = await scriptDocument(args.uri);
  const at = document.positionAt(args.offset ?? 0);
  const editor = vscode.window.activeTextEditor;
  const range =
    args.offset === undefined && editor?.document === document ? editor.selection : new vscode.Range(at, at);
  return runScript(services, await statementsAt(services.server, document, range), args);
};

export const runSqlOnSpark: typeof runSql = (services, args) =>
  runSql(services, { ...args, engine: "spark" });

export const runStatementOnSpark: typeof runStatement = (services, args) =>
  runStatement(services, { ...args, engine: "spark" });

/** Plans the waiting change again, for Spark, and shows that preview. */
export const runOnSpark: Command<unknown> = ({ previews }) => {
  const { waiting } = previews;
  if (waiting !== undefined && waiting.canRunOnSpark !== true) {
    const message = waiting.engine === "spark" ? "This preview is already for Spark." : waiting.sparkRefusal;
    throw unsupported(
      message ?? "No Spark Connect endpoint is known for this change.",
      "The preview is still waiting.",
    );
  }
  return Promise.resolve({ kind: previews.decide("spark") ? "decided" : "cancelled" });
};

/** The button in an editor's title passes that editor's URI. */
export const runFile: Command<vscode.Uri | FileArguments> = async (services, given) => {
  ensureAllowed(trustRefusal());
  const [uri, args] = given instanceof vscode.Uri ? [given, {}] : [given.uri, given];
  const document = await scriptDocument(uri);
  return runScript(services, { text: document.getText(), document, offset: 0 }, args);
};

/**
 * Ctrl+. in a script. Soon after an edit, VS Code waits only half a second for fixes and then says that there are none,
 * so this has the server work them out before it opens the menu.
 */
export const showQuickFixes: Command<unknown> = async () => {
  const editor = vscode.window.activeTextEditor;
  if (editor === undefined) return { kind: "cancelled" };
  const { document, selection } = editor;
  const { version } = document;
  await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Checking the statement" },
    () => vscode.commands.executeCommand("vscode.executeCodeActionProvider", document.uri, selection),
  );
  const isUnmoved = vscode.window.activeTextEditor === editor && editor.selection.isEqual(selection);
  if (!isUnmoved || document.version !== version) return { kind: "cancelled" };
  await vscode.commands.executeCommand("editor.action.quickFix");
  return { kind: "shown" };
};

export const copySparkSql: Command<unknown> = async ({ previews }) => {
  const { sparkSql, sparkRefusal = "No change is waiting." } = previews.waiting ?? {};
  if (sparkSql === undefined) throw unsupported(sparkRefusal, "Nothing was copied.");
  await vscode.env.clipboard.writeText(sparkSql);
  showDone("Copied as Spark SQL");
  return { kind: "copied", text: sparkSql };
};

/** An input box holds one line, so longer scripts come from the selection in a SQL editor. */
function selectedSql(): Script | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor === undefined || editor.selection.isEmpty) return undefined;
  const { document, selection } = editor;
  const start = document.offsetAt(selection.start);
  if (document.languageId === "sql") return { text: document.getText(selection), document, offset: start };
  if (document.languageId !== SQL_LANGUAGE) return undefined;
  const text = document.getText().slice(0, document.offsetAt(selection.end));
  return { text, from: start, document, offset: 0 };
}
