import { describe, expect, it } from "vitest";
import { newTable, work } from "../../../../support/tables";
import { COMPACT, lineage, versioned } from "../../../../support/v3";

const FORWARD = "CALL system.fast_forward('t', 'main', 'audit')";
const pick = (id) => `CALL system.cherrypick_snapshot('t', ${id})`;
const ids = (table) => table.column("SELECT id FROM t ORDER BY id");

/** Main has the row 1, and the branch adds 2 and then 3. */
async function branched(version = 3) {
  const table = await newTable(`CREATE TABLE t (id INT) ${versioned(version)}; INSERT INTO t VALUES (1);
    ALTER TABLE t CREATE BRANCH audit;
    INSERT INTO t.branch_audit VALUES (2); INSERT INTO t.branch_audit VALUES (3)`);
  return [table, ...(await table.snapshotIds())];
}

describe("fast_forward", () => {
  it("moves a branch, once, and creates one that is missing", async () => {
    const [table, first, , third] = await branched();
    expect((await table.run(FORWARD)).result.rows).toEqual([["main", first, third]]);
    expect(await lineage(table)).toEqual([
      [1, 0, 1],
      [2, 1, 2],
      [3, 2, 3],
    ]);
    expect((await table.run(FORWARD)).kind).toBe("unchanged");
    expect((await table.run("CALL system.fast_forward('t', 'new', 'main')")).result.rows).toEqual([
      ["new", null, third],
    ]);
  });

  it("never drops a commit, moves a tag or follows a missing ref", async () => {
    const [table] = await branched();
    await table.run("ALTER TABLE t CREATE TAG v1; INSERT INTO t VALUES (9)");
    await expect(table.run(FORWARD)).rejects.toThrow("cannot be fast-forwarded");
    await expect(table.run("CALL system.fast_forward('t', 'v1', 'audit')")).rejects.toThrow("v1 is a tag");
    await expect(table.run("CALL system.fast_forward('t', 'main', 'none')")).rejects.toThrow(
      "no branch or tag",
    );
  });

  it.each(["t", "t.branch_audit"])("is stale after a write to %s", async (target) => {
    const [table] = await branched();
    await using plan = await table.plan(FORWARD);
    await table.run(`INSERT INTO ${target} VALUES (9)`);
    expect((await plan.apply(work)).kind).toBe("stale");
    expect(await ids(table)).not.toContain(2);
  });
});

describe("cherrypick_snapshot", () => {
  it.each([1, 2, 3])("repeats an append in v%i, and never twice", async (version) => {
    const [table, first, , third] = await branched(version);
    const { result } = await table.run(pick(third));
    const snapshot = (await table.metadata()).snapshots.at(-1);
    expect(result.rows).toEqual([[third, String(snapshot["snapshot-id"])]]);
    expect(snapshot.summary).toMatchObject({
      operation: "append",
      "source-snapshot-id": third,
      "total-records": "2",
    });
    await table.run(COMPACT);
    for (const id of [third, first])
      await expect(table.run(pick(id))).rejects.toThrow("already part of main");
    expect(await ids(table)).toEqual([1, 3]);
  });

  const EXPIRE = "CALL system.expire_snapshots('t', older_than => TIMESTAMP '2200-01-01 00:00:00')";

  it("refuses a snapshot whose earlier pick could have been compacted and expired", async () => {
    const [table, , , third] = await branched();
    await table.run(`${pick(third)}; ${COMPACT}; ${EXPIRE}`);
    await expect(table.run(pick(third))).rejects.toThrow("nothing shows whether main already has its rows");
    expect(await ids(table)).toEqual([1, 3]);
  });

  it("takes one when only what came before it has expired", async () => {
    const [table] = await branched();
    await table.run(`ALTER TABLE t CREATE BRANCH late; INSERT INTO t.branch_late VALUES (4)`);
    const late = (await table.snapshotIds()).at(-1);
    await table.run(`INSERT INTO t VALUES (9); ${EXPIRE}; ${pick(late)}`);
    expect(await ids(table)).toEqual([1, 4, 9]);
  });

  it("only moves main to its own child, and gives new ids to rows that it repeats", async () => {
    const [table, , second, third] = await branched();
    expect((await table.run(pick(second))).result.rows).toEqual([[second, second]]);
    await table.run(`INSERT INTO t VALUES (9); ${pick(third)}`);
    expect(await lineage(table)).toEqual([
      [1, 0, 1],
      [2, 1, 2],
      [3, 4, 5],
      [9, 3, 4],
    ]);
  });

  it("builds on a commit that came first, unless that is the same pick", async () => {
    const [table, , second] = await branched();
    await using one = await table.plan(pick(second));
    await using other = await table.plan(pick(second));
    await table.run("INSERT INTO t VALUES (9)");
    expect((await one.apply(work)).kind).toBe("committed");
    expect(await other.apply(work)).toMatchObject({
      kind: "stale",
      reason: expect.stringContaining("already part of main"),
    });
    expect(await ids(table)).toEqual([1, 2, 9]);
  });

  it("refuses a compaction that main has moved on from, and an id that does not exist", async () => {
    const [table, first] = await branched();
    await table.run(COMPACT);
    const compaction = (await table.snapshotIds()).at(-1);
    await table.run(`CALL system.rollback_to_snapshot('t', ${first}); INSERT INTO t VALUES (9)`);
    await expect(table.run(pick(compaction))).rejects.toThrow("neither an append nor a dynamic overwrite");
    await expect(table.run(pick(7))).rejects.toMatchObject({ code: "not-found" });
  });
});
