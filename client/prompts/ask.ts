// The prompts that commands use. Escape and Back throw a cancellation, so that commands need not check each answer.
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { withoutIcons, withoutLinks } from "../../server/protocol";
import { cancelled, invalid } from "../base/failure";
import { type Check, showPick, showText } from "./quick-input";
import { Back, step } from "./steps";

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
  /** For a prompt whose words depend on an earlier answer, so that its own is kept when that one changes. */
  readonly key?: string;
}

/** A command that runs again makes its choices anew. A label may tell the time, and a value may be a function. */
function isSameChoice<Value>(left: Choice<Value>, right: Choice<Value>): boolean {
  return typeof left.value === "function"
    ? left.label === right.label
    : isDeepStrictEqual(left.value, right.value);
}

export async function pick<Value>(question: PickQuestion<Value>): Promise<Value> {
  const { title, prompt, choices, whenEmpty, key = prompt } = question;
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
  const chosen = await step<Choice<Value>>({
    key: `pick ${key}`,
    recall: (earlier) => choices.find((choice) => isSameChoice(choice, earlier)),
    async show(earlier, canGoBack) {
      const active = items.findLast(({ choice }) => choice === earlier);
      const picked = await showPick({ title, placeholder: prompt, items }, active, canGoBack);
      return picked instanceof Back ? new Back() : picked.choice;
    },
  });
  return chosen.value;
}

export interface TextQuestion {
  readonly title: string;
  readonly prompt: string;
  readonly value?: string;
  readonly example?: string;
  readonly mayBeEmpty?: boolean;
  readonly isSecret?: boolean;
  readonly check?: Check;
  /** As for a pick. */
  readonly key?: string;
}

export function ask(question: TextQuestion): Promise<string> {
  const { title, prompt, value = "", example, mayBeEmpty, isSecret = false, check, key = prompt } = question;
  const checkAll: Check = (text, token) => {
    if (text.trim() !== "") return check?.(text, token);
    return mayBeEmpty === true ? undefined : "This cannot be empty.";
  };
  const options = { title, prompt: withoutLinks(prompt), placeholder: example, password: isSecret };
  return step<string>({
    key: `text ${key}`,
    isSecret,
    show: (earlier, canGoBack) => showText({ ...options, value: earlier ?? value }, checkAll, canGoBack),
  });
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

/** A file dialog has no Back button, so closing it goes back, if there is a prompt to go back to. */
function askInDialog(
  key: string,
  start: vscode.Uri | undefined,
  open: (defaultUri: vscode.Uri | undefined) => Thenable<vscode.Uri | undefined>,
): Promise<string> {
  return step<string>({
    key,
    async show(earlier, canGoBack) {
      const chosen = await open(earlier === undefined ? start : vscode.Uri.file(earlier));
      if (chosen === undefined && !canGoBack) throw cancelled();
      return chosen?.fsPath ?? new Back();
    },
  });
}

export function browse(title: string, kind: "file" | "folder"): Promise<string> {
  const options = { title, canSelectFiles: kind === "file", canSelectFolders: kind === "folder" };
  return askInDialog(
    `open ${kind}`,
    vscode.workspace.workspaceFolders?.[0]?.uri,
    async (defaultUri) => (await vscode.window.showOpenDialog({ ...options, defaultUri }))?.[0],
  );
}

export function askFileToWrite(title: string, suggestion: string, extension: string): Promise<string> {
  return askInDialog(`save ${extension}`, vscode.Uri.file(suggestion), (defaultUri) =>
    vscode.window.showSaveDialog({ title, defaultUri, filters: { [extension]: [extension] } }),
  );
}
