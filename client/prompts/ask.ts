// Quick picks and input boxes. Escape throws a cancellation, so that commands need not check each answer.
import * as vscode from "vscode";
import { withoutIcons, withoutLinks } from "../../server/protocol";
import { cancelled, invalid } from "../base/failure";

export interface Choice<Value> {
  readonly value: Value;
  readonly label: string;
  readonly description?: string;
  readonly detail?: string;
  readonly icon?: string;
  /** A heading for this choice and those after it. */
  readonly section?: string;
}

interface PickQuestion<Value> {
  readonly title: string;
  readonly prompt: string;
  readonly choices: readonly Choice<Value>[];
  /** The error message for when `choices` is empty. */
  readonly whenEmpty?: string;
}

export async function pick<Value>(question: PickQuestion<Value>): Promise<Value> {
  const { title, prompt, choices, whenEmpty } = question;
  if (choices.length === 0) {
    const message = whenEmpty ?? "There is nothing to choose from.";
    throw invalid(message, "Nothing was changed.");
  }
  const items = choices.flatMap((choice, index): (vscode.QuickPickItem & { choice: Choice<Value> })[] => {
    const item = {
      choice,
      label: withoutIcons(choice.label),
      description: choice.description && withoutIcons(choice.description),
      detail: choice.detail && withoutIcons(choice.detail),
      iconPath: choice.icon === undefined ? undefined : new vscode.ThemeIcon(choice.icon),
    };
    if (choice.section === undefined || choice.section === choices[index - 1]?.section) return [item];
    return [{ choice, label: withoutIcons(choice.section), kind: vscode.QuickPickItemKind.Separator }, item];
  });
  const options = { title, placeHolder: prompt, matchOnDescription: true, ignoreFocusOut: true };
  const picked = await vscode.window.showQuickPick(items, options);
  if (picked === undefined) throw cancelled();
  return picked.choice.value;
}

export interface TextQuestion {
  readonly title: string;
  readonly prompt: string;
  readonly value?: string;
  readonly example?: string;
  readonly mayBeEmpty?: boolean;
  readonly isSecret?: boolean;
  /** Says what is wrong with an answer, if anything is. */
  readonly check?: (text: string) => string | undefined | Promise<string | undefined>;
}

export async function ask(question: TextQuestion): Promise<string> {
  const { title, prompt, value, example, mayBeEmpty, isSecret, check } = question;
  const answer = await vscode.window.showInputBox({
    title,
    prompt: withoutLinks(prompt),
    value,
    placeHolder: example,
    password: isSecret,
    ignoreFocusOut: true,
    async validateInput(text) {
      if (text.trim() === "") return mayBeEmpty === true ? undefined : "This cannot be empty.";
      const problem = await check?.(text);
      return problem && withoutLinks(problem);
    },
  });
  if (answer === undefined) throw cancelled();
  return answer;
}

export async function askWholeNumber(title: string, prompt: string, value: string): Promise<number> {
  const check = (text: string): string | undefined =>
    /^[1-9]\d{0,8}$/.test(text.trim()) ? undefined : "Give a whole number above 0.";
  return Number(await ask({ title, prompt, value, check }));
}

/** Offers known answers, and a last choice that asks for any other. */
export async function pickOrAsk(
  question: PickQuestion<string>,
  other: string,
  text: TextQuestion,
): Promise<string> {
  const choices = [...question.choices, { value: undefined, label: other, section: "Other" }];
  return (await pick<string | undefined>({ ...question, choices })) ?? ask(text);
}

export async function browse(title: string, kind: "file" | "folder"): Promise<string> {
  const chosen = await vscode.window.showOpenDialog({
    title,
    canSelectFiles: kind === "file",
    canSelectFolders: kind === "folder",
    defaultUri: vscode.workspace.workspaceFolders?.[0]?.uri,
  });
  if (chosen?.[0] === undefined) throw cancelled();
  return chosen[0].fsPath;
}
