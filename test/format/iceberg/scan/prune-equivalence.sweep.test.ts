import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { collect } from "../../../../format/base/collections";
import { prepareFilter } from "../../../../format/engine/query/filter";
import { namedColumns } from "../../../../format/sql/duckdb/sql-text";
import { readLiveRows } from "../../../../format/engine/read/relation";
import { openSession } from "../../../../format/engine/session/session";
import { ANY_ROW } from "../../../../format/model/predicate";
import { newTable, signal } from "../../../support/tables";

const texts = (...values) => values.map((value) => `'${value}'`);
const LONG_TEXT = "\u{10FFFF}".repeat(17);
const TIMES = texts(
  ...[
    "1969-12-31 23:59:59.999999",
    "1969-12-31 00:00:00",
    "1968-01-01 00:00:00",
    "1970-01-01 00:00:00",
    "1970-01-01 00:00:00.000001",
  ],
  ...[
    "2026-02-28 23:59:59.999999",
    "2026-03-01 00:00:00",
    "2026-03-01 00:59:59.9995",
    "2026-03-01 01:00:00",
    "1500-06-15 12:00:00",
  ],
);
const FLOATS = [...texts("NaN", "Infinity", "-Infinity", "-0.0", "0.0"), "0.1", "1.5", "-2.25", "16777217"];

/** `stored` go into the table. `other` appear only in filters, and often have another type than the column. */
const COLUMNS = {
  i: {
    type: "INT",
    stored: ["-2147483640", "-11", "-10", "-1", "0", "9", "10", "2147483647"],
    other: ["9.5", "10.0", "3000000000", "'9'", "1e1"],
  },
  l: {
    type: "BIGINT",
    stored: [
      "-9223372036854775800",
      "-1",
      "0",
      "9007199254740992",
      "9007199254740993",
      "9223372036854775807",
    ],
    other: ["9007199254740992e0", "0.5"],
  },
  f: { type: "FLOAT", stored: FLOATS, other: ["0.1e0", "CAST(0.1 AS FLOAT)", "0"] },
  d: { type: "DOUBLE", stored: FLOATS, other: ["CAST(0.1 AS FLOAT)", "0"] },
  m: {
    type: "DECIMAL(9, 2)",
    stored: ["-10.01", "-0.01", "0", "0.49", "0.5", "1.28", "9999999.49"],
    other: ["0.495", "0.5e0", "1"],
  },
  s: {
    type: "STRING",
    stored: texts(
      "",
      "a",
      "ab",
      "abc",
      "a%",
      "abcdefghijklmnop",
      "abcdefghijklmnopq",
      "abcdefghijklmnoq",
      "\uffff",
      "😀",
      "😀😀😀",
      LONG_TEXT,
      "한".repeat(200),
      `${"z".repeat(15)}\ud7ffx`,
    ),
    other: [...texts("abcdefghijklmnopz", "b", "A"), "'A' COLLATE NOCASE"],
  },
  b: {
    type: "BINARY",
    stored: ["X''", "X'00'", "X'0001'", "X'7f'", "X'80'", `X'${"ff".repeat(17)}'`],
    other: ["X'ff'"],
  },
  dt: {
    type: "DATE",
    stored: texts("1969-12-31", "1969-01-01", "1970-01-01", "2026-02-28", "2026-03-01"),
    other: ["TIMESTAMP '2026-02-28 12:00:00'", "DATE '2026-03-02' - INTERVAL 1 DAY", "'infinity'"],
  },
  ts: {
    type: "TIMESTAMP",
    stored: TIMES,
    other: ["DATE '2026-03-01'", "TIMESTAMP '2026-03-01 09:00:00+09'", "now()"],
  },
  ntz: {
    type: "TIMESTAMP_NTZ",
    stored: TIMES,
    other: ["DATE '1970-01-01'", "TIMESTAMP_NS '1970-01-01 00:00:00.000000500'"],
  },
  u: {
    type: "UUID",
    stored: texts(...["00", "7f", "80", "ff"].map((top) => `${top}000000-0000-0000-0000-000000000001`)),
    other: [],
  },
  flag: { type: "BOOLEAN", stored: ["true", "false"], other: [] },
};

/** Rows are written under each of these in turn, so that one scan meets them all. */
const STAGES = [
  "ALTER TABLE t SET PARTITION SPEC (truncate(10, i), month(ts))",
  "ALTER TABLE t SET PARTITION SPEC (f, hour(ntz))",
  "ALTER TABLE t SET PARTITION SPEC (bucket(4, i), truncate(2, s))",
  "ALTER TABLE t SET PARTITION SPEC (truncate(50, m), year(dt), u)",
  "ALTER TABLE t ALTER COLUMN i TYPE BIGINT; ALTER TABLE t ALTER COLUMN f TYPE DOUBLE; ALTER TABLE t ALTER COLUMN m TYPE DECIMAL(20, 2)",
  "ALTER TABLE t SET PARTITION SPEC (day(ts), bucket(3, s), truncate(100, l))",
  "ALTER TABLE t SET PARTITION SPEC (d, truncate(1, b), p.x, flag)",
  "ALTER TABLE t SET PARTITION SPEC (bucket(5, ts), bucket(2, m), bucket(2, u), dt)",
  "ALTER TABLE t SET PARTITION SPEC ()",
];

