import { sumOf } from "../../../base/collections";
import { bytesText, countText, listText } from "../../../base/display";
import type { NewFiles } from "../../../common/commit/new-files";
import { definitionsOf } from "../../../common/import/column-types";
import {
  type Session,
  type StagedPartition,
  fitSource,
  planInSession,
  readSource,
  stageRows,
  writePartition,
} from "../../../engine";
import type { OperationOf } from "../../../model/operation";
import type { Plan, ResultSet } from "../../../model/plan";
import type { SourceRows } from "../../../model/scan";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import type { Intent } from "../../commit/apply";
import {
  adoptDataFile,
  formatWarnings,
  layoutOf,
  soleDataFolder,
  tupleOf,
  writeOptions,
} from "../../commit/data-files";
import { type CommitBase, type Edit, planOf } from "../../commit/plans";
import { type Requirement, requirementsFor, sameLayout } from "../../commit/requirements";
import { headOf, newSnapshotId, previewUpdates, writeSnapshot } from "../../commit/snapshot";
import { applyUpdates } from "../../commit/updates";
import type { ContentFile } from "../../manifests/model";
import { MAIN_BRANCH, metadataFrom } from "../../metadata/metadata";
import { activeFields, partitionText } from "../../metadata/partitioning";
import { type TableSource, recordedPath } from "../../metadata/source";
import { addColumns } from "../schema/schema";

function insertedRows(count: number): ResultSet {
  return { columns: [{ name: "num_inserted_rows", type: "long" }], rows: [[String(count)]] };
}

/** The table as it will be with the columns that the rows bring, and the edit that makes it so. */
function widened(source: TableSource, { added }: SourceRows): { source: TableSource; edit?: Edit } {
  if (added.length === 0) return { source };
  const edit = addColumns(source.metadata, { kind: "add-columns", columns: definitionsOf(added) });
  const document = applyUpdates(source.metadata, recordedPath(source, source.metadataFile), edit.updates);
  return { source: { ...source, metadata: metadataFrom(document) }, edit };
}

async function writeFiles(
  session: Session,
  source: TableSource,
  partitions: readonly StagedPartition[],
  files: NewFiles,
  work: Work,
): Promise<ContentFile[]> {
  const { metadata } = source;
  const sortOrderId = layoutOf(metadata).sortBy.length === 0 ? 0 : metadata.sortOrder.id;
  const rowCount = sumOf(partitions, (partition) => partition.rowCount);
  session.signal = work.signal;
  const added: ContentFile[] = [];
  let done = 0;
  const options = { ...writeOptions(metadata), folder: soleDataFolder(source) };
  for (const staged of partitions) {
    work.report({ message: "Writing data files", fraction: done / rowCount });
    const partition = tupleOf(metadata, staged.values);
    for await (const written of writePartition(session, staged, options)) {
      added.push(await adoptDataFile(source, files, written, { partition, sortOrderId }));
      done += written.rowCount;
    }
  }
  if (done !== rowCount) throw new Error(`${done} rows were written of ${rowCount}`);
  return added;
}

/** Keeps the rows now, so that `random()` and `now()` commit what was previewed. */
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
  const { source, edit: widening } = widened(base.source, rows);
  const { metadata } = source;
  const { fields } = metadata.schema;
  const { sql, extent } = await fitSource(session, rows, fields);
  const partitions = await stageRows(session, sql, fields, layoutOf(metadata), extent);
  const id = newSnapshotId(metadata);
  const rowCount = sumOf(partitions, (partition) => partition.rowCount);
  const result = insertedRows(rowCount);

  const intent: Intent = {
    // Other appends are harmless, unless the rows were worked out from the table. Files written for another schema or
    // spec are not what was previewed.
    requirements: [
      ...sameLayout(before),
      ...requirementsFor(before, widening?.updates ?? []),
      ...(rows.readsTable ? [sameHead] : []),
    ],
    async prepare(files, work) {
      const added = await writeFiles(session, source, partitions, files, work);
      const size = bytesText(sumOf(added, (file) => file.sizeBytes));
      const summary = `Inserted ${countText(rowCount, "row")} in ${countText(added.length, "file")} (${size}), as snapshot ${id}.`;
      return async (current, attemptFiles) => {
        const next = widened(current, rows);
        const change = { operation: "append", branch, added, removed: [] } as const;
        const updates = await writeSnapshot(next.source, id, change, attemptFiles, work.signal);
        return { kind: "ready", updates: [...(next.edit?.updates ?? []), ...updates], summary, result };
      };
    },
  };

  if (rowCount === 0)
    return planOf(base, { updates: [], summary: "The query gives no rows to insert.", result }, intent);
  const names = partitions.map(({ values }) =>
    partitionText(metadata, metadata.spec, tupleOf(metadata, values)),
  );
  const edit = {
    updates: [
      ...(widening?.updates ?? []),
      ...previewUpdates(metadata, id, { operation: "append", "added-records": String(rowCount) }, branch),
    ],
    summary: `Insert ${countText(rowCount, "row")}${branch === undefined ? "" : ` on the branch ${branch}`}.`,
    details:
      activeFields(metadata.spec).length === 0
        ? []
        : [`Into ${countText(names.length, "partition")}: ${listText(names, 5)}.`],
    warnings: [
      ...(widening === undefined ? [] : [`The schema changes too. ${widening.summary}`]),
      ...formatWarnings(metadata),
    ],
    result,
  };
  return planOf(base, edit, intent);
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
