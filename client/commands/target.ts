import type { TableSummary } from "../../server/protocol";
import { locateTable, pickTable } from "../prompts/table";
import type { Services, TableArguments } from "./command";

/** Where the table that a command acts on is. */
export async function targetLocation(
  { tables, tabs, tree }: Services,
  title: string,
  { table }: TableArguments,
): Promise<string> {
  if (table !== undefined) return locateTable(tables, table);
  const { selected } = tree;
  const likely = tabs.activeTable ?? (selected && "table" in selected ? selected.table.location : undefined);
  return pickTable(await tables.entries(), title, likely);
}

/** That table as it stands now. */
export async function targetTable(
  services: Services,
  title: string,
  args: TableArguments,
): Promise<TableSummary> {
  return services.tables.describe(await targetLocation(services, title, args));
}
