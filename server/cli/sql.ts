// lakescope sql
import path from "node:path";
import { bytesText, countText } from "../../format/display";
import { TableError, asTableError } from "../../format/errors";
import type { Operation } from "../../format/operation";
import type { Outcome, Preview, ResultSet, Work } from "../../format/plan";
import { parseScript } from "../../format/sql/statements";
import type { TableService } from "../tables/service";
import { EXIT, printJsonLine, printLines, printProblem, showProgress, tableLines } from "./terminal";

export interface SqlOptions {
  readonly json?: boolean;
  readonly dryRun?: boolean;
  readonly output?: string;
}

function resultJson({ columns, rows }: ResultSet): object {
  return { columns: columns.map(({ name }) => name), rows };
}

function printChange(
  preview: Preview,
  outcome: { summary: string; result: ResultSet },
  applied: boolean,
  options: SqlOptions,
): void {
  const { details, warnings, changesTable, sparkSql, sparkRefusal } = preview;
  const forSpark = options.dryRun === true ? { sparkSql, sparkRefusal } : {};
  if (options.json === true) {
    printJsonLine({
      ...resultJson(outcome.result),
      applied,
      summary: outcome.summary,
      details,
      warnings,
      ...forSpark,
    });
    return;
  }
  // A preview's details are forecasts, which the summary of a finished change replaces.
  const notes = [...(applied ? [] : details), ...warnings.map((warning) => `Warning: ${warning}`)];
  const lead = applied ? "Done: " : changesTable ? "Dry run: " : "";
  printLines([`${lead}${outcome.summary}`, ...notes.map((note) => `  ${note}`)]);
}

/** Undefined for a dry run. */
async function runChange(
  service: TableService,
  table: string,
  operation: Operation,
  options: SqlOptions,
  work: Work,
): Promise<Outcome | undefined> {
  await using plan = await service.plan(table, operation, work);
  const outcome = options.dryRun === true ? undefined : await plan.apply(work);
  showProgress();
  if (outcome?.kind === "stale") {
    throw new TableError({
      code: "stale",
      message: `${table} was not changed. ${outcome.reason}`,
      remedy: "Check the table, and run the statement again.",
    });
  }
  if (outcome?.kind === "unknown") printProblem({ message: outcome.reason, remedy: outcome.remedy });
  else
    printChange(
      plan.preview,
      outcome ?? { summary: plan.preview.summary, result: plan.expected },
      outcome?.kind === "committed",
      options,
    );
  return outcome;
}

/** Statements commit one by one, and stop at the first failure. Returns the exit status. */
export async function runSql(
  service: TableService,
  table: string,
  script: string,
  options: SqlOptions,
  work: Work,
): Promise<number> {
  const statements = parseScript(script);
  let commits = 0;
  for (const [index, statement] of statements.entries()) {
    try {
      if (statement.kind === "query") {
        const result = await service.query(table, statement.query, work.signal);
        if (options.json === true) printJsonLine(resultJson(result));
        else printLines(tableLines(result));
        continue;
      }
      const outcome = await runChange(service, table, statement.operation, options, work);
      if (outcome?.kind === "unknown") return EXIT.unknown;
      if (outcome?.kind === "committed") commits++;
    } catch (error) {
      showProgress();
      const { message, remedy } = asTableError(error);
      const landed =
        commits === 0
          ? ""
          : ` The ${countText(commits, "change")} before it ${commits === 1 ? "was" : "were"} committed.`;
      printProblem({
        message: statements.length === 1 ? message : `Statement ${index + 1}: ${message}`,
        remedy: remedy + landed,
      });
      return commits === 0 ? EXIT.failed : EXIT.partlyDone;
    }
  }
  return EXIT.done;
}

export async function runExport(
  service: TableService,
  table: string,
  statement: string,
  { json, output = "" }: SqlOptions,
  work: Work,
): Promise<number> {
  const { exportRows } = await import("../tables/export");
  const file = path.resolve(output);
  const exported = await exportRows(service, { file, rows: { table, statement } }, work);
  showProgress();
  if (json === true) printJsonLine({ file, ...exported });
  else {
    printLines([
      `Wrote ${countText(exported.rowCount, "row")} to ${file} (${bytesText(exported.sizeBytes)}).`,
      ...exported.warnings.map((warning) => `  Warning: ${warning}`),
    ]);
  }
  return EXIT.done;
}
