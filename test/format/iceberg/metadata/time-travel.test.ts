import { readFileSync, writeFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { newTable, signal } from "../../../support/tables";

const HISTORY = `
  CREATE TABLE t (id INT); INSERT INTO t VALUES (1); ALTER TABLE t CREATE TAG first; ALTER TABLE t CREATE BRANCH side RETAIN 7 DAYS WITH SNAPSHOT RETENTION 3 SNAPSHOTS 2 HOURS;
  ALTER TABLE t RENAME COLUMN id TO key; INSERT INTO t VALUES (2); INSERT INTO t VALUES (3); ALTER TABLE t ADD COLUMN note STRING`;

async function read(table, from) {
  const { columns, rows } = await table.query(`SELECT * FROM ${from} ORDER BY 1`);
  return `${columns.map(({ name }) => name)}: ${rows.map(([id]) => id)}`;
}

describe("each version is read with its own schema", () => {
  let table, ids, times;
  beforeAll(async () => {
    table = await newTable(HISTORY);
    ids = await table.snapshotIds();
    times = await table.column("SELECT made_current_at FROM t.history");
  });

  test("the current state has the current one", async () =>
    expect(await read(table, "t")).toBe("key,note: 1,2,3"));
  test("a snapshot has the one that it was written with", async () => {
    expect(await read(table, `t VERSION AS OF ${ids[0]}`)).toBe("id: 1");
    expect(await read(table, `t FOR SYSTEM_VERSION AS OF '${ids[2]}'`)).toBe("key: 1,2,3");
  });
  test("a tag has its snapshot's", async () => {
    expect(await read(table, "t VERSION AS OF 'first'")).toBe("id: 1");
    expect(await read(table, "t.tag_first")).toBe("id: 1");
  });
  test("a branch has the table's", async () =>
    expect(await read(table, "t VERSION AS OF 'side'")).toBe("key,note: 1"));
  test("a timestamp takes the snapshot that was current then", async () => {
    expect(await read(table, `t TIMESTAMP AS OF '${times[1]}'`)).toBe("key: 1,2");
    expect(await read(table, `t TIMESTAMP AS OF '${new Date(Date.parse(times[1]) - 1).toISOString()}'`)).toBe(
      "id: 1",
    );
  });
  test("one query can read two versions", async () => {
    expect(
      await table.column(
        "SELECT t.key FROM t ANTI JOIN t VERSION AS OF 'first' old ON old.id = t.key ORDER BY 1",
      ),
    ).toEqual([2, 3]);
  });
  test("refs keep their retention", async () => {
    expect(await table.rows("SELECT * EXCLUDE (snapshot_id) FROM t.refs WHERE name = 'side'")).toEqual([
      ["side", "BRANCH", "604800000", 3, "7200000"],
    ]);
  });
  test.each([
    ["VERSION AS OF 7", "no snapshot 7"],
    ["VERSION AS OF 'nope'", 'no branch or tag named "nope"'],
    ["TIMESTAMP AS OF '2001-01-01'", "no snapshot as old as 2001-01-01"],
    ["TIMESTAMP AS OF 'yesterday'", "is not a timestamp"],
  ])("%s is refused", (clause, reason) => expect(read(table, `t ${clause}`)).rejects.toThrow(reason));
});

test("a rollback can be seen, travelled through and undone", async () => {
  const table = await newTable(HISTORY);
  const ids = await table.snapshotIds();
  await using plan = await table.plan(`CALL system.rollback_to_snapshot('t', ${ids[0]})`);
  expect(plan.preview.warnings).toEqual([
    expect.stringContaining("2 commits will be undone"),
    "The table loses 2 rows written since.",
  ]);

  expect((await plan.apply({ signal, report() {} })).result.rows).toEqual([[ids[2], ids[0]]]);
  expect(await read(table, "t")).toBe("key,note: 1");
  expect(await table.column("SELECT is_current_ancestor FROM t.history")).toEqual([true, false, false, true]);
  expect(await read(table, "t TIMESTAMP AS OF '2999-01-01'")).toBe("id: 1");

  await expect(table.run(`CALL system.rollback_to_snapshot('t', ${ids[2]})`)).rejects.toThrow(
    "not an ancestor",
  );
  await table.run(`CALL system.set_current_snapshot(table => 't', snapshot_id => ${ids[2]})`);
  const time = await table.value(`SELECT committed_at FROM t.snapshots WHERE snapshot_id = ${ids[2]}`);
  await table.run(
    `CALL system.rollback_to_timestamp('t', TIMESTAMP '${time}'); INSERT INTO t VALUES (4, 'x')`,
  );
  expect(await read(table, "t")).toBe("key,note: 1,2,4");
});

test("time never goes backwards, even after a writer whose clock was fast", async () => {
  const table = await newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
  const ahead = Date.now() + 3_600_000;
  await table.editMetadata(
    (document) => (document["last-updated-ms"] = document["snapshot-log"][0]["timestamp-ms"] = ahead),
  );
  await table.run("INSERT INTO t VALUES (2)");
  expect(await table.metadata()).toMatchObject({
    "last-updated-ms": ahead + 1,
    "snapshot-log": [{}, { "timestamp-ms": ahead + 1 }],
  });
});

test.each([2n ** 53n + 1n, 2n ** 63n - 1n])(
  "the snapshot id %s survives reading, showing and committing",
  async (id) => {
    const table = await newTable(
      "CREATE TABLE t (id INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)",
    );
    // The neighbour is the same number once rounded to a double.
    const [first, second] = await table.snapshotIds();
    const file = await table.metadataFile();
    const renumber = (text, from, to) => text.replaceAll(new RegExp(`(?<=": )${from}`, "g"), to);
    writeFileSync(file, renumber(renumber(readFileSync(file, "utf8"), first, id), second, id - 1n));

    expect(await table.snapshotIds()).toEqual([`${id}`, `${id - 1n}`]);
    expect(await read(table, `t VERSION AS OF ${id}`)).toBe("id: 1");
    await table.run(
      `ALTER TABLE t CREATE TAG big AS OF VERSION ${id}; CALL system.rollback_to_snapshot('t', ${id}); INSERT INTO t VALUES (3)`,
    );
    expect(await read(table, "t")).toBe("id: 1,3");
    expect(await table.metadata()).toMatchObject({
      refs: { big: { "snapshot-id": id } },
      snapshots: [{}, {}, { "parent-snapshot-id": id }],
    });
    expect(readFileSync(await table.metadataFile(), "utf8")).toContain(`"parent-snapshot-id": ${id},`);

    const opened = await table.open();
    const page = { offset: 0, limit: 10 };
    const snapshot = (await opened.outline(["snapshots"], page, signal)).items.at(-1);
    expect(snapshot).toMatchObject({ key: `${id}`, copyText: `${id}`, subject: { id: `${id}` } });
    const [current] = (await opened.outline(["metadata"], page, signal)).items;
    expect((await opened.document(current.document, signal)).text).toContain(`"snapshot-id": ${id},`);
  },
);
