// Notifications. None is awaited, since a command must not wait for one to be dismissed.
import path from "node:path";
import * as vscode from "vscode";
import { MANUAL_PAGE, type Outcome, type Refusal, withoutIcons, withoutLinks } from "../../server/protocol";
import type { Action } from "../base/failure";

const STATUS_MS = 8000;

function manualAction(remedy: string): Action | undefined {
  const [page] = MANUAL_PAGE.exec(remedy) ?? [];
  if (page === undefined) return undefined;
  // The bundle is in dist/, beside the manual's folder.
  const uri = vscode.Uri.file(path.join(__dirname, "..", page));
  return {
    title: "Open the Manual",
    run: async () => vscode.commands.executeCommand("markdown.showPreview", uri),
  };
}

/** Reports a success in the status bar. */
export function showDone(text: string): void {
  vscode.window.setStatusBarMessage(`$(check) ${withoutIcons(text)}`, STATUS_MS);
}

export function showFailure({ message, remedy }: Refusal, action = manualAction(remedy)): void {
  const buttons = action === undefined ? [] : [action.title];
  void vscode.window
    .showErrorMessage(withoutLinks(`${message} ${remedy}`), ...buttons)
    .then((chosen) => (chosen === undefined ? undefined : action?.run()));
}

export function showOutcome(outcome: Outcome): void {
  switch (outcome.kind) {
    case "committed":
      if (outcome.unfinished !== undefined) {
        const { message, remedy } = outcome.unfinished;
        const text = `Only partly done. ${outcome.summary} ${message} ${remedy}`;
        void vscode.window.showWarningMessage(withoutLinks(text));
        break;
      }
      showDone(`Committed: ${outcome.summary}`);
      break;
    case "unchanged":
      void vscode.window.showInformationMessage(withoutLinks(`Nothing to commit. ${outcome.summary}`));
      break;
    case "stale":
      void vscode.window.showWarningMessage(withoutLinks(`Nothing was committed. ${outcome.reason}`));
      break;
    case "unknown":
      showFailure({
        message: `It is not known whether the change was committed. ${outcome.reason}`,
        remedy: outcome.remedy,
      });
  }
}
