import { describe, expect, test } from "vitest";
import { diffOfTables } from "../../../../format/features/history/diff-tables";
import { blame, commit, countsOf, diff, rowTexts } from "../../../support/changes";
import { KINDS } from "../../../support/kinds";
import { newTable, work } from "../../../support/tables";
import { commitOf, writeCommit } from "../../../support/delta";

const kindNamed = (name) => KINDS.find((kind) => kind.name === name);
const STAFF = "(id INT, email STRING, city STRING, salary INT)";
const HIRE = "INSERT INTO t SELECT i, 'p' || i, 'city ' || i % 3, 1000 + i FROM range(1, 21) r(i)";
const swap = (where, columns, row) =>
  `MERGE INTO t USING (SELECT 0 AS n UNION ALL SELECT 1) s ON s.n = 0 AND ${where}
   WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT ${columns} VALUES ${row}`;

describe.each(["Iceberg v2 merge-on-read", "Delta copy-on-write"].map(kindNamed))(
  "$name, with no key",
  (kind) => {
    async function diffAfter(columns, rows, change, options) {
      const table = await newTable(`${kind.create(columns)}; ${rows}`);
      return diff(table, await commit(table, change), options);
    }

    test.each([
      ["one row's update", "UPDATE t SET salary = 0 WHERE id = 7", "id", 1],
      ["an update of a second unique column", "UPDATE t SET email = 'x' || id", "id", 20],
      ["ids that move onto each other", "UPDATE t SET id = id + 1", "email", 20],
      ["one id that changes", "UPDATE t SET id = 99 WHERE id = 7", "email", 1],
    ])("pairs %s", async (_, change, column, updated) => {
      expect(await diffAfter(STAFF, HIRE, change)).toMatchObject({
        key: [column],
        pairedBy: "unique-column",
        updated,
        inserted: 0,
        deleted: 0,
      });
    });

    test.each([
      [
        "a newcomer with a leaver's salary",
        STAFF,
        HIRE,
        swap("t.id = 7", "(id, email, city, salary)", "(99, 'new', 'city 1', 1007)"),
      ],
      [
        "one match in a few rows",
        "(id INT, name STRING)",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b')",
        swap("t.id = 1", "(id, name)", "(9, 'a')"),
      ],
      [
        "an amount or a time",
        "(x DOUBLE, d DECIMAL(9, 2), ts TIMESTAMP, ok BOOLEAN)",
        "INSERT INTO t VALUES (1, 1, '2026-01-01', true), (2, 2, '2026-01-02', true)",
        "UPDATE t SET ok = false",
      ],
      [
        "a column that unchanged rows repeat",
        "(id INT, ok BOOLEAN)",
        "INSERT INTO t VALUES (1, true), (2, true), (2, true)",
        "UPDATE t SET ok = false WHERE id = 1",
      ],
      [
        "a column with a null",
        "(id INT, ok BOOLEAN)",
        "INSERT INTO t VALUES (1, true), (NULL, true)",
        "UPDATE t SET ok = false",
      ],
    ])("does not pair by %s", async (_, columns, rows, change) => {
      const found = await diffAfter(columns, rows, change);
      expect(found).toMatchObject({ key: [], pairedBy: "none", updated: 0 });
      expect([found.inserted > 0, found.deleted]).toEqual([true, found.inserted]);
    });

    test("a filter and blame see the same pairs, an empty key sees none, and an undo ignores the guess", async () => {
      const table = await newTable(`${kind.create(STAFF)}; ${HIRE}`);
      const before = await commit(table, "INSERT INTO t VALUES (50, 'far', 'away', 1)");
      const bad = await commit(table, "UPDATE t SET salary = -1 WHERE id = 7");
      expect(rowTexts(await diff(table, bad, { where: "salary < 0" }))).toEqual(["~7 p7 city 1 1007>-1"]);
      expect((await blame(table, { where: "salary < 0" })).commits).toMatchObject([
        { updated: 1, key: ["id"], pairedBy: "unique-column" },
      ]);
      expect(countsOf(await diff(table, bad, { key: [] }))).toEqual({ inserted: 1, updated: 0, deleted: 1 });
      const side = async (at) => ({ name: "t", table: await table.open(), at });
      expect(
        await diffOfTables(await side({ kind: "version", id: before }), await side(), { limit: 1 }, work),
      ).toMatchObject({ updated: 1, key: ["id"], pairedBy: "unique-column" });

      await using revert = await table.plan(`CALL system.revert('t', ${bad})`);
      expect(revert.preview.details).toContainEqual(expect.stringContaining("matched by all their values"));
      await table.run(`CALL system.restore_rows('t', ${before})`);
      expect(await table.column("SELECT salary FROM t WHERE id = 7 ORDER BY 1")).toEqual([-1, 1007]);
    });
  },
);

