// Notifications. None is awaited, since a command must not wait for one to be dismissed.
import path from "node:path";
import * as vscode from "vscode";
import {
  ACTION_TITLES,
  MANUAL_PAGE,
  type Outcome,
  type Refusal,
  type RemedyAction,
  actionTitle,
  withoutIcons,
  withoutLinks,
} from "../../server/protocol";
import { type Action, actionsOf, failureOf, type Failure } from "../base/failure";

const STATUS_MS = 8000;

function manualActions(remedy: string): readonly Action[] {
  const [page] = MANUAL_PAGE.exec(remedy) ?? [];
  if (page === undefined) return [];
  // The bundle is in dist/, beside the manual's folder.
  const uri = vscode.Uri.file(path.join(__dirname, "..", page));
  return [
    {
      title: "Open the Manual",
      run: async () => vscode.commands.executeCommand("markdown.showPreview", uri),
    },
  ];
}

/** Pages send actions too, so the command is checked. */
export async function runAction({ command, args }: RemedyAction): Promise<unknown> {
  if (!Object.hasOwn(ACTION_TITLES, command)) return undefined;
  return vscode.commands.executeCommand(`lakescope.${command}`, args);
}

/** Reports a success in the status bar. */
export function showDone(text: string): void {
  vscode.window.setStatusBarMessage(`$(check) ${withoutIcons(text)}`, STATUS_MS);
}

export function notify(severity: "info" | "warning", text: string, actions: readonly Action[] = []): void {
  const show = severity === "info" ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  void show(withoutLinks(text), ...actions.map(({ title }) => title)).then((chosen) =>
    reportingFailure(async () => actions.find(({ title }) => title === chosen)?.run()),
  );
}

export function showFailure({ message, remedy, action }: Refusal, workarounds: readonly Action[] = []): void {
  const own = action === undefined ? [] : [{ title: actionTitle(action), run: () => runAction(action) }];
  const actions = [...workarounds, ...own, ...manualActions(remedy)];
  const buttons = actions.map(({ title }) => title);
  void vscode.window
    .showErrorMessage(withoutLinks(`${message} ${remedy}`), ...buttons)
    .then((chosen) => actions.find(({ title }) => title === chosen)?.run());
}

export type FailedResult = { readonly kind: "cancelled" } | (Failure & { readonly kind: "failed" });

/** Runs `work`. If it throws, shows the failure to the user and returns it as a result. */
export async function reportingFailure<Result>(work: () => Promise<Result>): Promise<Result | FailedResult> {
  try {
    return await work();
  } catch (error) {
    const failure = failureOf(error);
    if (failure.code === "cancelled") return { kind: "cancelled" };
    const actions = actionsOf(error)?.map(({ title, run }) => ({ title, run: () => reportingFailure(run) }));
    showFailure(failure, actions);
    return { ...failure, kind: "failed" };
  }
}

export function showOutcome(outcome: Outcome): void {
  switch (outcome.kind) {
    case "committed":
      if (outcome.unfinished !== undefined) {
        const { message, remedy } = outcome.unfinished;
        notify("warning", `Only partly done. ${outcome.summary} ${message} ${remedy}`);
      } else showDone(`Committed: ${outcome.summary}`);
      break;
    case "unchanged":
      notify("info", `Nothing to commit. ${outcome.summary}`);
      break;
    case "stale":
      notify("warning", `Nothing was committed. ${outcome.reason}`);
      break;
    case "unknown":
      showFailure({
        message: `It is not known whether the change was committed. ${outcome.reason}`,
        remedy: outcome.remedy,
      });
  }
}