const row = fc
  .tuple(
    ...Object.values(COLUMNS).map(({ stored }) => fc.constantFrom("NULL", ...stored)),
    fc.constantFrom("NULL", "{'x': NULL}", "{'x': 1}", "{'x': 10}"),
  )
  .map((cells) => cells.join(", "));

const fieldTest = fc.constantFrom(...Object.keys(COLUMNS), "p.x").chain((name) => {
  const { stored, other } = COLUMNS[name] ?? COLUMNS.i;
  const value = fc.constantFrom(...stored, ...stored, ...other, "NULL");
  const operator = fc.constantFrom("=", "<>", "<", "<=", ">", ">=");
  const not = fc.constantFrom("", "NOT ");
  const prefix = fc.constantFrom("a", "ab", "abc", "abcdefghijklmnopq", "😀", "a_", "");
  return fc.oneof(
    { weight: 4, arbitrary: fc.tuple(operator, value).map(([op, right]) => `${name} ${op} ${right}`) },
    fc.tuple(operator, value).map(([op, left]) => `${left} ${op} t.${name}`),
    not.map((word) => `${name} IS ${word}NULL`),
    fc.tuple(not, value, value).map(([word, first, second]) => `${name} ${word}IN (${first}, ${second})`),
    fc
      .tuple(not, value, value)
      .map(([word, lower, upper]) => `${name} ${word}BETWEEN (${lower}) AND (${upper})`),
    fc
      .tuple(not, prefix)
      .map(([word, text]) => (name === "flag" ? `${word}flag` : `s ${word}LIKE '${text}%'`)),
  );
});

const condition = fc.oneof(
  { weight: 3, arbitrary: fieldTest },
  fc
    .tuple(fc.constantFrom("", "NOT "), fieldTest, fc.constantFrom("AND", "OR"), fieldTest)
    .map(([not, left, op, right]) => `${not}(${left} ${op} ${right})`),
);

describe.each([1, 2])("format version %i", (version) => {
  test("pruning never drops a file that holds a matching row", async () => {
    const definitions = Object.entries(COLUMNS).map(([name, { type }]) => `${name} ${type}`);
    const table = await newTable(
      `CREATE TABLE t (${definitions}, p STRUCT<x: INT>) TBLPROPERTIES ('format-version' = '${version}')`,
    );
    for (const [index, stage] of STAGES.entries()) {
      await table.run(stage);
      // Two commits give manifests with ranges of their own.
      for (const seed of [index, index + 100]) {
        await table.run(
          `INSERT INTO t VALUES ${fc.sample(row, { seed: seed * version, numRuns: 5 }).map((cells) => `(${cells})`)}`,
        );
      }
    }

    const state = await (await table.open()).stateAt(undefined, signal);
    const files = await collect(state.files(ANY_ROW, signal));
    await using session = await openSession(signal);
    const { sql } = await readLiveRows(session, state, files, state.fields);
    await session.run(`CREATE TABLE unpruned AS SELECT ${namedColumns(state.fields)}, file FROM (${sql})`);
    expect(await session.count("SELECT count(*) FROM unpruned")).toBe(STAGES.length * 10);

    const kept = [];
    const texts = fc.sample(condition, { seed: version, numRuns: 250 });
    for (const text of texts) {
      try {
        const filter = await prepareFilter(session, state, text);
        const needed = await session.rows(`SELECT DISTINCT file FROM unpruned AS t WHERE ${filter.sql}`);
        const planned = new Set(
          (await collect(state.files(filter.predicate, signal))).map(({ location }) => location),
        );
        expect(
          needed.map(([file]) => files[file].location).filter((location) => !planned.has(location)),
          text,
        ).toEqual([]);
        kept.push(planned.size / files.length);
      } catch (error) {
        // Some pairs of constants have no common type, and the engine refuses them with or without pruning.
        if (error.code !== "invalid") throw error;
      } finally {
        await session.run("ROLLBACK").catch(() => undefined);
      }
    }
    expect(kept.length).toBeGreaterThan(texts.length * 0.88);
    expect(kept.filter((share) => share < 1).length).toBeGreaterThan(texts.length * 0.6);

    // The same through whole queries, where DuckDB also skips row groups.
    for (const text of [
      "f > 1",
      "d = 'NaN'",
      "d <> 0",
      "f <= 0",
      "s >= '😀'",
      "i < -10",
      "ts < '1970-01-01'",
      "p.x IS NULL",
    ]) {
      const count = await session.count(`SELECT count(*) FROM unpruned WHERE (${text}) IS TRUE`);
      expect(count, text).toBeGreaterThan(0);
      expect(await table.value(`SELECT count(*) FROM t WHERE ${text}`), text).toBe(String(count));
    }
  });
});
