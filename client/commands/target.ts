import type { TableSummary } from "../../server/protocol";
import { locateTable, pickTable } from "../prompts/table";
import type { Services, TableArguments } from "./command";

/** The table that a command acts on, as it stands now. */
export async function targetTable(
  { tables, tabs, tree }: Services,
  title: string,
  { table }: TableArguments,
): Promise<TableSummary> {
  if (table !== undefined) return tables.describe(await locateTable(tables, table));
  const { selected } = tree;
  const likely = tabs.activeTable ?? (selected && "table" in selected ? selected.table.location : undefined);
  return tables.describe(await pickTable(await tables.entries(), title, likely));
}
