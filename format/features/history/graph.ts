// The commits laid out in lanes, a page at a time, and the table's totals over time.
import { getOrCreate, groupBy, maxOf } from "../../base/collections";
import type { GraphEdge, GraphPage, TrendPoint } from "../../common/diff/types";
import type { GraphNode, History, CommitTotals } from "../../model/history";
import type { PageRequest } from "../../model/outline";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";

/** Further branches share the last lane. */
const MAX_LANES = 12;
const MAX_POINTS = 600;
const MEASURES = ["rows", "files", "deleteFiles", "bytes"] as const;

interface GraphLayout {
  readonly nodes: readonly GraphNode[];
  readonly rowOf: ReadonlyMap<string, number>;
  readonly lanes: readonly number[];
  readonly edges: readonly GraphEdge[];
}

export function layOut(nodes: readonly GraphNode[]): GraphLayout {
  const rowOf = new Map(nodes.map(({ id }, row) => [id, row]));
  const parentRows = nodes.map(({ parentId = "" }) => rowOf.get(parentId) ?? -1);
  const lanes = nodes.map(({ isAncestor }): number => (isAncestor ? 0 : -1));
  const busyUntil = Array.from({ length: MAX_LANES }, (_, lane) => (lane === 0 ? Infinity : -1));
  for (const [row, parentRow] of parentRows.entries()) {
    const free = busyUntil.findIndex((until) => until < row);
    const lane = lanes[row] === -1 ? (free < 0 ? MAX_LANES - 1 : free) : (lanes[row] ?? 0);
    lanes[row] = lane;
    busyUntil[lane] = Math.max(busyUntil[lane] ?? 0, row, parentRow);
    if (parentRow > row && lanes[parentRow] === -1) lanes[parentRow] = lane;
  }
  const edges = parentRows.flatMap((toRow, fromRow) =>
    toRow > fromRow ? [{ fromRow, fromLane: lanes[fromRow] ?? 0, toRow, toLane: lanes[toRow] ?? 0 }] : [],
  );
  return { nodes, rowOf, lanes, edges };
}

const layouts = new WeakMap<Table, { history: History; layout: GraphLayout }>();

async function layoutOf(table: Table): Promise<{ history: History; layout: GraphLayout }> {
  const history = layouts.get(table)?.history ?? (await table.history());
  return getOrCreate(layouts, table, () => ({ history, layout: layOut(history.graph()) }));
}

export async function graphPage(
  table: Table,
  { offset, limit }: PageRequest,
  signal: AbortSignal,
): Promise<GraphPage> {
  const { history, layout } = await layoutOf(table);
  const { nodes, lanes, edges } = layout;
  const end = Math.min(offset + limit, nodes.length);
  const details = await history.details(
    nodes.slice(offset, end).map(({ id }) => id),
    signal,
  );
  const refs = groupBy(table.refs(), ({ versionId }) => versionId);
  const clipped = edges
    .filter(({ fromRow, toRow }) => fromRow < end && toRow >= offset)
    .map(({ fromRow, fromLane, toRow, toLane }) => ({
      fromRow: Math.max(fromRow, offset - 1),
      fromLane,
      // An edge changes lane within the page only if it ends on the page or just below it.
      ...(toRow > end ? { toRow: end + 1, toLane: fromLane } : { toRow, toLane }),
    }));
  return {
    total: nodes.length,
    laneCount: maxOf(lanes, 0) + 1,
    rows: details.map((commit, index) => ({
      ...commit,
      lane: lanes[offset + index] ?? 0,
      refs: (refs.get(commit.id) ?? []).map(({ name, type }) => ({ name, type })),
    })),
    edges: [...new Map(clipped.map((edge) => [Object.values(edge).join(), edge])).values()],
  };
}

/** Keeps both ends, and each bucket's highest and lowest of every measure, so that spikes are not smoothed away. */
export function thinned(totals: readonly CommitTotals[]): CommitTotals[] {
  if (totals.length <= MAX_POINTS) return [...totals];
  const size = Math.ceil(totals.length / Math.floor((MAX_POINTS - 2) / (2 * MEASURES.length)));
  const kept = new Set([totals[0], totals.at(-1)]);
  for (let start = 0; start < totals.length; start += size) {
    const bucket = totals.slice(start, start + size);
    for (const measure of MEASURES)
      for (const sign of [1, -1])
        kept.add(
          bucket.reduce((best, each) =>
            sign * ((each[measure] ?? 0) - (best[measure] ?? 0)) > 0 ? each : best,
          ),
        );
  }
  return totals.filter((each) => kept.has(each));
}

/** Oldest first. */
export async function trendOf(table: Table, work: Work): Promise<TrendPoint[]> {
  const { history, layout } = await layoutOf(table);
  return thinned(await history.totals(work)).map((totals) => ({
    ...totals,
    row: layout.rowOf.get(totals.id) ?? 0,
  }));
}
