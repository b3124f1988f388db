// INSERT OVERWRITE: of the table, of the rows that a condition chooses, or of the partitions that get new rows.
import { sumOf } from "../../../base/collections";
import { bytesText, countText, listText } from "../../../base/display";
import { unsupported } from "../../../base/errors";
import { sampleLines } from "../../../common/rows/preview";
import {
  type Session,
  ensureVariantsSurvive,
  ensureWithin,
  findRowChanges,
  fitRows,
  planInSession,
  replacedCondition,
  unionOf,
} from "../../../engine";
import type { OperationOf } from "../../../model/operation";
import { type Plan, unchangedPlan } from "../../../model/plan";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import { positionalNames } from "../../../sql/duckdb/sql-text";
import type { ReadSet } from "../../commit/conflicts";
import { tupleOf } from "../../commit/data-files";
import type { CommitBase } from "../../commit/plans";
import type { ContentFile, ManifestEntry } from "../../manifests/model";
import { lineageFields } from "../../metadata/lineage";
import { activeFields, partitionKey, partitionText } from "../../metadata/partitioning";
import { type Branch, type StagedRows, covering, planRowCommit, readBranch, stageFor } from "./row-plans";
import { ensureColumnsMapped } from "./unmapped-columns";

/** What an overwrite takes out, and all that it writes. */
interface Replacement {
  /** A noun phrase: `every row of the table`. */
  readonly what: string;
  readonly dropped: readonly ManifestEntry[];
  readonly covers: NonNullable<ReadSet["covers"]>;
  readonly rows: StagedRows;
  readonly details?: readonly string[];
}

function ofTable({ live }: Branch, rows: StagedRows): Replacement {
  return { what: "every row of the table", dropped: live.data, covers: () => true, rows };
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
  const covers = ({ specId, partition }: ContentFile): boolean =>
    specId !== spec.id || keys.has(partitionKey(specId, partition));
  const names = tuples.map((tuple) => partitionText(metadata, spec, tuple));
  return {
    what: countText(keys.size, "partition"),
    dropped: branch.live.data.filter(({ file }) => covers(file)),
    covers,
    rows,
    details: [`Replaces ${listText(names, 5)}. The other partitions stay.`],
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
  await ensureWithin(session, fields, newRows, where);
  const changes = await findRowChanges(
    session,
    { table, scan: branch.scan, carried },
    { kind: "delete", where },
  );
  const copied = changes.touched.flatMap(({ file, keptCount }) => (keptCount > 0 ? [file] : []));
  await ensureVariantsSurvive(session, branch.scan, copied, fields);
  await ensureColumnsMapped(branch.live.source, copied, session.signal);
  const columns = [...positionalNames(fields.length), ...carried.map(() => "NULL"), "file", "pos"];
  const all = unionOf([changes.keptSql, `SELECT ${columns.join(", ")} FROM (${newRows})`]);
  return {
    what: countText(changes.deleted, "row"),
    dropped: changes.touched.map(({ file }) => branch.entryOf(file)),
    covers: covering(metadata, changes.reads),
    rows: await stageFor(session, metadata, all, [...fields, ...carried]),
    details: await sampleLines(session, fields, changes),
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
  const where = replacedCondition(
    overwrite,
    fields.filter(({ id }) => sources.some(({ sourceId }) => sourceId === id)),
  );
  const branch = await readBranch(base.source, overwrite.branch, work);

  return planInSession(work, async (session) => {
    work.report({ message: "Reading the new rows" });
    const { sql, readsTable } = await fitRows(session, table, fields, overwrite);
    const count = await session.count(`SELECT count(*) FROM (${sql})`);
    const result = { columns: [{ name: "num_inserted_rows", type: "long" }], rows: [[String(count)]] };
    const {
      what,
      dropped,
      covers,
      rows,
      details = [],
    } = where === undefined
      ? (overwrite.dynamic === true ? ofPartitions : ofTable)(branch, await stageFor(session, metadata, sql))
      : await ofMatchingRows(session, table, branch, where, sql);
    if (count + dropped.length === 0)
      return unchangedPlan("There are no rows to write, and none to replace.", result);

    const size = bytesText(sumOf(dropped, ({ file }) => file.sizeBytes));
    const change = `${what} with ${countText(count, "row")}`;
    return planRowCommit(base, session, branch, {
      operation: rows.rowCount === 0 ? "delete" : "overwrite",
      snapshotSummary: overwrite.dynamic === true ? { "replace-partitions": "true" } : undefined,
      summary: `Replace ${change}`,
      done: `Replaced ${change}`,
      details: [
        ...details,
        `Removes ${countText(dropped.length, "file")} (${size}), which earlier snapshots keep.`,
      ],
      warnings: [],
      result,
      reads: { touched: dropped, covers: readsTable ? () => true : covers, dependsOnOthers: readsTable },
      rows,
      dropped,
    });
  });
}
