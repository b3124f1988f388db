import { sumOf } from "../../collections";
import { bytesText, countText, listText } from "../../display";
import { fitRows } from "../../engine/fitting";
import { type Session, planInSession } from "../../engine/session";
import { type StagedPartition, stageRows } from "../../engine/staging";
import { writePartition } from "../../engine/write";
import type { OperationOf } from "../../operation";
import type { Plan, ResultSet, Work } from "../../plan";
import type { Table } from "../../table";
import type { Intent } from "../commit/apply";
import { adoptDataFile, formatWarnings, layoutOf, tupleOf, writeOptions } from "../commit/data-files";
import { type Requirement, sameLayout } from "../commit/requirements";
import { headOf, newSnapshotId, previewUpdates, writeSnapshot } from "../commit/snapshot";
import type { ContentFile } from "../manifests/model";
import { MAIN_BRANCH } from "../metadata/metadata";
import { activeFields, partitionText } from "../metadata/partitioning";
import { type Base, planOf } from "./plans";

function insertedRows(count: number): ResultSet {
  return { columns: [{ name: "num_inserted_rows", type: "long" }], rows: [[String(count)]] };
}

interface Placement {
  readonly sortOrderId: number;
  readonly branch?: string;
  readonly requirements: readonly Requirement[];
}

function planStaged(
  base: Base,
  session: Session,
  partitions: readonly StagedPartition[],
  { sortOrderId, branch, requirements }: Placement,
): Plan {
  const { source } = base;
  const { metadata } = source;
  const options = writeOptions(metadata);
  const id = newSnapshotId(metadata);
  const rowCount = sumOf(partitions, (partition) => partition.rowCount);
  const result = insertedRows(rowCount);

  const intent: Intent = {
    // Other appends are harmless. Files written for another schema or spec are not what was previewed.
    requirements: [...sameLayout(metadata), ...requirements],
    async prepare(files, work) {
      session.signal = work.signal;
      const added: ContentFile[] = [];
      let done = 0;
      for (const staged of partitions) {
        work.report({ message: "Writing data files", fraction: done / rowCount });
        for await (const written of writePartition(session, staged, options)) {
          added.push(
            await adoptDataFile(source, files, written, {
              partition: tupleOf(metadata, staged.values),
              sortOrderId,
            }),
          );
          done += written.rowCount;
        }
      }
      if (done !== rowCount) throw new Error(`${done} rows were written of ${rowCount}`);
      const size = bytesText(sumOf(added, (file) => file.sizeBytes));
      const summary = `Inserted ${countText(rowCount, "row")} in ${countText(added.length, "file")} (${size}), as snapshot ${id}.`;
      return async (current, attemptFiles) => {
        const updates = await writeSnapshot(
          current,
          id,
          { operation: "append", branch, added, removed: [] },
          attemptFiles,
          work.signal,
        );
        return { kind: "ready", updates, summary, result };
      };
    },
  };

  if (rowCount === 0)
    return planOf(base, { updates: [], summary: "The query gives no rows to insert.", result }, intent);
  const names = partitions.map(({ values }) =>
    partitionText(metadata, metadata.spec, tupleOf(metadata, values)),
  );
  const edit = {
    updates: previewUpdates(metadata, id, { operation: "append", "added-records": String(rowCount) }, branch),
    summary: `Insert ${countText(rowCount, "row")}${branch === undefined ? "" : ` on the branch ${branch}`}.`,
    details:
      activeFields(metadata.spec).length === 0
        ? []
        : [`Into ${countText(names.length, "partition")}: ${listText(names, 5)}.`],
    warnings: formatWarnings(metadata),
    result,
  };
  return planOf(base, edit, intent);
}

/** Runs the source now and keeps its rows, so that `random()` and `now()` commit what was previewed. */
export function planInsert(
  base: Base,
  table: Table,
  insert: OperationOf<"insert">,
  work: Work,
): Promise<Plan> {
  const { metadata } = base.source;
  const layout = layoutOf(metadata);
  const { branch } = insert;
  const sameHead: Requirement = {
    type: "assert-ref-snapshot-id",
    ref: branch ?? MAIN_BRANCH,
    "snapshot-id": headOf(metadata, branch)?.id ?? null,
  };
  return planInSession(work, async (session) => {
    work.report({ message: "Reading the rows to insert" });
    const rows = await fitRows(session, table, metadata.schema.fields, insert);
    const partitions = await stageRows(session, rows.sql, metadata.schema.fields, layout);
    return planStaged(base, session, partitions, {
      sortOrderId: layout.sortBy.length === 0 ? 0 : metadata.sortOrder.id,
      branch,
      // Rows worked out from the table are right only for the table as it was read.
      requirements: rows.readsTable ? [sameHead] : [],
    });
  });
}
