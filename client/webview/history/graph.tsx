import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useMemo } from "preact/hooks";
import type { GraphRow, GraphEdge, GraphPage } from "../../../server/protocol";
import { shortInstantText } from "../../../server/protocol/plain-text";
import { Icon } from "../shared/controls";
import { ROW_HEIGHT, offsetShowing, rowsInView } from "../grid/geometry";
import { clamp } from "../grid/selection";
import { useViewport } from "../grid/use-viewport";
import { PAGE_COMMITS, pagesOf, type CommitPages } from "./commit-pages";

const FOCUSED_ID = "focused-commit";
const LANE_WIDTH = 14;
const SIDE_COLOURS = 4;

function lanesWidth(laneCount: number): number {
  return (laneCount + 1) * LANE_WIDTH;
}

/** The first lane has a colour of its own. */
function laneClass(lane: number): string {
  return `lane-${lane === 0 ? 0 : 1 + ((lane - 1) % SIDE_COLOURS)}`;
}

/** One page's lines and dots. Lines that go on to another page are cut at the picture's edge. */
function Lanes({ page, offset }: { readonly page: GraphPage; readonly offset: number }): JSX.Element {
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

interface GraphProps {
  readonly pages: CommitPages;
  /** The selected rows: none, one or two. The arrow keys move the last one. */
  readonly picked: readonly number[];
  /** Whether the commits between two selected ones are in the diff, as a run. */
  readonly isRun: boolean;
  /** When this changes, the last selected row scrolls into view. */
  readonly pickCount: number;
  readonly onPick: (row: number | undefined, isSecond: boolean) => void;
}

export function Chips({ commit }: { readonly commit: GraphRow }): JSX.Element {
  return (
    <>
      {commit.refs.map(({ name, type }) => (
        <span class={`chip ${type === "tag" ? "tag" : laneClass(commit.lane)}`} title={`${type} ${name}`}>
          <Icon name={type === "tag" ? "tag" : "git-branch"} />
          {name}
        </span>
      ))}
      {commit.marks.map((mark) => (
        <span class="chip mark" title={`The ${mark} differs from that of the commit before`}>
          <Icon name={mark === "schema" ? "symbol-structure" : "layers"} />
          {mark}
        </span>
      ))}
    </>
  );
}

/** Draws only the commits in view, as the grid does its rows. */
export function Graph({ pages, picked, isRun, pickCount, onPick }: GraphProps): JSX.Element {
  const { total = 0, laneCount = 1 } = pages.latest ?? {};
  const view = useViewport(total, 0);
  const visible = rowsInView(view.top, view.height, total);
  const [first, last] = [visible[0] ?? 0, visible.at(-1) ?? 0];
  const focus = picked.at(-1);
  const idWidth = Math.max(0, ...visible.map((row) => pages.at(row)?.id.length ?? 0));

  useEffect(() => pages.want(first, last), [pages, first, last]);
  // The panes that a pick opens take room from the graph, and must not cover that commit.
  useLayoutEffect(() => {
    if (focus === undefined) return;
    const nearest = offsetShowing(view.top, view.height, focus * ROW_HEIGHT, ROW_HEIGHT);
    // After a long jump, the commits on both sides matter.
    const isFar = Math.abs(nearest - view.top) > view.height;
    view.scrollTo(isFar ? focus * ROW_HEIGHT - Math.round(view.height / 2) : nearest, 0);
  }, [pickCount, view.height]);
  // New commits arrive at the top. Scrolling by as much keeps the same commits in view.
  const known = useRef(total);
  useLayoutEffect(() => {
    if (view.top > 0 && total > known.current)
      view.scrollTo(view.top + (total - known.current) * ROW_HEIGHT, 0);
    known.current = total;
  }, [total]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const [at, page] = [focus ?? first - 1, Math.floor(view.height / ROW_HEIGHT)];
    const targets: Partial<Record<string, number>> = {
      ArrowUp: at - 1,
      ArrowDown: at + 1,
      PageUp: at - page,
      PageDown: at + page,
      Home: 0,
      End: total - 1,
    };
    const target = targets[event.key];
    if (total === 0 || event.altKey || event.ctrlKey || event.metaKey) return;
    if (target === undefined && event.key !== "Escape") return;
    event.preventDefault();
    event.stopPropagation();
    onPick(target === undefined ? undefined : clamp(target, 0, total - 1), event.shiftKey);
  };

  const drawCommit = (row: number): JSX.Element => {
    const commit = pages.at(row);
    const isInRun = isRun && row > Math.min(...picked) && row < Math.max(...picked);
    return (
      <div
        key={row}
        id={row === focus ? FOCUSED_ID : undefined}
        role="option"
        class={`commit ${commit?.isAncestor === false ? "aside" : isInRun ? "in-run" : ""}`}
        aria-selected={picked.includes(row)}
        aria-busy={commit === undefined}
        aria-posinset={row + 1}
        aria-setsize={total}
        style={{
          top: `${row * ROW_HEIGHT - view.top}px`,
          height: `${ROW_HEIGHT}px`,
          paddingLeft: `${lanesWidth(laneCount)}px`,
        }}
        onClick={({ shiftKey, ctrlKey, metaKey }) => onPick(row, shiftKey || ctrlKey || metaKey)}
      >
        {commit !== undefined && (
          <>
            <span class="commit-text" title={commit.description}>
              <Chips commit={commit} />
              <strong>{commit.operation}</strong> <span class="muted">{commit.description}</span>
            </span>
            <span class="commit-engine muted">{commit.engine}</span>
            <span class="commit-time muted">{shortInstantText(commit.timestampMs).replace(" UTC", "")}</span>
            <span class="commit-id muted" style={{ minWidth: `${idWidth}ch` }}>
              {commit.id}
            </span>
          </>
        )}
      </div>
    );
  };

  return (
    <div
      ref={view.scroller}
      class="graph"
      role="listbox"
      tabIndex={0}
      aria-label="Commits"
      aria-multiselectable="true"
      aria-activedescendant={focus === undefined ? undefined : FOCUSED_ID}
      onScroll={view.onScroll}
      onWheel={view.onWheel}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: `${view.contentHeight}px` }}>
        <div class="grid-layer" style={{ height: `${Math.min(view.height, view.contentHeight)}px` }}>
          {visible.map(drawCommit)}
          {pagesOf(first, last).map((number) => {
            const [page, offset] = [pages.page(number), number * PAGE_COMMITS];
            return (
              <div
                key={`lanes ${number}`}
                class="lanes"
                aria-hidden="true"
                style={{ top: `${offset * ROW_HEIGHT - view.top}px` }}
              >
                {page && <Lanes page={page} offset={offset} />}
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}
