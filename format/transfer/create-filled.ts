// CREATE TABLE … AS SELECT, as far as the formats do it alike.
import { countText } from "../display";
import { readSource } from "../engine/fitting";
import { planInSession } from "../engine/session";
import type { OperationOf } from "../operation";
import type { Plan, Work } from "../plan";
import { fieldFromDefinition, withFreshIds } from "../schema-edits";
import type { Storage } from "../storage/storage";
import type { TableFormat } from "../table";
import { columnsText } from "./column-types";
import type { Field } from "../schema";

/** How a preview of a new table says what it will hold. */
export function filledText(
  creation: string,
  rowCount: number,
  fields: readonly Field[],
): { summary: string; columns: string } {
  return {
    summary: `${creation.replace(/\.$/, "")}, and insert ${countText(rowCount, "row")}.`,
    columns: `Columns: ${columnsText(fields)}.`,
  };
}

export function planCreateFilled(
  format: TableFormat,
  storage: Storage,
  location: string,
  create: OperationOf<"create-table"> & { readonly source: string },
  work: Work,
): Promise<Plan> {
  let lastId = 0;
  const declared = withFreshIds(create.columns.map(fieldFromDefinition), () => ++lastId);
  return planInSession(work, async (session) => {
    work.report({ message: "Reading the rows" });
    const rows = await readSource(session, undefined, declared, {
      source: create.source,
      mergeSchema: declared.length === 0,
    });
    return format.planCreateFilled(storage, location, create, session, rows);
  });
}
