// VS Code's quick pick and input box, with a Back button, which `showQuickPick` and `showInputBox` cannot have.
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { type AnswerProblem, withoutLinks } from "../../server/protocol";
import { cancelled } from "../base/failure";
import { Back } from "./steps";

const TYPING_PAUSE_MS = 200;

/** Says what is wrong with an answer, if anything is. Plain text is an error. */
export type Check = (
  text: string,
  token?: vscode.CancellationToken,
) => string | AnswerProblem | undefined | Promise<string | AnswerProblem | undefined>;

/** `listen` is given the function that ends the prompt with an answer. */
function shown<Answer>(
  input: vscode.InputBox | vscode.QuickPick<vscode.QuickPickItem>,
  canGoBack: boolean,
  draft: () => Answer | undefined,
  listen: (accept: (answer: Answer) => void) => void,
): Promise<Answer | Back<Answer>> {
  return new Promise<Answer | Back<Answer>>((resolve, reject) => {
    input.ignoreFocusOut = true;
    input.buttons = canGoBack ? [vscode.QuickInputButtons.Back] : [];
    input.onDidTriggerButton(() => resolve(new Back(draft())));
    input.onDidHide(() => reject(cancelled()));
    listen(resolve);
    input.show();
  }).finally(() => input.dispose());
}

export function showPick<Item extends vscode.QuickPickItem>(
  options: { readonly title: string; readonly placeholder: string; readonly items: readonly Item[] },
  active: Item | undefined,
  canGoBack: boolean,
): Promise<Item | Back<Item>> {
  const list = Object.assign(vscode.window.createQuickPick<Item>(), options, { matchOnDescription: true });
  if (active !== undefined) list.activeItems = [active];
  return shown<Item>(
    list,
    canGoBack,
    () => undefined,
    (accept) =>
      list.onDidAccept(() => {
        const [item] = list.selectedItems;
        if (item !== undefined) accept(item);
      }),
  );
}

/** Checks the text in each pause of the typing, and again at Enter, which an error holds up and a warning does not. */
export function showText(
  options: Pick<vscode.InputBox, "title" | "prompt" | "value" | "placeholder" | "password">,
  check: Check,
  canGoBack: boolean,
): Promise<string | Back<string>> {
  const box = Object.assign(vscode.window.createInputBox(), options);
  let latest: vscode.CancellationTokenSource | undefined;

  /** Whether the text may be accepted. False too if it has changed since, or the box has closed. */
  async function validate(pauseMs: number): Promise<boolean> {
    latest?.cancel();
    latest = new vscode.CancellationTokenSource();
    const { token } = latest;
    const isOvertaken = (): boolean => token.isCancellationRequested;
    await sleep(pauseMs);
    if (isOvertaken()) return false;
    // A check that cannot be made says nothing against the answer. The command will report the cause.
    const found = await (async () => check(box.value, token))().catch(() => undefined);
    if (isOvertaken()) return false;
    const problem = typeof found === "string" ? { message: found, isWarning: false } : found;
    const { Warning, Error } = vscode.InputBoxValidationSeverity;
    box.busy = false;
    box.validationMessage = problem && {
      message: withoutLinks(problem.message),
      severity: problem.isWarning ? Warning : Error,
    };
    return problem === undefined || problem.isWarning;
  }

  box.onDidChangeValue(() => void validate(TYPING_PAUSE_MS));
  return shown(
    box,
    canGoBack,
    () => (box.value === options.value ? undefined : box.value),
    (accept) =>
      box.onDidAccept(async () => {
        box.busy = true;
        if (await validate(0)) accept(box.value);
      }),
  ).finally(() => latest?.cancel());
}
