// Every type, written by Lakescope and read by the others, from commits and from a checkpoint.
import { expect, it } from "vitest";
import { NESTED, PRIMITIVES, REQUIRED, pick, sampleFilters, sampleTable } from "../support/samples";
import { definitions, insertInto, where } from "../support/values";
import { expectRows, sparing } from "./support/agreement";

const DELTA_PRIMITIVES = {
  tiny: ["TINYINT", [-128, -11, -1, 0, 1, 10, 127]],
  short: ["SMALLINT", [-32768, -11, -1, 0, 1, 10, 32767]],
  ...PRIMITIVES,
  // NaN and infinity leave a file without bounds, so these columns have neither.
  finite: ["FLOAT", [-3.4028235e38, -0.1, 1e-45, 0.1, 0.3, 16777216, 3.4028235e38]],
  exact: ["DOUBLE", [-1.7976931348623157e308, -0.1, 5e-324, 0.1, 0.30000000000000004, 1e21, 1e300]],
};

const PARTITIONS = {
  ...DELTA_PRIMITIVES,
  label: ["STRING", [" a b ", "100%25", "k=v", "x/../y", "서울 특별시", "a+b:c?#'", "null"]],
  bytes: ["BINARY", ["01", "20", "2f", "41", "5c7834", "c3a9", "ed959c"]],
};

/** delta-rs garbles binary, as limits.ts shows, and puts all 309 digits of the largest double in a folder's name. */
const DELTA_RS_PARTITIONS = {
  ...pick(PARTITIONS, ...Object.keys(PARTITIONS).filter((name) => name !== "bytes")),
  wide: ["DOUBLE", PRIMITIVES.single[1]],
  exact: ["DOUBLE", DELTA_PRIMITIVES.finite[1]],
};

const NESTED_FILTERS = [
  where(["point", "deep", "price"], "DECIMAL(9, 2)", "=", "-0.01"),
  where(["point", "seen"], "TIMESTAMP", "=", "1969-12-31T23:59:59.999999Z"),
  where(["point", "seen"], "TIMESTAMP", "IS NULL"),
  where(["point", "x"], "DOUBLE", ">", 1),
  where("numbers", "ARRAY<BIGINT>", "IS NULL"),
  where("counts", "MAP<STRING, INT>", "IS NOT NULL"),
];

const OTHERS = ["Spark", "delta-rs"];

const STRUCT_STATISTICS_ONLY =
  "'delta.checkpoint.writeStatsAsStruct' = 'true', 'delta.checkpoint.writeStatsAsJson' = 'false'";

/** Spark runs a job for each filter, so it takes one in every `stride`, and the others take them all. */
function filtersFor(samples, stride, offset) {
  const filters = [0, 1].flatMap((half) => sampleFilters(samples, half));
  return sparing("Spark", filters, (_, index) => index % stride !== offset);
}

export function typeTests(lake) {
  /** Two rows a file, so that each value is a bound. The last commit has a checkpoint. */
  async function written(samples, clause = "") {
    const { columns, rows } = sampleTable(samples);
    const pairs = Array.from({ length: rows.length / 2 }, (_, pair) => rows.slice(pair * 2, pair * 2 + 2));
    const table = await lake.ours(
      `CREATE TABLE t (${definitions(columns)}) USING delta ${clause}
       TBLPROPERTIES ('delta.checkpointInterval' = '${pairs.length}', ${STRUCT_STATISTICS_ONLY})`,
      ...pairs.map((pair) => insertInto(columns, pair)),
    );
    return { table, rows, last: pairs.length };
  }

  it("writes every primitive type, with statistics that skip correctly", async () => {
    const { table, rows, last } = await written(DELTA_PRIMITIVES);
    await expectRows(table, rows.slice(0, -2), {
      version: last - 1,
      filters: filtersFor(DELTA_PRIMITIVES, 9, 0),
    });
    await expectRows(table.checkpointAlone(last), rows, { filters: filtersFor(DELTA_PRIMITIVES, 9, 4) });
  });

  it("partitions by every primitive type, and by text that a path must escape", async () => {
    const { table, rows, last } = await written(PARTITIONS, `PARTITIONED BY (${Object.keys(PARTITIONS)})`);
    await expectRows(table, rows.slice(0, -2), { version: last - 1 });
    await expectRows(table.checkpointAlone(last), rows, {
      filters: sparing(
        "delta-rs",
        filtersFor(PARTITIONS, 11, 2),
        ({ type, value }) => /FLOAT|DOUBLE/.test(type) && value === 0,
      ),
    });
  });

  it("writes nested types, and rewrites them", async () => {
    const { table, rows, last } = await written({ ...NESTED, ...pick(REQUIRED, "name", "always", "maybe") });
    await expectRows(table.checkpointAlone(last), rows, { filters: NESTED_FILTERS });
    await table.run("OPTIMIZE t; UPDATE t SET point.deep.price = 1.5 WHERE id = 0");
    const { point } = rows[0];
    const updated = { ...rows[0], point: { ...point, deep: { ...point.deep, price: "1.50" } } };
    await expectRows(table, rows.with(0, updated));
  });

  it("reads every type as Spark writes it, and carries Spark's typed statistics into a checkpoint", async () => {
    const { columns, rows } = sampleTable({ ...DELTA_PRIMITIVES, ...NESTED });
    const table = await lake.sparks(
      `CREATE TABLE t (${definitions(columns)}) USING delta
       TBLPROPERTIES ('delta.checkpointInterval' = '2', ${STRUCT_STATISTICS_ONLY})`,
      insertInto(columns, rows.slice(1, 3)),
      insertInto(columns, rows.slice(3, 5)),
    );
    const filters = filtersFor(DELTA_PRIMITIVES, 13, 3);
    await expectRows(table.checkpointAlone(2), rows.slice(1, 5), { filters, except: OTHERS });
    await table.run(`${insertInto(columns, rows.slice(0, 1))}; ${insertInto(columns, rows.slice(5))}`);
    await expectRows(table.checkpointAlone(4), rows, { filters });
    await table.run("OPTIMIZE t");
    expect(table.actions(5, "add")).toHaveLength(1);
    await expectRows(table, rows);
  });

  it.each([
    ["Spark", "partitions", PARTITIONS],
    ["delta-rs", "partitions", DELTA_RS_PARTITIONS],
    ["delta-rs", "columns", DELTA_PRIMITIVES],
  ])("reads what %s rewrites of every type in %s", async (engine, place, samples) => {
    const { table, rows, last } = await written(
      samples,
      place === "columns" ? "" : `PARTITIONED BY (${Object.keys(samples)})`,
    );
    await (engine === "Spark" ? table.spark.run("UPDATE t SET id = id") : table.deltaRs("rewrite"));
    expect(table.actions(last + 1, "remove")).toHaveLength(place === "columns" ? last : rows.length);
    await expectRows(table, rows, { filters: filtersFor(samples, 1, 0), except: OTHERS });
  });
}
