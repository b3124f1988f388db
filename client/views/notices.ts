// Notifications. None is awaited, since a command must not wait for one to be dismissed.
import * as vscode from "vscode";
import { type Outcome, type Refusal, withoutIcons, withoutLinks } from "../../server/protocol";
import type { Action } from "../failure";

const STATUS_MS = 8000;

export function showFailure({ message, remedy }: Refusal, action?: Action): void {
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
      vscode.window.setStatusBarMessage(`$(check) Committed: ${withoutIcons(outcome.summary)}`, STATUS_MS);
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
