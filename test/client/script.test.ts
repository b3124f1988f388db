import { expect, test, vi } from "vitest";
import { runScript } from "../../client/commands/script";
import { runInScope } from "../../client/commands/statement";

vi.mock("vscode", () => ({ workspace: {} }));
vi.mock("../../client/commands/statement", () => ({ runInScope: vi.fn() }));

test.each([
  [{ kind: "committed" }, 2],
  [{ kind: "unchanged" }, 2],
  [{ kind: "planned" }, 2],
  [{ kind: "committed", unfinished: { message: "The third group failed." } }, 1],
  [{ kind: "stale" }, 1],
  [{ kind: "unknown" }, 1],
])("after %j, a script has run %i of its 2 statements", async (outcome, count) => {
  vi.mocked(runInScope).mockResolvedValue(outcome);
  const services = {
    server: { request: async () => ["OPTIMIZE t", "VACUUM t"] },
    tables: { entries: async () => [] },
  };
  const { outcomes } = await runScript(services, { text: "", table: { name: "t", location: "/t" } }, {});
  expect(outcomes).toHaveLength(count);
});
