// The profile that a version's metadata gives. It opens no data file, and does not load DuckDB.
import { countText, listText, numberText } from "../../base/display";
import { isRepeated, leafFields, nameOf, typeText } from "../../model/schema";
import type { TableStatistics } from "../../model/statistics";
import { ColumnTotals } from "./column-totals";
import { countBetween } from "./figures";
import type { Profile } from "./types";

export async function profileFromStatistics({
  state,
  distinctCounts,
  files,
}: TableStatistics): Promise<Profile> {
  const leaves = leafFields(state.fields);
  // Under a list or a map, writers keep no statistics, or count an empty list as a null element.
  const totals = new Map(
    leaves.filter((leaf) => !isRepeated(leaf)).map((leaf) => [leaf, new ColumnTotals(leaf)]),
  );
  let [fileCount, filesWithDeletes, leastRows, mostRows] = [0, 0, 0, 0];
  for await (const file of files) {
    const { rows: stored = Infinity, deleted } = file;
    const leastLive = stored === Infinity ? 0 : Math.max(0, stored - deleted[1]);
    const rows = { stored, leastLive, mostLive: Math.max(0, stored - deleted[0]) };
    fileCount++;
    if (deleted[1] > 0) filesWithDeletes++;
    leastRows += rows.leastLive;
    mostRows += rows.mostLive;
    if (rows.mostLive > 0) for (const column of totals.values()) column.add(rows, file.column(column.leaf));
  }

  const notes: string[] = [];
  if (filesWithDeletes > 0) {
    const share = `${numberText(filesWithDeletes)} of ${countText(fileCount, "file")}`;
    notes.push(`Deletes apply to ${share}, whose statistics still count the deleted rows.`);
  }
  const lacking = leaves.filter((leaf) => totals.get(leaf)?.isComplete !== true).map(nameOf);
  if (lacking.length > 0 && fileCount > 0)
    notes.push(`Statistics are missing or incomplete for ${listText(lacking, 5)}.`);
  return {
    source: "statistics",
    versionId: state.versionId,
    files: fileCount,
    rows: countBetween(leastRows, mostRows),
    columns: leaves.map((leaf) => ({
      name: nameOf(leaf),
      type: typeText(leaf.field.type),
      ...totals.get(leaf)?.figures(distinctCounts.get(leaf.field.id), mostRows),
    })),
    notes,
  };
}
