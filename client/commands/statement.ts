import {
  statementRequest,
  type Engine,
  type PlannedChange,
  type StatementResult,
  type StatementScope,
} from "../../server/protocol";
import type { ReviewArguments, Services } from "./command";
import { throwWithAction, runInTurn, type Attempt } from "./operation";
import { review, type ChangeResult, type Proposal } from "./review";

/** A query's result is held in memory, so it is limited. A table's own tab loads pages, and has no limit. */
const RESULT_ROWS = 10_000;

export type StatementOutcome = ChangeResult | Exclude<StatementResult, { kind: "change" }>;

/** Runs a query, or takes a change through its preview. `origin` ends the progress title, as in "on orders". */
export async function runInScope(
  services: Services,
  origin: string,
  scope: StatementScope,
  statement: string,
  args: ReviewArguments,
  againWith?: Attempt["againWith"],
): Promise<StatementOutcome> {
  const { server, tables } = services;
  const filters = scope.table === undefined ? undefined : services.preferences.filtersOf(scope.table);
  const params = { ...scope, statement, limit: RESULT_ROWS, dryRun: args.dryRun, filters };
  const again: Attempt["again"] = (changed) =>
    runInScope(services, origin, scope, statement, changed, againWith);
  const againIn: Attempt["againIn"] = (dialect) =>
    runInScope(services, origin, { ...scope, dialect }, statement, { dryRun: args.dryRun }, againWith);
  const run = (engine?: Engine): Promise<StatementResult> =>
    server
      .requestWithProgress(
        `Running ${engine === "spark" ? "Spark SQL" : "SQL"} ${origin}`,
        statementRequest,
        { ...params, engine },
      )
      .catch((error: unknown) => throwWithAction(services, { engine, again, againWith, againIn }, error));
  const result = await run(args.engine);
  if (result.kind !== "change") return result;
  const { table, settings, ...planned } = result;
  const listed = tables.listed(table.location);
  // The statement was a change, so running it again gives a plan again.
  const replan = run as (engine?: Engine) => Promise<PlannedChange>;
  const entry = listed ?? table;
  const takeOffer: Proposal["takeOffer"] = (operations) => runInTurn(services, entry, operations, settings);
  const outcome = await review(services, { table: entry, planned, replan, takeOffer }, args);
  // A statement such as VACUUM … DRY RUN changes nothing, and is run for the files that it lists.
  if (outcome.kind === "unchanged" && planned.listing !== undefined && outcome.result.rows.length > 0)
    services.results.showReport({ ...outcome, title: `${entry.name}: Dry Run` });
  // The next statement may name a table that this one has made.
  if (outcome.kind === "committed" && listed === undefined && table.location !== scope.table)
    await tables.add([table]);
  return outcome;
}
