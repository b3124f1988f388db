import * as vscode from "vscode";
import { type TableChoices, withoutIcons } from "../../server/protocol";
import { columnsUnder } from "./column";

/** Resolves to undefined when the question is dismissed. */
export async function pickKey(
  choices: TableChoices,
  now: readonly string[] = [],
): Promise<string[] | undefined> {
  const items = columnsUnder(choices, []).map(({ path: [name = ""], type }) => ({
    name,
    label: withoutIcons(name),
    description: withoutIcons(type),
    picked: now.includes(name),
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: "Key for Diff, Blame and Revert",
    placeHolder: "Choose the columns that identify a row. Choose none to use the table's identifier fields",
    canPickMany: true,
    ignoreFocusOut: true,
  });
  return picked?.map(({ name }) => name);
}
