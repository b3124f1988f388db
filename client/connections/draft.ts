// A connection that is being added or edited, up to the moment that it is saved.
import * as vscode from "vscode";
import {
  type TestConnectionParams,
  type Topic,
  connectionFormsRequest,
  testConnectionRequest,
} from "../../server/protocol";
import { cancelled, failureOf, refused } from "../base/failure";
import { pick, type Choice } from "../prompts/ask";
import { once } from "../prompts/steps";
import type { Server } from "../base/server";
import { type Answers, askAll } from "./questions";

export interface Draft extends Answers {
  readonly name: string;
}

export interface Form {
  readonly server: Server;
  readonly title: string;
  /** Which of the server's forms it is, such as `REST`. */
  readonly kind?: string;
}

/** A draft that is ready to be saved, with what its test found, if it had one. */
export type FinalDraft = Draft & { readonly summary?: string };

/** The topics depend on the answers so far, so they are fetched again after each. */
async function topicsOf({ server, kind }: Form, { settings }: Draft): Promise<readonly Topic[]> {
  const forms = await server.request(connectionFormsRequest, { settings });
  return forms.find((form) => form.kind === kind)?.topics ?? [];
}

export async function askTopic(form: Form, draft: Draft, label: string): Promise<Draft> {
  const topic = (await topicsOf(form, draft)).find((each) => each.label === label);
  const answered = structuredClone(draft);
  await askAll(form.title, answered, topic ?? {});
  return answered;
}

/** Says what the connection holds, or throws why it does not work. */
export async function test(server: Server, params: TestConnectionParams): Promise<string> {
  const title = `Testing ${params.name}`;
  const { summary, problem } = await server.requestWithProgress(title, testConnectionRequest, params);
  if (problem !== undefined) throw refused("io", problem);
  return summary;
}

/** A failed test loses no answer: the user changes one, and tries again. */
export async function testOrRevise(form: Form, draft: Draft): Promise<FinalDraft> {
  const tested = await once(() => testOrAsk(form, draft));
  return tested === "revise" ? askWhatToChange(form, draft) : { ...draft, summary: tested.summary };
}

async function testOrAsk(form: Form, draft: Draft): Promise<{ summary?: string } | "revise"> {
  try {
    return { summary: await test(form.server, draft) };
  } catch (error) {
    const { code, message, remedy } = failureOf(error);
    if (code === "cancelled") return "revise";
    // A notification would show only the first words of the cause.
    const options = { modal: true, detail: `${message}\n\n${remedy}` };
    const verdict = `${draft.name} did not pass its test.`;
    const chosen = await vscode.window.showErrorMessage(verdict, options, "Change an Answer", "Save Anyway");
    if (chosen === undefined) throw cancelled();
    return chosen === "Save Anyway" ? {} : "revise";
  }
}

export async function askWhatToChange(form: Form, draft: Draft): Promise<FinalDraft> {
  const choices: Choice<() => Promise<FinalDraft>>[] = [
    { label: "Test and Save", icon: "check", value: () => testOrRevise(form, draft) },
    { label: "Save Without Testing", icon: "save", value: () => Promise.resolve(draft) },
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
