// DELETE, UPDATE, MERGE and the undo statements, as both formats plan them: find the rows, stage them, and preview.
import { sumOf } from "../../base/collections";
import {
  type NewRows,
  type RowChanges,
  type RowCommand,
  type RowChangeTarget,
  type Session,
  deleteEveryRow,
  planInSession,
  rowsOfChanges,
} from "../../engine";
import { type Plan, withBytesRead } from "../../model/plan";
import type { Work } from "../../model/work";
import { type RowsByChange, withChangedRows } from "./changed-rows";
import type { FileEffect } from "./figures";
import type { ModeFacts } from "./modes";
import { type RowPreview, noMatchPlan, rowChangePreview } from "./preview";
import { type FoundChanges, findChanges } from "./undo";

/** What a format supplies. */
export interface RowChanger extends ModeFacts, Pick<RowsByChange, "emptyIsNull"> {
  readonly subject: RowChangeTarget;
  /** Whether the commit records the values of deleted rows, as a change data feed does. */
  readonly recordsDeletedRows?: boolean;
  /** Enforces the table's constraints on one clause's rows, and fills in its generated columns. */
  checkRows?(session: Session, rows: NewRows): Promise<NewRows>;
  /** Stages the rows to write. `planCommit` plans their commit. */
  stage(
    session: Session,
    changes: RowChanges,
  ): Promise<{ files: FileEffect; planCommit: (preview: RowPreview) => Plan }>;
}

export function planChangeOfRows(statement: RowCommand, work: Work, format: RowChanger): Promise<Plan> {
  return planInSession(work, async (session) => {
    work.report({ message: "Finding the rows" });
    const { subject, emptyIsNull, recordsDeletedRows = false } = format;
    const isTruncation = statement.kind === "delete" && statement.where === undefined && !recordsDeletedRows;
    const { shown, ...found }: FoundChanges = await (isTruncation
      ? deleteEveryRow(session, subject)
      : findChanges(session, subject, statement, work));
    const written: NewRows[] = [];
    for (const rows of found.written) written.push((await format.checkRows?.(session, rows)) ?? rows);
    const changes = { ...found, written };
    if (changes.touched.length + changes.inserted === 0) return noMatchPlan(statement, changes);
    const { files, planCommit } = await format.stage(session, changes);
    const plan = planCommit(rowChangePreview(statement, changes, format));
    const rows = {
      ...(shown ?? rowsOfChanges(session, subject.scan, changes)),
      fields: subject.scan.fields,
      emptyIsNull,
      files,
    };
    return withChangedRows(withBytesRead(plan, sumOf(changes.searched, format.sizeOf)), session, rows);
  });
}
