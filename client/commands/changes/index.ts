import type { ChangeCommand } from "../command";
import * as columns from "./columns";
import * as data from "./data";
import * as history from "./history";
import * as layout from "./layout";
import * as maintenance from "./maintenance";
import * as table from "./table";

/** Every command that changes a table, by the name that follows `lakescope.` in its id. */
export const CHANGES: Readonly<Record<string, ChangeCommand>> = {
  ...columns,
  ...data,
  ...history,
  ...layout,
  ...maintenance,
  ...table,
};
