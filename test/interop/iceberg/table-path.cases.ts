// Tables made from files that exist: the copies that rewrite_table_path stages, and snapshots of Parquet folders.
import { copyFileSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { normalizeLocation } from "../../../format/storage/location";
import { temporaryFolder } from "../../support/tables";
import { createOrders, insertOrders } from "./support/orders";

const pairsIn = (list) =>
  readFileSync(list, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(",").map(normalizeLocation));

function copyFiles(list) {
  for (const [from, to] of pairsIn(list)) {
    mkdirSync(path.dirname(to), { recursive: true });
    copyFileSync(from, to);
  }
}

export function tablePathTests(lake) {
  it("snapshots a folder, whose files Spark reads and will not delete", async () => {
    const [table, folder] = [lake.unborn(), path.join(temporaryFolder(), "source")];
    await table.spark.run(
      `CREATE TABLE spark_catalog.default.loose USING parquet PARTITIONED BY (day) LOCATION '${folder}'
       AS SELECT id, array(id) AS ids, date_add(DATE '2026-03-01', int(id % 2)) AS day FROM range(5)`,
    );
    const expected = await table.spark.records("SELECT * FROM spark_catalog.default.loose ORDER BY id");
    const { result } = await table.run(
      `CALL system.snapshot('parquet.\`${folder}\`', 't', properties => map('gc.enabled', 'true'))`,
    );
    expect(result).toEqual({ columns: [{ name: "imported_files_count", type: "long" }], rows: [["2"]] });
    expect(await table.spark.records("SELECT * FROM t ORDER BY id")).toEqual(expected);
    await table.run("DELETE FROM t WHERE id < 3");
    expect(await table.spark.records("SELECT * FROM t ORDER BY id")).toEqual(expected.slice(3));
    await expect(table.spark.run("CALL system.expire_snapshots('t')")).rejects.toThrow("GC is disabled");
    await expect(table.run("CALL system.expire_snapshots('t')")).rejects.toThrow("gc.enabled");
  });

  it.each([2, 3])("stages the files that Spark does, in full and then in part, in v%i", async (version) => {
    const table = await lake.sparks(
      createOrders(version, "region", { "write.delete.mode": "merge-on-read" }),
      insertOrders(0, 9),
      "DELETE FROM t WHERE id = 1",
    );
    const copy = lake.unborn();
    const call = (more = "") =>
      `CALL system.rewrite_table_path(table => 't', source_prefix => '${table.location}', target_prefix => '${copy.location}', staging_location => '${temporaryFolder()}'${more})`;
    const files = table.files();
    const { columns, rows } = (await table.run(call())).result;
    expect(table.files()).toEqual(files);
    const ours = Object.fromEntries(columns.map(({ name }, index) => [name, rows[0][index]]));
    const [sparks] = await table.spark.records(call());
    expect(ours).toEqual({ ...sparks, file_list_location: ours.file_list_location });
    const targets = (result) =>
      pairsIn(result.file_list_location)
        .map(([, to]) => to)
        .sort();
    expect(targets(ours)).toEqual(targets(sparks));
    copyFiles(ours.file_list_location);

    await table.run(
      `ALTER TABLE t ADD PARTITION FIELD bucket(2, id); ${insertOrders(9, 12)}; DELETE FROM t WHERE id = 4`,
    );
    await table.run("ALTER TABLE t ADD COLUMN later STRING");
    const [[, list]] = (await table.run(call(`, start_version => '${ours.latest_version}'`))).result.rows;
    const earlier = await table.column(`SELECT file_path FROM t.data_files WHERE spec_id = 0`);
    expect(pairsIn(list).filter(([from]) => earlier.includes(from))).toEqual([]);
    copyFiles(list);

    const columnsRead = version === 3 ? "*, _row_id" : "*";
    const queries = (await table.snapshotIds()).map(
      (id) => `SELECT ${columnsRead} FROM t VERSION AS OF ${id} ORDER BY id`,
    );
    const expected = [];
    for (const query of queries) expected.push(await table.records(query));
    renameSync(table.location, `${table.location}-away`);
    try {
      for (const [index, query] of queries.entries())
        expect(await copy.spark.records(query)).toEqual(expected[index]);
    } finally {
      renameSync(`${table.location}-away`, table.location);
    }
  });
}
