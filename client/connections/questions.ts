// Asks the questions that the server gives for a connection. It knows no type of catalog or store.
import type { ConnectionQuestion, ConnectionSettings, QuestionList, Secrets } from "../../server/protocol";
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

/** Returns what is to be asked next. */
async function askOne(title: string, answers: Answers, question: ConnectionQuestion): Promise<QuestionList> {
  if (question.kind === "choice") {
    const choices = question.choices.map((choice) => ({ ...choice, value: choice }));
    return pick({ title, prompt: question.prompt, choices });
  }
  if (question.kind === "file")
    return { sets: { [question.answer]: question.prefix + (await browse(title, "file")) } };

  const { answer, pattern, example = "", keepsSpaces, appendsWith, followUps } = question;
  const check = (text: string): string | undefined => {
    if (pattern === undefined) return undefined;
    if (SECRET_IN_ADDRESS.test(text))
      return "Leave the password or token out. It is asked for later, and kept as a secret.";
    return new RegExp(pattern).test(text.trim()) ? undefined : `It must look like ${example}`;
  };
  const typed = await ask({ ...question, title, check });
  const text = keepsSpaces === true ? typed : typed.trim();
  update(answers, answer, (old) => {
    if (appendsWith !== undefined) return `${String(old)}${appendsWith}${text}`;
    return text === "" && answer.startsWith("settings.") ? undefined : text;
  });
  return followUps?.find(({ matches }) => new RegExp(matches).test(text)) ?? {};
}

/** Writes the answers into `answers`. A setting that is removed stays as a key, with the value undefined. */
export async function askAll(
  title: string,
  answers: Answers,
  { sets = {}, questions = [] }: QuestionList,
): Promise<void> {
  for (const [path, value] of Object.entries(sets)) update(answers, path, () => value ?? undefined);
  for (const question of questions) await askAll(title, answers, await askOne(title, answers, question));
}
