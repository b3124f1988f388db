// Chooses the dialect of the workspace's queries, filters and changes.
import { DIALECT_TITLES, type DialectParams } from "../../server/protocol";
import { invalid } from "../base/failure";
import { pick } from "../prompts/ask";
import { dialectInForce } from "../views/dialect-status";
import type { Command, Services } from "./command";

/** `settings` leaves the choice to lakescope.json. */
const CHOICES = new Map<string, DialectParams>([
  ["spark", { dialect: "spark", isDialectChosen: true }],
  ["duckdb", { dialect: "duckdb", isDialectChosen: true }],
  ["none", { isDialectChosen: true }],
  ["settings", {}],
]);

async function askDialect({ server }: Services): Promise<string> {
  const { dialect = "none", isDialectChosen } = server.dialectChoice;
  const { configured, isSetInScript } = await dialectInForce(server).catch(() => ({
    configured: undefined,
    isSetInScript: false,
  }));
  const current = isDialectChosen === true ? dialect : configured === undefined ? "none" : "settings";
  const choices = [
    {
      value: "spark",
      label: "Spark",
      detail: "Spark 4's result, or a refusal that names what cannot be evaluated",
    },
    { value: "duckdb", label: "DuckDB", detail: "DuckDB's result, with all its functions and syntax" },
    {
      value: "none",
      label: "None",
      detail: "Queries and filters are DuckDB's. A change with two meanings is refused",
    },
    ...(configured === undefined
      ? []
      : [{ value: "settings", label: "As lakescope.json Says", detail: DIALECT_TITLES[configured] }]),
  ];
  const picked = await pick({
    title: "Choose SQL Dialect",
    prompt: `Choose the dialect of queries, filters and changes${isSetInScript ? ". The SET in this file still comes first" : ""}`,
    choices: choices.map((each) => ({
      ...each,
      description: each.value === current ? "current" : undefined,
    })),
  });
  // With nothing to override, None leaves room for a later choice in lakescope.json.
  return picked === "none" && configured === undefined ? "settings" : picked;
}

export const chooseDialect: Command<{ readonly dialect?: string }> = async (services, args) => {
  const name = args.dialect ?? (await askDialect(services));
  const choice = CHOICES.get(name);
  if (choice === undefined)
    throw invalid(`${name} is not a dialect.`, "Give spark, duckdb, none or settings.");
  await services.server.chooseDialect(choice);
  return { kind: "chosen" };
};
