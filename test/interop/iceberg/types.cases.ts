// Every type, written by Lakescope and read by the others.
import { expect, it } from "vitest";
import {
  ICEBERG_PRIMITIVES,
  NESTED,
  PRIMITIVES,
  REQUIRED,
  pick,
  sampleFilters,
  sampleTable,
} from "../support/samples";
import { definitions, insertInto, quotedName, where } from "../support/values";
import { COMPACT_ALL, expectRows, sparing } from "./support/agreement";

const ODD_NAMES = [
  "a b",
  "100%",
  "k=v",
  "x/y",
  "주문 번호",
  "1st",
  'say "hi"',
  "Mixed",
  "filename",
  "select",
];

const isInfiniteFloat = ({ type, value }) => type === "FLOAT" && /Infinity/.test(value);
const isRange = ({ operator }) => operator === "<";

/** The column, its partitioning, the readers that cannot read that, and the filters that a reader gets wrong. */
const ICEBERG_CASES = [
  ["code", "nothing", []],
  ["code", "bucket(7, code)", []],
  ["token", "nothing", [], { Spark: isRange }],
  ["token", "bucket(7, token)", [], { Spark: isRange }],
  ["token", "token", [], { Spark: isRange, PyIceberg: ({ value }) => value !== undefined }],
  ["clock", "nothing", ["Spark"]],
  ["clock", "bucket(7, clock)", ["Spark"]],
  ["clock", "clock", ["Spark"]],
];

const NESTED_FILTERS = [
  where(["point", "deep", "price"], "DECIMAL(9, 2)", "=", "-0.01"),
  where(["point", "seen"], "TIMESTAMP", "IS NULL"),
  where(["always", "below", "s"], "STRING", "=", "y"),
  where(["maybe", "n"], "INT", ">", 1),
  ...sparing("PyIceberg", [
    where(["maybe", "below", "s"], "STRING", "IS NOT NULL"),
    where("numbers", "ARRAY<BIGINT>", "IS NULL"),
  ]),
];

const NESTED_OPTIONS = { filters: NESTED_FILTERS, ofStructs: ["points"] };

