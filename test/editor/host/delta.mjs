// The changes that Delta tables take, through their commands' arguments.
import assert from "node:assert/strict";
import path from "node:path";
import * as vscode from "vscode";
import { commit, newTable, rows, run, until, workspace } from "./support.mjs";

const FIRST_ROWS = [
  [1, "Seoul", 3000],
  [2, "Busan", 2000],
];

const contents = (table) => rows(table, "SELECT * FROM t ORDER BY id");
const operations = async (table) => (await rows(table, "DESCRIBE HISTORY t")).map((row) => row[4]).reverse();

async function newDeltaTable(name) {
  const table = path.join(workspace, name);
  const columns = "id INT, city STRING, salary INT";
  await commit("createTable", { location: table, format: "delta", columns, partitionedBy: "city" });
  await commit("insertRows", { table, source: "VALUES (1, 'Seoul', 3000), (2, 'Busan', 2000)" });
  return table;
}

export const delta = {
  async "updates, deletes, overwrites and restores"() {
    const table = await newDeltaTable("rows");
    const assignments = [{ column: "salary", value: "salary + 500" }];
    await commit("updateRows", { table, assignments, where: "city = 'Busan'" });
    await commit("deleteRows", { table, where: "id = 1" });
    assert.deepEqual(await contents(table), [[2, "Busan", 2500]]);
    await commit("overwriteRows", { table, source: "VALUES (9, 'Daegu', 100)" });
    assert.deepEqual(await contents(table), [[9, "Daegu", 100]]);
    await commit("deleteRows", { table, where: "TRUE" });
    assert.deepEqual(await contents(table), []);
    await commit("restore", { table, at: { kind: "version", id: "1" } });
    assert.deepEqual(await contents(table), FIRST_ROWS);
    assert.deepEqual((await operations(table)).slice(2), ["UPDATE", "DELETE", "WRITE", "DELETE", "RESTORE"]);
  },

  async "never takes a blank condition to mean every row"() {
    const table = await newDeltaTable("blank");
    const assignments = [{ column: "salary", value: "0" }];
    for (const where of ["", "  "]) {
      for (const name of ["deleteRows", "updateRows"]) {
        assert.equal((await run(name, { table, assignments, where, confirm: false })).code, "invalid");
      }
    }
    assert.deepEqual(await contents(table), FIRST_ROWS);
  },

  async "adds a constraint, which holds until it is dropped"() {
    const table = await newDeltaTable("constraints");
    const unpaid = { table, source: "VALUES (3, 'Seoul', 0)", confirm: false };
    await commit("addConstraint", { table, name: "paid", condition: "salary > 0" });
    assert.match((await run("insertRows", unpaid)).message, /paid/);
    await commit("dropConstraint", { table, constraint: "paid" });
    await commit("insertRows", unpaid);
  },

  async "returns a refusal's offer, and never takes it up unasked"() {
    const table = await newDeltaTable("offers");
    const kindsOffered = async (name, args) =>
      (await run(name, { table, confirm: false, ...args })).offer.operations.map(({ kind }) => kind);
    assert.deepEqual(await kindsOffered("dropColumn", { column: "id" }), ["set-properties", "drop-columns"]);
    assert.deepEqual(await kindsOffered("setPartitioning", { fields: [] }), ["repartition"]);
    assert.deepEqual(await operations(table), ["CREATE TABLE", "WRITE"]);
  },

  async "refuses what a format lacks, and a format that does not exist"() {
    const tag = await run("createTag", { table: await newDeltaTable("tagless") });
    assert.match(tag.message, /no branches or tags/);
    assert.match((await run("vacuum", { table: await newTable("unvacuumed") })).message, /no VACUUM/);
    const location = path.join(workspace, "unknown");
    assert.equal((await run("createTable", { location, format: "hudi", columns: "id INT" })).code, "invalid");
  },

  async "gives the log's files their language, and no other file"() {
    const table = await newDeltaTable("log");
    const languageOf = async (...names) =>
      (await vscode.workspace.openTextDocument(path.join(table, ...names))).languageId;
    const stem = "1".padStart(20, "0");
    assert.equal(await languageOf("_delta_log", `${stem}.json`), "delta-log");
    assert.equal(await languageOf("_delta_log", `${stem}.crc`), "delta-log");
    await vscode.workspace.fs.writeFile(vscode.Uri.file(path.join(table, "notes.json")), Buffer.from("{}"));
    assert.equal(await languageOf("notes.json"), "json");

    const location = path.join(table, "_delta_log", `${stem}.crc`);
    const { uri } = await run("openDocument", { table, document: { kind: "log", location } });
    const document = await until("the document", () =>
      vscode.workspace.textDocuments.find(
        (open) => String(open.uri) === uri && open.languageId === "delta-log",
      ),
    );
    assert.match(document.getText(), /\n +"numFiles": 2/);
  },
};
