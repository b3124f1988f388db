// Asks the questions that the server gives for a connection. It knows no type of catalog or store.
import {
  type ConnectionQuestion,
  type ConnectionSettings,
  type AddressCorrection,
  type QuestionList,
  type Secrets,
  correctedAddress,
} from "../../server/protocol";
import { ask, browse, pick } from "../prompts/ask";

export interface Answers {
  /** They may be incomplete. The server checks them. */
  readonly settings: ConnectionSettings;
  /** An empty one is forgotten. */
  readonly secrets: Secrets;
}

type Tree = Record<string, unknown>;

const SECRET_IN_ADDRESS = /\/\/[^/@]*:[^/]*@|[?&;](password|token)=/i;

/** Changes the value at a dotted path, and makes the objects on the way to it. */
function update(answers: object, path: string, change: (old: unknown) => unknown): void {
  const keys = path.split(".");
  const last = keys.pop() ?? "";
  const parent = keys.reduce((tree, key) => (tree[key] ??= {}) as Tree, answers as Tree);
  parent[last] = change(parent[last]);
}

/** What looks like a slip may be meant, so an address is never changed unasked. */
async function offerCorrection(
  title: string,
  typed: string,
  corrections: readonly AddressCorrection[] | undefined,
  fits: (text: string) => boolean,
): Promise<string> {
  const corrected = correctedAddress(typed, corrections);
  if (corrected === typed) return typed;
  const choices = [
    { value: corrected, label: corrected, description: "corrected", icon: "lightbulb" },
    ...(fits(typed) ? [{ value: typed, label: typed, description: "as you typed it", icon: "edit" }] : []),
  ];
  return pick({ title, prompt: "That address is probably not right. Choose the one to use", choices });
}

function keepsStored(title: string, key: string): Promise<boolean> {
  const choices = [
    { value: true, label: "Keep the Stored One" },
    { value: false, label: "Change or Remove It…" },
  ];
  return pick({ title, prompt: "Choose what to do with its password or token", key, choices });
}

/** Returns what is to be asked next. */
async function askOne(
  title: string,
  answers: Answers,
  question: ConnectionQuestion,
  stored: readonly string[],
): Promise<QuestionList> {
  if (question.kind === "choice") {
    const choices = question.choices
      .filter(({ keeps }) => keeps === undefined || stored.includes(keeps))
      .map((choice) => ({ ...choice, value: choice }));
    return pick({ title, prompt: question.prompt, choices });
  }
  if (question.kind === "file")
    return { sets: { [question.answer]: question.prefix + (await browse(title, "file")) } };

  const { answer, pattern, example = "", keepsSpaces, appendsWith, followUps, corrections } = question;
  // An empty answer would delete the secret, and its box cannot show that there is one.
  const isAtRisk = question.mayBeEmpty === true && stored.some((secret) => answer === `secrets.${secret}`);
  if (isAtRisk && (await keepsStored(title, question.prompt))) return {};
  const fits = (text: string): boolean => new RegExp(pattern ?? "").test(text);
  const check = (text: string): string | undefined => {
    if (pattern === undefined) return undefined;
    if (SECRET_IN_ADDRESS.test(text))
      return "Leave the password or token out. It is asked for later, and kept as a secret.";
    return fits(correctedAddress(text.trim(), corrections)) ? undefined : `It must look like ${example}`;
  };
  const typed = await ask({ ...question, title, check });
  const text = keepsSpaces === true ? typed : await offerCorrection(title, typed.trim(), corrections, fits);
  update(answers, answer, (old) => {
    if (appendsWith !== undefined) return `${String(old)}${appendsWith}${text}`;
    return text === "" && answer.startsWith("settings.") ? undefined : text;
  });
  return followUps?.find(({ matches }) => new RegExp(matches).test(text)) ?? {};
}

/** Whether some way through the questions asks for one of these secrets. */
export function asksFor(secrets: readonly string[], { questions = [] }: QuestionList): boolean {
  return questions.some((question) => {
    if (question.kind === "choice") return question.choices.some((choice) => asksFor(secrets, choice));
    if (secrets.some((secret) => question.answer === `secrets.${secret}`)) return true;
    return question.kind === "text" && (question.followUps ?? []).some((next) => asksFor(secrets, next));
  });
}

/** Writes the answers into `answers`. A setting that is removed stays as a key, with the value undefined. */
export async function askAll(
  title: string,
  answers: Answers,
  { sets = {}, questions = [] }: QuestionList,
  stored: readonly string[] = [],
): Promise<void> {
  for (const [path, value] of Object.entries(sets)) update(answers, path, () => value ?? undefined);
  for (const question of questions)
    await askAll(title, answers, await askOne(title, answers, question, stored), stored);
}
