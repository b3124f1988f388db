import { statementRequest, type PlannedChange, type StatementResult } from "../../server/protocol";
import type { ReviewArguments, Services } from "./command";
import { offering } from "./operation";
import { review, type ChangeResult, type Proposal } from "./review";

/** A query's result is held whole, so it has a bound. A table's own tab has none. */
const RESULT_ROWS = 10_000;

export type StatementOutcome = ChangeResult | Extract<StatementResult, { kind: "rows" }>;

/** Runs a query, or takes a change through its preview. */
export async function runStatement(
  services: Services,
  table: Proposal["table"],
  statement: string,
  args: ReviewArguments,
): Promise<StatementOutcome> {
  const params = { table: table.location, statement, limit: RESULT_ROWS };
  const run = (): Promise<StatementResult> =>
    offering(
      services,
      table,
      services.server.requestWithProgress(`Running SQL on ${table.name}`, statementRequest, params),
    );
  const result = await run();
  if (result.kind === "rows") return result;
  // A statement that is a change once is a change every time.
  return review(services, { table, planned: result, replan: run as () => Promise<PlannedChange> }, args);
}
