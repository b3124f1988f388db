import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { quarantineBatches } from "../../../../format/common/cleanup/records";
import { localStorage } from "../../../../format/storage/local/local";
import { faultsOf } from "../../../support/faults";
import { tableAt, work } from "../../../support/tables";
import {
  ORPHANS,
  age,
  applyAfter,
  at,
  diskFault,
  goneAfter,
  plant,
  reusable,
} from "../../../support/cleanup";

const RESTORE = "CALL system.restore_quarantine('t')";
const PURGE = "CALL system.purge_quarantine('t')";
const FOLDER = ".lakescope/quarantine";
const STRAYS = ["a b%20é.parquet", "deep/.x.parquet.crc", "deep/x.parquet"];

const batchesOf = (table) => quarantineBatches(localStorage, table.location);
const record = (files, version = 1) =>
  JSON.stringify({ version, createdMs: 1, files: files.map((path) => ({ path })) });

describe.each([
  {
    format: "iceberg",
    sweep: ORPHANS,
    move: "CALL system.remove_orphan_files('t', quarantine => true)",
    commit: "metadata/v3.metadata.json",
  },
  {
    format: "delta",
    sweep: "VACUUM t",
    move: "VACUUM t QUARANTINE",
    commit: `_delta_log/${"2".padStart(20, "0")}.json`,
  },
])("the quarantine of $format", ({ format, sweep, move, commit }) => {
  const fresh = reusable(`CREATE TABLE t (id INT) USING ${format}; INSERT INTO t VALUES (1)`, (table) => {
    for (const file of STRAYS) plant(table, file, 40, file);
  });

  test("holds files out of clean-up's reach, until Restore puts them back", async () => {
    const table = await fresh();
    const files = table.files();
    expect(await goneAfter(table, move)).toEqual(STRAYS);
    const [batch] = await batchesOf(table);
    expect(batch).toMatchObject({ files: 2, bytes: Buffer.byteLength(STRAYS.join("")) });
    const { categories, totalFiles, totalBytes } = await table.service.storageUsage(table.location, work);
    expect(categories.quarantine).toEqual({ files: batch.files, bytes: batch.bytes });
    const sizes = table.files().map((file) => readFileSync(at(table, file)).length);
    expect([totalFiles, totalBytes]).toEqual([sizes.length, sizes.reduce((sum, size) => sum + size)]);
    age(table, table.files(), 40);
    expect(await goneAfter(table, sweep)).toEqual([]);
    expect(await faultsOf(table)).toEqual([]);

    await table.run(`CALL system.restore_quarantine('t', '${batch.id}')`);
    expect(table.files()).toEqual(files);
    expect(STRAYS.map((file) => readFileSync(at(table, file), "utf8"))).toEqual(STRAYS);
  });

  test("Purge deletes the batches of its preview, and no later one", async () => {
    const table = await fresh();
    await table.run(move);
    await expect(table.run("CALL system.purge_quarantine('t', '../..')")).rejects.toThrow("has no batch");
    plant(table, "later");
    await applyAfter(table, PURGE, () => table.run(move));
    expect(await batchesOf(table)).toMatchObject([{ files: 1 }]);
    await table.run(PURGE);
    expect(table.files().filter((file) => file.startsWith(FOLDER) || STRAYS.includes(file))).toEqual([]);
  });

  test("Purge refuses a file that the table has come to need, and Restore repairs the table", async () => {
    const table = await fresh();
    const before = table.files();
    await table.run("INSERT INTO t VALUES (2)");
    // A slow writer's files are swept before its commit appears.
    const bytes = readFileSync(at(table, commit));
    for (const file of table.files().filter((each) => !before.includes(each) && /\.(json|crc)$/.test(each)))
      rmSync(at(table, file));
    age(table, table.files(), 40);
    await table.run(move);
    await using plan = await table.plan(PURGE);
    plant(table, commit, 0, bytes);
    if (format === "iceberg") plant(table, "metadata/version-hint.text", 0, "3");

    const refusal = format === "iceberg" ? "does not exist" : "now needs";
    expect(await goneAfter(table, () => expect(plan.apply(work)).rejects.toThrow(refusal))).toEqual([]);
    await table.run(RESTORE);
    expect(await table.column("FROM t ORDER BY 1")).toEqual([1, 2]);
  });

  test("Purge refuses a live data file", async () => {
    const table = await fresh();
    const live = table.files().find((file) => file.endsWith(".parquet") && !STRAYS.includes(file));
    plant(table, `${FOLDER}/b.json`, 0, record([live]));
    await localStorage.move(at(table, live), at(table, `${FOLDER}/b/${live}`));
    await expect(table.run(PURGE)).rejects.toMatchObject({
      offer: { operations: [{ kind: "restore-quarantine", batch: "b" }] },
    });
  });

  test("loses nothing, wherever moving or restoring is cut short", async () => {
    for (const statement of [move, RESTORE]) {
      for (let steps = 0, isCut = true; isCut; steps++) {
        const table = await fresh();
        const files = table.files();
        if (statement === RESTORE) await table.run(move);
        let left = steps;
        const step = (run) => (location, other) =>
          left-- > 0 ? run(location, other) : Promise.reject(diskFault(location));
        const storage = {
          ...localStorage,
          create: step(localStorage.create),
          delete: step(localStorage.delete),
          // As on an object store: a copy, and then a deletion.
          async move(from, to) {
            if (!(await storage.create(to, readFileSync(from)))) return false;
            await storage.delete(from);
            return true;
          },
        };
        await tableAt(table.location, storage)
          .run(statement)
          .catch((error) => expect(error.code).toBe("io"));
        isCut = left < 0;
        await table.run(RESTORE);
        expect(table.files()).toEqual(files);
      }
    }
  });

  test("Restore overwrites nothing", async () => {
    const table = await fresh();
    await table.run(move);
    plant(table, STRAYS[0], 0, "newer");
    expect((await table.run(RESTORE)).unfinished.message).toContain("written again");
    expect(readFileSync(at(table, STRAYS[0]), "utf8")).toBe("newer");
    expect(await batchesOf(table)).toMatchObject([{ files: 1 }]);
  });

  test.each([
    ["a newer version", record(["x"], 2), "has version 2"],
    ["a path that leaves the batch", record(["../../../deep/x.parquet"]), "is damaged"],
    ["an absolute path", record(["/x"]), "is damaged"],
    ["a cut-off text", '{"version"', "is damaged"],
  ])("refuses a record with %s", async (_, text, message) => {
    const table = await fresh();
    plant(table, `${FOLDER}/b.json`, 0, text);
    plant(table, `${FOLDER}/b/x`);
    for (const statement of [RESTORE, PURGE]) await expect(table.run(statement)).rejects.toThrow(message);
    expect(await batchesOf(table)).toEqual([]);
  });

  test("Restore puts no file into the log or through a link", async () => {
    for (const file of [commit, "link/x"]) {
      const table = await fresh();
      symlinkSync("..", at(table, "link"));
      plant(table, `${FOLDER}/b.json`, 0, record([file]));
      plant(table, `${FOLDER}/b/${file}`);
      await expect(table.run(RESTORE)).rejects.toThrow("would put a file at");
      expect(existsSync(at(table, file))).toBe(false);
    }
  });

  test("is never reached through a link", async () => {
    const table = await fresh();
    mkdirSync(at(table, "../elsewhere"));
    symlinkSync("../elsewhere", at(table, ".lakescope"));
    for (const statement of [move, PURGE]) await expect(table.run(statement)).rejects.toThrow("is a link");
  });
});
