import * as vscode from "vscode";
import { reportingFailure } from "./views/notices";
import { isTreeNode } from "./views/tree-nodes";
import * as browse from "./commands/browse";
import * as catalog from "./commands/catalog";
import { changeCommand } from "./commands/change";
import { CHANGES } from "./commands/changes";
import type { Command, Services } from "./commands/command";
import * as connections from "./commands/connections";
import * as dialect from "./commands/dialect";
import * as health from "./commands/health";
import * as help from "./commands/help";
import { argumentsOf } from "./menus";
import { withBack } from "./prompts/steps";
import * as questions from "./commands/questions";
import * as repair from "./commands/repair";
import * as sql from "./commands/sql";
import * as tables from "./commands/tables";
import * as transfer from "./commands/transfer";

/** Every command, by the name that follows `lakescope.` in its id. */
const COMMANDS: Readonly<Record<string, Command<never>>> = {
  ...browse,
  ...catalog,
  ...connections,
  ...dialect,
  ...health,
  ...help,
  ...questions,
  ...repair,
  ...tables,
  ...transfer,
  ...sql,
  applyChange: decide(true),
  discardChange: decide(false),
  showMetadataDiff: async ({ previews }) => ({ kind: (await previews.showDiff()) ? "opened" : "cancelled" }),
  ...Object.fromEntries(Object.entries(CHANGES).map(([name, change]) => [name, changeCommand(change)])),
};

export function registerCommands(services: Services): vscode.Disposable {
  const registrations = Object.entries(COMMANDS).map(([name, command]) =>
    vscode.commands.registerCommand(`lakescope.${name}`, (argument: unknown) => {
      const args = isTreeNode(argument) ? argumentsOf(argument) : (argument ?? {});
      services.previews.noteCommand();
      return reportingFailure(() => withBack(() => command(services, args as never)));
    }),
  );
  return vscode.Disposable.from(...registrations);
}

function decide(apply: boolean): Command<unknown> {
  return ({ previews }) => Promise.resolve({ kind: previews.decide(apply) ? "decided" : "cancelled" });
}
