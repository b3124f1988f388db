// The outcomes that a real table gives only under faults. The editor tests cover the others.
import { expect, test, vi } from "vitest";
import { review } from "../../../client/commands/review";
import { refused } from "../../../client/base/failure";
import { showOutcome } from "../../../client/views/notices";

vi.mock("../../../client/views/notices", () => ({ showOutcome: vi.fn() }));

const planned = (planId) => ({ planId, summary: planId, details: [], warnings: [], changesTable: true });

function reviewing({ answers = [true], apply = vi.fn(), args = {}, preview = {}, takeOffer = vi.fn() }) {
  const server = { request: vi.fn(), requestWithProgress: apply };
  const previews = { confirm: vi.fn(async () => answers.shift()) };
  const proposal = {
    table: { location: "/t", name: "t" },
    planned: { ...planned("first"), ...preview },
    takeOffer,
    replan: async (engine) => ({ ...planned("second"), engine }),
  };
  const result = review({ server, previews, tables: { recheckFiles: vi.fn() } }, proposal, args);
  const discarded = () => server.request.mock.calls.map(([type, { planId }]) => `${type.method} ${planId}`);
  return { result, previews, discarded };
}

test("a dry run discards its plan", async () => {
  const { result, discarded } = reviewing({ args: { dryRun: true } });
  expect(await result).toMatchObject({ kind: "planned", preview: { summary: "first" } });
  expect(discarded()).toEqual(["lakescope/discard first"]);
});

test("a stale plan is shown again with the reason, and discarded when declined", async () => {
  const apply = vi.fn(async () => ({ kind: "stale", reason: "The schema has changed." }));
  const { result, previews, discarded } = reviewing({ answers: [true, false], apply });
  await expect(result).rejects.toThrow("Cancelled.");
  expect(previews.confirm).toHaveBeenLastCalledWith(
    expect.objectContaining({ name: "t" }),
    expect.objectContaining({ summary: "second" }),
    "The schema has changed.",
  );
  expect(apply).toHaveBeenCalledOnce();
  expect(discarded()).toEqual(["lakescope/discard second"]);
});

test("a change that is sent to Spark gets a preview of its own, and stays there when it is stale", async () => {
  const apply = vi.fn(async () => ({ kind: "stale", reason: "The schema has changed." }));
  const { result, previews } = reviewing({ answers: ["spark", true, false], apply });
  await expect(result).rejects.toThrow("Cancelled.");
  expect(previews.confirm.mock.calls.map(([, { engine }]) => engine)).toEqual([undefined, "spark", "spark"]);
  expect(apply.mock.calls.map(([, , { planId }]) => planId)).toEqual(["second"]);
});

test("an unknown outcome is told, and never sent again", async () => {
  const unknown = { kind: "unknown", reason: "The disk did not answer.", remedy: "Look at the history." };
  const apply = vi.fn(async () => unknown);
  expect(await reviewing({ apply }).result).toEqual(unknown);
  expect(showOutcome).toHaveBeenLastCalledWith(unknown);
  expect(apply).toHaveBeenCalledOnce();
});

test("losing the server during a commit leaves the outcome unknown", async () => {
  const apply = vi.fn().mockRejectedValue(new Error("Connection got disposed"));
  expect(await reviewing({ apply }).result).toMatchObject({ kind: "unknown" });
});

test("a failure that the server reports says that nothing was committed", async () => {
  const apply = vi
    .fn()
    .mockRejectedValue(refused("io", { message: "The disk is full.", remedy: "Make room." }));
  await expect(reviewing({ apply }).result).rejects.toThrow("Nothing was committed. The disk is full.");
});

test.each([true, false])(
  "a preview's offer leads back to a new plan only if it is done: %s",
  async (isDone) => {
    const offer = { title: "Tag", operations: [{ kind: "create-ref" }] };
    const [apply, takeOffer] = [vi.fn(async () => ({ kind: "committed" })), vi.fn(async () => isDone)];
    const { result, discarded } = reviewing({
      answers: ["offer", true],
      apply,
      preview: { offer },
      takeOffer,
    });
    await Promise.allSettled([result]);
    expect(takeOffer).toHaveBeenCalledWith(offer.operations);
    expect(discarded()).toEqual(["lakescope/discard first"]);
    expect(apply.mock.calls.map(([, , { planId }]) => planId)).toEqual(isDone ? ["second"] : []);
  },
);

test.each([{ listing: {} }, { engine: "spark" }])(
  "what may remove files is shown even to a command that was told not to ask: %o",
  async (preview) => {
    const apply = vi.fn();
    const { result } = reviewing({
      answers: [false],
      apply,
      args: { confirm: false },
      preview,
    });
    await expect(result).rejects.toThrow("Cancelled.");
    expect(apply).not.toHaveBeenCalled();
  },
);
