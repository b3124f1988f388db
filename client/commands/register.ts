import * as vscode from "vscode";
import { isTreeNode } from "../views/tree-nodes";
import * as browse from "./browse";
import * as catalog from "./catalog";
import { changeCommand } from "./change";
import { CHANGES } from "./changes";
import type { Command, Services } from "./command";
import * as compare from "./compare";
import * as connections from "./connections";
import * as files from "./files";
import * as health from "./health";
import * as help from "./help";
import { argumentsOf } from "./menus";
import * as questions from "./questions";
import * as repair from "./repair";
import { settle } from "./settle";
import * as sql from "./sql";
import * as tables from "./tables";
import * as transfer from "./transfer";

/** Every command, by the name that follows `lakescope.` in its id. */
const COMMANDS: Readonly<Record<string, Command<never>>> = {
  ...browse,
  ...catalog,
  ...compare,
  ...connections,
  ...files,
  ...health,
  ...help,
  ...questions,
  ...repair,
  ...tables,
  ...transfer,
  ...sql,
  applyChange: decide(true),
  discardChange: decide(false),
  ...Object.fromEntries(Object.entries(CHANGES).map(([name, change]) => [name, changeCommand(change)])),
};

export function registerCommands(services: Services): vscode.Disposable {
  const registrations = Object.entries(COMMANDS).map(([name, command]) =>
    vscode.commands.registerCommand(`lakescope.${name}`, (argument: unknown) => {
      const args = isTreeNode(argument) ? argumentsOf(argument) : (argument ?? {});
      return settle(() => command(services, args as never));
    }),
  );
  return vscode.Disposable.from(...registrations);
}

function decide(apply: boolean): Command<unknown> {
  return ({ previews }) => Promise.resolve({ kind: previews.decide(apply) ? "decided" : "cancelled" });
}
