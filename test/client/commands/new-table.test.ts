import { expect, test, vi } from "vitest";
import { newTableLocation } from "../../../client/commands/new-table";

vi.mock("vscode", () => ({ ProgressLocation: {}, window: { withProgress: (_options, work) => work() } }));
vi.mock("../../../client/prompts/ask", () => ({ pick: async ({ choices }) => choices[0].value }));

test.each([
  ["rest", "lake", "catalog://lake/sales/orders"],
  ["rest", "lake.hr", "catalog://lake/hr/orders"],
  ["s3", "lake", "catalog://lake/orders"],
])("a table that is made in the %s connection's %s goes to %s", async (type, namespace, expected) => {
  const entry = { name: "lake", address: "catalog://lake", settings: { type }, isCatalog: type !== "s3" };
  const sales = { name: "lake.sales", location: "catalog://lake/sales" };
  const connections = {
    find: async () => entry,
    usable: async () => [entry],
    contents: async (address) => ({ namespaces: address === entry.address ? [sales] : [], tables: [] }),
  };
  expect(await newTableLocation({ connections }, "Create", { namespace, name: "orders" })).toBe(expected);
});
