// A delete that misses its data file by spelling removes no row, and maintenance neither applies it nor hides it.
import { expect, it } from "vitest";
import { ALL, liveEntries, rewriteData, rewriteDeletes } from "../../../../support/compaction";
import { dataFiles, deletePositions } from "../../../../support/deletes";
import { newTable } from "../../../../support/tables";

const MISSPELT = /spells the path of \S+ otherwise than the table does/;
const deleteFiles = async (table) =>
  (await liveEntries(table)).filter(({ file }) => file.content !== "data").map(({ file }) => file.path);

/** Row 1 is deleted, and row 2 was meant to be. */
async function misspelt(version, isReferenced) {
  const table = await newTable("CREATE TABLE t (id INT); INSERT INTO t FROM range(1, 11)");
  const [file] = await dataFiles(table);
  const path = file.path.replace("file://", "");
  await deletePositions(table, [[{ ...file, path }, 1]], isReferenced ? { referencedDataFile: path } : {});
  const [stray] = await deleteFiles(table);
  await deletePositions(table, [[file, 0]]);
  await table.run(`ALTER TABLE t SET TBLPROPERTIES ('format-version' = '${version}')`);
  return { table, stray };
}

it.each([
  [2, false],
  [2, true],
  [3, false],
  [3, true],
])("in v%i, with the path in its entry: %s", async (version, isReferenced) => {
  const { table, stray } = await misspelt(version, isReferenced);
  async function run(statement) {
    await using plan = await table.plan(statement);
    await table.run(statement);
    expect(await table.column("SELECT id FROM t ORDER BY id")).toEqual([2, 3, 4, 5, 6, 7, 8, 9, 10]);
    return plan.preview.warnings;
  }

  await run(rewriteData({ "remove-dangling-deletes": true }));
  expect(await deleteFiles(table)).toContain(stray);
  expect(await run(rewriteDeletes(ALL))).toEqual([expect.stringMatching(MISSPELT)]);
  expect(await deleteFiles(table)).toContain(stray);
  await run(rewriteData({ "remove-dangling-deletes": true }));
  expect(await deleteFiles(table)).toContain(stray);

  expect(await run(rewriteData({ ...ALL, "remove-dangling-deletes": true }))).toEqual([
    expect.stringMatching(MISSPELT),
  ]);
  expect(await deleteFiles(table)).toEqual([]);
});
