import { versionsRequest, type TableRef } from "../../server/protocol";
import type { ChangeContext } from "../commands/command";
import { ask } from "./ask";

export async function refsOf({ server, table }: ChangeContext): Promise<readonly TableRef[]> {
  return (await server.request(versionsRequest, { table: table.location, offset: 0, limit: 1 })).refs;
}

/** Takes no name that is in use. */
export async function askRefName(
  context: ChangeContext,
  type: TableRef["type"],
  value?: string,
): Promise<string> {
  const taken = (await refsOf(context)).map((ref) => ref.name);
  const check = (text: string): string | undefined =>
    taken.includes(text.trim()) ? "A branch or tag has that name already." : undefined;
  return (await ask({ title: context.title, prompt: `The name of the new ${type}`, value, check })).trim();
}
