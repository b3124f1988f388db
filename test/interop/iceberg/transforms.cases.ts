// Hidden partitioning: Lakescope must put each row in the partition that Spark would.
import { expect, it } from "vitest";
import { PRIMITIVES, pick, sampleFilters, sampleTable } from "../support/samples";
import { definitions, insertInto, linesOf } from "../support/values";
import { expectRows } from "./support/agreement";

const TIMES = ["born", "local", "instant"];
const NUMBERS = ["small", "big", "price", "amount", "huge"];

/** For each transform: the columns that it suits, and the partition of the row with id 2. */
const CASES = [
  ["year(%)", TIMES, [-1, -1, -1]],
  ["month(%)", TIMES, [-1, -1, -1]],
  ["day(%)", TIMES, ["1969-12-31", "1969-12-31", "1969-12-31"]],
  ["hour(%)", ["local", "instant"], [-1, -1]],
  [
    "bucket(1000, %)",
    [...NUMBERS, ...TIMES, "label", "bytes"],
    [712, 712, 597, 597, 597, 712, 712, 712, 794, 814],
  ],
  ["truncate(10, %)", NUMBERS, [-10, "-10", "-0.10", "-0.000010", "-0.0000000010"]],
  ["truncate(3, %)", ["label", "bytes"], ["nul", "5c7834"]],
];

export function transformTests(lake, version) {
  it.each(CASES)("partitions by %s as Spark does", async (transform, names, partition) => {
    const samples = pick(PRIMITIVES, ...names);
    // The lowest value of a number type truncates to one that the type cannot hold.
    if (transform === "truncate(10, %)")
      for (const [name, [type, values]] of Object.entries(samples))
        samples[name] = [type, values.with(0, values[1])];
    const { columns, rows } = sampleTable(samples);
    const terms = names.map((name) => transform.replace("%", name));
    const statements = [
      `CREATE TABLE t (${definitions(columns)}) USING iceberg PARTITIONED BY (${terms}) TBLPROPERTIES ('format-version' = '${version}')`,
      insertInto(columns, rows),
    ];
    const [ours, sparks] = await Promise.all([lake.ours(...statements), lake.sparks(...statements)]);

    const placements = (table) => table.spark.records("SELECT id, _partition AS partition FROM t");
    const placed = await placements(ours);
    expect.soft(linesOf(placed)).toEqual(linesOf(await placements(sparks)));
    expect.soft(Object.values(placed.find(({ id }) => id === 2).partition)).toEqual(partition);
    await expectRows(ours, rows, { filters: sampleFilters(samples, version - 1) });
    const except = ["Spark", "PyIceberg"];
    await expectRows(sparks, rows, {
      filters: sampleFilters(samples, version - 1),
      except,
      step: "from Spark",
    });
  });

  it.each(NUMBERS)("refuses a value of %s that truncates to below its type", async (name) => {
    const { columns, rows } = sampleTable(pick(PRIMITIVES, name));
    const table = await lake.ours(
      `CREATE TABLE t (${definitions(columns)}) PARTITIONED BY (truncate(10, ${name})) TBLPROPERTIES ('format-version' = '${version}')`,
    );
    const before = table.files();
    await expect(table.run(insertInto(columns, rows))).rejects.toThrow("is too low for truncate[10]");
    expect(table.files()).toEqual(before);
  });
}
