// lakescope sql
import { countText } from "../../format/base/display";
import { asTableError, present } from "../../format/base/errors";
import { NO_RESULT } from "../../format/model/result";
import type { Outcome } from "../../format/model/plan";
import type { Work } from "../../format/model/work";
import { readScript } from "../../format/sql/statements/script";
import {
  type DialectParams,
  type Engine,
  type ScriptStop,
  otherStatementsText,
  statementText,
} from "../protocol";
import { scopeAt } from "../service/scope";
import { withRepairAction } from "../service/remedies";
import type { TableService } from "../service/service";
import { type PreparedStatement, prepareScript } from "../service/statements";
import { type ChangeOptions, exitStatusOf, printChange, printPlanned, resultJson } from "./changes";
import { confirm, ensureCanAsk } from "./confirm";
import { exportedLines, outputFile } from "./exported";
import {
  EXIT,
  recordChange,
  printJsonLine,
  printLines,
  printError,
  printErrorLines,
  tableLines,
} from "./terminal";

export interface SqlOptions extends ChangeOptions, DialectParams {
  readonly filter?: readonly string[];
  readonly output?: string;
  readonly engine?: Engine;
}

function mustAsk({ removesFiles }: PreparedStatement, { dryRun, yes }: SqlOptions): boolean {
  return removesFiles && dryRun !== true && yes !== true;
}

/** Runs a statement and prints its result. The outcome is undefined for a query or a dry run. */
async function runAndPrint(
  { plans }: TableService,
  statement: PreparedStatement,
  options: SqlOptions,
  work: Work,
): Promise<Outcome | undefined> {
  const result = await statement.run(work);
  if (result.kind === "session") {
    if (options.json === true) printJsonLine({ ...resultJson(NO_RESULT), summary: result.summary });
    return undefined;
  }
  if (result.kind === "rows") {
    const warnings = result.caveat === undefined ? undefined : [result.caveat];
    const notes = (warnings ?? []).map((warning) => `Warning: ${warning}`);
    // It is printed bare, so that it can be run again.
    const definition = /^SHOW CREATE /i.test(statement.text) ? result.rows[0]?.[0] : undefined;
    if (options.json === true) printJsonLine({ ...resultJson(result), warnings });
    else if (statement.kind === "explain")
      printLines(result.rows.map(([line]) => (typeof line === "string" ? line : "")));
    else if (typeof definition === "string") printLines(definition.split("\n"));
    else printLines([...tableLines(result), `(${countText(result.rows.length, "row")})`, ...notes]);
    return undefined;
  }
  try {
    if (options.dryRun === true) {
      printPlanned(present(plans.get(result.planId), "the plan"), options);
      return undefined;
    }
    if (mustAsk(statement, options)) await confirm([result], work);
    const outcome = await plans.apply(result.planId, work);
    if ("summary" in outcome) printChange(result, outcome, options);
    return outcome;
  } finally {
    await plans.discard(result.planId);
  }
}

/** Statements commit one by one, and stop at the first failure. Returns the exit status. */
export async function runSql(
  service: TableService,
  table: string,
  script: string,
  options: SqlOptions,
  work: Work,
): Promise<number> {
  const scope = { ...(await scopeAt(service, table)), dialect: work.scope?.dialect };
  const statements = await prepareScript(service, scope, script, {
    ...options,
    filters: options.filter,
    isUnseen: options.dryRun !== true,
  });
  for (const statement of statements) if (mustAsk(statement, options)) ensureCanAsk(statement.text);
  const committed: number[] = [];
  let previews = 0;
  /** Undefined for a statement that is alone. */
  function stopAt(index: number, { text }: PreparedStatement): ScriptStop | undefined {
    if (statements.length === 1) return undefined;
    const start = readScript(script, scope)[index]?.span.start;
    const line = script.includes("\n") ? script.slice(0, start).split("\n").length : undefined;
    return { number: index + 1, count: statements.length, text, line, committed };
  }
  for (const [index, statement] of statements.entries()) {
    try {
      work.signal.throwIfAborted();
      // A mistyped table is an error even for a query that does not read it.
      if (
        (statement.kind === "query" || statement.kind === "show") &&
        committed.length + previews === 0 &&
        (scope.catalog ?? scope.warehouse) === undefined &&
        options.engine !== "spark"
      )
        await service.open(scope.table ?? table);
      const outcome = await runAndPrint(service, statement, options, work);
      const status = outcome === undefined ? EXIT.done : exitStatusOf(table, outcome);
      if (status !== EXIT.done) {
        const stop = stopAt(index, statement);
        if (stop !== undefined)
          printErrorLines({
            message: `${statementText(stop)} stopped the script.`,
            remedy: otherStatementsText(stop),
          });
        return status;
      }
      if (outcome?.kind === "committed") committed.push(index + 1);
      if (statement.kind === "change" && outcome === undefined) previews++;
    } catch (error) {
      const { code, message, remedy, action } = asTableError(await withRepairAction(error));
      const stop = stopAt(index, statement);
      const cause = code === "cancelled" ? "was cancelled." : `failed. ${message}`;
      printError(
        stop === undefined
          ? { code, message, remedy, action }
          : {
              code,
              action,
              message: `${statementText(stop)} ${cause}`,
              remedy: otherStatementsText(stop, remedy),
            },
      );
      return committed.length === 0 ? EXIT.failed : EXIT.partlyDone;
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
  const { exportRows } = await import("../service/export");
  const file = outputFile(output);
  const rows = { ...(await scopeAt(service, table)), dialect: work.scope?.dialect, statement };
  const exported = await exportRows(service, { file, rows }, work);
  recordChange();
  if (json === true) printJsonLine({ file, ...exported });
  else printLines(exportedLines({ file, ...exported }));
  return EXIT.done;
}
