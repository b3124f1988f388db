// Holds each plan from its preview until it is applied or discarded.
import { randomUUID } from "node:crypto";
import { TableError } from "../../format/base/errors";
import type { Outcome, Plan } from "../../format/model/plan";
import type { Work } from "../../format/model/work";
import { concealed } from "../connections/concealing";
import type { PlannedChange, PreviewPage, PreviewPageParams } from "../protocol";
import { previewPage, withShortListings } from "./preview-pages";

/** A front end that forgets its plans must not pile up their staged rows. */
const MAX_PLANS = 16;

const EXPIRED = "The preview has expired.";

interface HeldPlan {
  readonly plan: Plan;
  /** Aborted once the plan is applied or discarded. */
  readonly waiting: AbortController;
  /** Settles after the last page that was asked for. A plan reads one page at a time. */
  reading: Promise<unknown>;
}

/** A failure to remove staged rows must not hide the outcome of a commit, or keep other plans from being released. */
async function release(plan: Plan | undefined): Promise<void> {
  await Promise.allSettled([plan?.[Symbol.asyncDispose]()]);
}

export class PlanStore implements AsyncDisposable {
  readonly #plans = new Map<string, HeldPlan>();

  /** Takes over the plan's disposal. If the store is full, the oldest plan is discarded. */
  async keep(plan: Plan): Promise<PlannedChange> {
    const planId = randomUUID();
    this.#plans.set(planId, { plan, waiting: new AbortController(), reading: Promise.resolve() });
    const [oldest = ""] = this.#plans.keys();
    if (this.#plans.size > MAX_PLANS) await this.discard(oldest);
    return { ...withShortListings(plan.preview), planId };
  }

  get(planId: string): Pick<Plan, "preview" | "expected"> | undefined {
    const { plan } = this.#plans.get(planId) ?? {};
    return plan && { preview: withShortListings(plan.preview), expected: plan.expected };
  }

  async page(params: PreviewPageParams, work: Work): Promise<PreviewPage> {
    const held = this.#plans.get(params.planId);
    if (held === undefined)
      throw new TableError({ code: "stale", message: EXPIRED, remedy: "Discard it, and start again." });
    const signal = AbortSignal.any([work.signal, held.waiting.signal]);
    const page = held.reading.then(() => previewPage(held.plan, params, signal));
    held.reading = Promise.allSettled([page]);
    return page;
  }

  /** The plan leaves the store first, so that it is neither applied twice nor discarded while it commits. */
  async apply(planId: string, work: Work): Promise<Outcome> {
    const plan = await this.#take(planId);
    if (plan === undefined) return { kind: "stale", reason: EXPIRED };
    const outcome = await plan.apply(work).finally(() => release(plan));
    return "reason" in outcome ? { ...outcome, reason: concealed(outcome.reason) } : outcome;
  }

  /** Does nothing if the plan has already been applied or discarded. */
  async discard(planId: string): Promise<void> {
    await release(await this.#take(planId));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const planId of this.#plans.keys()) await this.discard(planId);
  }

  async #take(planId: string): Promise<Plan | undefined> {
    const held = this.#plans.get(planId);
    this.#plans.delete(planId);
    held?.waiting.abort();
    await held?.reading;
    return held?.plan;
  }
}