test("a change too large to compare whole is judged by a sample, and proved on every row", async () => {
  const table = await newTable(
    "CREATE TABLE t (id INT, code STRING, n INT); INSERT INTO t SELECT greatest(i, 1), 'c' || i, 0 FROM range(60000) r(i)",
  );
  expect(await diff(table, await commit(table, "UPDATE t SET n = 1"), { limit: 1 })).toMatchObject({
    key: ["code"],
    updated: 60_000,
  });
});

test.each(["copy-on-write", "merge-on-read"])(
  "Iceberg's row ids pair rows that no column could, in %s",
  async (mode) => {
    const table =
      await newTable(`CREATE TABLE t (n INT) TBLPROPERTIES ('format-version' = '3', 'write.update.mode' = '${mode}');
    INSERT INTO t VALUES (1), (2), (2), (9)`);
    const shifted = await commit(table, "UPDATE t SET n = n + 1 WHERE n < 9");
    const found = await diff(table, shifted);
    expect([found.pairedBy, rowTexts(found).sort()]).toEqual(["row-id", ["~1>2", "~2>3", "~2>3"]]);
    expect(rowTexts(await diff(table, shifted, { where: "n = 1" }))).toEqual(["~1>2"]);
    // An overwrite gives every row a new id.
    const overwritten = await commit(table, "INSERT OVERWRITE t VALUES (2), (3), (3), (10)");
    expect(rowTexts(await diff(table, overwritten))).toEqual(["-9", "+10"]);
  },
);

test("Delta's row ids come from a file's base, or from the hidden column where a row keeps its own", async () => {
  const table = await newTable(`CREATE TABLE t (n INT, kept BIGINT) USING delta;
    INSERT INTO t VALUES (1, NULL), (1, NULL), (5, NULL); INSERT INTO t VALUES (1, 100), (2, 101), (7, NULL)`);
  const [[metaData], [older], [newer]] = [
    commitOf(table, 0).metaData,
    commitOf(table, 1).add,
    commitOf(table, 2).add,
  ];
  const schema = JSON.parse(metaData.schemaString);
  const remove = ({ path }) => ({ remove: { path, dataChange: true } });
  const tracked = {
    ...metaData,
    schemaString: JSON.stringify({ ...schema, fields: schema.fields.slice(0, 1) }),
    configuration: {
      "delta.enableRowTracking": "true",
      "delta.rowTracking.materializedRowIdColumnName": "kept",
    },
  };
  const protocol = {
    minReaderVersion: 1,
    minWriterVersion: 7,
    writerFeatures: ["rowTracking", "domainMetadata"],
  };
  writeCommit(table, 3, { protocol }, { metaData: tracked }, remove(newer), {
    add: { ...older, baseRowId: 100 },
  });
  writeCommit(table, 4, remove(older), { add: { ...newer, baseRowId: 103 } });
  const found = await diff(table, 4);
  expect([found.pairedBy, rowTexts(found)]).toEqual(["row-id", ["~1>2", "-5", "+7"]]);
});

