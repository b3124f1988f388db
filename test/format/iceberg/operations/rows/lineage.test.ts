import { describe, expect, it } from "vitest";
import { localStorage } from "../../../../../format/storage/local/local";
import { newTable, tableAt } from "../../../../support/tables";
import { COMPACT, lineage, versioned } from "../../../../support/v3";

const V3 = versioned(3);

async function ranges(table) {
  const { snapshots, "next-row-id": next } = await table.metadata();
  return [...snapshots.map((snapshot) => [snapshot["first-row-id"], snapshot["added-rows"]]), next];
}

describe("row lineage", () => {
  it("numbers rows across files and commits", async () => {
    const table = await newTable(`CREATE TABLE t (id INT, p INT) ${V3} PARTITIONED BY (p);
      INSERT INTO t VALUES (1, 1), (2, 1), (3, 2); INSERT INTO t VALUES (4, 1)`);
    expect(await lineage(table)).toEqual([
      [1, 0, 1],
      [2, 1, 1],
      [3, 2, 1],
      [4, 3, 2],
    ]);
    expect(await ranges(table)).toEqual([[0, 3], [3, 1], 4]);
  });

  it("takes fresh ids when an attempt loses to another commit", async () => {
    const table = await newTable(`CREATE TABLE t (id INT) ${V3}`);
    const rivals = ["INSERT INTO t VALUES (1), (2)"];
    async function create(location, bytes) {
      if (location.endsWith(".metadata.json") && rivals.length > 0) await table.run(rivals.pop());
      return localStorage.create(location, bytes);
    }
    await tableAt(table.location, { ...localStorage, create }).run("INSERT INTO t VALUES (3)");
    expect(await ranges(table)).toEqual([[0, 2], [2, 1], 3]);
    expect(await lineage(table)).toEqual([
      [1, 0, 1],
      [2, 1, 1],
      [3, 2, 2],
    ]);
  });

  it("keeps the lineage of rewritten rows, and of the files that shared their manifest", async () => {
    const table = await newTable(`CREATE TABLE t (id INT, p INT) ${V3} PARTITIONED BY (p);
      INSERT INTO t VALUES (1, 1), (2, 1), (3, 2); INSERT INTO t VALUES (4, 1), (5, 3)`);
    const before = await lineage(table);
    await table.run(COMPACT.replace("options", "where => 'p = 1', options"));
    expect(await lineage(table)).toEqual(before);
    await table.run(`ALTER TABLE t DROP PARTITION FIELD p; ${COMPACT}`);
    expect(await table.value("SELECT count(*) FROM t.files")).toBe("1");
    expect(await lineage(table)).toEqual(before);
  });
});
