import { withChangedRows } from "../../../common/rows/changed-rows";
import { filesText, insertPreview, isNothingToDo } from "../../../common/rows/preview";
import { NO_EVOLUTION, evolvedInsert, orSchemaAlone } from "../../../common/rows/schema-evolution";
import { type Session, fitSource, planInSession, readSource, stagedRows } from "../../../engine";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import type { SourceRows } from "../../../model/scan";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import { formatWarnings, soleDataFolder, tupleOf } from "../../commit/data-files";
import { type CommitBase, planOf } from "../../commit/plans";
import { type Requirement, requirementsFor, sameLayout } from "../../commit/requirements";
import { headOf, newSnapshotId, previewUpdates, writeSnapshot } from "../../commit/snapshot-producer";
import { MAIN_BRANCH } from "../../metadata/metadata";
import { activeFields, partitionText } from "../../metadata/partitioning";
import { summaryTotals } from "../../views/totals";
import { evolutionRules, evolved, planEvolution } from "./evolved";
import { fileEffect, stageDataRows, writeDataFiles } from "./row-plans";

/** The rows are staged while planning, so that the values of `random()` and `now()` are committed as previewed. */
export async function planAppend(
  base: CommitBase,
  session: Session,
  rows: SourceRows,
  branch?: string,
  { added: known, widened } = NO_EVOLUTION,
): Promise<Plan> {
  const before = base.source.metadata;
  const sameHead: Requirement = {
    type: "assert-ref-snapshot-id",
    ref: branch ?? MAIN_BRANCH,
    "snapshot-id": headOf(before, branch)?.id ?? null,
  };
  const evolution = {
    added: [...known, ...rows.added.map(({ name, type }) => ({ path: [name], type }))],
    widened,
  };
  const { source, edit: schemaEdit } = await evolved(base.source, evolution, session.signal);
  const { metadata } = source;
  const { fields } = metadata.schema;
  const { sql, extent } = await fitSource(session, rows, fields);
  const staged = await stageDataRows(session, metadata, sql, fields, extent);
  const partitions = (activeFields(metadata.spec).length === 0 ? [] : staged.partitions).map(({ values }) =>
    partitionText(metadata, metadata.spec, tupleOf(metadata, values)),
  );
  const preview = insertPreview(staged.rowCount, partitions, schemaEdit.summary || undefined, branch);
  if (isNothingToDo(preview)) return preview;

  const { result } = preview;
  const id = newSnapshotId(metadata);
  const snapshotSummary = { operation: "append", "added-records": String(staged.rowCount) };
  const edit = {
    ...preview,
    updates: [...schemaEdit.updates, ...previewUpdates(metadata, id, snapshotSummary, branch)],
    warnings: [...preview.warnings, ...(schemaEdit.warnings ?? []), ...formatWarnings(metadata)],
  };
  const plan = planOf(base, edit, {
    // Another append is no conflict, unless the rows were computed from the table. A new schema or spec is one,
    // because the files would no longer be those that were previewed.
    requirements: [
      ...sameLayout(before),
      ...requirementsFor(before, schemaEdit.updates),
      ...(rows.readsTable ? [sameHead] : []),
    ],
    async prepare(files, work) {
      const added = await writeDataFiles(session, source, files, staged, work, soleDataFolder(source));
      const summary = `${preview.done} in ${filesText(added)}, as snapshot ${id}.`;
      return async (current, attemptFiles) => {
        const next = await evolved(current, evolution, work.signal);
        const change = { operation: "append", branch, added, removed: [] } as const;
        const updates = await writeSnapshot(next.source, id, change, attemptFiles, work.signal);
        return { kind: "ready", updates: [...next.edit.updates, ...updates], summary, result };
      };
    },
  });
  return withChangedRows(plan, session, {
    fields,
    inserted: stagedRows(session, staged.partitions),
    files: fileEffect(metadata, summaryTotals(headOf(before, branch)), staged),
  });
}

export async function planInsert(
  base: CommitBase,
  table: Table,
  asked: OperationOf<"insert">,
  work: Work,
): Promise<Plan> {
  const { evolution, statement: insert } =
    asked.schemaEvolution === true
      ? await evolvedInsert(evolutionRules(table, base.source.metadata), asked, work)
      : { evolution: NO_EVOLUTION, statement: asked };
  const { source } = await evolved(base.source, evolution, work.signal);
  const plan = await planInSession(work, async (session) => {
    work.report({ message: "Reading the rows to insert" });
    const rows = await readSource(session, table, source.metadata.schema.fields, insert);
    return planAppend(base, session, rows, insert.branch, evolution);
  });
  return orSchemaAlone(
    plan,
    source === base.source ? undefined : () => planEvolution(base, evolution, work.signal),
  );
}