test.each(["Iceberg v3 merge-on-read", "Delta copy-on-write"].map(kindNamed))(
  "$name: however rows are paired, a diff turns the older version into the newer",
  async (kind) => {
    const table = await newTable(kind.create("(id INT, n INT)"));
    const versions = [];
    for (const change of [
      "INSERT INTO t VALUES (1, 1), (2, 2), (3, 2), (4, NULL)",
      "UPDATE t SET id = 5 - id",
      "INSERT INTO t VALUES (2, 2); DELETE FROM t WHERE id = 4",
      "INSERT OVERWRITE t SELECT id, coalesce(n, 0) FROM t",
    ]) {
      const id = await commit(table, change);
      versions.push({ id, rows: await table.column("SELECT [id, n]::VARCHAR FROM t") });
    }
    const textOf = (cells) => `[${cells.map((cell) => cell ?? "NULL").join(", ")}]`;
    for (const older of versions)
      for (const newer of versions.filter((each) => each !== older)) {
        const { rows } = await diff(table, [older.id, newer.id]);
        const gone = rows.filter(({ change }) => change !== "inserted").map((row) => row.before ?? row.cells);
        const come = rows.filter(({ change }) => change !== "deleted").map(({ cells }) => cells);
        expect([...older.rows, ...come.map(textOf)].sort()).toEqual(
          [...newer.rows, ...gone.map(textOf)].sort(),
        );
      }
  },
);

test("a refused revert shows nested numbers without quotes", async () => {
  const table = await newTable("CREATE TABLE t (ids ARRAY<BIGINT>)");
  const load = await commit(table, "INSERT INTO t VALUES ([1, 2])");
  await table.run("UPDATE t SET ids = [3]");
  await expect(table.run(`CALL system.revert('t', ${load})`)).rejects.toThrow("{ ids: [1, 2] }");
});

describe.each(["iceberg", "delta"])("a second revert, in %s", (format) => {
  const people = () =>
    newTable(`CREATE TABLE t (id INT, name STRING) USING ${format}; INSERT INTO t VALUES (1, 'a'), (2, 'b')`);
  const revert = (id, rest = "") => `CALL system.revert('t', ${id}${rest})`;

  test.each(["INSERT INTO t VALUES (3, 'c')", "UPDATE t SET name = 'x'", "DELETE FROM t WHERE id = 1"])(
    "of %s is already reverted, until that is undone",
    async (change) => {
      const table = await people();
      const bad = await commit(table, change);
      const undone = await commit(table, revert(bad));
      await table.run("INSERT INTO t VALUES (8, 'later')");
      for (const key of ["", ", key => 'id'"])
        await expect(table.run(revert(bad, key))).rejects.toThrow(
          new RegExp(`already reverted, as of \\w+ ${undone} `),
        );
      const redone = await commit(table, revert(undone));
      await expect(table.run(revert(bad))).rejects.toThrow(new RegExp(`${undone} undid .* then ${redone} `));
    },
  );

  test("of a run is already reverted only once all of it is", async () => {
    const table = await people();
    const [first, last] = [
      await commit(table, "INSERT INTO t VALUES (3, 'c')"),
      await commit(table, "INSERT INTO t VALUES (4, 'd')"),
    ];
    const run = revert(first, `, through => ${last}`);
    await table.run(revert(last));
    await expect(table.run(run)).rejects.toThrow(/^The later/);
    await table.run(revert(first));
    await expect(table.run(run)).rejects.toThrow("already reverted");
  });

  test("is not what an update of the inserted rows amounts to", async () => {
    const table = await people();
    const load = await commit(table, "INSERT INTO t VALUES (3, 'c')");
    await table.run("UPDATE t SET id = 300 WHERE id = 3");
    for (const key of ["", ", key => 'id'"])
      await expect(table.run(revert(load, key))).rejects.toThrow(/^The later/);
  });
});
