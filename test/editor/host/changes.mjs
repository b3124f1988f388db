// Every change, through its command's arguments, checked against the rows and the metadata on disk.
import assert from "node:assert/strict";
import { commit, metadataOf, newTable, query, rows, run } from "./support.mjs";

async function current(table, list, id, currentId) {
  const metadata = await metadataOf(table);
  return metadata[list].find((item) => item[id] === metadata[currentId]).fields;
}

const columnsOf = (table) => current(table, "schemas", "schema-id", "current-schema-id");
const sortOrderOf = (table) => current(table, "sort-orders", "order-id", "default-sort-order-id");
const transformsOf = async (table) =>
  (await current(table, "partition-specs", "spec-id", "default-spec-id")).map(({ transform }) => transform);

export const changes = {
  async "evolves the schema, nested fields too"() {
    const table = await newTable("schema");
    await commit("addColumn", { table, name: "note", type: "STRING", position: "first" });
    await commit("addColumn", { table, column: "place", name: "zip", type: "INT" });
    await commit("renameColumn", { table, column: ["place", "city"], name: "town" });
    await commit("widenColumn", { table, column: "id", type: "BIGINT" });
    await commit("makeColumnOptional", { table, column: "id" });
    await commit("commentColumn", { table, column: "id", comment: "The key" });
    await commit("moveColumn", { table, column: "place", position: { after: "id" } });
    const names = (await query(table, "SELECT * FROM t")).columns.map(({ name }) => name);
    assert.deepEqual(names, ["note", "id", "place", "ts"]);

    await commit("dropColumn", { table, column: "note" });
    assert.deepEqual((await columnsOf(table))[0], {
      id: 1,
      name: "id",
      required: false,
      type: "long",
      doc: "The key",
    });
    assert.deepEqual(await rows(table, "SELECT id, place FROM t WHERE id = 1"), [
      ["1", { town: "Seoul", zip: null }],
    ]);
  },

  async "evolves the partitioning and the sort order"() {
    const table = await newTable("layout");
    const field = { column: ["id"], transform: "bucket", size: 4, name: "shard" };
    await commit("addPartitionField", { table, field });
    assert.deepEqual(await transformsOf(table), ["month", "bucket[4]"]);
    await commit("replacePartitionField", {
      table,
      partitionField: "ts_month",
      field: { column: ["ts"], transform: "day" },
    });
    await commit("dropPartitionField", { table, partitionField: "shard" });
    assert.deepEqual(await transformsOf(table), ["day"]);
    await commit("setPartitioning", { table, fields: [] });
    assert.deepEqual(await transformsOf(table), []);

    await commit("setSortOrder", {
      table,
      fields: [{ column: ["id"], transform: "identity", descending: true }],
    });
    assert.deepEqual(await sortOrderOf(table), [
      { transform: "identity", "source-id": 1, direction: "desc", "null-order": "nulls-last" },
    ]);
  },

  async "sets and unsets a property, naming the table as the tree does"() {
    const table = await newTable("properties");
    const { name } = (await run("refresh")).tables.find(({ location }) => location === table);
    await commit("setProperty", { table: name, key: "team", value: "sales" });
    assert.equal((await metadataOf(table)).properties.team, "sales");
    await commit("unsetProperty", { table: name, key: "team" });
    assert.equal((await metadataOf(table)).properties?.team, undefined);
  },

  async "tags, branches, and rolls back and forth"() {
    const table = await newTable("history");
    const [first, second] = (
      await rows(table, "SELECT snapshot_id FROM t.snapshots ORDER BY committed_at")
    ).map(([id]) => ({ kind: "version", id }));
    await commit("createTag", { table, name: "early", at: first });
    await commit("createBranch", { table, name: "audit" });
    await commit("rollBack", { table, at: { kind: "ref", name: "early" } });
    assert.deepEqual(await rows(table, "SELECT id FROM t"), [[1]]);
    assert.deepEqual(await rows(table, "SELECT id FROM t VERSION AS OF 'audit' ORDER BY id"), [[1], [2]]);

    await commit("rollBack", { table, at: second });
    await commit("dropTag", { table, ref: "early" });
    await commit("dropBranch", { table, ref: "audit" });
    assert.deepEqual(await rows(table, "SELECT id FROM t ORDER BY id"), [[1], [2]]);
    assert.deepEqual(Object.keys((await metadataOf(table)).refs), ["main"]);
  },

  async "compacts, and then finds nothing to do"() {
    const table = await newTable("compaction");
    const args = { table, options: { "min-input-files": "2" } };
    await commit("compact", args);
    assert.deepEqual(await rows(table, "SELECT record_count FROM t.files"), [["2"]]);
    assert.equal((await run("compact", args)).kind, "unchanged");
  },

  async "refuses an illegal change with its reason, and writes nothing"() {
    const table = await newTable("illegal");
    const before = await metadataOf(table);
    const outcome = await run("widenColumn", { table, column: "id", type: "BOOLEAN", confirm: false });
    assert.deepEqual([outcome.kind, outcome.code], ["failed", "invalid"]);
    assert.match(outcome.message, /boolean/i);
    assert.equal((await run("dropColumn", { table, column: "absent" })).code, "not-found");
    assert.equal((await run("compact", { table: before.file })).code, "read-only");
    assert.deepEqual(await metadataOf(table), before);
  },

  async "reads queries in the dialect that was chosen"() {
    const table = await newTable("dialect");
    const element = async (dialect) => {
      assert.equal((await run("chooseDialect", { dialect })).kind, "chosen");
      return (await query(table, "SELECT array(10, 20)[1]")).rows;
    };
    assert.deepEqual(await element("spark"), [[20]]);
    assert.deepEqual(await element("settings"), [[10]]);
  },

  async "runs a script up to its first failure"() {
    const table = await newTable("script");
    const sql =
      "ALTER TABLE t ADD COLUMN a INT; SELECT max(id), max(a) FROM t; ALTER TABLE t DROP COLUMN absent; SELECT 1";
    const { outcomes } = await run("runSql", { table, sql, confirm: false });
    assert.deepEqual(
      outcomes.map(({ kind }) => kind),
      ["committed", "rows", "failed"],
    );
    assert.deepEqual(outcomes[1].rows, [[2, null]]);
  },
};
