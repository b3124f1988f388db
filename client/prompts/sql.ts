// Checks that only the server can make, and the prompts for SQL that use them.
import {
  type CheckReadParams,
  type Engine,
  type Operation,
  type TableChoices,
  type TableEntry,
  checkChangeRequest,
  checkReadRequest,
} from "../../server/protocol";
import type { Server } from "../base/server";
import { ask } from "./ask";
import { columnsUnder } from "./column";
import type { Check } from "./quick-input";

interface Subject {
  readonly server: Server;
  readonly table: Pick<TableEntry, "location">;
  readonly engine?: Engine;
}

/** Checks the operation, or the statements, that an answer would make. */
export function checkingChange(
  { server, table, engine }: Subject,
  changeOf: (text: string) => Operation | string,
): Check {
  return async (text, token) => {
    const params = {
      table: table.location,
      engine,
      tables: await server.namedTables(),
      change: changeOf(text),
    };
    return (await server.request(checkChangeRequest, params, token)) ?? undefined;
  };
}

/** Checks the version or the filter that an answer would read. */
export function checkingRead(
  { server, table }: Subject,
  readOf: (text: string) => Pick<CheckReadParams, "at" | "filter">,
): Check {
  return async (text, token) =>
    (await server.request(checkReadRequest, { ...readOf(text), table: table.location }, token)) ?? undefined;
}

/** An empty answer is not accepted. */
export function askCondition(
  title: string,
  prompt: string,
  choices: TableChoices,
  check: Check,
): Promise<string> {
  const names = columnsUnder(choices, []).map(({ path }) => path.join("."));
  return ask({ title, prompt, example: `A SQL condition on ${names.join(", ")}`, check });
}
