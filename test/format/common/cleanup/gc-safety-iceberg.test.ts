// No needed or foreign file is deleted, whatever else is in or around the table's folder.
import { randomUUID } from "node:crypto";
import {
  cpSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { requirementsFor } from "../../../../format/iceberg/commit/requirements";
import { metadataFrom } from "../../../../format/iceberg/metadata/metadata";
import { localStorage } from "../../../../format/storage/local/local";
import { qualifiedLocation } from "../../../../format/storage/location";
import { faultsOf, localPath } from "../../../support/faults";
import { newTable, tableAt, work } from "../../../support/tables";
import {
  DAY_MS,
  EXPIRE,
  ORPHANS,
  age,
  applyAfter,
  at,
  diskFault,
  failing,
  goneAfter,
  plant,
  reusable,
  sizesOf,
  timestamp,
} from "../../../support/cleanup";

// Four snapshots, with the rows {1}, {2}, {3} and {3, 4}. The first is tagged.
const fresh = reusable(`CREATE TABLE t (id INT); INSERT INTO t VALUES (1); ALTER TABLE t CREATE TAG first;
  INSERT OVERWRITE t VALUES (2); INSERT OVERWRITE t VALUES (3); INSERT INTO t VALUES (4)`);

const idsOf = async (table) => (await table.metadata()).snapshots.map((snapshot) => snapshot["snapshot-id"]);
const listOf = async (table, index) =>
  localPath((await table.metadata()).snapshots.at(index)["manifest-list"]);
const isData = (file) => file.startsWith("data/");
const inventoryOf = async (table) => (await table.open()).inventory(work);
const fileIn = async (table, wanted) =>
  (await inventoryOf(table)).files.find(({ category }) => category === wanted).location;

/** Makes the snapshots this many days old. */
const backdate = (table, ...days) =>
  table.editMetadata((json) => {
    for (const key of ["snapshots", "snapshot-log"])
      json[key].forEach((entry, index) => (entry["timestamp-ms"] = Date.now() - days[index] * DAY_MS));
  });

describe("expiry", () => {
  test("deletes what only expired snapshots used, with their statistics, and trims the log", async () => {
    const table = await fresh();
    const ids = await idsOf(table);
    const statistics = (id, name) => ({
      "snapshot-id": id,
      "statistics-path": `file://${plant(table, `metadata/${name}`)}`,
      "file-size-in-bytes": 5,
    });
    const blobs = { "file-footer-size-in-bytes": 1, "blob-metadata": [] };
    await table.editMetadata((json) => {
      json.statistics = [
        { ...statistics(ids[1], "old.stats"), ...blobs },
        { ...statistics(ids[3], "kept.stats"), ...blobs },
      ];
      json["partition-statistics"] = [
        statistics(ids[1], "old.parquet"),
        statistics(ids[2], "shared.parquet"),
        statistics(ids[0], "shared.parquet"),
      ];
    });
    plant(table, "data/orphan.parquet");
    expect(await goneAfter(table, ORPHANS)).toEqual(["data/orphan.parquet"]);

    plant(table, "data/orphan.parquet");
    const gone = await goneAfter(table, EXPIRE);
    expect(gone.filter(isData)).toHaveLength(1);
    expect(gone.filter((file) => !isData(file) && !file.endsWith(".avro"))).toEqual([
      "metadata/old.parquet",
      "metadata/old.stats",
    ]);
    const json = await table.metadata();
    const named = (key) => json[key].map((entry) => entry["snapshot-id"]);
    expect(["snapshots", "snapshot-log", "statistics", "partition-statistics"].map(named)).toEqual([
      [ids[0], ids[3]],
      [ids[3]],
      [ids[3]],
      [ids[0]],
    ]);
    expect(await table.column("FROM t UNION ALL FROM t VERSION AS OF 'first' ORDER BY 1")).toEqual([1, 3, 4]);
    expect(await faultsOf(table)).toEqual([]);
  });

  test("keeps a Puffin file while any of its vectors is in use", async () => {
    const table =
      await newTable(`CREATE TABLE t (id INT) TBLPROPERTIES ('format-version' = '3', 'write.delete.mode' = 'merge-on-read');
      INSERT INTO t VALUES (1), (2), (3); INSERT INTO t VALUES (4), (5); DELETE FROM t WHERE id IN (1, 4); DELETE FROM t WHERE id = 2`);
    expect(table.files().filter((file) => file.endsWith(".puffin"))).toHaveLength(2);
    expect((await goneAfter(table, EXPIRE)).filter(isData)).toEqual([]);
    expect(await table.column("FROM t ORDER BY 1")).toEqual([3, 5]);
  });

  const branch = (index, settings) => (json) =>
    (json.refs.side = { type: "branch", "snapshot-id": json.snapshots[index]["snapshot-id"], ...settings });
  const property = (key, value) => (json) => (json.properties[`history.expire.${key}`] = String(value));

  test.each([
    ["five days by default", "", () => undefined, [0, 2, 3]],
    ["the table's own age", "", property("max-snapshot-age-ms", 3 * DAY_MS), [0, 3]],
    ["the table's own minimum", "", property("min-snapshots-to-keep", 3), [0, 1, 2, 3]],
    ["retain_last", `, older_than => ${timestamp(Date.now())}, retain_last => 2`, () => undefined, [0, 2, 3]],
    ["a branch's minimum", ", retain_last => 1", branch(2, { "min-snapshots-to-keep": 2 }), [0, 1, 2, 3]],
    [
      "a branch's age",
      `, older_than => ${timestamp(Date.now())}`,
      branch(2, { "max-snapshot-age-ms": 9 * DAY_MS }),
      [0, 1, 2, 3],
    ],
    ["the age of refs, but for main", "", property("max-ref-age-ms", 1000), [2, 3]],
    [
      "a young snapshot that no ref leads to",
      "",
      (json) => (json.snapshots[3]["parent-snapshot-id"] = undefined),
      [0, 2, 3],
    ],
  ])("honours %s", async (_, given, edit, kept) => {
    const table = await fresh();
    const ids = await idsOf(table);
    await backdate(table, 10, 8, 4, 2);
    await table.editMetadata(edit);
    await table.run(`CALL system.expire_snapshots(table => 't'${given})`);
    expect(await idsOf(table)).toEqual(kept.map((index) => ids[index]));
    expect("first" in (await table.metadata()).refs).toBe(kept.includes(0));
  });

  test("expires a snapshot by its id, unless a ref points at it", async () => {
    const table = await fresh();
    const ids = await idsOf(table);
    const byId = (id) => table.run(`CALL system.expire_snapshots('t', snapshot_ids => array(${id}))`);
    await expect(byId(ids[0])).rejects.toThrow("while the tag first points at it");
    await expect(byId(7)).rejects.toThrow("no snapshot 7");
    await byId(ids[2]);
    expect(await idsOf(table)).toEqual([ids[0], ids[1], ids[3]]);
  });

  test("the inventory's steps say what the preview says", async () => {
    const table = await fresh();
    plant(table, `data/.${path.basename(await fileIn(table, "history"))}.crc`);
    const { retention } = await inventoryOf(table);
    expect(retention).toHaveLength(2);
    for (const [index, step] of retention.entries()) {
      for (const [cutoffMs, expected] of [
        [step.cutoffMs, step],
        [step.cutoffMs - 1, retention[index - 1]],
      ]) {
        await using plan = await table.plan(`CALL system.expire_snapshots('t', ${timestamp(cutoffMs)})`);
        expect(plan.preview.versionsLost?.rows.length).toBe(expected?.versionsLost);
        expect(plan.preview.listing?.rows.length).toBe(expected?.filesFreed);
        if (expected === undefined) continue;
        expect(plan.preview.summary).toContain(`delete ${expected.filesFreed} files`);
        expect(plan.preview.details[0]).toContain(
          `frees ${expected.bytesFreed.toLocaleString("en-US")} bytes`,
        );
      }
    }
    const sizes = sizesOf(table);
    expect((await goneAfter(table, EXPIRE)).reduce((sum, file) => sum + sizes.get(file), 0)).toBe(
      retention[1].bytesFreed,
    );
  });

  test("the inventory reads each manifest and list once", async () => {
    const reads = [];
    const table = await fresh(failing("read", (location) => reads.push(location) < 0));
    await inventoryOf(table);
    const avro = (file) => file.endsWith(".avro");
    expect(reads.filter(avro).sort()).toEqual(
      table
        .files()
        .filter(avro)
        .map((file) => at(table, file)),
    );
  });

  test("offers to tag first, and then spares what the tag keeps", async () => {
    const table = await fresh();
    const ids = await idsOf(table);
    await using plan = await table.plan(EXPIRE);
    await using tagging = await table.service.plan(table.location, plan.preview.offer.operations[0], work);
    await tagging.apply(work);
    expect((await plan.apply(work)).summary).toContain("Expired 1 snapshot.");
    expect(await idsOf(table)).toEqual([ids[0], ids[2], ids[3]]);
  });

  test("spares what a rollback made current, and what was not previewed", async () => {
    const table = await fresh();
    const ids = await idsOf(table);
    await applyAfter(table, EXPIRE, () => table.run(`CALL system.rollback_to_snapshot('t', ${ids[1]})`));
    expect(await idsOf(table)).toEqual([ids[0], ids[1], ids[3]]);
    expect(await table.column("FROM t")).toEqual([2]);
  });

  test("spares a file that a later commit added again", async () => {
    const table = await fresh();
    const addAgain = () =>
      table.editMetadata((json) => json.snapshots.push({ ...json.snapshots[1], "snapshot-id": 7 }));
    expect((await applyAfter(table, EXPIRE, addAgain)).result.rows[0][0]).toBe("0");
    expect(await table.column("FROM t VERSION AS OF 7")).toEqual([2]);
  });

  test("asserts every ref", async () => {
    const metadata = metadataFrom(await (await fresh()).metadata());
    const requirements = requirementsFor(metadata, [{ action: "remove-snapshots", "snapshot-ids": [] }]);
    expect(requirements.map(({ type, ref }) => ref ?? type)).toEqual(["assert-table-uuid", "main", "first"]);
  });

  test("deletes nothing when the commit's outcome is unknown", async () => {
    const storage = { ...localStorage, create: () => Promise.reject(new Error("timed out")) };
    const table = await fresh(storage);
    const files = table.files();
    expect((await applyAfter(table, EXPIRE, () => undefined)).kind).toBe("unknown");
    expect(table.files()).toEqual(files);
  });

  test("reports only the deletions that happened", async () => {
    const table = await fresh(failing("delete", (location) => location.endsWith(".parquet")));
    const { kind, result, unfinished } = await table.run(EXPIRE);
    expect([kind, result.rows[0][0], result.rows[0][4]]).toEqual(["committed", "0", "2"]);
    expect(unfinished.message).toContain("That leaves 1 file.");
  });

  test("deletes nothing if the table cannot be read after the commit", async () => {
    let isBroken = false;
    const table = await fresh(failing("read", (location) => isBroken && location.endsWith(".avro")));
    const files = table.files();
    const outcome = await applyAfter(table, EXPIRE, () => (isBroken = true));
    expect(outcome).toMatchObject({
      kind: "committed",
      unfinished: { message: expect.stringContaining("disk failed") },
    });
    expect(table.files()).toEqual(expect.arrayContaining(files));
  });

  test("gets rid of a damaged snapshot without deleting a file", async () => {
    const table = await fresh();
    rmSync(await listOf(table, 1));
    await expect(table.run(ORPHANS)).rejects.toThrow("does not exist");
    expect(await goneAfter(table, EXPIRE)).toEqual([]);
    expect((await goneAfter(table, ORPHANS)).filter(isData)).toHaveLength(1);
    expect(await faultsOf(table)).toEqual([]);
  });

  test("leaves a file outside the table's folder", async () => {
    const table = await fresh();
    const outside = path.join(table.location, "../t_2/f.parquet");
    cpSync(await fileIn(table, "history"), outside);
    await table.run(
      `CALL system.add_files('t', '\`parquet\`.\`${path.dirname(outside)}\`'); CALL system.rollback_to_snapshot('t', ${(await idsOf(table))[3]})`,
    );
    await using plan = await table.plan(EXPIRE);
    expect(plan.preview.details.at(-1)).toContain("Keeps 1 file outside the table's folder");
    await plan.apply(work);
    expect(existsSync(outside)).toBe(true);
  });

  test.each([
    ["a setting that is no number", property("max-snapshot-age-ms", "30 days"), "unclear which snapshots"],
    ["a ref to no snapshot", (json) => (json.refs.first["snapshot-id"] = 5), "unclear what it keeps"],
  ])("refuses %s", async (_, edit, message) => {
    const table = await fresh();
    await table.editMetadata(edit);
    await expect(table.run(EXPIRE)).rejects.toThrow(message);
  });
});

describe("orphan removal", () => {
  test("takes old orphans, and no young, hidden, linked or neighbouring file", async () => {
    const table = await fresh();
    const taken = ["data/.a b%20é+.parquet.crc", "data/a b%20é+.parquet", "metadata/lost.avro", "top.txt"];
    for (const file of [...taken, "_SUCCESS", ".hidden/x", "data/_temporary/0/x.parquet"]) plant(table, file);
    plant(table, "data/in-flight.parquet", 2.9);
    plant(table, "lakescope.json", 40, "{}");
    const neighbour = plant(table, "../t_2/data/x.parquet");
    symlinkSync(path.dirname(neighbour), at(table, "data/link"));
    expect(await goneAfter(table, ORPHANS)).toEqual(taken);
    expect(existsSync(at(table, "data/link/x.parquet"))).toBe(true);
  });

  test("keeps a file whose age is unknown", async () => {
    const table = await fresh();
    plant(table, "data/x.parquet", Date.now() / DAY_MS + 1);
    expect(await goneAfter(table, ORPHANS)).toEqual([]);
  });

  test("keeps to its location, and to files at least a day old", async () => {
    const table = await fresh();
    for (const file of ["data/a/x", "data/ab/x"]) plant(table, file, 2);
    const since = (days, rest = "") =>
      `CALL system.remove_orphan_files('t', ${timestamp(Date.now() - days * DAY_MS)}${rest})`;
    await expect(table.run(since(0.99))).rejects.toThrow("less than 24 hours old");
    await expect(table.run(since(1, ", '../t_2'"))).rejects.toThrow("is outside");
    expect(await goneAfter(table, since(1, `, 'file:${at(table, "data/a")}'`))).toEqual(["data/a/x"]);
  });

  test("takes only what both the preview and a fresh look allow", async () => {
    const table = await fresh();
    let late;
    await table.editMetadata((json) => ([late] = json.snapshots.splice(1, 1)));
    for (const file of ["data/rewritten", "data/stale"]) plant(table, file);
    const meanwhile = () => {
      plant(table, "data/rewritten", 39);
      plant(table, "data/unseen");
      return table.editMetadata((json) => json.snapshots.push(late));
    };
    const gone = await goneAfter(table, async () => {
      const { result } = await applyAfter(table, ORPHANS, meanwhile);
      expect(result.rows).toEqual([[qualifiedLocation(at(table, "data/stale"))]]);
    });
    expect(gone).toEqual(["data/stale"]);
    expect(existsSync(at(table, "data/unseen"))).toBe(true);
  });

  test("keeps a needed file that was moved or respelled", async () => {
    const table = await fresh();
    const file = await fileIn(table, "live");
    renameSync(file, at(table, path.basename(file).toUpperCase().replace("-", "%2D")));
    await using plan = await table.plan(ORPHANS);
    expect(plan.preview).toMatchObject({
      changesTable: false,
      warnings: [expect.stringContaining("Keeps 1 file with the same name")],
    });
  });

  test("keeps the versions that a stale hint leads through", async () => {
    const table = await fresh();
    await table.editMetadata((json) => json["metadata-log"].splice(0, 4));
    writeFileSync(at(table, "metadata/version-hint.text"), "3");
    expect(await goneAfter(table, ORPHANS)).toEqual([
      "metadata/v1.metadata.json",
      "metadata/v2.metadata.json",
    ]);
  });

  test("works through a link to the table, and on an adopted copy", async () => {
    const table = await fresh();
    const [alias, copy] = ["alias", "copy"].map((name) => tableAt(path.join(table.location, "..", name)));
    symlinkSync(table.location, alias.location);
    plant(table, "data/x");
    cpSync(table.location, copy.location, { recursive: true });
    expect(await goneAfter(table, () => alias.run(ORPHANS))).toEqual(["data/x"]);

    await expect(copy.run(ORPHANS)).rejects.toThrow("moved or copied");
    await expect(copy.run(EXPIRE)).rejects.toThrow("moved or copied");
    await copy.run("CALL system.adopt_copy('t')");
    age(copy, copy.files(), 40);
    expect(await goneAfter(table, () => copy.run(`${EXPIRE}; ${ORPHANS}`))).toEqual([]);
    expect(await copy.column("FROM t ORDER BY 1")).toEqual([3, 4]);
  });
});

describe.each([EXPIRE, ORPHANS])("%s", (statement) => {
  const metadataOf = (table) => readFileSync(at(table, "metadata/v1.metadata.json"), "utf8");
  const foreign = (table) => metadataOf(table).replace(/(?<="table-uuid": ")[^"]+/, randomUUID());
  const CATALOG_NAME = "00000-00000000-0000-0000-0000-000000000000.metadata.json";

  test.each([
    [
      "gc.enabled off",
      (table) => table.run("ALTER TABLE t SET TBLPROPERTIES ('gc.enabled' = 'false')"),
      "gc.enabled",
    ],
    [
      "a nested Iceberg table",
      (table) => plant(table, `inner/metadata/${CATALOG_NAME}`, 0, foreign(table)),
      "another table",
    ],
    [
      "a nested copy",
      (table) => plant(table, "backup/metadata/v1.metadata.json", 40, metadataOf(table)),
      "another table",
    ],
    [
      "a nested Delta table",
      (table) => plant(table, `data/d/_delta_log/${"0".repeat(20)}.json`),
      "another table",
    ],
    ...["inner/_delta_log", "inner/metadata", "_delta_log"].map((log) => [
      `a table whose ${log} is a link`,
      (table) => {
        plant(table, "inner/data/x.parquet");
        symlinkSync(path.dirname(plant(table, "../elsewhere/log")), at(table, log));
      },
      "another table",
    ]),
    [
      "its own metadata behind a link",
      (table) => {
        renameSync(at(table, "metadata"), at(table, "../real"));
        symlinkSync("../real", at(table, "metadata"));
      },
      "through the link",
    ],
    [
      "another table's metadata",
      (table) => plant(table, "metadata/x.metadata.json", 40, foreign(table)),
      "another table",
    ],
    ["a table around it", (table) => plant(table, "../metadata/v1.metadata.json"), "is inside the table"],
    ["a missing manifest list", async (table) => rmSync(await listOf(table, 0)), "does not exist"],
    ["a list that is cut short", async (table) => truncateSync(await listOf(table, -1), 100), "is damaged"],
    [
      "a linked folder",
      (table) => {
        renameSync(at(table, "data"), at(table, "real"));
        symlinkSync("real", at(table, "data"));
      },
      "through the link",
    ],
    [
      "a linked file",
      async (table) => {
        const file = await fileIn(table, "live");
        renameSync(file, at(table, "data/real"));
        symlinkSync("real", file);
      },
      "through the link",
    ],
    [
      "another scheme",
      (table) =>
        table.editMetadata((json) => {
          const recorded = `other://host${plant(table, "metadata/x.stats")}`;
          json["partition-statistics"] = [
            {
              "snapshot-id": json["current-snapshot-id"],
              "statistics-path": recorded,
              "file-size-in-bytes": 5,
            },
          ];
        }),
      "may be the same file",
    ],
  ])("deletes nothing given %s, even one that comes after the preview", async (_, cause, message) => {
    const table = await fresh();
    plant(table, "data/orphan");
    await using plan = await table.plan(statement);
    await cause(table);
    const gone = await goneAfter(table, async () => {
      await expect(table.plan(statement)).rejects.toThrow(message);
      const failure = await plan.apply(work).then(
        ({ unfinished }) => unfinished,
        (error) => error,
      );
      expect(failure.message).toContain(message);
    });
    expect(gone).toEqual([]);
  });

  test("refuses when a manifest or the listing cannot be read", async () => {
    async function* walk(folder, signal) {
      yield* localStorage.walk(folder, signal);
      throw diskFault(folder);
    }
    for (const storage of [
      failing("read", (location) => /-m\d+\.avro$/.test(location)),
      { ...localStorage, walk },
    ])
      await expect((await fresh(storage)).plan(statement)).rejects.toThrow("The disk failed");
  });

  test("stops if another table has taken this one's place", async () => {
    const table = await fresh();
    plant(table, "data/orphan");
    const outcome = await applyAfter(table, statement, () =>
      table.editMetadata((json) => (json["table-uuid"] = randomUUID())),
    );
    expect(outcome.kind).toBe("stale");
  });
});

describe("old metadata files", () => {
  const set = (key, value) => `ALTER TABLE t SET TBLPROPERTIES ('${key}' = '${value}')`;
  const LIMIT = set("write.metadata.previous-versions-max", 2);
  const DELETING = set("write.metadata.delete-after-commit.enabled", true);
  const versionsOf = (table) =>
    table
      .files()
      .flatMap((file) => /v(\d+)\.metadata/.exec(file)?.slice(1).map(Number) ?? [])
      .sort((left, right) => left - right);

  test("stay unless the table asks otherwise", async () => {
    const table = await fresh();
    expect(await goneAfter(table, LIMIT)).toEqual([]);
    expect((await table.metadata())["metadata-log"]).toHaveLength(2);
  });

  test("go as they leave the log, which cannot name any other file", async () => {
    const table = await fresh();
    const others = [await fileIn(table, "live"), plant(table, "../t_2/metadata/v1.metadata.json")];
    await table.editMetadata((json) =>
      json["metadata-log"].unshift(...others.map((file) => ({ "timestamp-ms": 1, "metadata-file": file }))),
    );
    await table.run(`${DELETING}; ${LIMIT}`);
    expect(versionsOf(table)).toEqual([6, 7, 8]);
    expect(others.filter((file) => existsSync(file))).toEqual(others);
    expect(await faultsOf(table)).toEqual([]);
  });

  test("stay from the hint on, if it cannot be moved", async () => {
    const table = await fresh(failing("overwrite", () => true));
    await table.run(`${DELETING}; ${LIMIT}; ${set("a", 1)}; ${set("a", 2)}`);
    expect(versionsOf(table)).toEqual([6, 7, 8, 9, 10]);
  });

  test("a commit that takes the name of a deleted version is not reported as done", async () => {
    const table = await fresh();
    await table.run(`${DELETING}; ${LIMIT}`);
    async function create(location, bytes) {
      await table.run([1, 2, 3, 4].map((value) => set("rival", value)).join(";"));
      return localStorage.create(location, bytes);
    }
    const slow = tableAt(table.location, { ...localStorage, create });
    expect((await applyAfter(slow, set("slow", 1), () => undefined)).kind).toBe("unknown");
  });
});
