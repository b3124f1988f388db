import { expect, test, vi } from "vitest";
import { runOperation, throwWithAction } from "../../../client/commands/operation";
import { actionsOf, refused } from "../../../client/base/failure";

vi.mock("../../../client/prompts/ask", () => ({ pick: vi.fn() }));
vi.mock("../../../client/views/notices", () => ({ showOutcome: vi.fn() }));

const table = { location: "/t", name: "t", format: "delta" };
const offer = { title: "Upgrade", operations: [{ kind: "upgrade" }, { kind: "rename" }] };

/** Has a change refused with an offer, and presses the offer's button. */
async function takeOffer({ approves = true, outcome = "committed", unfinished }) {
  const previewed = [];
  const requestWithProgress = async (_title, _type, { operation }) => {
    if (operation === undefined) return { kind: outcome, unfinished };
    if (operation.kind === "refused") throw refused("invalid", { message: "No.", remedy: "Upgrade.", offer });
    return { planId: "plan", summary: operation.kind, changesTable: true };
  };
  const services = {
    preferences: { filtersOf: () => [] },
    server: { request: vi.fn(), requestWithProgress },
    previews: { confirm: async (_table, { summary }) => previewed.push(summary) && approves },
    tables: { recheckFiles: vi.fn() },
  };
  const error = await runOperation(services, table, { kind: "refused" }, { confirm: false }).catch((e) => e);
  expect(previewed).toEqual([]);
  await Promise.allSettled([actionsOf(error)[0].run()]);
  return previewed;
}

test.each(["committed", "unchanged"])(
  "an offer previews its next step after one that is %s",
  async (outcome) => {
    expect(await takeOffer({ outcome })).toEqual(["upgrade", "rename"]);
  },
);

test.each([{ approves: false }, { outcome: "unknown" }, { unfinished: { message: "Denied." } }])(
  "an offer stops at a step with %o",
  async (step) => {
    expect(await takeOffer(step)).toEqual(["upgrade"]);
  },
);

/** Has a change refused until its button is pressed. Gives that button's title, and what followed. */
async function getRound(refusal, { hasSpark = false, engine } = {}) {
  const steps = [];
  let isRefused = true;
  const requestWithProgress = async (_title, _type, params) => {
    if (isRefused) throw refused("read-only", { message: "No.", remedy: "", ...refusal });
    return { planId: "plan", engine: params.engine, changesTable: true, diff: {} };
  };
  const services = {
    preferences: { filtersOf: () => [] },
    server: { request: vi.fn(), requestWithProgress },
    previews: { confirm: async (_table, preview) => void steps.push(`preview ${preview.engine ?? "here"}`) },
    tables: { status: () => ({ summary: { hasSpark } }) },
    connections: { amend: async (...args) => steps.push(args) },
  };
  const error = await runOperation(services, table, { kind: "compact" }, { confirm: false, engine }).catch(
    (e) => e,
  );
  isRefused = false;
  await Promise.allSettled([actionsOf(error)?.[0].run()]);
  return [actionsOf(error)?.[0].title, ...steps];
}

test("unlocking a connection leads to the change's preview, on the engine that was asked for", async () => {
  expect(
    await getRound({ unlock: { connection: "prod", setting: "writable" } }, { engine: "spark" }),
  ).toEqual(["Mark Writable", ["prod", { writable: true }], "preview spark"]);
});

test("what only Lakescope cannot write is offered on Spark, if there is one that has not refused it", async () => {
  expect(await getRound({ isLimit: true }, { hasSpark: true })).toEqual(["Run on Spark", "preview spark"]);
  expect(await getRound({ isLimit: true })).toEqual([undefined]);
  expect(await getRound({ isLimit: true }, { hasSpark: true, engine: "spark" })).toEqual([undefined]);
  expect(await getRound({}, { hasSpark: true })).toEqual([undefined]);
});

test("a statement's offer is planned with its script's settings, and not the status bar's", async () => {
  const settings = { dialect: "spark", isDialectChosen: true, timeZone: "Asia/Seoul" };
  const requestWithProgress = vi.fn(() => Promise.reject(new Error("Enough.")));
  const services = {
    preferences: { filtersOf: () => [] },
    server: { dialectChoice: { dialect: "duckdb" }, requestWithProgress },
  };
  const refusal = Object.assign(new Error("No."), {
    data: { code: "invalid", remedy: "", offer, table, settings },
  });
  const error = await throwWithAction(services, {}, refusal).catch((e) => e);
  await Promise.allSettled([actionsOf(error)[0].run()]);
  expect(requestWithProgress.mock.calls[0][2]).toMatchObject(settings);
});
