// INSERT OVERWRITE: of the table, of the rows that a condition chooses, or of the partitions that get new rows.
import { unsupported } from "../../../base/errors";
import {
  type Replaced,
  WHOLE_TABLE,
  isNothingToDo,
  overwritePreview,
  replacedPartitions,
  replacedRows,
} from "../../../common/rows/preview";
import {
  type Session,
  ensureNoVariantNulls,
  ensureRowsMatch,
  findRowChanges,
  fitRows,
  planInSession,
  replacedCondition,
} from "../../../engine";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import { positionalNames, unionOf } from "../../../sql/duckdb/sql-text";
import type { ReadSet } from "../../commit/conflicts";
import { tupleOf } from "../../commit/data-files";
import type { CommitBase } from "../../commit/plans";
import type { ContentFile, ManifestEntry } from "../../manifests/model";
import { lineageFields } from "../../metadata/metadata";
import { activeFields, partitionKey, partitionText } from "../../metadata/partitioning";
import {
  type Branch,
  type StagedRows,
  mayAffect,
  planRowCommit,
  readBranch,
  stageDataRows,
} from "./row-plans";
import { ensureColumnsMapped } from "./unmapped-columns";

/** The files that an overwrite removes, and the rows that it writes, including those that it copies. */
interface Replacement extends Replaced {
  readonly dropped: readonly ManifestEntry[];
  readonly mayConflict: NonNullable<ReadSet["mayConflict"]>;
  readonly rows: StagedRows;
}

function ofTable({ live }: Branch, rows: StagedRows): Replacement {
  return { ...WHOLE_TABLE, dropped: live.data, mayConflict: () => true, rows };
}

function ofPartitions(branch: Branch, rows: StagedRows): Replacement {
  const { metadata } = branch.live.source;
  const { spec } = metadata;
  if (activeFields(spec).length === 0 && rows.rowCount > 0) return ofTable(branch, rows);
  // Iceberg's own library would leave such rows in place, beside those that were to replace them.
  if (branch.live.data.some(({ file }) => file.specId !== spec.id)) {
    throw unsupported(
      "Some files are partitioned in an earlier way, so their rows cannot be replaced a partition at a time.",
      "Compact the table first, or use INSERT INTO t REPLACE WHERE ….",
    );
  }
  const tuples = rows.partitions.map(({ values }) => tupleOf(metadata, values));
  const keys = new Set(tuples.map((tuple) => partitionKey(spec.id, tuple)));
  const mayConflict = ({ specId, partition }: ContentFile): boolean =>
    specId !== spec.id || keys.has(partitionKey(specId, partition));
  const names = tuples.map((tuple) => partitionText(metadata, spec, tuple));
  return {
    ...replacedPartitions(keys.size, names),
    dropped: branch.live.data.filter(({ file }) => mayConflict(file)),
    mayConflict,
    rows,
  };
}

async function ofMatchingRows(
  session: Session,
  table: Table,
  branch: Branch,
  where: string,
  newRows: string,
): Promise<Replacement> {
  const { metadata } = branch.live.source;
  const { fields } = metadata.schema;
  const carried = lineageFields(metadata);
  await ensureRowsMatch(session, fields, newRows, where);
  const subject = { table, scan: branch.scan, carried };
  const changes = await findRowChanges(session, subject, { kind: "delete", where });
  const copied = changes.touched.flatMap(({ file, keptCount }) => (keptCount > 0 ? [file] : []));
  await ensureNoVariantNulls(session, branch.scan, copied, fields);
  await ensureColumnsMapped(branch.live.source, copied, session.signal);
  const columns = [...positionalNames(fields.length), ...carried.map(() => "NULL"), "file", "pos"];
  const all = unionOf([changes.keptSql, `SELECT ${columns.join(", ")} FROM (${newRows})`]);
  return {
    dropped: changes.touched.map(({ file }) => branch.entryOf(file)),
    mayConflict: mayAffect(metadata, changes.reads),
    rows: await stageDataRows(session, metadata, all, [...fields, ...carried]),
    ...replacedRows(changes),
  };
}

export async function planOverwrite(
  base: CommitBase,
  table: Table,
  overwrite: OperationOf<"overwrite">,
  work: Work,
): Promise<Plan> {
  const { metadata } = base.source;
  const { fields } = metadata.schema;
  const sources = activeFields(metadata.spec).filter(({ transform }) => transform.kind === "identity");
  const partitionColumns = fields.filter(({ id }) => sources.some(({ sourceId }) => sourceId === id));
  const where = replacedCondition(overwrite, partitionColumns);
  const branch = await readBranch(base.source, overwrite.branch, work);

  return planInSession(work, async (session) => {
    work.report({ message: "Reading the new rows" });
    const { sql, readsTable } = await fitRows(session, table, fields, overwrite);
    const count = await session.count(`SELECT count(*) FROM (${sql})`);
    const ofWholeFiles = overwrite.dynamic === true ? ofPartitions : ofTable;
    const replacement =
      where === undefined
        ? ofWholeFiles(branch, await stageDataRows(session, metadata, sql))
        : await ofMatchingRows(session, table, branch, where, sql);
    const { dropped, mayConflict, rows } = replacement;
    const removed = dropped.map(({ file }) => file);
    const preview = overwritePreview(replacement, count, removed, branch.name);
    if (isNothingToDo(preview)) return preview;
    return planRowCommit(base, session, branch, {
      ...preview,
      operation: rows.rowCount === 0 ? "delete" : "overwrite",
      snapshotSummary: overwrite.dynamic === true ? { "replace-partitions": "true" } : undefined,
      reads: {
        touched: dropped,
        mayConflict: readsTable ? () => true : mayConflict,
        dependsOnOthers: readsTable,
      },
      rows,
      dropped,
    });
  });
}
