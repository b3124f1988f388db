import { describe, expect, test } from "vitest";
import { operationOn } from "../../../../format";
import { explain } from "../../../../format/features/explain/explain";
import { estimateLines } from "../../../../format/features/what-if/preview";
import { SAMPLE_LIMITS } from "../../../../format/engine/estimate/sample";
import { parseProposal } from "../../../../format/common/layout-sql";
import { whatIf } from "../../../../format/features/what-if/what-if";
import { parseScript } from "../../../../format/sql/statements/statements";
import { newDuckDbTable, newTable, work } from "../../../support/tables";

// LAKESCOPE_WHAT_IF_ROWS repeats the comparison on tables of that size, and prints the errors.
const ROWS = Number(process.env.LAKESCOPE_WHAT_IF_ROWS ?? 48_000);
const IS_MEASURING = process.env.LAKESCOPE_WHAT_IF_ROWS !== undefined;
const LIMITS = { ...SAMPLE_LIMITS, rows: Math.min(SAMPLE_LIMITS.rows, ROWS / 4) };
const LOADS = 4;

const draw = (salt) => `((hash(i * 8 + ${salt}) % 1000000) / 1e6)`;

/** Skewed, half of the rows are in one region, a fifth are one customer's, and that region's notes are longer. */
function created(format, shape, rows = ROWS) {
  const skewed = (salt) => (shape === "skewed" ? `pow(${draw(salt)}, 4)` : draw(salt));
  const loads = Array.from(
    { length: LOADS },
    (
      _,
      n,
    ) => `INSERT INTO t SELECT i, TIMESTAMP '2026-03-01' + INTERVAL (i * ${12 * 86_400} // ${rows}) SECOND, 'r' || region,
      floor(1000 * ${skewed(2)})::INT, floor(1000 * ${draw(3)})::INT, left(md5(i::STRING), ${shape === "skewed" ? "if(region = 0, 32, 16)" : 24})
      FROM (SELECT i, floor(12 * ${skewed(1)})::INT AS region FROM range(${(n * rows) / LOADS}, ${((n + 1) * rows) / LOADS}) AS r(i))`,
  );
  return newDuckDbTable(`CREATE TABLE t (id BIGINT, ts TIMESTAMP, region STRING, customer INT, amount INT, note STRING) USING ${format};
    ${loads.join(";")}`);
}

const FILTERS = [
  "region = 'r0'",
  "region = 'r7'",
  "customer < 300",
  "customer >= 400 AND amount < 450",
  "ts < '2026-03-04'",
];
const targetSize = String(Math.max(70_000, ROWS / 2));
const PROPOSALS = {
  iceberg: [
    { partitionBy: "day(ts)", sortBy: "customer" },
    { zorderBy: "customer, amount", partitionBy: "" },
  ],
  delta: [{ partitionBy: "region" }, { partitionBy: "", sortBy: "customer DESC" }],
};

