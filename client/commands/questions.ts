// Commands that answer a question about a table, each in a tab.
import {
  choicesRequest,
  type ExplainRequest,
  type VersionRange,
  type VersionSelector,
} from "../../server/protocol";
import { ask } from "../prompts/ask";
import { askCondition, checkingRead } from "../prompts/sql";
import { pickCommit, pickPastVersion, pickVersion } from "../prompts/version";
import type { BlameQuestion } from "../views/messages";
import type { Command, TableArguments } from "./command";
import { targetTable } from "./target";

export const showChanges: Command<TableArguments & { readonly at?: VersionSelector }> = async (
  services,
  args,
) => {
  const table = await targetTable(services, "Show Commit's Changes", args);
  const at = args.at ?? (await pickCommit(services.server, table, `Show Commit's Changes: ${table.name}`));
  return services.questions.show(table, { kind: "diff", range: { from: at, to: at, includesFrom: true } });
};

export const compareVersions: Command<
  TableArguments & Partial<VersionRange> & { readonly at?: VersionSelector; readonly where?: string }
> = async (services, args) => {
  const { server } = services;
  const table = await targetTable(services, "Compare Versions", args);
  const from = args.from ?? args.at ?? (await pickPastVersion(server, table, "Compare Versions: From"));
  const to =
    args.to ??
    (args.from === undefined ? await pickVersion(server, table, "Compare Versions: To") : undefined);
  const range = { from, to, includesFrom: args.includesFrom };
  return services.questions.show(table, { kind: "diff", range, where: args.where });
};

export const blameRows: Command<TableArguments & BlameQuestion> = async (services, args) => {
  const table = await targetTable(services, "Blame Rows", args);
  const { at, row } = args;
  let { where } = args;
  if (row === undefined && where === undefined) {
    const choices = await services.server.request(choicesRequest, { table: table.location });
    const prompt = "Find the commits that inserted, updated or deleted the rows where…";
    const check = checkingRead({ server: services.server, table }, (filter) => ({ at, filter }));
    where = await askCondition(`Blame Rows: ${table.name}`, prompt, choices, check);
  }
  return services.questions.show(table, { kind: "blame", at, where, row });
};

export const explainFilter: Command<TableArguments & Partial<ExplainRequest>> = async (services, args) => {
  const { server, preferences, questions } = services;
  const table = await targetTable(services, "Explain Filter", args);
  await preferences.follow(table.location);
  const filter =
    args.filter ??
    (await ask({
      title: `Explain Filter: ${table.name}`,
      prompt: "The SQL condition whose reading of files to explain",
      value: preferences.filtersOf(table.location)[0]?.text,
      mayBeEmpty: true,
      check: checkingRead({ server, table }, (text) => ({ at: args.at, filter: text })),
    }));
  const { partitioning, sortOrder } = await server.request(choicesRequest, { table: table.location });
  const layout = { partitionBy: partitioning.map(({ text }) => text).join(", "), sortBy: sortOrder };
  return questions.show(table, { kind: "explain", filter: filter.trim(), at: args.at, layout });
};

export const whoCanRead: Command<TableArguments> = async (services, args) => {
  const table = await targetTable(services, "Who Can Read This?", args);
  return services.questions.show(table, { kind: "engines" });
};
