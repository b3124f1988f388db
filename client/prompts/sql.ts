import { splitRequest } from "../../server/protocol";
import { failureOf } from "../failure";
import type { Server } from "../server";

/** What is wrong with the syntax of a script, if anything is. */
export async function syntaxProblem(server: Server, script: string): Promise<string | undefined> {
  try {
    await server.request(splitRequest, { script });
    return undefined;
  } catch (error) {
    return failureOf(error).message;
  }
}