export function typeTests(lake, version) {
  /** Two rows a file, so that each value is a bound. */
  async function written(samples, clause = "") {
    const { columns, rows } = sampleTable(samples);
    const pairs = Array.from({ length: Math.ceil(rows.length / 2) }, (_, pair) =>
      rows.slice(pair * 2, pair * 2 + 2),
    );
    const table = await lake.ours(
      `CREATE TABLE t (${definitions(columns)}) ${clause} TBLPROPERTIES ('format-version' = '${version}')`,
      ...pairs.map((pair) => insertInto(columns, pair)),
    );
    return { table, rows };
  }

  it("writes every primitive type, with bounds that prune correctly", async () => {
    const { table, rows } = await written(PRIMITIVES);
    const filters = sparing("PyIceberg", sampleFilters(PRIMITIVES, version - 1), isInfiniteFloat);
    await expectRows(table, rows, { filters });
  });

  // Repeated values get dictionaries and Bloom filters, and Spark skips row groups by both.
  it("compacts repeated values of every primitive type", async () => {
    const samples = { ...PRIMITIVES, ...pick(ICEBERG_PRIMITIVES, "token") };
    const { table, rows } = await written(samples);
    await table.run(`INSERT INTO t SELECT t.* FROM t, range(19); ${COMPACT_ALL}`);
    const equalities = sampleFilters(samples, 2 - version).filter(({ operator }) => operator === "=");
    const filters = sparing(
      "PyIceberg",
      sparing("Spark", equalities, ({ type }) => type === "UUID"),
      isInfiniteFloat,
    );
    await expectRows(table, Array(20).fill(rows).flat(), { filters });
  });

  it("partitions by the identity of every primitive type", async () => {
    const { table, rows } = await written(PRIMITIVES, `PARTITIONED BY (${Object.keys(PRIMITIVES)})`);
    const filters = sparing(
      "Spark",
      sampleFilters(PRIMITIVES, 2 - version),
      ({ type, value }) => type !== "INT" && value === 0,
    );
    const isBeyondFloat = (filter) =>
      isInfiniteFloat(filter) || [Number.MIN_VALUE, Number.MAX_VALUE].includes(filter.value);
    await expectRows(table, rows, { filters: sparing("PyIceberg", filters, isBeyondFloat) });
  });

  it.each(ICEBERG_CASES)("writes %s, partitioned by %s", async (name, term, except, isBlind = {}) => {
    const samples = pick(ICEBERG_PRIMITIVES, name);
    const { table, rows } = await written(samples, term === "nothing" ? "" : `PARTITIONED BY (${term})`);
    const filters = Object.entries(isBlind).reduce(
      (spared, [reader, test]) => sparing(reader, spared, test),
      sampleFilters(samples, version - 1),
    );
    await expectRows(table, rows, { filters, except });
  });

  // An engine may answer min, max and count from the manifests alone.
  it("keeps bounds that are actual values when the metrics mode is full", async () => {
    const long = {
      words: ["STRING", ["a".repeat(700), "b".repeat(700)]],
      blob: ["BINARY", ["01".repeat(700), "02".repeat(700)]],
    };
    const samples = {
      ...pick(PRIMITIVES, "flag", "small", "big", "price", "huge", "born", "instant"),
      ...long,
    };
    const { columns, rows } = sampleTable(samples);
    const table = await lake.ours(
      `CREATE TABLE t (${definitions(columns)}) TBLPROPERTIES ('format-version' = '${version}', 'write.metadata.metrics.default' = 'full')`,
      insertInto(columns, rows),
    );
    const ends = Object.values(samples).flatMap(([, values]) => [
      values[0],
      values.at(-1),
      String(values.length),
    ]);
    for (const names of [Object.keys(samples).slice(0, -2), ["words"], ["blob"]]) {
      const [found] = await table.spark.records(
        `SELECT ${names.map((name) => `min(${name}), max(${name}), count(${name})`)} FROM t`,
      );
      expect.soft(Object.values(found)).toEqual(ends.splice(0, names.length * 3));
    }
    const [{ readable_metrics: metrics }] = await table.spark.records("SELECT readable_metrics FROM t.files");
    for (const [name, [, values]] of Object.entries(long))
      expect([metrics[name].lower_bound, metrics[name].upper_bound]).toEqual(values);
  });

  it("writes nested types, and required fields at every depth", async () => {
    const { table, rows } = await written({ ...NESTED, ...REQUIRED });
    await expectRows(table, rows, NESTED_OPTIONS);
    await table.run(`INSERT INTO t SELECT * REPLACE (id + 10 AS id) FROM t; ${COMPACT_ALL}`);
    const copies = rows.map((row) => ({ ...row, id: row.id + 10 }));
    await expectRows(table, [...rows, ...copies], { ...NESTED_OPTIONS, step: "after compaction" });
  });

  // A file with a fixed column is written by a second library, which must get every other type right too.
  it("writes every type beside a fixed column", async () => {
    const codes = [
      "STRUCT<one: FIXED(2) NOT NULL, many: ARRAY<FIXED(1)>, by: MAP<FIXED(1), FIXED(2)>>",
      [{ one: "0102", many: ["ff", null], by: [{ key: "00", value: "8000" }] }],
    ];
    const { table, rows } = await written({
      ...PRIMITIVES,
      ...pick(ICEBERG_PRIMITIVES, "code", "token"),
      ...NESTED,
      ...REQUIRED,
      codes,
    });
    await expectRows(table, rows, NESTED_OPTIONS);
    await table.run(COMPACT_ALL);
    await expectRows(table, rows, { ofStructs: ["points"], step: "after compaction" });
  });

  it("writes times and uuids that Iceberg's Java reader takes for such", async () => {
    const { table, rows } = await written(pick(ICEBERG_PRIMITIVES, "clock", "token"));
    const clocks = [
      "00:00",
      "00:00:00.000001",
      "01:02:03.000400",
      "11:59:59.999999",
      "12:00",
      "22:31:08.500",
      "23:59:59.999999",
      null,
    ];
    expect(await table.java("java_text")).toEqual(
      rows.map(({ id, token }) => `Record(${id}, ${clocks[id]}, ${token})`),
    );
  });

  it.each([
    ["columns", false],
    ["partitions", true],
  ])("keeps odd names and values in %s", async (_, isPartitioned) => {
    const values = ["a b", "50%25", "k=v/..", "서울 특별시"];
    const samples = Object.fromEntries(ODD_NAMES.map((name) => [name, ["STRING", values]]));
    const clause = isPartitioned ? `PARTITIONED BY (${ODD_NAMES.map(quotedName)})` : "";
    const { table, rows } = await written(samples, clause);
    const filters = ODD_NAMES.map((name, index) => where(name, "STRING", "=", values[index % values.length]));
    await expectRows(table, rows, { filters });
  });
}
