// Takes an operation from its plan to its commit, and lets the user take up what a refusal offers.
import { planRequest, type ErrorData, type Operation, type PlannedChange } from "../../server/protocol";
import { failureOf, withAction } from "../failure";
import type { ReviewArguments, Services } from "./command";
import { review, type ChangeResult, type Proposal } from "./review";

type Reviewer = Pick<Services, "server" | "previews" | "tables">;

export async function runOperation(
  services: Reviewer,
  table: Proposal["table"],
  operation: Operation,
  args: ReviewArguments,
  step?: string,
): Promise<ChangeResult> {
  const params = { table: table.location, operation };
  const replan = (): Promise<PlannedChange> =>
    offering(
      services,
      table,
      services.server.requestWithProgress(`Planning a change to ${table.name}`, planRequest, params),
    );
  const takeOffer = (operations: readonly Operation[]): Promise<boolean> =>
    runInTurn(services, table, operations);
  return review(services, { table, planned: await replan(), replan, takeOffer, step }, args);
}

/** If planning fails with an offer, the failure gets a button that carries the offer out. */
export async function offering<Result>(
  services: Reviewer,
  known: Proposal["table"] | undefined,
  planning: Promise<Result>,
): Promise<Result> {
  try {
    return await planning;
  } catch (error) {
    const failure = failureOf(error);
    const table = known ?? (error as { data?: ErrorData }).data?.table;
    if (failure.offer === undefined || table === undefined) throw error;
    const { title, operations } = failure.offer;
    throw withAction(failure, { title, run: () => runInTurn(services, table, operations) });
  }
}

/** Nobody asked for these operations by name, so each shows its preview whatever the command was told. */
export async function runInTurn(
  services: Reviewer,
  table: Proposal["table"],
  operations: readonly Operation[],
): Promise<boolean> {
  for (const [index, operation] of operations.entries()) {
    const step = operations.length > 1 ? `Step ${index + 1} of ${operations.length}` : undefined;
    const { kind } = await runOperation(services, table, operation, {}, step);
    // A step that someone else has made in the meantime is as good as one made here.
    if (kind !== "committed" && kind !== "unchanged") return false;
  }
  return true;
}
