// Holds each plan from its preview until it is applied or discarded.
import { randomUUID } from "node:crypto";
import type { Outcome, Plan } from "../../format/model/plan";
import type { Work } from "../../format/model/work";
import { concealed } from "../connections/concealing";
import type { PlannedChange } from "../protocol";

/** A front end that forgets its plans must not pile up their staged rows. */
const MAX_PLANS = 16;

/** A failure to remove staged rows must not hide the outcome of a commit, or keep other plans from being released. */
async function release(plan: Plan | undefined): Promise<void> {
  await Promise.allSettled([plan?.[Symbol.asyncDispose]()]);
}

export class PlanStore implements AsyncDisposable {
  readonly #plans = new Map<string, Plan>();

  /** Takes over the plan's disposal. If the store is full, the oldest plan is discarded. */
  async keep(plan: Plan): Promise<PlannedChange> {
    const planId = randomUUID();
    this.#plans.set(planId, plan);
    const [oldest = ""] = this.#plans.keys();
    if (this.#plans.size > MAX_PLANS) await this.discard(oldest);
    return { ...plan.preview, planId };
  }

  get(planId: string): Pick<Plan, "preview" | "expected"> | undefined {
    return this.#plans.get(planId);
  }

  /** The plan leaves the store first, so that it is neither applied twice nor discarded while it commits. */
  async apply(planId: string, work: Work): Promise<Outcome> {
    const plan = this.#take(planId);
    if (plan === undefined) return { kind: "stale", reason: "The preview has expired." };
    const outcome = await plan.apply(work).finally(() => release(plan));
    return "reason" in outcome ? { ...outcome, reason: concealed(outcome.reason) } : outcome;
  }

  /** Does nothing if the plan has already been applied or discarded. */
  discard(planId: string): Promise<void> {
    return release(this.#take(planId));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const planId of this.#plans.keys()) await this.discard(planId);
  }

  #take(planId: string): Plan | undefined {
    const plan = this.#plans.get(planId);
    this.#plans.delete(planId);
    return plan;
  }
}
