// A connection that is being added or edited, up to the moment that it is saved.
import * as vscode from "vscode";
import {
  type Secrets,
  type Topic,
  actionTitle,
  connectionFormsRequest,
  draftSecretsRequest,
  testConnectionRequest,
} from "../../server/protocol";
import { cancelled, failureOf, refused } from "../base/failure";
import { pick, type Choice } from "../prompts/ask";
import { once } from "../prompts/steps";
import type { Server } from "../base/server";
import type { ConnectionList } from "../tables/connection-list";
import { type Answers, askAll, asksFor } from "./questions";

export interface Draft extends Answers {
  readonly name: string;
}

export interface Form {
  readonly server: Server;
  readonly connections: ConnectionList;
  readonly title: string;
  /** Which of the server's forms it is, such as `REST`. */
  readonly kind?: string;
  /** The secrets that it has already. */
  readonly stored?: readonly string[];
}

/** A draft that is ready to be saved. */
export interface FinalDraft extends Draft {
  /** What its test found, if it had one. */
  readonly summary?: string;
  /** The secrets of its earlier address: the values of those that go along, and empty for the others. */
  readonly settled?: Secrets;
}

/** The topics depend on the answers so far, so they are fetched again after each. */
async function topicsOf({ server, kind }: Form, { settings }: Draft): Promise<readonly Topic[]> {
  const forms = await server.request(connectionFormsRequest, { settings });
  return forms.find((form) => form.kind === kind)?.topics ?? [];
}

export async function askTopic(form: Form, draft: Draft, label: string): Promise<Draft> {
  const topic = (await topicsOf(form, draft)).find((each) => each.label === label);
  const answered = structuredClone(draft);
  const stored = form.stored?.filter((secret) => draft.secrets[secret] === undefined);
  await askAll(form.title, answered, topic ?? {}, stored);
  return answered;
}

/** Says what the connection holds, or throws why it does not work. */
export async function test(
  server: Server,
  draft: Pick<FinalDraft, "name"> & Partial<FinalDraft>,
): Promise<string> {
  const { name, settings } = draft;
  const [title, params] = [`Testing ${name}`, { name, settings, secrets: secretsOf(draft) }];
  const { summary, problem } = await server.requestWithProgress(title, testConnectionRequest, params);
  if (problem !== undefined) throw refused("io", problem);
  return summary;
}

/** Asks what becomes of the secrets that were stored for another address, unless `keeps` says. */
export async function settleSecrets(form: Form, draft: Draft, keeps?: boolean): Promise<FinalDraft> {
  const { server, connections, title } = form;
  const status = await server.request(draftSecretsRequest, draft);
  if (status?.leftBehind === undefined) return draft;
  const { secrets, nouns, from, to } = status.leftBehind;
  const choices = [
    { value: "enter", label: "Enter Again…", detail: `Give the ${nouns} for ${to}`, icon: "key" },
    {
      value: "keep",
      label: "Send to the New Address",
      detail: `${to} gets what was stored for ${from}`,
      icon: "arrow-right",
    },
    { value: "forget", label: "Forget", detail: `Go on without the ${nouns}`, icon: "trash" },
  ];
  const prompt = `The address has changed. Choose what becomes of the stored ${nouns}`;
  const choice = keeps === undefined ? await pick({ title, prompt, choices }) : keeps ? "keep" : "forget";
  const settled = await connections.leftBehindSecrets(status, choice === "keep");
  if (choice !== "enter") return { ...draft, settled };
  let answered = draft;
  let missing = secrets;
  for (const topic of await topicsOf(form, draft)) {
    if (!asksFor(missing, topic)) continue;
    answered = await askTopic({ ...form, stored: [] }, answered, topic.label);
    missing = missing.filter((secret) => answered.secrets[secret] === undefined);
  }
  return { ...answered, settled };
}

export function secretsOf({ settled, secrets }: Partial<FinalDraft>): Secrets {
  return { ...settled, ...secrets };
}

/** A failed test loses no answer: the user changes one, and tries again. */
export async function testOrRevise(form: Form, given: Draft): Promise<FinalDraft> {
  const final = await settleSecrets(form, given);
  const tested = await once(() => testOrAsk(form, final));
  // What was settled held for this address only, so it is left out of a draft that may get another.
  const draft = { name: final.name, settings: final.settings, secrets: final.secrets };
  if (tested === "revise") return askWhatToChange(form, draft);
  if (!("correction" in tested)) return { ...final, summary: tested.summary };
  return testOrRevise(form, { ...draft, settings: { ...draft.settings, ...tested.correction } });
}

async function testOrAsk(
  form: Form,
  draft: FinalDraft,
): Promise<{ summary?: string } | { correction: object } | "revise"> {
  try {
    return { summary: await test(form.server, draft) };
  } catch (error) {
    const { code, message, remedy, action } = failureOf(error);
    if (code === "cancelled") return "revise";
    const correction = action?.args?.settings as object | undefined;
    const buttons = [
      ...(action && correction ? [actionTitle(action)] : []),
      "Change an Answer",
      "Save Anyway",
    ];
    // A notification would show only the first words of the cause.
    const options = { modal: true, detail: `${message}\n\n${remedy}` };
    const chosen = await vscode.window.showErrorMessage(
      `${draft.name} did not pass its test.`,
      options,
      ...buttons,
    );
    if (chosen === undefined) throw cancelled();
    if (correction !== undefined && chosen === buttons[0]) return { correction };
    return chosen === "Save Anyway" ? {} : "revise";
  }
}

export async function askWhatToChange(form: Form, draft: Draft): Promise<FinalDraft> {
  const choices: Choice<() => Promise<FinalDraft>>[] = [
    { label: "Test and Save", icon: "check", value: () => testOrRevise(form, draft) },
    { label: "Save Without Testing", icon: "save", value: () => settleSecrets(form, draft) },
    ...(await topicsOf(form, draft)).map((topic) => ({
      label: topic.label,
      description: topic.current,
      icon: "edit",
      section: "Settings",
      value: async () => askWhatToChange(form, await askTopic(form, draft, topic.label)),
    })),
  ];
  return (await pick({ title: form.title, prompt: "Choose what to change", choices }))();
}
