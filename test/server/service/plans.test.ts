import { expect, test, vi } from "vitest";
import { unchangedPlan } from "../../../format/model/plan";
import { conceal } from "../../../server/connections/concealing";
import { PlanStore } from "../../../server/service/plans";
import { work } from "../../support/tables";

const COMMITTED = { kind: "committed", summary: "Done." };
const EXPIRED = { kind: "stale", reason: "The preview has expired." };

function fakePlan({ apply = async () => COMMITTED, dispose = async () => {} } = {}) {
  return { ...unchangedPlan("A change."), apply: vi.fn(apply), [Symbol.asyncDispose]: vi.fn(dispose) };
}

const disposals = (plan) => plan[Symbol.asyncDispose].mock.calls.length;
const failing = () => Promise.reject(new Error("It failed."));

test("a plan can be looked up until it is applied, and is applied only once", async () => {
  const [plans, plan] = [new PlanStore(), fakePlan()];
  const { planId, ...preview } = await plans.keep(plan);
  expect([preview, plans.get(planId).expected]).toEqual([plan.preview, plan.expected]);

  expect(await Promise.all([plans.apply(planId, work), plans.apply(planId, work)])).toEqual([
    COMMITTED,
    EXPIRED,
  ]);
  expect([plans.get(planId), plan.apply.mock.calls, disposals(plan)]).toEqual([undefined, [[work]], 1]);
});

test("a discarded plan is disposed of once, and cannot be applied", async () => {
  const [plans, plan] = [new PlanStore(), fakePlan()];
  const { planId } = await plans.keep(plan);
  await plans.discard(planId);
  await plans.discard(planId);
  expect(await plans.apply(planId, work)).toEqual(EXPIRED);
  expect([plan.apply.mock.calls, disposals(plan)]).toEqual([[], 1]);
});

test("a plan keeps its staged rows while it commits", async () => {
  let commit;
  const [plans, plan] = [new PlanStore(), fakePlan({ apply: () => new Promise((done) => (commit = done)) })];
  const { planId } = await plans.keep(plan);
  const applying = plans.apply(planId, work);
  await plans.discard(planId);
  await plans[Symbol.asyncDispose]();
  expect(disposals(plan)).toBe(0);
  commit(COMMITTED);
  expect([await applying, disposals(plan)]).toEqual([COMMITTED, 1]);
});

test("a plan that fails is disposed of", async () => {
  const [plans, plan] = [new PlanStore(), fakePlan({ apply: failing })];
  await expect(plans.apply((await plans.keep(plan)).planId, work)).rejects.toThrow("It failed.");
  expect(disposals(plan)).toBe(1);
});

test("a commit is reported even if its staged rows cannot be removed", async () => {
  const plans = new PlanStore();
  const { planId } = await plans.keep(fakePlan({ dispose: failing }));
  expect(await plans.apply(planId, work)).toEqual(COMMITTED);
});

test("only the newest 16 plans are kept, and disposal reaches them all even if one fails", async () => {
  const plans = new PlanStore();
  const all = Array.from({ length: 17 }, () => fakePlan({ dispose: failing }));
  const ids = [];
  for (const plan of all) ids.push((await plans.keep(plan)).planId);
  expect(all.map(disposals)).toEqual([1, ...Array(16).fill(0)]);
  expect(await plans.apply(ids[0], work)).toEqual(EXPIRED);

  await plans[Symbol.asyncDispose]();
  expect(all.map(disposals)).toEqual(Array(17).fill(1));
});

test("an outcome's reason holds no secret", async () => {
  conceal("token-of-the-catalog");
  const plans = new PlanStore();
  const apply = async () => ({ kind: "unknown", reason: "Bad token-of-the-catalog." });
  const { planId } = await plans.keep(fakePlan({ apply }));
  expect((await plans.apply(planId, work)).reason).toBe("Bad ***.");
});

test("Apply cancels the page that is being read, and starts only once that has ended", async () => {
  const events = [];
  const readRows = async (_page, signal) => {
    events.push("reading");
    await new Promise((resolve) => signal.addEventListener("abort", () => setImmediate(resolve)));
    events.push("ended");
    signal.throwIfAborted();
  };
  const plans = new PlanStore();
  const { planId } = await plans.keep({
    ...fakePlan({ apply: async () => (events.push("applying"), COMMITTED) }),
    readRows,
  });
  const page = (offset) => plans.page({ planId, list: "rows", offset, limit: 1 }, work);
  const pages = Promise.allSettled([page(0), page(1)]);
  await vi.waitFor(() => expect(events).toEqual(["reading"]));

  expect(await plans.apply(planId, work)).toEqual(COMMITTED);
  expect(events).toEqual(["reading", "ended", "applying"]);
  expect((await pages).map(({ status }) => status)).toEqual(["rejected", "rejected"]);
  await expect(page(0)).rejects.toThrow(EXPIRED.reason);
});
