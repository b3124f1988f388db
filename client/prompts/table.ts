import path from "node:path";
import type { ConnectionList } from "../tables/connection-list";
import { notFound, refused } from "../base/failure";
import type { TableList } from "../tables/list";
import { isAddress, isRemote } from "../tables/paths";
import { pick } from "./ask";
import { addressNamed, connectionChoice, pickTableIn } from "./connection";

interface Lists {
  readonly tables: TableList;
  readonly connections: ConnectionList;
}

/** The location of the table that an argument means: its name in the Tables view, its path, or its URL. */
export async function locateTable({ tables, connections }: Lists, table: string): Promise<string> {
  if (path.isAbsolute(table) || isRemote(table)) return tables.listed(table)?.location ?? table;
  const entry = (await tables.entries()).find(({ name }) => name === table);
  const location = entry?.location ?? (await addressNamed(connections, table));
  if (location !== undefined) return location;
  throw notFound(
    `No table is called ${table}.`,
    "Give a name from the Tables view, connection.namespace.table, or an absolute path.",
  );
}

/** Asks only when there is a choice. The table at `likely` comes first, so that Enter takes it. */
export async function pickTable(
  { tables, connections }: Lists,
  title: string,
  likely?: string,
): Promise<string> {
  const entries = await connections.distinct([...(await tables.entries()), ...tables.visited()]);
  const usable = await connections.usable();
  const [first, second] = entries;
  if (usable.length === 0 && first === undefined) {
    throw refused("not-found", {
      message: "There are no tables in this workspace.",
      remedy: "Open a table, or run Lakescope: Add Connection or Lakescope: Create Demo Warehouse.",
      action: { command: "openTable" },
    });
  }
  if (usable.length === 0 && first !== undefined && second === undefined) return first.location;
  const known = entries
    .toSorted((left, right) => Number(right.location === likely) - Number(left.location === likely))
    .map(({ name, location }) => ({
      value: { location, isTable: true },
      label: name,
      description: isAddress(location) ? undefined : location,
      icon: "table",
    }));
  const inside = usable.map((entry) => ({
    ...connectionChoice(entry),
    value: { location: entry.address, isTable: false },
    section: "Look in a connection",
  }));
  const { location, isTable } = await pick({
    title,
    prompt: "Choose a table",
    choices: [...known, ...inside],
  });
  return isTable ? location : pickTableIn(connections, title, location);
}
