// A catalog's table, opened by its folder.
import { randomUUID } from "node:crypto";
import { readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { newTable, tableAt } from "../../../support/tables";

const SCRIPT = "CREATE TABLE t (id INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)";

/** Each of `files` is a catalog's number, how many rows that version has, and whether it is another table's. */
async function folderWith(...files) {
  const { location } = await newTable(SCRIPT);
  const folder = `${location}/metadata`;
  const texts = [1, 2, 3].map((version) => readFileSync(`${folder}/v${version}.metadata.json`, "utf8"));
  for (const name of readdirSync(folder).filter((each) => each.startsWith("v"))) rmSync(`${folder}/${name}`);
  const names = files.map(([number, rows, isOther]) => {
    const name = `${folder}/${String(number).padStart(5, "0")}-${randomUUID()}.metadata.json`;
    writeFileSync(name, isOther ? texts[rows].replace(/(?<="table-uuid": ")\w{8}/, "00000000") : texts[rows]);
    return name;
  });
  return { table: tableAt(location), names };
}

it.each([
  [
    "a failed commit beside the last one",
    "claim one version",
    [
      [0, 0],
      [1, 1],
      [1, 2],
    ],
  ],
  [
    "a table made again",
    "belong to different tables",
    [
      [0, 0, true],
      [1, 1, true],
      [2, 2, true],
      [0, 0],
      [1, 1],
    ],
  ],
  [
    "the same after the old one's clean-up",
    "belong to different tables",
    [
      [7, 2, true],
      [0, 0],
      [1, 1],
    ],
  ],
])("rows are refused with %s", async (_, cause, files) => {
  const { table, names } = await folderWith(...files);
  await expect(table.rows("SELECT count(*) FROM t")).rejects.toThrow(cause);
  expect(await table.snapshotIds()).not.toEqual([]);
  expect(await tableAt(names[1]).column("FROM t")).toHaveLength(files[1][1]);
});

it("a failed commit that others have overtaken, and a gap, leave no doubt", async () => {
  const { table } = await folderWith([0, 0], [1, 1], [1, 2], [5, 2]);
  expect(await table.column("SELECT id FROM t ORDER BY id")).toEqual([1, 2]);
});