describe.each(["iceberg", "delta"])("%s", (format) => {
  test.each(["uniform", "skewed"])(
    "is within a quarter of really doing it, on %s data",
    { timeout: 900_000 },
    async (shape) => {
      const table = await created(format, shape);
      for (const text of PROPOSALS[format]) {
        const proposal = parseProposal({ ...text, targetSize });
        const estimate = await whatIf(await table.open(), { proposal, filters: FILTERS }, work, LIMITS);
        expect(estimate.sample.isWhole).toBe(false);
        expect(estimate.sample.rows).toBeLessThan(LIMITS.rows * 1.05);
        expect(estimate.filters[4].now.files).toBe(
          (await explain(await table.open(), { filter: FILTERS[4] }, work)).files.read,
        );

        await table.run(estimate.changes.map(({ sql }) => sql).join(";"));
        const errors = [];
        for (const { filter, after } of [{ filter: "", ...estimate.table }, ...estimate.filters]) {
          const { files, bytes } = await explain(await table.open(), { filter }, work);
          const [fileError, byteError] = [after.files / files.read - 1, after.bytes / bytes.read - 1];
          errors.push(`${after.files}/${files.read} ${Math.round(byteError * 100)}%`);
          expect
            .soft(
              Math.max(Math.abs(fileError), Math.abs(byteError)),
              `${JSON.stringify(text)} ${filter}: ${errors.at(-1)}`,
            )
            .toBeLessThanOrEqual(0.25);
        }
        if (IS_MEASURING) console.log(format, shape, JSON.stringify(text), errors.join(" | "));
      }
    },
  );

  test("marks the filter that gets worse, in the estimate and in a preview, and changes nothing", async () => {
    const table = await created(format, "uniform", 8000);
    const [opened, before] = [await table.open(), table.files()];
    const filters = ["customer < 100", "id < 10", "note <> ''"];
    const estimate = await whatIf(
      opened,
      { proposal: parseProposal({ sortBy: "customer", targetSize: "40KB" }), filters },
      work,
    );
    expect(estimate.filters.map(({ verdict }) => verdict)).toEqual(["better", "worse", "same"]);
    expect(estimate.sample).toEqual({ rows: 8000, files: LOADS, isWhole: true });
    expect(JSON.parse(JSON.stringify(estimate))).toEqual(estimate);

    const statement =
      format === "delta"
        ? "REPLACE TABLE t PARTITIONED BY (region) AS SELECT * FROM t"
        : "ALTER TABLE t ADD PARTITION FIELD region";
    const lines = await estimateLines(
      opened,
      operationOn(opened, parseScript(statement)[0].operation),
      ["region = 'r1'", "id < 10", "gone = 1"],
      work,
    );
    expect(lines).toEqual({
      details: [
        expect.stringContaining("about 12 files"),
        expect.stringMatching(/^region = 'r1' reads 4 files .* about 1 file /),
        expect.stringMatching(/^The filter gone = 1 is left out/),
      ],
      warnings: [expect.stringMatching(/worse: id < 10 reads 1 file /)],
    });
    expect(await estimateLines(opened, { kind: "checkpoint" }, filters, work)).toEqual({
      details: [],
      warnings: [],
    });
    expect(table.files()).toEqual(before);

    const few = await whatIf(opened, { proposal: { partitionBy: [] }, filters: [] }, work, {
      rows: 2000,
      files: 3,
      bytes: 1e9,
    });
    expect(few.warnings).toEqual([expect.stringContaining("3 of 4 files")]);
    expect(few.table.after.bytes / few.table.now.bytes).toBeGreaterThan(0.75);
    expect(few.table.after.bytes / few.table.now.bytes).toBeLessThan(1.25);
  });

  test("takes an empty table and odd names, and refuses what the table could not do", async () => {
    const table = await newTable(
      `CREATE TABLE t (\`select\` INT, s STRUCT<x: DOUBLE>, tags ARRAY<INT>) USING ${format}`,
    );
    const estimated = async (text) =>
      whatIf(await table.open(), { proposal: parseProposal(text), filters: ["s.x < 1"] }, work);
    expect((await estimated({ zorderBy: "s.x, `select`" })).table.after).toEqual({ files: 0, bytes: 0 });
    await table.run(
      "INSERT INTO t VALUES (1, {x: 'NaN'::DOUBLE}, []), (1, {x: 0}, []), (NULL, NULL, NULL), (2, {x: 7}, [1]); DELETE FROM t WHERE s.x = 7",
    );
    const { changes, filters } = await estimated({ partitionBy: "`select`", sortBy: "s.x DESC NULLS FIRST" });
    await table.run(changes.map(({ sql }) => sql).join(";"));
    const { files } = await explain(await table.open(), { filter: "s.x < 1" }, work);
    expect([filters[0].after.files, files]).toEqual([1, { total: 2, read: 1 }]);

    await expect(estimated({ sortBy: "tags" })).rejects.toThrow("list<int>");
    await expect(estimated({ partitionBy: "nope" })).rejects.toThrow("nope");
    await expect(estimated({ partitionBy: "day(`select`)" })).rejects.toThrow(/not possible|own value/);
    await expect(estimated({ targetSize: "big" })).rejects.toThrow("not a file size");
    await expect(estimated({ zorderBy: "" })).rejects.toThrow("no columns");
  });
});
