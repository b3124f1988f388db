// PyIceberg and Java share their catalogs with us.
import { describe, expect, test } from "vitest";
import { signal } from "../../support/tables";
import { OPTIONS, connect, rigs } from "./support/rigs";
import { newTableIn, tableIn } from "./support/tables";

const settingsOf = ({ type, uri, name = "lake", warehouse }) => ({
  ...{ type, uri, name },
  warehouse: warehouse && `file://${warehouse}`,
});
const range = (first, count) => Array.from({ length: count }, (_, index) => first + index);

describe.each(["REST", "SQLite"])("PyIceberg through %s", (kind) => {
  test("commits to one table at the same time as we do, and nothing is lost", async () => {
    const options = OPTIONS[kind]();
    const target = { settings: settingsOf(options), name: "shared.deep.t" };
    await rigs.python.call("create", target);
    const table = tableIn(await connect(options), { namespace: ["shared", "deep"], name: "t" });

    // Whatever the timing, our first attempt finds that PyIceberg has come first.
    const { commit } = table.catalog;
    const results = [];
    let theirs;
    table.catalog.commit = async (...args) => {
      if (theirs === undefined) {
        await rigs.python.call("append", { ...target, ids: [100] });
        theirs = rigs.python.call("append", { ...target, ids: range(101, 9) });
      }
      results.push(await commit(...args));
      return results.at(-1);
    };
    for (const id of range(0, 10)) await table.run(`INSERT INTO t VALUES (${id})`);
    await theirs;

    expect(results[0].kind).toBe("conflict");
    const all = [...range(0, 10), ...range(100, 10)];
    expect(await table.ids()).toEqual(all);
    expect(await rigs.python.call("read", target)).toEqual(all);
    expect((await table.metadata()).snapshots.size).toBe(20);
  });

  test("reads and changes a table that we created", async () => {
    const options = OPTIONS[kind]();
    const table = await newTableIn(await connect(options), "CREATE TABLE t AS SELECT 1 AS id");
    const target = { settings: settingsOf(options), name: `${table.identifier.namespace[0]}.t` };
    await rigs.python.call("append", { ...target, ids: [2] });
    expect(await rigs.python.call("read", target)).toEqual([1, 2]);
  });
});

test("Java's JDBC catalog and we use each other's rows", async () => {
  const java = await connect(OPTIONS.REST());
  const direct = await connect({ ...OPTIONS.SQLite(), uri: `sqlite:///${rigs.rest.database}`, name: "java" });
  for (const [creator, other] of [
    [java, direct],
    [direct, java],
  ]) {
    const table = await newTableIn(creator, "CREATE TABLE t AS SELECT 1 AS id");
    expect(await other.tables(table.identifier.namespace, signal)).toEqual([
      { name: "t", format: "iceberg" },
    ]);
    await tableIn(other, table.identifier).run("INSERT INTO t VALUES (2)");
    await table.run("INSERT INTO t VALUES (3)");
    expect(await tableIn(other, table.identifier).ids()).toEqual([1, 2, 3]);
  }
});
