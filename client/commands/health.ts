// The commands of the Health view.
import { healthRequest, type HealthAdvice, type HealthFinding } from "../../server/protocol";
import { notFound } from "../base/failure";
import { pick } from "../prompts/ask";
import { ensureAllowed, trustRefusal } from "../tables/refusals";
import type { Command, ReviewArguments, TableArguments } from "./command";
import { runOperation } from "./operation";
import { targetTable } from "./target";

export const showHealth: Command<TableArguments> = async (services, args) => {
  const table = await targetTable(services, "Show Health", args);
  return { kind: "shown", findings: await services.health.reveal(table) };
};

interface FixArguments extends TableArguments, ReviewArguments {
  readonly rule?: string;
  readonly partition?: string;
}

function adviceIn(finding: HealthFinding | undefined, partition: string | undefined): HealthAdvice {
  const advice =
    partition === undefined ? finding : finding?.partitions.find((each) => each.partition === partition);
  if (advice !== undefined) return advice;
  throw notFound("The table has no such finding now.", "Nothing was changed.");
}

export const fixFinding: Command<FixArguments> = async (services, args) => {
  ensureAllowed(trustRefusal());
  const table = await targetTable(services, "Fix Health Finding", args);
  const { findings } = await services.server.requestWithProgress(`Checking ${table.name}`, healthRequest, {
    table: table.location,
  });
  const finding =
    args.rule !== undefined
      ? findings.find(({ rule }) => rule === args.rule)
      : await pick({
          title: `Fix Health Finding: ${table.name}`,
          prompt: "Choose a finding",
          choices: findings.map((value) => ({
            value,
            label: value.title,
            detail: value.fix,
            icon: value.severity,
          })),
          whenEmpty: `No maintenance is due on ${table.name}.`,
        });
  const { operation } = adviceIn(finding, args.partition);
  const inEditor = operation.kind === "remove-orphans" ? { ...operation, quarantine: true } : operation;
  return runOperation(services, table, inEditor, args);
};
