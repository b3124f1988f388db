import type { ChangeCommand } from "../command";
import * as columns from "./columns";
import * as constraints from "./constraints";
import * as data from "./data";
import * as history from "./history";
import * as imports from "./imports";
import * as layout from "./layout";
import * as maintenance from "./maintenance";
import * as properties from "./properties";
import * as table from "./table";
import * as undo from "./undo";

/** Every command that changes a table, by the name that follows `lakescope.` in its id. */
export const CHANGES: Readonly<Record<string, ChangeCommand>> = {
  ...columns,
  ...constraints,
  ...data,
  ...history,
  ...imports,
  ...layout,
  ...maintenance,
  ...properties,
  ...table,
  ...undo,
};
