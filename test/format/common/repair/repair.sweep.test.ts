import { cpSync, readFileSync, renameSync, rmSync, truncateSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { TableError } from "../../../../format/base/errors";
import { localStorage } from "../../../../format/storage/local/local";
import { dataFiles, deletePositions } from "../../../support/deletes";
import { commitOf, logPath, writeCommit } from "../../../support/delta";
import {
  DELTA_FAULTS,
  DELTA_SCRIPT,
  ICEBERG_FAULTS,
  faultsOf,
  icebergScript,
  localPath,
  repairOf,
} from "../../../support/faults";
import { newTable, tableAt, temporaryFolder, work } from "../../../support/tables";

const REPAIR = "FSCK REPAIR TABLE t";
const ids = (table) => table.column("SELECT id FROM t ORDER BY id");
const inMetadata = (table, name) => path.join(table.location, "metadata", name);

/** Every committed file, with its bytes. Hints are the only files that may be replaced. */
const committed = (table) =>
  table
    .files()
    .filter((file) => !/version-hint|_last_checkpoint/.test(file))
    .map((file) => [file, readFileSync(path.join(table.location, file), "latin1")]);

const IN_PAST_TENSE =
  /^(Added|Changed|Dropped|Escaped|Kept|Listed|Made|Pointed|Put|Raised|Re(moved|named|stored|turned)|Unset|Wrote) /;

async function expectRepaired(table, { rule, cause, ids: expected, stays, needsAcceptLoss }) {
  await cause(table);
  expect(await faultsOf(table)).toContainEqual(rule ?? expect.any(String));
  const before = committed(table);
  if (needsAcceptLoss)
    await expect(table.plan(REPAIR)).rejects.toMatchObject({ offer: { operations: [{ acceptLoss: true }] } });
  await using plan = await table.plan(repairOf({ needsAcceptLoss }));
  expect(committed(table)).toEqual(before);
  // Whatever loses rows says so.
  if (expected.length < 4)
    expect(plan.preview.warnings).toContainEqual(expect.stringContaining("The table is left with"));

  expect(await plan.apply(work)).toMatchObject({
    kind: "committed",
    summary: expect.stringMatching(IN_PAST_TENSE),
  });
  expect(committed(table)).toEqual(expect.arrayContaining(before));
  expect(await ids(table)).toEqual(expected);
  expect(await faultsOf(table, ["error"])).toEqual([]);
  expect(stays).toEqual(expect.arrayContaining(await faultsOf(table)));
  expect(await table.run(REPAIR)).toMatchObject({ kind: "unchanged" });
}

describe.each([2, 1, 3])("Iceberg v%i", (version) => {
  test.each(ICEBERG_FAULTS.filter(({ versions }) => versions.includes(version)))(
    "repairs $name",
    async (fault) => {
      const table = await newTable(icebergScript(version));
      const healthy = await table.metadata();
      await expectRepaired(table, fault);
      const repaired = await table.metadata();
      for (const counter of ["last-column-id", "last-partition-id", "last-sequence-number", "next-row-id"])
        expect(repaired[counter] ?? 0).toBeGreaterThanOrEqual(healthy[counter] ?? 0);
      if (fault.ids.length === 4) expect(repaired.snapshots).toEqual(healthy.snapshots);
      expect(repaired["snapshot-log"].at(-1)["snapshot-id"]).toBe(repaired["current-snapshot-id"]);
    },
  );
});

describe("Delta", () => {
  test.each(DELTA_FAULTS)("repairs $name", async (fault) =>
    expectRepaired(await newTable(DELTA_SCRIPT), fault),
  );

  test("counts the rows that go", async () => {
    const table = await newTable(DELTA_SCRIPT);
    await DELTA_FAULTS[0].cause(table);
    await using plan = await table.plan(REPAIR);
    expect(plan.preview.summary).toBe("Drop 1 missing data file, with 2 rows.");
  });

  test("does not go back past a change to the protocol", async () => {
    const table = await newTable(DELTA_SCRIPT);
    writeCommit(table, 4, { protocol: commitOf(table, 0).protocol[0] });
    truncateSync(logPath(table, 3), 10);
    await expect(table.plan(REPAIR)).rejects.toThrow(/version 4 changes the table's definition/);
  });

  test("gives up the commits after an empty one only when told to", async () => {
    const table = await newTable(DELTA_SCRIPT);
    writeCommit(table, 4, { commitInfo: { operation: "WRITE" } });
    truncateSync(logPath(table, 3), 0);
    await expect(table.plan(REPAIR)).rejects.toThrow(/Writers have gone on committing/);
    await table.run("CALL system.repair_table('t', accept_loss => true)");
    expect(await ids(table)).toEqual([1, 2, 3]);
  });

  test("a partial repair of a log that cannot be read offers the whole one", async () => {
    const table = await newTable(DELTA_SCRIPT);
    truncateSync(logPath(table, 3), 0);
    await expect(table.plan("CALL system.repair_table('t', 'delta-hint-mismatch')")).rejects.toMatchObject({
      offer: { operations: [{ kind: "repair" }] },
    });
  });
});

describe.each([
  ["Iceberg", icebergScript(2)],
  ["Delta", DELTA_SCRIPT],
])("a data file of a %s table", (_, script) => {
  async function withFileAway() {
    const table = await newTable(script);
    const file = path.join(
      table.location,
      table.files().find((name) => /^(?!_delta).*\.parquet$/.test(name)),
    );
    renameSync(file, `${file}.away`);
    return { table, file };
  }

  test("that comes back after the preview is not dropped", async () => {
    const { table, file } = await withFileAway();
    await using plan = await table.plan(REPAIR);
    renameSync(`${file}.away`, file);
    expect(await plan.apply(work)).toMatchObject({ kind: "stale" });
    expect(await ids(table)).toEqual([1, 2, 3, 4]);
  });

  test("that cannot be looked at is not taken for missing", async () => {
    const { table, file } = await withFileAway();
    const denied = new TableError({ code: "io", message: "Permission is denied.", remedy: "" });
    const stat = (location) => (location === file ? Promise.reject(denied) : localStorage.stat(location));
    await expect(tableAt(table.location, { ...localStorage, stat }).plan(REPAIR)).rejects.toBe(denied);
  });

  test("is not dropped over another writer's commit, and the attempt leaves no file", async () => {
    const { table } = await withFileAway();
    let after;
    async function create(location, bytes) {
      if (location.endsWith(".json")) {
        await table.run("ALTER TABLE t SET TBLPROPERTIES ('a' = 'b')");
        after = table.files().filter((file) => !file.endsWith(".avro") || before.includes(file));
      }
      return localStorage.create(location, bytes);
    }
    const before = table.files();
    await using plan = await tableAt(table.location, { ...localStorage, create }).plan(REPAIR);
    expect(await plan.apply(work)).toMatchObject({ kind: "stale" });
    expect(table.files()).toEqual(after);
  });
});

describe("an Iceberg repair", () => {
  test("counts the rows that go, as a most when some may be deleted already", async () => {
    const table = await newTable(icebergScript(2));
    const [first] = await dataFiles(table);
    rmSync(localPath(first.path));
    expect((await table.plan(REPAIR)).preview.summary).toBe("Drop 1 missing data file, with 2 rows.");
    await deletePositions(table, [[first, 0]]);
    expect((await table.plan(REPAIR)).preview.summary).toBe("Drop 1 missing data file, with at most 2 rows.");
  });

  test("refuses when every snapshot needs a manifest that is gone", async () => {
    const table = await newTable(icebergScript(2));
    rmSync(localPath((await table.column("SELECT path FROM t.manifests")).at(-1)));
    await expect(table.plan(REPAIR)).rejects.toThrow(/does not exist\. No earlier snapshot/);
  });

  test("names a tag that stays broken", async () => {
    const table = await newTable(`${icebergScript(2)}; ALTER TABLE t CREATE TAG audit`);
    rmSync(localPath((await dataFiles(table))[0].path));
    expect((await table.plan(REPAIR)).preview.warnings).toContainEqual(
      expect.stringContaining("The ref audit"),
    );
  });

  test("that gives up a version does not hand out its column's id again", async () => {
    const table = await newTable(`${icebergScript(2)}; ALTER TABLE t ADD COLUMN secret INT`);
    const file = await table.metadataFile();
    truncateSync(file, readFileSync(file).length - 40);
    await table.run(`${REPAIR}; ALTER TABLE t ADD COLUMN fresh INT`);
    const { fields } = (await table.metadata()).schemas.at(-1);
    expect(fields.map(({ id, name }) => `${id} ${name}`)).toEqual(["1 id", "2 part", "4 fresh"]);
  });

  test("can keep to one rule, or to one fix", async () => {
    const table = await newTable(icebergScript(2));
    await table.editMetadata((json) => {
      Object.assign(json.properties, { "gc.enable": "false", "commit.retry.num-retrie": "3" });
      json.refs.gone = { "snapshot-id": 5, type: "tag" };
    });
    await table.run("CALL system.repair_table('t', rule => 'ref-invalid')");
    expect(await faultsOf(table)).toEqual(["property-invalid"]);
    const fix = 'Rename "gc.enable" to "gc.enabled"';
    await (await table.service.plan(table.location, { kind: "repair", fix }, work)).apply(work);
    expect((await table.metadata()).properties).toMatchObject({
      "gc.enabled": "false",
      "commit.retry.num-retrie": "3",
    });
    await expect(table.plan("CALL system.repair_table('t', 'ref-invlid')")).rejects.toThrow(
      /no rule ref-invlid/,
    );
  });

  test("gives up a version that still loads only when told to", async () => {
    const table = await newTable(icebergScript(2));
    await table.editMetadata((json) => (json["snapshot-log"][1]["timestamp-ms"] = 1));
    await expect(table.plan(REPAIR)).rejects.toMatchObject({
      message: expect.stringContaining("1 error (log-order-invalid)"),
      offer: { operations: [{ kind: "repair", acceptLoss: true }] },
    });
    await table.run("CALL system.repair_table('t', accept_loss => true)");
    expect([await ids(table), await faultsOf(table)]).toEqual([[1, 2, 3], []]);
  });

  test("mends more rounded ids than a rule shows", async () => {
    const table = await newTable(icebergScript(1));
    await table.editMetadata((json) => {
      for (let index = 0n; index < 1500n; index++) {
        const id = 2n ** 62n + 1n + index * 4096n;
        json.snapshots.unshift({
          ...json.snapshots[0],
          "snapshot-id": id - 1n,
          "manifest-list": `/snap-${id}-1-a.avro`,
        });
      }
    });
    await table.run("CALL system.repair_table('t', 'snapshot-id-rounded')");
    const { snapshots } = await table.metadata();
    expect(snapshots.filter((entry) => !entry["manifest-list"].includes(entry["snapshot-id"]))).toEqual([]);
  });

  test.each([
    [
      "a copy",
      /was moved or copied/,
      (table) => {
        const copy = path.join(temporaryFolder(), "copy");
        cpSync(table.location, copy, { recursive: true });
        return tableAt(copy);
      },
    ],
    [
      "a catalog's table",
      /belongs to a catalog/,
      (table) =>
        cpSync(
          inMetadata(table, "v1.metadata.json"),
          inMetadata(table, "00000-7f0c3a9e-52d1-4b8a-a6e4-91d2c07b5f33.metadata.json"),
        ),
    ],
    [
      "two files of one version",
      /claim one version/,
      (table) => cpSync(inMetadata(table, "v4.metadata.json"), inMetadata(table, "v4.gz.metadata.json")),
    ],
    [
      "a stray version that the hint does not lead to",
      /does not say that it came from it/,
      (table) => cpSync(inMetadata(table, "v2.metadata.json"), inMetadata(table, "v9.metadata.json")),
    ],
  ])("refuses %s", async (_, reason, arrange) => {
    const table = await newTable(icebergScript(2));
    await table.editMetadata((json) => (json["last-column-id"] = 1));
    await expect(((await arrange(table)) ?? table).plan(REPAIR)).rejects.toThrow(reason);
  });
});
