import { expect, test, vi } from "vitest";
import { runOperation } from "../../client/commands/operation";
import { actionOf, refused } from "../../client/failure";

vi.mock("../../client/views/notices", () => ({ showOutcome: vi.fn() }));

const table = { location: "/t", name: "t", format: "delta" };
const offer = { title: "Upgrade", operations: [{ kind: "upgrade" }, { kind: "rename" }] };

/** Has a change refused with an offer, and presses the offer's button. */
async function takeOffer({ approves = true, outcome = "committed" }) {
  const previewed = [];
  const requestWithProgress = async (_title, _type, { operation }) => {
    if (operation === undefined) return { kind: outcome };
    if (operation.kind === "refused") throw refused("invalid", { message: "No.", remedy: "Upgrade.", offer });
    return { planId: "plan", summary: operation.kind, changesTable: true };
  };
  const services = {
    server: { request: vi.fn(), requestWithProgress },
    previews: { confirm: async (_table, { summary }) => previewed.push(summary) && approves },
    tables: { recheckFiles: vi.fn() },
  };
  const error = await runOperation(services, table, { kind: "refused" }, { confirm: false }).catch((e) => e);
  expect(previewed).toEqual([]);
  await Promise.allSettled([actionOf(error).run()]);
  return previewed;
}

test.each(["committed", "unchanged"])(
  "an offer previews its next step after one that is %s",
  async (outcome) => {
    expect(await takeOffer({ outcome })).toEqual(["upgrade", "rename"]);
  },
);

test.each([{ approves: false }, { outcome: "unknown" }])("an offer stops at a step with %o", async (step) => {
  expect(await takeOffer(step)).toEqual(["upgrade"]);
});
