import { expect, test, vi } from "vitest";
import { CHANGES } from "../../../client/commands/changes";
import { newTable, work } from "../../support/tables";

const user = vi.hoisted(() => ({ replies: [], seen: [] }));
vi.mock("vscode", async () => (await import("../support/user")).promptingWindow(user));

/** Runs a command on a real table, with the answers that a person would give, and returns the outcome's summary. */
async function run(table, name, args, ...given) {
  Object.assign(user, { replies: given, seen: [] });
  const opened = await table.open();
  const server = { request: async () => ({ refs: opened.refs() }) };
  const operation = await CHANGES[name].build(
    { server, table: opened, choices: opened.choices(), title: name },
    args,
  );
  await using plan = await table.service.plan(table.location, operation, work);
  return (await plan.apply(work)).summary;
}

test("an upgrade offers only newer versions, and then defaults can be set and dropped", async () => {
  const table = await newTable("CREATE TABLE t (id INT) USING iceberg");
  expect(await run(table, "upgradeFormat", {}, "Version 3")).toContain("from Iceberg v2 to v3");
  expect(user.seen.map(({ labels }) => labels)).toEqual([["Version 3"]]);
  await expect(run(table, "upgradeFormat", {})).rejects.toThrow("already has the newest");
  expect(await run(table, "setColumnDefault", {}, "id", "7")).toContain("default of id to 7");
  expect(await run(table, "setColumnDefault", { column: "id", value: "" })).toContain("Drop the default");
});

test("a Delta table is not given a format version as a property", async () => {
  const table = await newTable("CREATE TABLE t (id INT) USING delta");
  await expect(run(table, "upgradeFormat", { version: 3 })).rejects.toThrow("Only Iceberg");
});

test("identifier fields are picked one by one from the columns that can be", async () => {
  const table = await newTable(
    "CREATE TABLE t (a INT NOT NULL, b DATE NOT NULL, c INT, d DOUBLE NOT NULL) USING iceberg",
  );
  expect(await run(table, "setIdentifierFields", {}, "b", "a", "Done")).toBe("Identify rows by b, a.");
  expect(user.seen[0].labels).toEqual(["a", "b", "No Identifier Fields"]);
  expect(await run(table, "setIdentifierFields", { columns: [] })).toBe("Drop the identifier fields.");
});

test.each([
  ["fastForward", { ref: "audit" }, "main"],
  ["fastForward", { ref: "main" }, "audit"],
  ["cherryPick", { at: { kind: "ref", name: "audit" } }, undefined],
])("%s from %j publishes a branch", async (name, args, answer) => {
  const table = await newTable(`CREATE TABLE t (id INT) USING iceberg; INSERT INTO t VALUES (1);
    ALTER TABLE t CREATE BRANCH audit; INSERT INTO t.branch_audit VALUES (2)`);
  await run(table, name, args, answer);
  expect(await table.column("SELECT id FROM t ORDER BY id")).toEqual([1, 2]);
});
