// A failure as rows of a tree. A row holds one short line, so the cause and the remedy each take several.
import * as vscode from "vscode";
import { actionTitle } from "../../server/protocol";
import type { Failure } from "../base/failure";

export const SHOW_PROBLEM_COMMAND = "lakescope.showProblem";

/** What fits a nested row in a side bar of the default width. */
const LINE_LENGTH = 32;
const MAX_LINES = 8;

/** A line ends at a space. A word that is longer than a line, such as a path, ends one after a slash, or else anywhere. */
const LINE = new RegExp(
  String.raw`\S.{0,${LINE_LENGTH - 1}}(?=\s|$)|\S.{0,${LINE_LENGTH - 2}}/|\S{${LINE_LENGTH}}`,
  "gu",
);

export function errorIcon(): vscode.ThemeIcon {
  return new vscode.ThemeIcon("error", new vscode.ThemeColor("list.errorForeground"));
}

/** Paths are shown relative to `table`, the location of the table that the failure is about. */
export function problemItems(failure: Failure, parentId: string, table?: string): vscode.TreeItem[] {
  const itemsOf = (part: "message" | "remedy", icon: vscode.ThemeIcon): vscode.TreeItem[] => {
    const text = table === undefined ? failure[part] : failure[part].replaceAll(`${table}/`, "");
    const lines = text.match(LINE) ?? [];
    return lines.slice(0, MAX_LINES).map((line, index) =>
      Object.assign(new vscode.TreeItem(line), {
        id: `${parentId} ${part} ${index}`,
        label: index === MAX_LINES - 1 && lines.length > MAX_LINES ? `${line}…` : line,
        tooltip: `${failure.message}\n${failure.remedy}`,
        accessibilityInformation: { label: index === 0 ? text : line },
        iconPath: index === 0 ? icon : new vscode.ThemeIcon("blank"),
        command: { command: SHOW_PROBLEM_COMMAND, title: "Show the Whole Message", arguments: [failure] },
      }),
    );
  };
  return [
    ...itemsOf("message", errorIcon()),
    ...itemsOf("remedy", new vscode.ThemeIcon("lightbulb")),
    ...actionItems(failure, parentId),
  ];
}

function actionItems({ action }: Failure, parentId: string): vscode.TreeItem[] {
  if (action === undefined) return [];
  const title = actionTitle(action);
  const command = { command: `lakescope.${action.command}`, title, arguments: [action.args] };
  const iconPath = new vscode.ThemeIcon("tools");
  return [Object.assign(new vscode.TreeItem(title), { id: `${parentId} action`, iconPath, command })];
}

/** Whether a failure may pass with nobody's doing here, as when a server is down. */
export function isOutage(failure: Failure | undefined): boolean {
  return failure?.code === "io" && failure.isDenial !== true;
}
