import { expect, test, vi } from "vitest";
import { cancelled, invalid } from "../../client/base/failure";
import { runScript } from "../../client/commands/script";
import { runInScope } from "../../client/commands/statement";
import { readScript, standaloneStatements } from "../../format/sql/statements/script";

const { notices, show } = vi.hoisted(() => {
  const notices = [];
  // The first button is pressed.
  const show = async (text, ...buttons) => notices.push({ text, buttons }) && buttons[0];
  return { notices, show };
});
vi.mock("vscode", () => ({
  workspace: {},
  window: {
    showErrorMessage: show,
    showWarningMessage: show,
    showInformationMessage: show,
    setStatusBarMessage() {},
  },
}));
vi.mock("../../client/commands/statement", () => ({ runInScope: vi.fn() }));

const services = {
  server: {
    request: async ({ method }, { script, from }) =>
      method.endsWith("split")
        ? standaloneStatements(script, from)
        : readScript(script).map(({ span, statement }) => ({ ...span, kind: statement?.kind })),
  },
  tables: { entries: async () => [] },
};

async function run(script, ...outcomes) {
  notices.length = 0;
  vi.mocked(runInScope).mockImplementation(async () => {
    const outcome = outcomes.length > 1 ? outcomes.shift() : outcomes[0];
    if (outcome instanceof Error) throw outcome;
    return outcome;
  });
  return (await runScript(services, { ...script, table: { name: "t", location: "/t" } }, {})).outcomes;
}

const COMMITTED = { kind: "committed" };

test.each([
  [COMMITTED, 2],
  [{ kind: "unchanged" }, 2],
  [{ kind: "planned" }, 2],
  [{ kind: "committed", unfinished: { message: "The third group failed." } }, 1, "was only partly done"],
  [{ kind: "stale" }, 1, "was not committed"],
  [{ kind: "unknown" }, 1, "may or may not have been committed"],
  [cancelled(), 1, "was discarded"],
])("after %j, a script has run %i of its 2 statements", async (outcome, count, ending = undefined) => {
  expect(await run({ text: "OPTIMIZE t;\nVACUUM t" }, outcome)).toHaveLength(count);
  const said = `Statement 1 of 2 (line 1: OPTIMIZE t) ${ending}. Nothing was committed before it. The statement after it was skipped.`;
  expect(notices.map(({ text }) => text)).toEqual(ending === undefined ? [] : [said]);
});

test("typed statements are offered again without those that were committed, and with their settings", async () => {
  const retype = vi.fn();
  const text = "SET dialect = 'spark'; OPTIMIZE t; DELETE FROM t WHERE x; VACUUM t";
  const outcomes = await run(
    { text, retype },
    { kind: "session", summary: "" },
    COMMITTED,
    invalid("No x.", "Fix it. Nothing was changed."),
  );
  expect(outcomes.at(-1)).toMatchObject({
    kind: "failed",
    message: "No x.",
    remedy: "Fix it. Nothing was changed.",
  });
  expect(notices).toEqual([
    {
      text: "Statement 3 of 4 (DELETE FROM t WHERE x) failed. No x. Fix it. Before it, statement 2 was committed. The statement after it was skipped.",
      buttons: ["Edit the Rest"],
    },
  ]);
  await vi.waitFor(() =>
    expect(retype).toHaveBeenCalledWith("SET dialect = 'spark'; DELETE FROM t WHERE x; VACUUM t"),
  );
});
