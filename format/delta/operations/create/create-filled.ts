// A new table whose version 0 holds its first rows.
import { filledText } from "../../../common/import/create-filled";
import { withChangedRows } from "../../../common/rows/changed-rows";
import { EMPTY_TABLE } from "../../../common/rows/figures";
import { type Session, fitSource } from "../../../engine";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import type { SourceRows } from "../../../model/scan";
import type { Storage } from "../../../storage/storage";
import { stage, writeStaged } from "../../commit/data-files";
import { countsResult } from "../../../common/plans";
import { checkedRows } from "../../constraints/checked-rows";
import { metadataFrom } from "../../log/actions";
import { deltaColumns } from "../rows/columns";
import { emptyValueWarnings, writeMetrics, writtenRows } from "../rows/write-rows";
import { firstCommit, planFirstCommit, withNeededMapping } from "./create";

export async function planCreateFilled(
  storage: Storage,
  root: string,
  given: OperationOf<"create-table">,
  session: Session,
  rows: SourceRows,
): Promise<Plan> {
  const { create, warnings } = withNeededMapping(
    { ...given, columns: [...given.columns, ...deltaColumns(rows.added)] },
    rows.added,
  );
  const first = firstCommit(root, create);
  const metadata = metadataFrom(first.metadata, first.protocol);
  const fitted = await fitSource(session, rows, metadata.fields);
  const checked = await checkedRows(session, metadata, fitted.sql, { given: fitted.targets });
  const staged = await stage(session, metadata, checked, "data", [], fitted.extent);
  const { summary, columns } = filledText(first.summary, staged.rowCount, metadata.fields);
  const edit = {
    ...first,
    operation: "CREATE TABLE AS SELECT",
    summary,
    details: [columns, ...(first.details ?? [])],
    warnings: [...warnings, ...emptyValueWarnings(metadata, staged)],
    result: countsResult({ num_inserted_rows: staged.rowCount }),
  };
  const plan = planFirstCommit(storage, root, edit, async (files, work) => {
    const added = await writeStaged(session, { root, metadata, files }, staged, work);
    return { added: added.map(({ action }) => action), metrics: writeMetrics(staged.rowCount, added) };
  });
  return withChangedRows(plan, session, writtenRows(session, metadata, staged, EMPTY_TABLE));
}
