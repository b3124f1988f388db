// A connection that is being added or edited, up to the moment that it is saved.
import * as vscode from "vscode";
import { testConnectionRequest, type Secrets, type TestConnectionParams } from "../../server/protocol";
import { cancelled, failureOf, refused } from "../base/failure";
import { pick, type Choice } from "../prompts/ask";
import type { Server } from "../base/server";
import type { DraftSettings, Topic } from "./topics";

export interface Draft {
  readonly name: string;
  readonly settings: DraftSettings;
  readonly secrets: Secrets;
}

export interface Form {
  readonly server: Server;
  readonly title: string;
  readonly topics: readonly Topic[];
}

/** A draft that is ready to be saved, with what its test found, if it had one. */
export type Settled = Draft & { readonly summary?: string };

export async function answered({ server, title }: Form, draft: Draft, topic: Topic): Promise<Draft> {
  const { settings, secrets } = await topic.ask({ server, title, settings: draft.settings });
  return {
    ...draft,
    settings: { ...draft.settings, ...settings },
    secrets: { ...draft.secrets, ...secrets },
  };
}

/** Says what the connection holds, or throws why it does not work. */
export async function test(server: Server, params: TestConnectionParams): Promise<string> {
  const title = `Testing ${params.name}`;
  const { summary, problem } = await server.requestWithProgress(title, testConnectionRequest, params);
  if (problem !== undefined) throw refused("io", problem);
  return summary;
}

/** A failed test loses no answer: the user mends one, and tries again. */
export async function tested(form: Form, draft: Draft): Promise<Settled> {
  try {
    return { ...draft, summary: await test(form.server, draft) };
  } catch (error) {
    const { code, message, remedy } = failureOf(error);
    if (code === "cancelled") return revised(form, draft);
    // A notification would show only the first words of the cause.
    const options = { modal: true, detail: `${message}\n\n${remedy}` };
    const verdict = `${draft.name} did not pass its test.`;
    const chosen = await vscode.window.showErrorMessage(verdict, options, "Change an Answer", "Save Anyway");
    if (chosen === undefined) throw cancelled();
    return chosen === "Save Anyway" ? draft : revised(form, draft);
  }
}

export async function revised(form: Form, draft: Draft): Promise<Settled> {
  const choices: Choice<() => Promise<Settled>>[] = [
    { label: "Test and Save", icon: "check", value: () => tested(form, draft) },
    { label: "Save Without Testing", icon: "save", value: () => Promise.resolve(draft) },
    ...form.topics.map((topic) => ({
      label: topic.label,
      description: topic.shown(draft.settings),
      icon: "edit",
      section: "Settings",
      value: async () => revised(form, await answered(form, draft, topic)),
    })),
  ];
  return (await pick({ title: form.title, prompt: "Choose what to change", choices }))();
}
