import { cpSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { TableError } from "../../../../../format/base/errors";
import { folderOperations } from "../../../../../format/iceberg/folder/table-operations";
import { readSnapshotEntries } from "../../../../../format/iceberg/manifests/read";
import { localStorage } from "../../../../../format/storage/local/local";
import { dataFiles, deleteKeys, deletePositions } from "../../../../support/deletes";
import { faultsOf, icebergScript, localPath } from "../../../../support/faults";
import { newTable, tableAt, temporaryFolder, work } from "../../../../support/tables";

const ADOPT = "CALL system.adopt_copy('t')";

function copyOf(table, storage = localStorage) {
  const location = path.join(temporaryFolder(), "it's a copy");
  cpSync(table.location, location, { recursive: true });
  return tableAt(location, storage);
}

async function history(table) {
  const states = [];
  for (const id of await table.snapshotIds())
    states.push([id, await table.column(`SELECT id FROM t VERSION AS OF ${id} ORDER BY id`)]);
  return states;
}

async function withDeletes() {
  const table = await newTable(`${icebergScript(2)}; ALTER TABLE t CREATE TAG audit`);
  const [first] = await dataFiles(table);
  await deletePositions(table, [[first, 0]]);
  await deleteKeys(table, 1, "3", { partition: ["b"] });
  await table.run("INSERT INTO t VALUES (3, 'b')");
  return table;
}

/** Gives the files the names that a catalog gives them. */
function asCatalogs(table) {
  rmSync(path.join(table.location, "metadata/version-hint.text"));
  for (const file of table.files().filter((name) => name.endsWith(".metadata.json"))) {
    const renamed = file.replace(/v(\d)/, "0000$1-7f0c3a9e-52d1-4b8a-a6e4-91d2c07b5f33");
    renameSync(path.join(table.location, file), path.join(table.location, renamed));
  }
  return table;
}

test.each([
  ["v1", () => newTable(icebergScript(1))],
  ["v2 with deletes", withDeletes],
  ["a catalog's", async () => asCatalogs(await withDeletes())],
])("a copy of %s keeps its history, never touches the original, and can be changed", async (_, make) => {
  const original = await make();
  const [expected, { "table-uuid": uuid, refs }] = [await history(original), await original.metadata()];
  const touched = [];
  const spied = Object.entries(localStorage).map(([name, call]) => [
    name,
    (location, ...rest) => (name === "isSameFolder" || touched.push(location), call(location, ...rest)),
  ]);
  const copy = copyOf(original, Object.fromEntries(spied));
  const oldMetadata = copy.files().filter((file) => file.startsWith("metadata/"));
  await expect(copy.plan("INSERT INTO t VALUES (9, 'z')")).rejects.toMatchObject({
    offer: { operations: [{ kind: "adopt-copy" }] },
  });

  await copy.run(ADOPT);
  expect(touched.filter((location) => location.startsWith(original.location))).toEqual([]);
  const adopted = await copy.metadata();
  expect([adopted["table-uuid"] === uuid, adopted.refs]).toEqual([false, refs]);
  for (const file of oldMetadata) {
    const kept = file.replace("metadata", `.lakescope/before-adoption-${adopted["table-uuid"]}`);
    expect(readFileSync(path.join(copy.location, kept))).toEqual(
      readFileSync(path.join(original.location, file)),
    );
  }
  expect(copy.files().filter((file) => oldMetadata.includes(file) && !file.includes("hint"))).toEqual([]);

  rmSync(original.location, { recursive: true });
  expect(await history(copy)).toEqual(expected);
  expect(await faultsOf(copy)).toEqual([]);
  await copy.run("INSERT INTO t VALUES (9, 'z')");
  await expect(copy.plan(ADOPT)).rejects.toThrow(/it is not a copy/);
});

test("snapshots that were not copied whole are left out, with their tags", async () => {
  const original = await withDeletes();
  const copy = copyOf(original);
  const { snapshots, refs } = await copy.metadata();
  const tagged = snapshots.find((entry) => entry["snapshot-id"] === refs.audit["snapshot-id"]);
  rmSync(localPath(tagged["manifest-list"]).replace(original.location, copy.location));
  await using plan = await copy.plan(ADOPT);
  expect(plan.preview.warnings.slice(1)).toEqual([
    expect.stringContaining("1 snapshot cannot be read"),
    "These refs go with them: audit.",
  ]);
  await plan.apply(work);
  expect(await history(copy)).toEqual((await history(original)).toSpliced(2, 1));
  expect(await faultsOf(copy)).toEqual([]);
});

test("a copy that lacks a delete file, shares a file or holds a link is refused", async () => {
  const original = await withDeletes();
  const lacking = copyOf(original);
  rmSync(
    path.join(
      lacking.location,
      lacking.files().find((file) => file.endsWith("-deletes.parquet")),
    ),
  );
  await expect(lacking.plan(ADOPT)).rejects.toThrow(/lacks part of the current snapshot.*deletes\.parquet/);

  const linked = copyOf(original);
  rmSync(path.join(linked.location, "metadata"), { recursive: true });
  symlinkSync(path.join(original.location, "metadata"), path.join(linked.location, "metadata"));
  await expect(linked.plan(ADOPT)).rejects.toThrow(/is a link/);

  await deletePositions(original, [[(await dataFiles(original))[0], 1]], {
    path: "/elsewhere/deletes.parquet",
  });
  await expect(copyOf(original).plan(ADOPT)).rejects.toThrow(/elsewhere.* lies outside/);
});

test("a failure at any write leaves the rows, and adopting again finishes the job", async () => {
  const original = asCatalogs(await newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)"));
  const broken = new TableError({ code: "io", message: "The disk is gone.", remedy: "" });
  for (let failAt = 0, writes = Infinity; failAt < writes; failAt++) {
    writes = 0;
    const failing = ["create", "overwrite", "delete"].map((name) => [
      name,
      (...args) => (writes++ >= failAt ? Promise.reject(broken) : localStorage[name](...args)),
    ]);
    const interrupted = copyOf(original, { ...localStorage, ...Object.fromEntries(failing) });
    await interrupted.run(ADOPT).catch(() => undefined);
    const copy = tableAt(interrupted.location);
    expect(await copy.column("SELECT id FROM t")).toEqual([1]);
    if (writes > failAt) await copy.run(ADOPT);
    await copy.run("INSERT INTO t VALUES (2)");
    expect(await faultsOf(copy), `failing from write ${failAt}`).toEqual([]);
    // One more round, in which nothing fails, ends the loop.
    if (writes > failAt) writes = Infinity;
  }
});

const inMetadata = (table, name) => path.join(table.location, "metadata", name);
const catalogName = (version, digit) =>
  `0000${version}-${digit.repeat(8)}-52d1-4b8a-a6e4-91d2c07b5f33.metadata.json`;

test("a link at any depth is refused", async () => {
  const original = await newTable(icebergScript(2));
  const copy = copyOf(original);
  const folder = path.dirname(copy.files().find((file) => file.endsWith(".parquet")));
  rmSync(path.join(copy.location, folder), { recursive: true });
  symlinkSync(path.join(original.location, folder), path.join(copy.location, folder));
  await expect(copy.plan(ADOPT)).rejects.toThrow(`${folder} is a link`);
});

test.each([
  [
    "another table's metadata",
    /more than one table.*move 00001-a{8}/,
    async (copy) => {
      const other = await newTable("CREATE TABLE t (id INT)");
      cpSync(await other.metadataFile(), inMetadata(asCatalogs(copy), catalogName(1, "a")));
    },
  ],
  [
    "two newest files",
    /v4\.gz\.metadata\.json.* claim to be the newest/,
    (copy) => cpSync(inMetadata(copy, "v3.metadata.json"), inMetadata(copy, "v4.gz.metadata.json")),
  ],
  [
    "a gap after the hint",
    /To adopt v4\.metadata\.json, move version-hint\.text/,
    (copy) => {
      writeFileSync(inMetadata(copy, "version-hint.text"), "2");
      rmSync(inMetadata(copy, "v3.metadata.json"));
    },
  ],
])("a copy with %s is refused, with the file to move", async (_, reason, arrange) => {
  const copy = copyOf(await newTable(icebergScript(2)));
  await arrange(copy);
  const { message, remedy } = await copy.plan(ADOPT).catch((error) => error);
  expect(`${message} ${remedy}`).toMatch(reason);
});

test("two newest files of a catalog are suspect, and refused, only in a copy", async () => {
  const original = await newTable(icebergScript(2));
  const failed = readFileSync(inMetadata(original, "v3.metadata.json"));
  writeFileSync(inMetadata(asCatalogs(original), catalogName(4, "f")), failed);
  const copy = copyOf(original);
  expect([await faultsOf(original), await faultsOf(copy)]).toEqual([[], ["metadata-pointer-suspect"]]);
  await expect(copy.plan(ADOPT)).rejects.toThrow(/claim to be the newest/);
});

test("the adopted file is named, and a hint that is ahead of it is warned of", async () => {
  const copy = copyOf(await newTable(icebergScript(2)));
  rmSync(inMetadata(copy, "v4.metadata.json"));
  await using plan = await copy.plan(ADOPT);
  expect(plan.preview.details[0]).toContain("v3.metadata.json");
  expect(plan.preview.warnings).toContainEqual(
    expect.stringContaining("names version 4, which the copy lacks"),
  );
  expect((await plan.apply(work)).summary).toContain("v3.metadata.json");
});

test("a v3 copy keeps the row ids of every snapshot", async () => {
  const original = await newTable(
    `${icebergScript(3)}; CALL system.rewrite_data_files(table => 't', options => map('rewrite-all', 'true')); INSERT INTO t VALUES (5, 'd')`,
  );
  async function rowIds({ location }) {
    const source = await folderOperations(localStorage, location).load();
    const snapshots = [...source.metadata.snapshots.values()];
    const entries = await Promise.all(
      snapshots.map((each) => readSnapshotEntries(source, each, work.signal)),
    );
    return [
      source.metadata.nextRowId,
      entries.flat().map(({ file }) => [path.basename(file.path), file.firstRowId]),
    ];
  }
  const copy = copyOf(original);
  await copy.run(ADOPT);
  const expected = await rowIds(original);
  expect(expected[1].map(([, id]) => id)).not.toContain(undefined);
  expect([await rowIds(copy), await faultsOf(copy)]).toEqual([expected, []]);
});
