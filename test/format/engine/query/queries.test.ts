import { existsSync, readdirSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { openSession } from "../../../../format/engine/session/session";
import { localStorage } from "../../../../format/storage/local/local";
import { dataFiles, deletePositions } from "../../../support/deletes";
import { newTable, signal, tableAt, temporaryFolder } from "../../../support/tables";

let table;

beforeAll(async () => {
  const load = (from) =>
    `INSERT INTO t (id, parity) SELECT range, range % 2 FROM range(${from}, ${from + 10})`;
  table = await newTable(
    `CREATE TABLE t (id INT, parity INT); ${load(0)}; ${load(10)}; ALTER TABLE t ADD COLUMN x INT; ${load(20)}; ${load(30)}; ${load(40)}`,
  );
  const files = await dataFiles(table);
  await deletePositions(table, [[files[2], 0]], { referencedDataFile: files[2].path });
});

describe("pages of rows", () => {
  const ALL = Array.from({ length: 50 }, (_, id) => id).filter((id) => id !== 20);

  async function everyPage(query, limit) {
    const ids = [];
    for (let offset = 0; ids.length === offset; offset += limit) {
      ids.push(
        ...(await table.service.rows({ table: table.location, ...query, offset, limit }, signal)).rows.map(
          ([id]) => id,
        ),
      );
    }
    return ids;
  }

  test.each([7, 10, 100])("of %i line up, across files, schemas and deletes", async (limit) => {
    expect(await everyPage({}, limit)).toEqual(ALL);
    expect(await everyPage({ filter: "parity = 0" }, limit)).toEqual(ALL.filter((id) => id % 2 === 0));
  });

  test("sorted ones keep ties in file order", async () => {
    const [odd, even] = [1, 0].map((parity) => ALL.filter((id) => id % 2 === parity));
    expect(await everyPage({ sort: [{ column: 1, descending: true }] }, 12)).toEqual([...odd, ...even]);
  });

  test("one opens only the files that it shows", async () => {
    const opened = new Set();
    const watched = tableAt(table.location, {
      ...localStorage,
      localCopy: async (location) => (opened.add(location), location),
    });
    expect(
      (await watched.service.rows({ table: table.location, offset: 12, limit: 3 }, signal)).rows.map(
        ([id]) => id,
      ),
    ).toEqual([12, 13, 14]);
    expect(opened.size).toBe(1);
  });

  test.each([
    ["nope = 1", "nope"],
    ["id >", "syntax error"],
    ["true) UNION ALL (SELECT 1", "brackets"],
    ["true; SELECT 1", "syntax error"],
    ["id IN (SELECT id FROM t)", "cannot read from a table"],
    ["EXISTS (FROM read_csv('a.csv'))", "cannot read from a table or a file"],
    ["EXISTS (SUMMARIZE 'a.csv')", "cannot read from a table or a file"],
  ])("the filter %s is refused", (filter, reason) =>
    expect(everyPage({ filter }, 5)).rejects.toThrow(reason),
  );
});

describe("a query cannot write or load anything", () => {
  test.each([
    (folder) => `WITH x AS (COPY (SELECT 1) TO '${folder}/out.csv') SELECT 1`,
    (folder) => `SELECT * FROM enable_logging(storage = 'file', storage_path = '${folder}')`,
    (folder) => `SELECT * FROM query('WITH x AS (COPY (SELECT 1) TO ''${folder}/out.csv'') SELECT 1')`,
    (folder) => `SELECT 1; COPY (SELECT 1) TO '${folder}/out.csv'`,
    (folder) => `COPY (SELECT 1) TO '${folder}/out.csv'`,
    () => "LOAD parquet",
  ])("case %#", async (sqlFor) => {
    const folder = temporaryFolder();
    await expect(table.service.query(table.location, sqlFor(folder), signal)).rejects.toMatchObject({
      code: "invalid",
    });
    expect(readdirSync(folder)).toEqual([]);
  });

  test("extensions are neither installed nor loaded on demand", async () => {
    const settings = ["autoinstall_known_extensions", "autoload_known_extensions", "lock_configuration"];
    expect(await table.rows(`SELECT ${settings.map((name) => `current_setting('${name}')`)}`)).toEqual([
      [false, false, true],
    ]);
  });
});

test("a query that fails late is an error, not a short result", async () => {
  await expect(
    table.rows("SELECT CAST(IF(range < 500000, '1', 'x') AS INT) FROM range(500001)"),
  ).rejects.toThrow("Could not convert");
});

test("a running query can be cancelled", async () => {
  const endless = table.service.query(
    table.location,
    "SELECT sum(hash(range)) FROM range(1000000000000)",
    AbortSignal.timeout(300),
  );
  await expect(endless).rejects.toMatchObject({ name: "TimeoutError" });
});

test("a limit says when it cut the result", async () => {
  expect(
    await table.service.query(table.location, "SELECT id FROM t ORDER BY id DESC", signal, 2),
  ).toMatchObject({ rows: [[49], [48]], truncated: true });
});

test.each([
  ["SELECT * FROM orders", "There is no table named orders.", expect.stringContaining("call the table t.")],
  ["SELECT * FROM t.nope", "There is no inspection table t.nope.", expect.stringContaining("snapshots")],
  ["SELECT parit FROM t", expect.stringContaining('"parit" not found'), expect.stringContaining("parity")],
])("%s says what is wrong", (query, message, remedy) =>
  expect(table.rows(query)).rejects.toMatchObject({ message, remedy }),
);

test("DESCRIBE and SHOW read the metadata", async () => {
  expect(await table.rows("DESCRIBE TABLE t")).toEqual(
    ["id", "parity", "x"].map((name) => [name, "int", true, null]),
  );
  expect(await table.rows("SHOW TBLPROPERTIES t")).toEqual([["write.parquet.compression-codec", "zstd"]]);
  expect(await table.rows("DESCRIBE HISTORY t")).toHaveLength(6);
  expect(await table.value("DESCRIBE DETAIL t")).toBe("iceberg");
});

test("a session finds nothing of the one before it", async () => {
  let scratch, connection;
  {
    await using first = await openSession(signal);
    [scratch, connection] = [first.scratchPath(), first.connection];
    await first.run(`CREATE TABLE kept AS SELECT 1 AS n; COPY kept TO '${scratch}' (FORMAT parquet); BEGIN`);
  }
  await using second = await openSession(signal);
  await using third = await openSession(signal);
  expect([second.connection === connection, third.connection === connection]).toEqual([true, false]);
  await second.run("BEGIN");
  expect([await second.count("SELECT count(*) FROM duckdb_tables()"), existsSync(scratch)]).toEqual([
    0,
    false,
  ]);
});
