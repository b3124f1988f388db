// CREATE TABLE … AS SELECT: the part that both formats share.
import { countText } from "../../base/display";
import { type Session, planInSession, readSource } from "../../engine";
import type { OperationOf } from "../../model/operation";
import type { Plan } from "../../model/plan";
import type { SourceRows } from "../../model/scan";
import type { Field } from "../../model/schema";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import type { Storage } from "../../storage/storage";
import { fieldFromDefinition, withFreshIds } from "../schema/edits";
import type { TableFormat } from "../table-format";
import { columnsText } from "./column-types";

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

type FilledCreation = OperationOf<"create-table"> & {
  readonly source: string;
  /** The table that is being replaced, which the query may read. */
  readonly table?: Table;
};

/** `planWith` plans the new table, once its rows are staged. */
export function planFromRows(
  create: FilledCreation,
  work: Work,
  planWith: (session: Session, rows: SourceRows) => Promise<Plan>,
): Promise<Plan> {
  let lastId = 0;
  const declared = withFreshIds(create.columns.map(fieldFromDefinition), () => ++lastId);
  return planInSession(work, async (session) => {
    work.report({ message: "Reading the rows" });
    const rows = await readSource(session, create.table, declared, {
      source: create.source,
      mergeSchema: declared.length === 0,
    });
    return planWith(session, rows);
  });
}

export function planCreateFilled(
  format: TableFormat,
  storage: Storage,
  location: string,
  create: FilledCreation,
  work: Work,
): Promise<Plan> {
  return planFromRows(create, work, (session, rows) =>
    format.planCreateFilled(storage, location, create, session, rows),
  );
}
