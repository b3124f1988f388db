import { describe, expect, it } from "vitest";
import { icebergLinter } from "../../../../../format/iceberg/rules/linter";
import { lintMetadata } from "../../../../../format/iceberg/rules";
import { printJson } from "../../../../../format/base/json";
import { localStorage } from "../../../../../format/storage/local/local";
import { newTable, work } from "../../../../support/tables";
import { COMPACT, lineage, upgradeTo, versioned } from "../../../../support/v3";

const filled = (version) =>
  newTable(`CREATE TABLE t (id INT, p INT) ${versioned(version)} PARTITIONED BY (p);
    INSERT INTO t VALUES (1, 1), (2, 2); INSERT INTO t VALUES (3, 1)`);

async function problems(table) {
  const findings = [
    ...lintMetadata(printJson(await table.metadata())),
    ...(await icebergLinter.checkTable(localStorage, table.location, "rows", work)),
  ];
  return findings.filter(({ severity }) => severity !== "info").map(({ message }) => message);
}

describe("upgrading", () => {
  it.each([
    [1, 2],
    [2, 3],
    [1, 3],
  ])("from v%i to v%i leaves a sound table that takes writes", async (from, to) => {
    const table = await filled(from);
    await table.run(upgradeTo(to));
    const document = await table.metadata();
    expect(document).toMatchObject({ "format-version": to, "last-sequence-number": from === 1 ? 0 : 2 });
    expect(document["next-row-id"]).toBe(to === 3 ? 0 : undefined);
    expect([document.schema, document["partition-spec"], document.properties["format-version"]]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    await table.run(`INSERT INTO t VALUES (4, 2); ${COMPACT}`);
    expect(await table.column("SELECT id FROM t ORDER BY id")).toEqual([1, 2, 3, 4]);
    expect(await problems(table)).toEqual([]);
  });

  it("supplies what early v1 files leave out", async () => {
    const table = await newTable(`CREATE TABLE t (id INT) ${versioned(1)} PARTITIONED BY (id)`);
    await table.editMetadata((json) => {
      for (const key of ["table-uuid", "schemas", "current-schema-id", "sort-orders", "last-partition-id"])
        json[key] = undefined;
      delete json["partition-specs"][0].fields[0]["field-id"];
    });
    await table.run(upgradeTo(3));
    const document = await table.metadata();
    expect(document["current-snapshot-id"]).toBeNull();
    expect(document["partition-specs"][0].fields[0]["field-id"]).toBe(1000);
    expect(await problems(table)).toEqual([]);
  });

  it("gives old rows their ids with the next snapshot, and none before", async () => {
    const table = await filled(2);
    await table.run(upgradeTo(3));
    const [, old] = await table.snapshotIds();
    await table.run("INSERT INTO t VALUES (4, 2)");
    expect(await lineage(table)).toEqual([
      [1, 2, 1],
      [2, 3, 1],
      [3, 1, 2],
      [4, 0, 3],
    ]);
    expect(await lineage(table, { kind: "version", id: old })).toEqual(
      [1, 2, 3].map((id) => [id, null, null]),
    );
  });

  it("gives distinct ids when the first snapshot removes files", async () => {
    const table = await filled(2);
    await table.run(`${upgradeTo(3)}; ${COMPACT.replace("options", "where => 'p = 1', options")}`);
    await table.run("INSERT INTO t VALUES (4, 2)");
    expect((await lineage(table)).map(([, rowId]) => rowId).sort()).toEqual([0, 1, 2, 3]);
  });

  it("does not let a compaction take away ids that were given since it was planned", async () => {
    const table = await filled(2);
    await table.run(upgradeTo(3));
    await using compaction = await table.plan(COMPACT);
    await table.run("INSERT INTO t VALUES (4, 2)");
    expect(await compaction.apply(work)).toMatchObject({
      kind: "stale",
      reason: expect.stringContaining("gave row ids"),
    });
  });

  it.each(["INSERT INTO t VALUES (9, 9)", COMPACT, "ALTER TABLE t ADD COLUMN n INT"])(
    "makes an earlier plan stale: %s",
    async (statement) => {
      const table = await filled(2);
      await using plan = await table.plan(statement);
      await table.run(upgradeTo(3));
      const files = table.files();
      expect(await plan.apply(work)).toEqual({ kind: "stale", reason: "The table is now Iceberg v3." });
      expect(table.files()).toEqual(files);
    },
  );

  it("warns first, sets other properties too, and never goes back", async () => {
    const table = await filled(2);
    const statement = "ALTER TABLE t SET TBLPROPERTIES ('team' = 'a', 'format-version' = '3')";
    await using plan = await table.plan(statement);
    expect(plan.preview.warnings.join(" ")).toMatch(/PyIceberg 0.12 cannot write.*cannot be undone/);
    await plan.apply(work);
    expect((await table.metadata()).properties.team).toBe("a");
    expect((await table.run(statement)).kind).toBe("unchanged");
    await expect(table.run(upgradeTo(2))).rejects.toThrow("cannot be lowered");
    await expect(table.run(upgradeTo(4))).rejects.toThrow("versions 1 to 3, not 4");
  });
});
