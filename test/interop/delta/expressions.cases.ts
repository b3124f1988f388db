// Constraints and generated columns are Spark SQL, in the session's zone. Both engines insert the same rows.
import { expect, it } from "vitest";
import { lastRows, runScript } from "../../support/scripts";

const ZONE = "SET TIME ZONE 'America/New_York'";
const INSERT = "INSERT INTO t (id, d, s, ts) VALUES";

export function expressionTests(lake) {
  it("give Spark's values and refusals", async () => {
    const table = lake.unborn();
    const rows = (id) =>
      `${INSERT} (${id}, 1.00, 'Straße', TIMESTAMP '2024-11-03 01:30:00'), (${id}, 2.50, 'a1b2', TIMESTAMP '2024-03-10 23:00:00')`;
    try {
      await table.spark.run(ZONE);
      await table.scala("create_generated", {
        columns: {
          id: "INT",
          d: "DECIMAL(5, 2)",
          s: "STRING",
          ts: "TIMESTAMP",
          third: "DECIMAL(9, 6)",
          loud: "STRING",
          day: "DATE",
        },
        generated: {
          third: "CAST(d / 3 AS DECIMAL(9, 6))",
          loud: String.raw`regexp_replace(upper(s), '\\d', '#')`,
          day: "CAST(ts AS DATE)",
        },
        partitioning: ["day"],
      });
      await table.spark.run(
        String.raw`ALTER TABLE t ADD CONSTRAINT c CHECK (d / 3 < 1 AND s NOT RLIKE '\\s')`,
        rows(1),
      );
      await expect(runScript(table, `SET dialect = spark; ${rows(2)}`)).rejects.toMatchObject({
        remedy: expect.stringContaining("SET TIME ZONE"),
      });
      await runScript(table, `SET dialect = spark; ${ZONE}; ${rows(2)}`);
      for (const values of ["(3, 3.00, 'a', NULL)", "(3, 1.00, 'a b', NULL)"]) {
        await expect(table.spark.run(`${INSERT} ${values}`)).rejects.toThrow("CHECK constraint");
        await expect(runScript(table, `${ZONE}; ${INSERT} ${values}`)).rejects.toThrow("does not hold");
      }
      const written = (id) => table.spark.records(`SELECT * EXCEPT (id) FROM t WHERE id = ${id} ORDER BY d`);
      expect(await written(2)).toHaveLength(2);
      expect(await written(2)).toEqual(await written(1));
    } finally {
      await table.spark.run("SET TIME ZONE 'UTC'");
    }
  });

  it("read a zoneless partition value in Spark's zone", async () => {
    const table = lake.unborn();
    const zoneless = "spark.databricks.delta.write.utcTimestampPartitionValues";
    try {
      await table.spark.run(
        ZONE,
        `SET ${zoneless}=false`,
        "CREATE TABLE t (id INT, ts TIMESTAMP) USING delta PARTITIONED BY (ts)",
        "INSERT INTO t VALUES (1, TIMESTAMP '2024-11-03 01:30:00'), (2, TIMESTAMP '2024-11-03 01:30:00')",
      );
      expect(table.actions(1, "add")[0].partitionValues).toEqual({ ts: "2024-11-03 01:30:00" });
      const where = "WHERE ts = TIMESTAMP '2024-11-03 05:30:00Z'";
      await runScript(table, `${ZONE}; DELETE FROM t ${where} AND id = 1`);
      expect(await lastRows(table, `${ZONE}; SELECT id FROM t ${where}`)).toEqual([[2]]);
      expect(await table.spark.records(`SELECT id FROM t ${where}`)).toEqual([{ id: 2 }]);
    } finally {
      await table.spark.run("SET TIME ZONE 'UTC'", `RESET ${zoneless}`);
    }
  });
}
