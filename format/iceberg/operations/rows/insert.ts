import { definitionsOf } from "../../../common/import/column-types";
import { filesText, insertPreview, isNothingToDo } from "../../../common/rows/preview";
import { type Session, fitSource, planInSession, readSource } from "../../../engine";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import type { SourceRows } from "../../../model/scan";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import { formatWarnings, soleDataFolder, tupleOf } from "../../commit/data-files";
import { type CommitBase, type Edit, planOf } from "../../commit/plans";
import { type Requirement, requirementsFor, sameLayout } from "../../commit/requirements";
import { headOf, newSnapshotId, previewUpdates, writeSnapshot } from "../../commit/snapshot-producer";
import { documentAfter } from "../../commit/updates";
import { MAIN_BRANCH, metadataFrom } from "../../metadata/metadata";
import { activeFields, partitionText } from "../../metadata/partitioning";
import type { TableSource } from "../../metadata/source";
import { addColumns } from "../schema/schema";
import { stageDataRows, writeDataFiles } from "./row-plans";

/** The table as it will be with the columns that the rows bring, and the edit that makes it so. */
function withNewColumns(source: TableSource, { added }: SourceRows): { source: TableSource; edit?: Edit } {
  if (added.length === 0) return { source };
  const edit = addColumns(source.metadata, { kind: "add-columns", columns: definitionsOf(added) });
  return { source: { ...source, metadata: metadataFrom(documentAfter(source, edit.updates)) }, edit };
}

/** The rows are staged while planning, so that the values of `random()` and `now()` are committed as previewed. */
export async function planAppend(
  base: CommitBase,
  session: Session,
  rows: SourceRows,
  branch?: string,
): Promise<Plan> {
  const before = base.source.metadata;
  const sameHead: Requirement = {
    type: "assert-ref-snapshot-id",
    ref: branch ?? MAIN_BRANCH,
    "snapshot-id": headOf(before, branch)?.id ?? null,
  };
  const { source, edit: schemaEdit } = withNewColumns(base.source, rows);
  const { metadata } = source;
  const { fields } = metadata.schema;
  const { sql, extent } = await fitSource(session, rows, fields);
  const staged = await stageDataRows(session, metadata, sql, fields, extent);
  const partitions = (activeFields(metadata.spec).length === 0 ? [] : staged.partitions).map(({ values }) =>
    partitionText(metadata, metadata.spec, tupleOf(metadata, values)),
  );
  const preview = insertPreview(staged.rowCount, partitions, schemaEdit?.summary, branch);
  if (isNothingToDo(preview)) return preview;

  const { result } = preview;
  const id = newSnapshotId(metadata);
  const snapshotSummary = { operation: "append", "added-records": String(staged.rowCount) };
  const edit = {
    ...preview,
    updates: [...(schemaEdit?.updates ?? []), ...previewUpdates(metadata, id, snapshotSummary, branch)],
    warnings: [...preview.warnings, ...formatWarnings(metadata)],
  };
  return planOf(base, edit, {
    // Another append is no conflict, unless the rows were computed from the table. A new schema or spec is one,
    // because the files would no longer be those that were previewed.
    requirements: [
      ...sameLayout(before),
      ...requirementsFor(before, schemaEdit?.updates ?? []),
      ...(rows.readsTable ? [sameHead] : []),
    ],
    async prepare(files, work) {
      const added = await writeDataFiles(session, source, files, staged, work, soleDataFolder(source));
      const summary = `${preview.done} in ${filesText(added)}, as snapshot ${id}.`;
      return async (current, attemptFiles) => {
        const next = withNewColumns(current, rows);
        const change = { operation: "append", branch, added, removed: [] } as const;
        const updates = await writeSnapshot(next.source, id, change, attemptFiles, work.signal);
        return { kind: "ready", updates: [...(next.edit?.updates ?? []), ...updates], summary, result };
      };
    },
  });
}

export function planInsert(
  base: CommitBase,
  table: Table,
  insert: OperationOf<"insert">,
  work: Work,
): Promise<Plan> {
  return planInSession(work, async (session) => {
    work.report({ message: "Reading the rows to insert" });
    const rows = await readSource(session, table, base.source.metadata.schema.fields, insert);
    return planAppend(base, session, rows, insert.branch);
  });
}
