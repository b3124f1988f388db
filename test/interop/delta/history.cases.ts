// Each kind of change to rows, read at every version, and then written over by the others.
import path from "node:path";
import { expect, it } from "vitest";
import { insertInto, where } from "../support/values";
import { expectChecksum, expectFeed, expectRows, expectSameDescriptions } from "./support/agreement";

const COLUMNS = { id: "INT", city: "STRING", salary: "INT" };
const CREATE = "CREATE TABLE t (id INT, city STRING, salary INT) USING delta PARTITIONED BY (city)";
const [SEOUL, BUSAN] = ["서울 특별시", "a=b/100%25"];

const person = (id, city, salary) => ({ id, city, salary });
const insert = (rows) => insertInto(COLUMNS, rows);

const FIRST = [
  person(1, SEOUL, 3000),
  person(2, SEOUL, 4000),
  person(3, BUSAN, 3500),
  person(4, BUSAN, 2000),
  person(5, null, 2500),
];
const SECOND = [person(6, SEOUL, 4500), person(7, BUSAN, 2700)];
const AFTER_DELETE = [...FIRST.toSpliced(3, 1), ...SECOND];
const raised = (row) => (row.city === BUSAN ? { ...row, salary: row.salary + 500 } : row);
const AFTER_UPDATE = AFTER_DELETE.map(raised);
const REPLACEMENT = [person(8, null, null), person(9, BUSAN, 1)];

/** A statement, Spark's name for it, and the rows that it leaves. */
const STEPS = [
  [
    `${CREATE} TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true', 'delta.checkpointInterval' = '4')`,
    "CREATE TABLE",
    [],
  ],
  [insert(FIRST), "WRITE", FIRST],
  [insert(SECOND), "WRITE", [...FIRST, ...SECOND]],
  ["DELETE FROM t WHERE salary <= 2000", "DELETE", AFTER_DELETE],
  [`UPDATE t SET salary = salary + 500 WHERE city = '${BUSAN}'`, "UPDATE", AFTER_UPDATE],
  [`OPTIMIZE t WHERE city = '${SEOUL}'`, "OPTIMIZE", AFTER_UPDATE],
  [insert(REPLACEMENT).replace("INTO", "OVERWRITE"), "WRITE", REPLACEMENT],
  ["RESTORE TABLE t TO VERSION AS OF 3", "RESTORE", AFTER_DELETE],
  ["DELETE FROM t WHERE city IS NULL", "DELETE", AFTER_DELETE.filter(({ city }) => city !== null)],
];

const FILTERS = [where("city", "STRING", "=", BUSAN), where("salary", "INT", ">=", 4000)];

const changed = (version, type, rows) => rows.map((row) => [version, type, row]);

export function historyTests(lake) {
  const walked = () => lake.ours(...STEPS.map(([statement]) => statement));

  it("is read at every version, by time, and through each checkpoint alone", async () => {
    const table = await walked();
    for (const [version, [, , rows]] of STEPS.entries())
      await expectRows(table, rows, { version, filters: FILTERS });
    for (const version of [4, 8])
      await expectRows(table.checkpointAlone(version), STEPS[version][2], { filters: FILTERS });

    const time = await table.value("SELECT timestamp FROM t.history WHERE version = 4");
    const query = `SELECT sum(salary) AS total FROM t TIMESTAMP AS OF '${time}'`;
    expect(await table.records(query)).toEqual([{ total: "21200" }]);
    expect(await table.spark.records(query)).toEqual([{ total: "21200" }]);
  });

  it("has the history, detail, checksum and change feed that Spark finds", async () => {
    const table = await walked();
    expect(await table.column("SELECT operation FROM t.history ORDER BY version")).toEqual(
      STEPS.map(([, operation]) => operation),
    );
    await expectSameDescriptions(table);
    await expectChecksum(table);
    const busan = AFTER_DELETE.filter(({ city }) => city === BUSAN);
    await expectFeed(table, 0, 8, [
      ...changed(1, "insert", FIRST),
      ...changed(2, "insert", SECOND),
      [3, "delete", FIRST[3]],
      ...changed(4, "update_preimage", busan),
      ...changed(4, "update_postimage", busan.map(raised)),
      ...changed(6, "delete", AFTER_UPDATE),
      ...changed(6, "insert", REPLACEMENT),
      ...changed(7, "delete", REPLACEMENT),
      ...changed(7, "insert", AFTER_DELETE),
      [8, "delete", FIRST[4]],
    ]);
  });

  // A path that another engine decodes differently would look like an orphan to it.
  it.each([
    ["Spark", (table) => table.spark.run("VACUUM t RETAIN 0 HOURS")],
    ["delta-rs", (table) => table.deltaRs("vacuum")],
  ])("keeps exactly its live files when %s vacuums it", async (_, vacuum) => {
    const table = await walked();
    const live = await table.column("SELECT file_path FROM t.files");
    await vacuum(table);
    const left = table.files().filter((file) => file.startsWith("city="));
    expect(left).toEqual(live.map((file) => path.relative(table.location, file)).sort());
    await expectRows(table, STEPS.at(-1)[2], { except: ["Spark"] });
    await expect(table.run("RESTORE t TO VERSION AS OF 1")).rejects.toThrow(/vacuum/i);
  });

  it("takes turns with delta-rs and Spark, each of which removes the others' files", async () => {
    const table = await lake.ours(CREATE, insert(FIRST));
    await table.deltaRs("append", { rows: SECOND });
    await table.deltaRs("delete", { condition: "salary <= 2000" });
    await table.deltaRs("checkpoint");
    await expectRows(table, AFTER_DELETE, { filters: FILTERS, step: "after delta-rs" });

    await table.run(`UPDATE t SET salary = salary + 500 WHERE city = '${BUSAN}'`);
    await table.spark.run("DELETE FROM t WHERE id = 3", insert(REPLACEMENT));
    const rows = [...AFTER_UPDATE.filter(({ id }) => id !== 3), ...REPLACEMENT];
    await expectRows(table, rows, { step: "after Spark" });

    await table.run("OPTIMIZE t; DELETE FROM t WHERE id = 9");
    await expectRows(table, rows.slice(0, -1), { step: "after Lakescope" });
    await expectChecksum(table);
    await table.run("RESTORE TABLE t TO VERSION AS OF 6");
    await expectRows(table, rows, { step: "with their files restored" });
  });
}
