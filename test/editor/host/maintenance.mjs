// Maintenance, through its commands' arguments.
import assert from "node:assert/strict";
import { existsSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { cli, commit, rows, run, until, workspace } from "./support.mjs";

async function smallFiles(format) {
  const table = path.join(workspace, `small-${format}`);
  const inserts = [5, 3, 1, 4, 2].map((id) => `INSERT INTO t VALUES (${id}, ${-id})`);
  await cli.sql(table, [`CREATE TABLE t (id INT, n INT) USING ${format}`, ...inserts].join(";"));
  return table;
}

function oldOrphan(table) {
  const file = path.join(table, "stray.parquet");
  writeFileSync(file, "stray");
  utimesSync(file, 86_400, 86_400);
  return file;
}

/** The command must wait for a decision, though it is told not to ask. */
async function applyList(name, args) {
  const outcome = run(name, { ...args, confirm: false });
  await until(`the list of ${name}`, async () => (await run("applyChange")).kind === "decided");
  assert.equal((await outcome).kind, "committed");
}

async function assertPlans(table, names) {
  for (const name of names) {
    const outcome = await run(name, { table, dryRun: true });
    assert.equal(outcome.kind, "planned", JSON.stringify(outcome));
  }
}

export const maintenance = {
  async "fixes a finding, sorts, expires and removes orphans"() {
    const table = await smallFiles("iceberg");
    const { findings } = await run("showHealth", { table });
    assert.deepEqual(findings[0].rule, "small-files");
    await commit("fixFinding", { table, rule: "small-files" });
    assert.deepEqual((await run("showHealth", { table })).findings, []);
    assert.equal((await run("fixFinding", { table, rule: "small-files" })).code, "not-found");
    await run("removeTable", { table });

    await commit("sortFiles", { table, fields: [{ column: ["n"], transform: "identity" }] });
    assert.deepEqual((await rows(table, "SELECT id FROM t")).flat(), [5, 4, 3, 2, 1]);
    await commit("expireSnapshots", { table, olderThan: new Date().toISOString(), retainLast: 2 });
    assert.equal((await rows(table, "SELECT * FROM t.snapshots")).length, 2);
    await assertPlans(table, ["rewriteDeletes", "rewriteManifests"]);

    const orphan = oldOrphan(table);
    await applyList("removeOrphanFiles", { table, quarantine: false });
    assert.ok(!existsSync(orphan));
    assert.equal((await run("showProfile", { table })).kind, "shown");
    assert.equal((await run("showStorage", { table })).kind, "shown");
  },

  async "z-orders, checkpoints and vacuums into the quarantine"() {
    const table = await smallFiles("delta");
    await commit("zOrderFiles", { table, columns: ["id", "n"] });
    await commit("writeCheckpoint", { table });
    await commit("generateSymlinkManifests", { table });
    assert.ok(existsSync(path.join(table, "_symlink_format_manifest", "manifest")));
    await assertPlans(table, ["purgeDeletionVectors", "cleanLog"]);

    const orphan = oldOrphan(table);
    await applyList("vacuum", { table, quarantine: true });
    assert.ok(!existsSync(orphan));
    await assertPlans(table, ["purgeQuarantine", "maintainTable"]);
    await applyList("restoreQuarantine", { table });
    assert.ok(existsSync(orphan));
  },
};
