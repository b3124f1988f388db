// INSERT OVERWRITE: of the table, of the rows that a condition chooses, or of the partitions that get new rows.
import { unsupported } from "../../../base/errors";
import { type RowsByChange, withChangedRows } from "../../../common/rows/changed-rows";
import {
  type Replaced,
  isNothingToDo,
  overwritePreview,
  replacedPartitions,
  replacedRows,
  replacedTable,
} from "../../../common/rows/preview";
import { countOf, removedRows } from "../../../common/rows/removed-rows";
import {
  type Session,
  deletedRows,
  ensureNoVariantNulls,
  ensureRowsMatch,
  findRowChanges,
  fitRows,
  planInSession,
  queriedRows,
  replacedCondition,
  stagedRows,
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
import { scanFileMaker } from "../../scan/scan";
import { liveTotals } from "../../views/totals";
import {
  type Branch,
  type StagedRows,
  fileEffect,
  mayAffect,
  planRowCommit,
  readBranch,
  stageDataRows,
} from "./row-plans";
import { ensureColumnsMapped } from "./unmapped-columns";

/** The files that an overwrite removes, and the rows that it writes, including those that it copies. */
interface Replacement extends Replaced, Pick<RowsByChange, "deleted" | "inserted"> {
  readonly dropped: readonly ManifestEntry[];
  readonly mayConflict: NonNullable<ReadSet["mayConflict"]>;
  readonly rows: StagedRows;
}

async function ofFiles(
  session: Session,
  { live, scan }: Branch,
  rows: StagedRows,
  mayConflict: Replacement["mayConflict"],
  describe: (rowCount: number | undefined) => Replaced,
): Promise<Replacement> {
  const dropped = live.data.filter(({ file }) => mayConflict(file));
  const deleted = await removedRows(session, scan, () => dropped.map(scanFileMaker(live.source, live.index)));
  const inserted = stagedRows(session, rows.partitions);
  return { ...describe(countOf(deleted)), dropped, mayConflict, rows, deleted, inserted };
}

function ofTable(session: Session, branch: Branch, rows: StagedRows): Promise<Replacement> {
  return ofFiles(session, branch, rows, () => true, replacedTable);
}

function ofPartitions(session: Session, branch: Branch, rows: StagedRows): Promise<Replacement> {
  const { metadata } = branch.live.source;
  const { spec } = metadata;
  if (activeFields(spec).length === 0 && rows.rowCount > 0) return ofTable(session, branch, rows);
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
  return ofFiles(session, branch, rows, mayConflict, (rowCount) => replacedPartitions(rowCount, names));
}

async function ofMatchingRows(
  session: Session,
  table: Table,
  branch: Branch,
  where: string,
  { sql: newRows, count }: { readonly sql: string; readonly count: number },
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
    deleted: deletedRows(session, branch.scan, changes),
    inserted: queriedRows(session, fields.length, newRows, count),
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
        ? await ofWholeFiles(session, branch, await stageDataRows(session, metadata, sql))
        : await ofMatchingRows(session, table, branch, where, { sql, count });
    const { dropped, mayConflict, rows, deleted, inserted } = replacement;
    const removed = dropped.map(({ file }) => file);
    const preview = overwritePreview(replacement, count, removed, branch.name);
    if (isNothingToDo(preview)) return preview;
    const plan = planRowCommit(base, session, branch, {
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
    const files = fileEffect(metadata, liveTotals(branch.live), rows, dropped);
    return withChangedRows(plan, session, { fields, deleted, inserted, files });
  });
}
