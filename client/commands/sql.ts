import * as vscode from "vscode";
import { splitRequest } from "../../server/protocol";
import { ask } from "../prompts/ask";
import { syntaxProblem } from "../prompts/sql";
import { ensureAllowed, trustRefusal } from "../tables/refusals";
import type { Command, ReviewArguments, TableArguments } from "./command";
import { settle, type Unfinished } from "./settle";
import { runStatement, type StatementOutcome } from "./statement";
import { targetTable } from "./target";

const STOPS_SCRIPT = new Set(["failed", "cancelled", "stale", "unknown"]);

let lastTyped = "SELECT * FROM t LIMIT 100";

/** Statements commit one by one, so the result tells how each went, up to the first that did not go through. */
export const runSql: Command<TableArguments & ReviewArguments & { readonly sql?: string }> = async (
  services,
  args,
) => {
  const { server } = services;
  ensureAllowed(trustRefusal());
  const table = await targetTable(services, "Run SQL", args);
  const script =
    args.sql ??
    selectedSql() ??
    (lastTyped = await ask({
      title: `Run SQL: ${table.name}`,
      prompt: "The table is called t. A change shows its preview first",
      value: lastTyped,
      check: (text) => syntaxProblem(server, text),
    }));

  const outcomes: (StatementOutcome | Unfinished)[] = [];
  for (const statement of await server.request(splitRequest, { script })) {
    const outcome = await settle(() => runStatement(services, table, statement, args));
    outcomes.push(outcome);
    if (STOPS_SCRIPT.has(outcome.kind)) break;
    if (outcome.kind === "rows") {
      const number = outcomes.filter(({ kind }) => kind === "rows").length;
      services.results.show(`${table.name}: Result${number > 1 ? ` ${number}` : ""}`, outcome, {
        table: table.location,
        statement,
      });
    }
  }
  return { kind: "ran", outcomes };
};

/** An input box holds one line, so longer scripts come from the selection in a SQL editor. */
function selectedSql(): string | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== "sql" || editor.selection.isEmpty) return undefined;
  return editor.document.getText(editor.selection);
}
