import { cpSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scopeAt } from "../../../server/service/scope";
import { RefusalWithTable, prepareScript } from "../../../server/service/statements";
import { USER_FILE, listener, surroundings } from "../../support/connections";
import { startMock } from "../../support/spark-mock";
import { newTable, tableAt, temporaryFolder, work } from "../../support/tables";

function prepare({ service, location }, script, options) {
  onTestFinished(() => service.plans[Symbol.asyncDispose]());
  return prepareScript(service, { table: location }, script, options);
}

test.each(["iceberg", "delta"])(
  "a change to %s waits in the store, and later statements see it once applied",
  async (format) => {
    const table = await newTable(`CREATE TABLE t (id INT) USING ${format}`);
    const [insert, select] = await prepare(table, "INSERT INTO t VALUES (1), (2); FROM t ORDER BY id", {
      limit: 1,
    });
    const files = table.files();

    const planned = await insert.run(work);
    expect(planned).toMatchObject({
      kind: "change",
      summary: "Insert 2 rows.",
      table: { location: table.location, name: "t", format },
    });
    expect(table.files()).toEqual(files);
    expect(await select.run(work)).toMatchObject({ kind: "rows", rows: [], truncated: false });

    expect((await table.service.plans.apply(planned.planId, work)).kind).toBe("committed");
    expect(await select.run(work)).toMatchObject({ rows: [[1]], truncated: true });
  },
);

test.each([
  ["DELETE FROM t; DELETE t", {}, /Expected/],
  ["DELETE FROM t; DELETE FROM other", {}, /no table named other/],
  ["DELETE FROM t; CALL system.expire_snapshots('t')", { quarantine: true }, /cannot use the quarantine/],
])("%s is refused before any of it runs", async (script, options, message) => {
  await expect(prepare(tableAt(temporaryFolder()), script, options)).rejects.toThrow(message);
});

test.each([
  ["VACUUM t", true],
  ["CALL system.expire_snapshots('t')", true],
  ["VACUUM t DRY RUN", false],
  ["DELETE FROM t", false],
  ["SELECT 1", false],
])("%s removes files: %s", async (text, removesFiles) => {
  expect(await prepare(tableAt(temporaryFolder()), text)).toMatchObject([{ text, removesFiles }]);
});

test("the quarantine option keeps an orphan that would be deleted", async () => {
  const table = await newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
  const orphan = path.join(table.location, "data/orphan.parquet");
  writeFileSync(orphan, "");
  utimesSync(orphan, 1e9, 1e9);
  const [removal] = await prepare(table, "CALL system.remove_orphan_files('t')", { quarantine: true });
  await table.service.plans.apply((await removal.run(work)).planId, work);
  expect(table.files().filter((file) => file.includes("orphan"))).toEqual([
    expect.stringContaining("quarantine"),
  ]);
});

test("a refusal with an offer says which table the offer is for", async () => {
  const copy = tableAt(path.join(temporaryFolder(), "copy"));
  cpSync((await newTable("CREATE TABLE t (id INT)")).location, copy.location, { recursive: true });
  const [insert] = await prepare(copy, "INSERT INTO t VALUES (1)");
  const refusal = await insert.run(work).catch((error) => error);
  expect(refusal).toBeInstanceOf(RefusalWithTable);
  expect(refusal).toMatchObject({
    offer: { operations: [{ kind: "adopt-copy" }] },
    table: { location: copy.location, name: "copy", format: "iceberg" },
  });
});

test("a read-only connection plans only a dry run, whose plan cannot be applied", async () => {
  const { uri, heard } = await listener();
  const { service } = surroundings({ [USER_FILE]: { prod: { type: "rest", uri } } });
  const scope = await scopeAt(service, "prod");
  const run = async (options) =>
    (await prepareScript(service, scope, "CREATE NAMESPACE sales", options))[0].run(work);

  await expect(run()).rejects.toMatchObject({ code: "read-only" });
  const { planId, table } = await run({ dryRun: true });
  expect(table.name).toBe("prod.sales");
  await expect(service.plans.apply(planId, work)).rejects.toMatchObject({ code: "read-only" });
  expect(heard.filter(({ method }) => method !== "GET")).toEqual([]);
});

test.each([
  [{}, [0, 1]],
  [{ catalog: "one" }, [1, 0]],
])("in the scope %j, the two Sparks get %j queries", async (scope, counts) => {
  const { uri } = await listener();
  const sparks = [await startMock(), await startMock()];
  const [one, two] = sparks.map(({ url }) => ({ type: "rest", uri, spark: { url } }));
  const { service } = surroundings({ [USER_FILE]: { one, two } });
  const [query] = await prepareScript(service, scope, "SELECT * FROM two.sales.orders", { engine: "spark" });
  expect(await query.run(work)).toMatchObject({ kind: "rows", rows: [["1"]] });
  expect(sparks.map(({ statements }) => statements.length)).toEqual(counts);
});
