// Every change goes through here: preview, confirm, apply.
import {
  applyRequest,
  discardRequest,
  type Engine,
  type Operation,
  type Outcome,
  type PlannedChange,
  type Preview,
  type Refusal,
  type TableEntry,
} from "../../server/protocol";
import { cancelled, failureOf, refused } from "../base/failure";
import type { Decision } from "../views/messages";
import { showOutcome } from "../views/notices";
import type { ReviewArguments, Services } from "./command";

export type ChangeResult = Outcome | { readonly kind: "planned"; readonly preview: Preview };

export interface Proposal {
  readonly table: TableEntry;
  readonly planned: PlannedChange;
  readonly step?: string;
  /** Plans the same change against the table as it stands now. */
  readonly replan: (engine?: Engine) => Promise<PlannedChange>;
  /** Previews and applies what a preview offers, and says whether all of it is now done. */
  readonly takeOffer: (operations: readonly Operation[]) => Promise<boolean>;
}

/** Whether the next step may run. "unchanged" counts, since another writer may have made the same change. */
export function isDone(result: { readonly kind: string; readonly unfinished?: Refusal }): boolean {
  return result.kind === "unchanged" || (result.kind === "committed" && result.unfinished === undefined);
}

export async function review(
  services: Pick<Services, "server" | "previews" | "tables">,
  proposal: Proposal,
  { confirm = true, dryRun = false }: ReviewArguments,
  staleReason?: string,
): Promise<ChangeResult> {
  const { server, previews, tables } = services;
  const { table, planned, step } = proposal;
  const { planId, renamedTo, ...preview } = planned;

  // Deleting files without a commit cannot be rolled back, so its preview is always shown. Spark may delete files even
  // when the preview lists none.
  const mayDeleteFiles = preview.listing !== undefined || preview.engine === "spark";
  const mustAsk = confirm || (mayDeleteFiles && preview.diff === undefined);
  const reviewAgain = async (engine = preview.engine, reason?: string): Promise<ChangeResult> =>
    review(services, { ...proposal, planned: await proposal.replan(engine) }, {}, reason);
  let decision: Decision = false;
  try {
    if (dryRun) return { kind: "planned", preview };
    decision =
      !mustAsk || !preview.changesTable || (await previews.confirm(table, { ...planned, step }, staleReason));
  } finally {
    if (decision !== true) await server.request(discardRequest, { planId });
  }
  if (decision === "offer" && (await proposal.takeOffer(preview.offer?.operations ?? [])))
    return reviewAgain();
  // The alternative takes the place of this change, and of any steps after it.
  if (decision === "alternative") await proposal.takeOffer(preview.alternative?.operations ?? []);
  if (decision === "spark") return reviewAgain("spark");
  if (decision !== true) throw cancelled();

  const outcome = await server
    .requestWithProgress(
      `Changing ${table.name}${preview.engine === "spark" ? " on Spark" : ""}`,
      applyRequest,
      { planId },
    )
    .catch(failedApply)
    .then(async (applied) => {
      if (applied.kind === "committed" && renamedTo !== undefined)
        await tables.rename({ from: table.location, to: renamedTo });
      return applied;
    })
    .finally(() => tables.recheckFiles([table.location]));
  if (outcome.kind === "stale" && mustAsk) return reviewAgain(preview.engine, outcome.reason);
  showOutcome(outcome);
  return outcome;
}

/** A refusal from the server changed nothing. Any other failure, such as a crash, may have come after the commit. */
function failedApply(error: unknown): Outcome {
  const { code, message, ...rest } = failureOf(error);
  if (code === "cancelled") throw error;
  if (code !== "internal" && code !== "uncertain")
    throw refused(code, { ...rest, message: `Nothing was committed. ${message}` });
  return { kind: "unknown", reason: message, remedy: "Look at the table's history before you try again." };
}
