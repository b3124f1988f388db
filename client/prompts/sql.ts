import { splitRequest, type TableChoices } from "../../server/protocol";
import { failureOf } from "../base/failure";
import type { Server } from "../base/server";
import { ask } from "./ask";
import { columnsUnder } from "./column";

/** What is wrong with the syntax of a script, if anything is. */
export async function syntaxProblem(server: Server, script: string): Promise<string | undefined> {
  try {
    await server.request(splitRequest, { script });
    return undefined;
  } catch (error) {
    return failureOf(error).message;
  }
}

/** An empty answer is not accepted. */
export function askCondition(title: string, prompt: string, choices: TableChoices): Promise<string> {
  const names = columnsUnder(choices, []).map(({ path }) => path.join("."));
  return ask({ title, prompt, example: `A SQL condition on ${names.join(", ")}` });
}
