import { expect, test, vi } from "vitest";
import { mergeRows } from "../../../client/commands/changes/data";

vi.mock("vscode", () => ({}));
vi.mock("../../../client/prompts/ask", () => ({ ask: async ({ value }) => value }));

test.each([
  ["id", "t.id = s.id"],
  ["order id", "t.`order id` = s.`order id`"],
  ["a` OR true --", "t.`a`` OR true --` = s.`a`` OR true --`"],
])("the suggested condition keeps %s a name", async (name, on) => {
  const context = { choices: { columns: [{ path: [name] }] } };
  expect(await mergeRows.build(context, { source: "other", clauses: [] })).toMatchObject({ on });
});
