import { copyFileSync, existsSync, readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { newTable, tableAt, temporaryFolder, work } from "../../../../support/tables";

const SCRIPT = "CREATE TABLE t (id INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)";

const call = (source, target, more = "") =>
  `CALL system.rewrite_table_path('t', '${source}', '${target}'${more})`;

test("stages in a hidden folder by default, up to the end version, and leaves the table usable", async () => {
  const table = await newTable(SCRIPT);
  const [files, target] = [table.files(), path.join(temporaryFolder(), "copy")];
  await using plan = await table.plan(call(table.location, target, ", end_version => 'v2.metadata.json'"));
  expect(plan.preview.details[0]).toBe(
    "Writes 2 metadata files, up to v2.metadata.json, the lists of 1 snapshot, 1 manifest and 0 position delete files.",
  );
  expect(table.files()).toEqual(files);
  const [[, list]] = (await plan.apply(work)).result.rows;
  expect(list).toContain(`${table.location}/.lakescope/copy-table-staging-`);
  expect(readFileSync(list, "utf8").trim().split("\n")).toHaveLength(5);
  expect(existsSync(target)).toBe(false);
  await table.run("INSERT INTO t VALUES (3); CALL system.remove_orphan_files('t')");
  expect(await table.column("FROM t ORDER BY id")).toEqual([1, 2, 3]);
});

test("refuses before it writes", async () => {
  const table = await newTable(SCRIPT);
  const [{ location }, staging] = [table, temporaryFolder()];
  const staged = `, staging_location => '${staging}'`;
  for (const [statement, message] of [
    [call(`${location}/data`, "/copy", staged), "not under the source prefix"],
    [call(location.slice(0, -1) + "x", "/copy", staged), "not under the source prefix"],
    [call(location, `file://${location}/`, staged), "are the same"],
    [call(location, "copy", staged), "relative path"],
    [call(location, "/copy", `${staged}, start_version => 'v9.metadata.json'`), "has no v9"],
    [call(location, "/copy", `${staged}, start_version => 'v3.metadata.json'`), "nothing to copy"],
    [call(location, "/copy", `, staging_location => '${location}'`), "not an empty folder"],
  ])
    await expect(table.run(statement)).rejects.toThrow(message);
  expect(readdirSync(staging)).toEqual([]);
});

test("a snapshot takes only a Parquet folder, and lies outside it", async () => {
  const [table, folder] = [await newTable(SCRIPT), temporaryFolder()];
  const [file] = table.files().filter((name) => name.endsWith(".parquet"));
  copyFileSync(path.join(table.location, file), path.join(folder, "a.parquet"));
  const snapshot = (location, source) => tableAt(location).run(`CALL system.snapshot('${source}', 't')`);
  const elsewhere = path.join(temporaryFolder(), "t");
  await expect(snapshot(path.join(folder, "t"), `parquet.\`${folder}\``)).rejects.toThrow("is inside");
  await expect(snapshot(elsewhere, `parquet.\`${table.location}/data\``)).rejects.toThrow(
    "belongs to the table",
  );
  await expect(snapshot(elsewhere, "db.orders")).rejects.toThrow("only of a folder");
  expect([readdirSync(folder), existsSync(elsewhere)]).toEqual([["a.parquet"], false]);
});

test("stages nothing inside a table, or inside the copy", async () => {
  const [table, other, target] = [await newTable(SCRIPT), await newTable(SCRIPT), temporaryFolder()];
  const stage = (folder) => table.run(call(table.location, target, `, staging_location => '${folder}'`));
  await expect(stage(`${other.location}/staged`)).rejects.toThrow("inside the table");
  await expect(stage(`${table.location}/metadata/staged`)).rejects.toThrow("inside the table");
  await expect(stage(target)).rejects.toThrow("part of the copy");
});
