// The files that a rewrite would cut the arranged rows into, with their statistics.
import { present } from "../../base/errors";
import type { ColumnStatistics } from "../../model/file-layout";
import type { ProposedFile, ProposedLayout } from "../../model/layout-proposal";
import { fieldById, isFloating } from "../../model/schema";
import { fieldSql, positionalNames } from "../../sql/duckdb/sql-text";
import type { Session } from "../session/session";
import { loadSimpleRows, scalarFromEngine } from "../session/values";
import { PROBED_ROWS, SMALLEST_ROW_GROUP, nextCut } from "../write/file-cuts";
import type { ArrangedSample } from "./arrange";
import { type Sizer, sizerOf } from "./sizes";

interface Cut {
  /** Its first row in the sample. */
  readonly from: number;
  /** More than 1 where a single row of the sample stands for several files. */
  readonly files: number;
  readonly bytes: number;
}

export type EstimatedFile = ProposedFile & Omit<Cut, "from">;

/** The row in `from + 1 … to` at which the next file starts: where the earliest key changes, near the even share. */
function cutAfter(
  { starts, changes, isSorted, isZOrder }: ArrangedSample,
  from: number,
  to: number,
  fitting: number,
): number {
  const rowsTo = (row: number): number => (starts[row] ?? 0) - (starts[from] ?? 0);
  const left = rowsTo(to);
  const { share, least, most } = nextCut(Math.ceil(left), fitting, isZOrder);
  if (share >= left) return to;
  // The end of a partition counts as a change of the first sort key.
  const ending = isSorted ? 1 : Infinity;
  let best = { row: to, change: Infinity, distance: Infinity };
  for (let row = from + 1; row <= to; row++) {
    const rows = rowsTo(row);
    const change = rows < least || rows > most ? Infinity : row === to ? ending : (changes[row] ?? 0);
    const distance = Math.abs(rows - share);
    if (change < best.change || (change === best.change && distance < best.distance))
      best = { row, change, distance };
    if (rows > most) break;
  }
  return best.row;
}

async function cutsOf(arranged: ArrangedSample, sizeOf: Sizer, targetBytes: number): Promise<Cut[]> {
  const { starts, changes } = arranged;
  const rowsBetween = (from: number, to: number): number => (starts[to] ?? 0) - (starts[from] ?? 0);
  const cuts: Cut[] = [];
  for (let from = 0; from < changes.length;) {
    const next = changes.indexOf(0, from + 1);
    const end = next < 0 ? changes.length : next;
    let probed = from + 1;
    while (probed < end && rowsBetween(from, probed) < PROBED_ROWS) probed++;
    const firstRows = rowsBetween(from, probed);
    let fitting = (firstRows * targetBytes) / (await sizeOf(from, probed, firstRows));
    while (from < end) {
      const to = cutAfter(arranged, from, end, fitting);
      const rows = rowsBetween(from, to);
      const files = to - from > 1 ? 1 : Math.max(1, Math.round(rows / Math.max(SMALLEST_ROW_GROUP, fitting)));
      const bytes = files * (await sizeOf(from, to, rows / files));
      cuts.push({ from, files, bytes });
      fitting = (rows * targetBytes) / bytes;
      from = to;
    }
  }
  return cuts;
}

/** `fieldIds` are the columns whose statistics are wanted. */
export async function estimateFiles(
  session: Session,
  arranged: ArrangedSample,
  { layout, fields, targetBytes, writing }: ProposedLayout,
  fieldIds: readonly number[],
): Promise<EstimatedFile[]> {
  const cuts = await cutsOf(arranged, sizerOf(session, arranged, writing), targetBytes);
  const firstIds = cuts.map(({ from }) => [BigInt(from)]);
  const firsts = await loadSimpleRows(session, ["long"], firstIds);
  const keys = positionalNames(layout.partitionBy.length, "k").map((key) => `first(${key})`);
  const aggregates = fieldIds.flatMap((id) => {
    const sql = present(fieldSql(fields, id), `field ${id}`);
    const { type } = present(fieldById(fields, id), `field ${id}`).field;
    const isNaN = isFloating(type) ? `isnan(${sql})` : "false";
    return [
      `min(${sql}) FILTER (NOT ${isNaN})`,
      `max(${sql}) FILTER (NOT ${isNaN})`,
      `count(*) - count(${sql})`,
      `count(*) FILTER (${isNaN})`,
    ];
  });
  const measured = await session.rows(
    `SELECT ${["count(*)", ...keys, ...aggregates].join(", ")} FROM (SELECT rowid AS id, * FROM ${arranged.table})
     ASOF JOIN (SELECT c0 AS first_id FROM ${firsts}) ON id >= first_id GROUP BY first_id ORDER BY first_id`,
  );
  return cuts.map(({ files, bytes }, index) => {
    const [count, ...values] = present(measured[index], "a file's rows").map(scalarFromEngine);
    const statistics = fieldIds.map((id, column): [number, ColumnStatistics] => {
      const [lower, upper, nulls, nans] = values.slice(keys.length + column * 4);
      const counts = { valueCount: Number(count), nullCount: Number(nulls), nanCount: Number(nans) };
      return [id, { ...counts, lower: lower ?? undefined, upper: upper ?? undefined }];
    });
    return { files, bytes, partition: values.slice(0, keys.length), statistics: new Map(statistics) };
  });
}
