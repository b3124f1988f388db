import { versionsRequest, type TableRef, type VersionSelector } from "../../../server/protocol";
import type { ChangeContext } from "../command";
import { ask, type Choice } from "../../prompts/ask";
import type { Check } from "../../prompts/quick-input";
import { checkingChange } from "../../prompts/sql";

export async function refsOf({ server, table }: ChangeContext): Promise<readonly TableRef[]> {
  return (await server.request(versionsRequest, { table: table.location, offset: 0, limit: 1 })).refs;
}

/** Undefined for a time, and for a ref that the table lacks. */
export async function versionIdOf(context: ChangeContext, at: VersionSelector): Promise<string | undefined> {
  if (at.kind === "timestamp") return undefined;
  if (at.kind === "version") return at.id;
  return (await refsOf(context)).find(({ name }) => name === at.name)?.versionId;
}

export function refChoice({ name, versionId }: TableRef): Choice<string> {
  return { value: name, label: name, description: versionId };
}

/** Rejects a name that is in use. */
export async function askRefName(
  context: ChangeContext,
  type: TableRef["type"],
  value?: string,
): Promise<string> {
  const taken = (await refsOf(context)).map((ref) => ref.name);
  const onServer = checkingChange(context, (name) => ({ kind: "create-ref", type, name }));
  const check: Check = (text, token) =>
    taken.includes(text.trim()) ? "A branch or tag has that name already." : onServer(text.trim(), token);
  return (await ask({ title: context.title, prompt: `The name of the new ${type}`, value, check })).trim();
}
