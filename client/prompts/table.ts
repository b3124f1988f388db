import path from "node:path";
import type { TableEntry } from "../../server/protocol";
import { refused } from "../failure";
import type { TableList } from "../tables/list";
import { pick } from "./ask";

/** The location of the table that an argument means: its name in the Tables view, or its path. */
export async function locateTable(tables: TableList, table: string): Promise<string> {
  if (path.isAbsolute(table)) return tables.listed(table)?.location ?? table;
  const entry = (await tables.entries()).find(({ name }) => name === table);
  if (entry !== undefined) return entry.location;
  throw refused("not-found", {
    message: `No table is called ${table}.`,
    remedy: "Give a name from the Tables view, or an absolute path.",
  });
}

/** Asks only when there is a choice. The table at `likely` comes first, so that Enter takes it. */
export async function pickTable(
  entries: readonly TableEntry[],
  title: string,
  likely?: string,
): Promise<string> {
  const [first, second] = entries;
  if (first === undefined) {
    throw refused("not-found", {
      message: "There are no tables in this workspace.",
      remedy: "Run Lakescope: Open Table, or Lakescope: Create Demo Warehouse.",
    });
  }
  if (second === undefined) return first.location;
  const choices = entries
    .toSorted((left, right) => Number(right.location === likely) - Number(left.location === likely))
    .map(({ name, location }) => ({ value: location, label: name, description: location, icon: "table" }));
  return pick({ title, prompt: "Choose a table", choices });
}
