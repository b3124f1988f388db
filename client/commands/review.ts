// The one road for every change: plan, preview, confirm, apply.
import {
  applyRequest,
  discardRequest,
  type Outcome,
  type PlannedChange,
  type Preview,
  type TableEntry,
} from "../../server/protocol";
import { cancelled, failureOf } from "../failure";
import { showOutcome } from "../views/notices";
import type { ReviewArguments, Services } from "./command";

export type ChangeResult = Outcome | { readonly kind: "planned"; readonly preview: Preview };

export interface Proposal {
  readonly table: TableEntry;
  readonly planned: PlannedChange;
  readonly step?: string;
  /** Plans the same change against the table as it stands now. */
  readonly replan: () => Promise<PlannedChange>;
}

export async function review(
  services: Pick<Services, "server" | "previews" | "tables">,
  proposal: Proposal,
  { confirm = true, dryRun = false }: ReviewArguments,
  staleReason?: string,
): Promise<ChangeResult> {
  const { server, previews, tables } = services;
  const { table, planned, step } = proposal;
  const { planId, ...preview } = planned;

  let isApproved = false;
  try {
    if (dryRun) return { kind: "planned", preview };
    isApproved =
      !confirm || !preview.changesTable || (await previews.confirm(table, { ...preview, step }, staleReason));
    if (!isApproved) throw cancelled();
  } finally {
    if (!isApproved) await server.request(discardRequest, { planId });
  }

  const outcome = await server
    .requestWithProgress(`Changing ${table.name}`, applyRequest, { planId })
    .catch(lostReply);
  await tables.recheck([table.location]);
  if (outcome.kind === "stale" && confirm) {
    return review(services, { ...proposal, planned: await proposal.replan() }, {}, outcome.reason);
  }
  showOutcome(outcome);
  return outcome;
}

/** A failure that the server reports changed nothing. One without its report may have come after the commit. */
function lostReply(error: unknown): Outcome {
  const { code, message } = failureOf(error);
  if (code !== "internal" || (error as { data?: unknown }).data !== undefined) throw error;
  return { kind: "unknown", reason: message, remedy: "Look at the table's history before you try again." };
}
