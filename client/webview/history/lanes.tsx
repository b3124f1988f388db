import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { GraphEdge, GraphPage } from "../../../server/protocol";
import { ROW_HEIGHT } from "../grid/geometry";

const LANE_WIDTH = 14;
const SIDE_COLOURS = 4;

export function lanesWidth(laneCount: number): number {
  return (laneCount + 1) * LANE_WIDTH;
}

/** The first lane has a colour of its own. */
export function laneClass(lane: number): string {
  return `lane-${lane === 0 ? 0 : 1 + ((lane - 1) % SIDE_COLOURS)}`;
}

/** One page's lines and dots. Lines that go on to another page are cut at the picture's edge. */
export function Lanes({ page, offset }: { readonly page: GraphPage; readonly offset: number }): JSX.Element {
  return useMemo(() => {
    const x = (lane: number): number => (lane + 1) * LANE_WIDTH;
    const y = (row: number): number => (row - offset + 0.5) * ROW_HEIGHT;
    const line = ({ fromRow, fromLane, toRow, toLane }: GraphEdge): string => {
      const [from, to, turn] = [x(fromLane), x(toLane), y(toRow - 0.5)];
      return `M${from} ${y(fromRow)}V${y(toRow - 1)}C${from} ${turn} ${to} ${turn} ${to} ${y(toRow)}`;
    };
    return (
      <svg width={lanesWidth(page.laneCount)} height={page.rows.length * ROW_HEIGHT}>
        {page.edges.map((edge) => (
          <path class={laneClass(edge.fromLane)} d={line(edge)} />
        ))}
        {page.rows.map(({ lane, isCurrent }, index) => (
          <circle
            class={`${laneClass(lane)} ${isCurrent ? "current" : ""}`}
            cx={x(lane)}
            cy={y(offset + index)}
            r={isCurrent ? 4.5 : 3}
          />
        ))}
      </svg>
    );
  }, [page, offset]);
}
