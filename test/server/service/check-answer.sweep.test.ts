// What a prompt says about an answer must agree with what planning would say.
import { describe, expect, test } from "vitest";
import { checkAnswer, checkRead } from "../../../server/service/sql/check-answer";
import { newTable, work } from "../../support/tables";

const add = (name, type) => ({ kind: "add-columns", columns: [{ path: [name], type }] });
const set = (key, value) => ({ kind: "set-properties", properties: [[key, value]] });
const update = (value) => ({ kind: "update", assignments: [{ column: ["id"], value }] });
const merge = (source, on) => ({
  kind: "merge",
  source,
  on,
  clauses: [{ when: "matched", action: "delete" }],
});

async function checking(format) {
  const table = await newTable(
    `CREATE TABLE t (id INT, name STRING, tags ARRAY<STRING>) USING ${format}; INSERT INTO t VALUES (1, 'a', NULL)`,
  );
  const check = (change, more) =>
    checkAnswer(table.service, { table: table.location, change, ...more }, work);
  return { table, check };
}
const error = (words) => ({ message: expect.stringMatching(words), isWarning: false });
const warning = (words) => ({ message: expect.stringMatching(words), isWarning: true });

describe.each(["iceberg", "delta"])("on %s", (format) => {
  test("an answer is held up exactly if planning refuses it, and nothing is written", async () => {
    const { table, check } = await checking(format);
    const files = table.files();
    const property = format === "delta" ? "delta.appendOnly" : "write.target-file-size-bytes";
    for (const [good, bad, words] of [
      [add("a", "DECIMAL(12, 2)"), add("a", "DECIMLA(12, 2)"), /DECIMLA/i],
      [add("b", "INT"), add("NAME", "INT"), /name/i],
      [{ kind: "delete", where: "id = 1" }, { kind: "delete", where: "di = 1" }, /di.*Did you mean "id"/],
      [{ kind: "delete", where: "TRUE" }, { kind: "delete", where: "id" }, /true or false/],
      [{ kind: "delete", where: "id IN (SELECT max(id) FROM t)" }, { kind: "delete", where: "id = (" }, /./],
      [update("id + 1"), update("id +"), /./],
      [
        { kind: "insert", source: "VALUES (2, 'b', NULL)" },
        { kind: "insert", source: "VALUES (2)" },
        /3 values/,
      ],
      [
        { kind: "overwrite", source: "SELECT * FROM t" },
        { kind: "overwrite", source: "VALUES (2)" },
        /3 values/,
      ],
      [merge("(SELECT 1 AS id) AS s", "t.id = s.id"), merge("(SELECT 1 AS id) AS s", "t.id = s.no"), /no/],
      [merge("(SELECT 1) AS s", "TRUE"), merge("nowhere AS s", "TRUE"), /nowhere/],
      [set("owner.team", "x"), set(property, "lots"), /lots/],
    ]) {
      expect(await check(good), JSON.stringify(good)).toBeNull();
      await (await table.service.plan(table.location, good, work))[Symbol.asyncDispose]();
      expect(await check(bad), JSON.stringify(bad)).toEqual(error(words));
      await expect(table.service.plan(table.location, bad, work)).rejects.toThrow();
    }
    expect(table.files()).toEqual(files);
  });

  test("times, versions and filters", async () => {
    const { table, check } = await checking(format);
    const read = (params) => checkRead(table.service, { table: table.location, ...params }, work);
    const at = (timestamp) => ({ at: { kind: "timestamp", timestamp } });
    expect(await read(at("yesterday"))).toEqual(error(/not a timestamp/));
    expect(await read(at("2001-01-01"))).toEqual(error(/./));
    expect(await read({ filter: "tags[1] = 'a'" })).toBeNull();
    expect(await read({ filter: "nmae = 'a'" })).toEqual(error(/nmae.*Did you mean "name"\?/));
    expect(await read({ filter: "title = 'a'" })).toEqual(error(/title.*The columns include "/));
    expect(await check({ kind: "expire-snapshots", olderThan: "2026-13-01" })).toEqual(
      error(/not a timestamp/),
    );
  });

  test("a new table's columns and partitioning", async () => {
    const { table, check } = await checking(format);
    const create = (columns, by) =>
      check(`CREATE TABLE t (${columns}) USING ${format} PARTITIONED BY (${by})`, {
        table: `${table.location}2`,
      });
    expect(await create("id INT, a INT", "id")).toBeNull();
    expect(await create("id INTT, a INT", "id")).toEqual(error(/INTT/i));
    expect(await create("id INT, a INT", "idd")).toEqual(error(/idd/));
  });
});

test("a refusal that has a way forward only warns, and so does anything but syntax in a statement", async () => {
  const { check } = await checking("delta");
  expect(await check({ kind: "rename-column", column: ["id"], name: "key" })).toEqual(
    warning(/Upgrade the Table/),
  );
  expect(await check({ kind: "delete", where: "tags[1] = 'a'" })).toEqual(warning(/two meanings/));
  expect(await check("SELECT nmae FROM t")).toEqual(warning(/nmae/));
  expect(await check("ALTER TABLE t ADD")).toEqual(error(/Expected/));
  expect(await check("ALTER TABLE t ADD", { engine: "spark" })).toEqual(error(/Expected/));
  expect(await check(update("only_in_spark(id)"), { engine: "spark" })).toBeNull();
});

test("constraints and defaults", async () => {
  const [delta, iceberg] = [await checking("delta"), await checking("iceberg")];
  const constraint = (name, condition) => delta.check({ kind: "add-constraint", name, condition });
  expect(await constraint("paid", "TRUE")).toBeNull();
  expect(await constraint("is paid", "TRUE")).toEqual(error(/cannot name a constraint/));
  expect(await constraint("paid", "idd > 0")).toEqual(error(/idd/));
  await iceberg.table.run("ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3')");
  const defaulting = (value) => iceberg.check({ kind: "alter-column", column: ["id"], default: value });
  expect(await defaulting("7")).toBeNull();
  expect(await defaulting("'seven'")).toEqual(error(/seven/));
});
