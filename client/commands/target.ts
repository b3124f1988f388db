import type { TableSummary } from "../../server/protocol";
import { locateTable, pickTable } from "../prompts/table";
import type { Services, TableArguments } from "./command";

/** Where the table that a command acts on is. */
export async function targetLocation(
  services: Services,
  title: string,
  { table }: TableArguments,
): Promise<string> {
  const { tables, tabs, questions, tree } = services;
  if (table !== undefined) return locateTable(services, table);
  const { selected } = tree;
  if (selected !== undefined && "table" in selected) tables.visit(selected.table);
  const likely =
    tabs.activeTable ??
    questions.activeTable ??
    (selected && "table" in selected ? selected.table.location : undefined);
  return pickTable(services, title, likely);
}

/** The current state of the table that a command acts on. */
export async function targetTable(
  services: Services,
  title: string,
  args: TableArguments,
): Promise<TableSummary> {
  const table = await services.tables.describe(await targetLocation(services, title, args));
  services.tables.visit(table);
  return table;
}
