// Notifications. None is awaited, since a command must not wait for one to be dismissed.
import * as vscode from "vscode";
import {
  ACTION_TITLES,
  type Outcome,
  type RemedyAction,
  actionTitle,
  withoutIcons,
  withoutLinks,
} from "../../server/protocol";
import { type Action, actionsOf, failureOf, type Failure } from "../base/failure";
import { openManual } from "./manual";

const STATUS_MS = 8000;
const SHOWS = {
  info: "showInformationMessage",
  warning: "showWarningMessage",
  error: "showErrorMessage",
} as const;

/** Pages send actions too, so the command is checked. */
export async function runAction({ command, args }: RemedyAction): Promise<unknown> {
  if (!Object.hasOwn(ACTION_TITLES, command)) return undefined;
  return vscode.commands.executeCommand(`lakescope.${command}`, args);
}

/** Reports a success in the status bar. */
export function showDone(text: string): void {
  vscode.window.setStatusBarMessage(`$(check) ${withoutIcons(text)}`, STATUS_MS);
}

export function notify(severity: keyof typeof SHOWS, text: string, actions: readonly Action[] = []): void {
  void vscode.window[SHOWS[severity]](withoutLinks(text), ...actions.map(({ title }) => title)).then(
    (chosen) => reportingFailure(async () => actions.find(({ title }) => title === chosen)?.run()),
  );
}

function buttonsOf({ action, manual }: Pick<Failure, "action" | "manual">): Action[] {
  return [
    ...(action === undefined ? [] : [{ title: actionTitle(action), run: () => runAction(action) }]),
    ...(manual === undefined ? [] : [{ title: "Open the Manual", run: () => openManual(manual) }]),
  ];
}

export function showFailure(failure: Omit<Failure, "code">, actions: readonly Action[] = []): void {
  const workarounds = actions.filter(({ isSecondary }) => isSecondary !== true);
  // An offer that has its button does the action's job.
  const action = failure.offer !== undefined && workarounds.length > 0 ? undefined : failure.action;
  notify("error", `${failure.message} ${failure.remedy}`, [
    ...workarounds,
    ...buttonsOf({ action }),
    ...actions.filter(({ isSecondary }) => isSecondary),
    ...buttonsOf({ manual: failure.manual }),
  ]);
}

export type FailedResult = { readonly kind: "cancelled" } | (Failure & { readonly kind: "failed" });

/** Runs `work`. If it throws, shows the failure to the user and returns it as a result. */
export async function reportingFailure<Result>(work: () => Promise<Result>): Promise<Result | FailedResult> {
  try {
    return await work();
  } catch (error) {
    const failure = failureOf(error);
    if (failure.code === "cancelled") return { kind: "cancelled" };
    showFailure(failure, actionsOf(error));
    return { ...failure, kind: "failed" };
  }
}

export function showOutcome(outcome: Outcome): void {
  switch (outcome.kind) {
    case "committed":
      if (outcome.unfinished !== undefined) {
        const { message, remedy, editorRemedy = remedy } = outcome.unfinished;
        const text = `Only partly done. ${outcome.summary} ${message} ${editorRemedy}`;
        notify("warning", text, buttonsOf(outcome.unfinished));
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
