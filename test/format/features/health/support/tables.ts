// Tables that are due for maintenance, and their findings.
import { copyFileSync } from "node:fs";
import { expect } from "vitest";
import { folderOperations } from "../../../../../format/iceberg/folder/table-operations";
import { newSnapshotId, writeSnapshot } from "../../../../../format/iceberg/commit/snapshot-producer";
import { localStorage } from "../../../../../format/storage/local/local";
import { NewFiles } from "../../../../../format/common/commit/new-files";
import { dataFiles } from "../../../../support/deletes";
import { work } from "../../../../support/tables";

export const FORMATS = ["iceberg", "delta"];
export const MERGE_ON_READ = {
  iceberg: ["delete", "update", "merge"].map((command) => `'write.${command}.mode' = 'merge-on-read'`).join(),
  delta: "'delta.enableDeletionVectors' = 'true'",
};

export const repeated = (count, statement) =>
  Array.from({ length: count }, (_, n) => `${statement(n)};`).join("");
export const create = (format, rest = "") => `CREATE TABLE t (id INT, city STRING) USING ${format} ${rest};`;
export const mergeOnRead = (format, rest = "") =>
  create(format, `${rest} TBLPROPERTIES (${MERGE_ON_READ[format]})`);
export const fill = (count, city = "a", from = 0) =>
  `INSERT INTO t SELECT range::INT + ${from}, '${city}' FROM range(${count});`;
export const singles = (count) => repeated(count, (n) => `INSERT INTO t VALUES (${n}, 'a')`);

export const findingsOf = async (table) => (await table.service.health(table.location, work)).findings;
export const rulesOf = async (table) => (await findingsOf(table)).map(({ rule }) => rule);
export const findingOf = async (table, wanted) =>
  (await findingsOf(table)).find(({ rule }) => rule === wanted);

/** A commit for each copy of the first data file, which is far quicker than inserting. */
export async function appendCopies(table, count) {
  const [first] = await dataFiles(table);
  const catalog = folderOperations(localStorage, table.location);
  for (let n = 0; n < count; n++) {
    const source = await catalog.load();
    const file = { ...first, path: first.path.replace(/parquet$/, `${n}.parquet`) };
    copyFileSync(source.resolve(first.path), source.resolve(file.path));
    const change = { operation: "append", added: [file], removed: [] };
    const id = newSnapshotId(source.metadata);
    const updates = await writeSnapshot(source, id, change, new NewFiles(localStorage), work.signal);
    await catalog.commit(source, { requirements: [], updates });
  }
}

/** Maintenance must keep every row, and leave only the findings that are the owner's to decide. */
export async function expectMaintained(table, ...due) {
  const rows = await table.rows("SELECT * FROM t ORDER BY ALL");
  expect(await rulesOf(table)).toEqual(expect.arrayContaining(due));
  expect((await table.run("CALL system.maintain('t')")).unfinished).toBeUndefined();
  const left = (await findingsOf(table)).filter(
    ({ rule, severity }) =>
      severity !== "info" || !/^(write-mode|many-snapshots|many-metadata-files)$/.test(rule),
  );
  expect(left.map(({ message }) => message)).toEqual([]);
  expect(await table.rows("SELECT * FROM t ORDER BY ALL")).toEqual(rows);
}
