import { describe, expect, test } from "vitest";
import { followColumn, followFilter } from "../../../../format/common/diff/pinned";
import { usableFilters } from "../../../../format/features/what-if/usable-filters";
import { blame, commit, diff } from "../../../support/changes";
import { newTable, signal, work } from "../../../support/tables";

describe.each([
  ["Iceberg", "", ""],
  [
    "Delta, which gets column mapping later",
    "USING delta",
    "ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name');",
  ],
])("%s", (_, using, upgrade) => {
  async function follow(table, follower, pinned, id) {
    const opened = await table.open();
    const { fields } = await opened.stateAt(id && { kind: "version", id }, signal);
    return follower(opened, fields, pinned);
  }

  test("a key follows its column to both sides of a rename, even when another takes its name", async () => {
    const table = await newTable(
      `CREATE TABLE t (a INT, b INT, v INT) ${using}; INSERT INTO t VALUES (1, 5, 0), (2, 5, 0)`,
    );
    const early = await commit(table, "UPDATE t SET v = 1");
    const key = [await follow(table, followColumn, { name: "a" })];
    const late = await commit(
      table,
      `${upgrade} ALTER TABLE t RENAME COLUMN a TO c; ALTER TABLE t RENAME COLUMN b TO a; UPDATE t SET v = 2`,
    );
    expect(await diff(table, early, { key })).toMatchObject({
      key: ["a"],
      pairedBy: "key",
      updated: 2,
      warnings: [],
    });
    expect(await diff(table, late, { key })).toMatchObject({
      key: ["c"],
      pairedBy: "key",
      updated: 2,
      warnings: [],
    });
    expect(await diff(table, early, { key: ["c"] })).toMatchObject({ key: ["a"], updated: 2 });
    expect(await blame(table, { where: "v = 1", key })).toMatchObject({
      key: ["c"],
      commits: [{ updated: 2 }, { updated: 2 }],
    });

    const last = await commit(
      table,
      "ALTER TABLE t DROP COLUMN c; ALTER TABLE t ADD COLUMN c INT; UPDATE t SET v = 3",
    );
    expect(await diff(table, last, { key })).toMatchObject({
      pairedBy: "none",
      warnings: [expect.stringContaining("key is not used")],
    });
  });

  test("a filter's columns are renamed, and its functions, types, units and text are not", async () => {
    const table = await newTable(
      `CREATE TABLE t (day DATE, date STRING, s STRUCT<day: INT>, l ARRAY<STRUCT<n: INT>>) ${using}`,
    );
    const old = await commit(table, "INSERT INTO t VALUES ('2026-01-01', 'x', {day: 1}, [{n: 1}])");
    const text = (day, date, member, n) =>
      `day(${day}) = s.${member} AND t.${day} > DATE '2026-01-01' - INTERVAL 1 day AND CAST(${date} AS date) = ${date}::date ` +
      `OR extract(day FROM ${day}) = l[s.${member}].${n} OR ${date} = 'day' -- day`;
    const pinned = await follow(table, followFilter, { text: text("day", "date", "day", "n") });
    const renames = ["day TO `the day`", "date TO day", "s.day TO d", "l.element.n TO m"];
    await table.run(upgrade + renames.map((each) => `ALTER TABLE t RENAME COLUMN ${each}`).join(";"));
    const now = await follow(table, followFilter, pinned);
    expect(now.text).toBe(text("`the day`", "day", "d", "m"));
    expect(await follow(table, followFilter, now, old)).toEqual(pinned);
  });

  test("a filter keeps its meaning when two columns swap names", async () => {
    const table = await newTable(`CREATE TABLE t (a STRING, b STRING) ${using}`);
    const texts = (a, b) => [
      `trim(BOTH ${a} FROM ${b}) = (SELECT ${a})`,
      `parse_json(${b}):a.b::string = ${a}`,
      `{b: ${a}, a: ${b}} = struct_pack(b := ${a}, a := ${b}[len(${a}):len(${b})])`,
      `list_filter([${b}], lambda ${a}: ${a} > ${b}) = []`,
    ];
    const pinned = await Promise.all(texts("a", "b").map((text) => follow(table, followFilter, { text })));
    const renames = ["a TO c", "b TO a", "c TO b"];
    await table.run(upgrade + renames.map((each) => `ALTER TABLE t RENAME COLUMN ${each}`).join(";"));
    const now = await Promise.all(pinned.map((each) => follow(table, followFilter, each)));
    expect(now.map(({ text }) => text)).toEqual(texts("b", "a"));
  });

  test("an estimate takes renamed filters, and leaves out those that no longer fit", async () => {
    const table = await newTable(`CREATE TABLE t (a INT, b INT, c STRUCT<x: INT>) ${using}`);
    const pinned = await Promise.all(["a > 1", "b > 1"].map((text) => follow(table, followFilter, { text })));
    await table.run(`${upgrade} ALTER TABLE t RENAME COLUMN a TO z; ALTER TABLE t DROP COLUMN b; ALTER TABLE t ADD COLUMN b INT;
      ALTER TABLE t DROP COLUMN c; ALTER TABLE t ADD COLUMN c INT`);
    const { usable, leftOut } = await usableFilters(
      await table.open(),
      [...pinned, "z > 1", "c.x = 1", "gone = 1"],
      work,
    );
    expect(usable).toEqual(["z > 1"]);
    expect(leftOut.map(({ filter }) => filter)).toEqual(["b > 1", "c.x = 1", "gone = 1"]);
  });
});
