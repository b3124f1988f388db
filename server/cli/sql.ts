// lakescope sql
import path from "node:path";
import { bytesText, countText } from "../../format/base/display";
import { asTableError, invalid } from "../../format/base/errors";
import type { Operation } from "../../format/model/operation";
import { canQuarantine, traitsOf } from "../../format/model/operation-traits";
import type { Outcome } from "../../format/model/plan";
import type { Work } from "../../format/model/work";
import { parseStatements } from "../../format/sql/statements/statements";
import { type Engine, addressOf } from "../protocol";
import { type NamingScope, scopeOf, targetLocation, withConnections } from "../service/scope";
import type { TableService } from "../service/service";
import { type ChangeOptions, exitAfter, printChange, printPlanned, resultJson } from "./changes";
import { confirm, ensureCanAsk } from "./confirm";
import {
  EXIT,
  noteChange,
  printJsonLine,
  printLines,
  printProblem,
  showProgress,
  tableLines,
} from "./terminal";

export interface SqlOptions extends ChangeOptions {
  readonly filter?: readonly string[];
  readonly output?: string;
  readonly engine?: Engine;
}

function mustAsk(operation: Operation, { dryRun, yes }: SqlOptions): boolean {
  const onlyLists = "dryRun" in operation && operation.dryRun === true;
  return traitsOf(operation.kind).deletesFiles !== false && !onlyLists && dryRun !== true && yes !== true;
}

function withQuarantine(operation: Operation, { quarantine }: SqlOptions): Operation {
  return canQuarantine(operation) && quarantine === true ? { ...operation, quarantine } : operation;
}

/** A connection in a table's place is the one that the statements' names are in. */
async function namesAt(service: TableService, given: string): Promise<NamingScope> {
  const { address, entry, connection } = await service.route(given);
  const isConnection = connection !== undefined && address === addressOf([connection.name]);
  if (!isConnection) return { table: address };
  // An S3 prefix may itself be a table.
  return { catalog: connection.name, table: entry === undefined ? address : undefined };
}

/** Undefined for a dry run. */
async function runChange(
  service: TableService,
  table: string,
  operation: Operation,
  options: SqlOptions,
  work: Work,
): Promise<Outcome | undefined> {
  const { engine } = options;
  if (options.dryRun !== true) await service.ensureWritable(table, operation, engine);
  await using plan = await service.plan(table, withQuarantine(operation, options), work, {
    engine,
    filters: options.filter,
  });
  if (options.dryRun === true) {
    printPlanned(plan, options);
    return undefined;
  }
  if (mustAsk(operation, options)) await confirm([plan.preview], work);
  const outcome = await plan.apply(work);
  if ("summary" in outcome) printChange(plan.preview, outcome, options);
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
  const statements = parseStatements(script);
  const names = await withConnections(service, await namesAt(service, table), statements);
  for (const statement of statements) {
    if (statement.kind !== "change") continue;
    const { operation, text } = statement;
    targetLocation(names, statement);
    if (mustAsk(operation, options)) ensureCanAsk(text);
    // These would delete for good what the flag was given to keep.
    if (options.quarantine === true && traitsOf(operation.kind).deletesFiles === "always") {
      throw invalid(
        `${text} cannot use the quarantine, which is for orphan removal and VACUUM.`,
        "Run it without --quarantine. Nothing was changed.",
      );
    }
  }
  let commits = 0;
  for (const [index, statement] of statements.entries()) {
    try {
      work.signal.throwIfAborted();
      const scope = scopeOf(service, names);
      if (statement.kind === "query") {
        const result =
          options.engine === "spark"
            ? await service.queryOnSpark(names, statement.query, work)
            : await service.query(
                names.catalog === undefined ? names.table : undefined,
                statement.query,
                work.signal,
                undefined,
                scope,
              );
        showProgress();
        if (options.json === true) printJsonLine(resultJson(result));
        else printLines(tableLines(result));
        continue;
      }
      const target = targetLocation(names, statement);
      const outcome = await runChange(service, target, statement.operation, options, { ...work, scope });
      const status = outcome === undefined ? EXIT.done : exitAfter(table, outcome);
      if (status !== EXIT.done) return status;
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
  if (/^\w{2,}:\/\//.test(output))
    throw invalid(`${output} is not a path on this machine.`, "Write the file here, and then upload it.");
  const { exportRows } = await import("../service/export");
  const file = path.resolve(output);
  const exported = await exportRows(
    service,
    { file, rows: { ...(await namesAt(service, table)), statement } },
    work,
  );
  noteChange();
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
