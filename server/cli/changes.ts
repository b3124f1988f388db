// Prints a change's preview or outcome.
import { TableError } from "../../format/base/errors";
import type { Outcome, Plan } from "../../format/model/plan";
import type { Preview } from "../../format/model/preview";
import type { ResultSet } from "../../format/model/result";
import { indented, previewJson, previewLines, warningLines } from "./preview";
import { EXIT, recordChange, printJsonLine, printLines, printError } from "./terminal";

export interface ChangeOptions {
  readonly json?: boolean;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly quarantine?: boolean;
}

export function resultJson({ columns, rows }: ResultSet): object {
  return { columns: columns.map(({ name }) => name), rows };
}

export function printChange(
  preview: Preview,
  outcome: { kind: string; summary: string; result: ResultSet },
  options: ChangeOptions,
): void {
  const { details, warnings, changesTable } = preview;
  const applied = outcome.kind === "committed";
  if (applied) recordChange();
  if (options.json === true) {
    printJsonLine({
      ...resultJson(outcome.result),
      applied,
      summary: outcome.summary,
      details,
      warnings,
      ...(options.dryRun === true && previewJson(preview)),
    });
    return;
  }
  // A preview's details are forecasts, which the summary of a finished change replaces.
  const notes = applied ? warningLines(preview) : previewLines(preview);
  const lead = applied ? "Done: " : changesTable && outcome.kind === "planned" ? "Dry run: " : "";
  printLines([`${lead}${outcome.summary}`, ...indented(notes)]);
}

export function printPlanned(
  { preview, expected }: Pick<Plan, "preview" | "expected">,
  options: ChangeOptions,
): void {
  printChange(preview, { kind: "planned", summary: preview.summary, result: expected }, options);
}

/** Prints what went wrong, if anything did. It throws for a stale plan, which changed nothing. */
export function exitStatusOf(table: string, outcome: Outcome): number {
  if (outcome.kind === "stale") {
    throw new TableError({
      code: "stale",
      message: `${table} was not changed. ${outcome.reason}`,
      remedy: "Check the table, and run the statement again.",
    });
  }
  if (outcome.kind === "unknown") {
    printError({ code: "uncertain", message: outcome.reason, remedy: outcome.remedy });
    return EXIT.unknown;
  }
  if (outcome.kind === "unchanged" || outcome.unfinished === undefined) return EXIT.done;
  printError({ code: "io", ...outcome.unfinished });
  return EXIT.partlyDone;
}
