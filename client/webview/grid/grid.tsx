import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Cell, ResultColumn } from "../../../server/protocol";
import { Icon } from "../shared/controls";
import { cellText, isNumeric } from "./cells";
import {
  HEADER_HEIGHT,
  ROW_HEIGHT,
  columnBoxes,
  columnsInView,
  offsetShowing,
  rowsInView,
  type ColumnBox,
} from "./geometry";
import { cellBefore, type Rows } from "./rows";
import { HEADER_ROW, boundsOf, moved, single, type Position, type Selection } from "./selection";
import type { SortKey } from "./sort";
import { useViewport } from "./use-viewport";
import { useWidths } from "./use-widths";

const FOCUSED_ID = "focused-cell";
const RESIZE_STEP = 24;
const GUTTER_PADDING = 20;
const SIGNS = { inserted: "+", deleted: "−", updated: "~" };

export interface GridProps {
  readonly rows: Rows;
  /** When this changes, the grid goes back to the top. */
  readonly resetKey: unknown;
  readonly sort?: readonly SortKey[];
  readonly onSort?: (column: number, keepOthers: boolean) => void;
  readonly selection: Selection;
  readonly onSelect: (selection: Selection) => void;
  readonly onCopy: () => void;
  readonly showsDetail: boolean;
  readonly onDetail: (show: boolean) => void;
}

function drawValue(cell: Cell | undefined, type: string | undefined): JSX.Element | string {
  return cell === null ? <span class="null">NULL</span> : cellText(cell ?? "", type);
}

/** Draws only the cells in view, on a layer that stays put while an empty box of the full size scrolls. */
export function Grid(props: GridProps): JSX.Element {
  const { rows, sort = [], onSort, selection, onSelect } = props;
  const view = useViewport(rows.length);
  const { widths, characterWidth, resize } = useWidths(rows);
  const isDragging = useRef(false);

  const gutterCharacters = Math.max(3, String(rows.length).length) + (rows.changeAt === undefined ? 0 : 2);
  const gutter = Math.ceil(gutterCharacters * characterWidth) + GUTTER_PADDING;
  const allBoxes = columnBoxes(widths, gutter);
  const boxes = columnsInView(allBoxes, view.left, view.width);
  const visible = rowsInView(view.top, view.height, rows.length);
  const extent = { rows: rows.length, columns: widths.length, page: Math.floor(view.height / ROW_HEIGHT) };
  const { anchor, focus } = selection;
  const bounds = boundsOf(selection);

  useLayoutEffect(() => view.scrollTo(0, view.left), [props.resetKey]);
  useEffect(() => rows.want(visible[0] ?? 0, visible.at(-1) ?? 0), [rows, visible[0], visible.length]);

  const reveal = ({ row, column }: Position): void => {
    const { left = gutter, width = 0 } = allBoxes[column] ?? {};
    view.scrollTo(
      row === HEADER_ROW ? view.top : offsetShowing(view.top, view.height, row * ROW_HEIGHT, ROW_HEIGHT),
      offsetShowing(view.left, view.width - gutter, left - gutter, width),
    );
  };

  // The detail pane takes room from the grid, and must not cover the cell that it shows.
  useEffect(() => {
    if (props.showsDetail) reveal(focus);
  }, [view.width]);

  // In a wide table, the first cell that an update changes could be far out of sight.
  const firstChanged = rows.changeAt?.(0)?.changed?.[0];
  useEffect(() => {
    if (firstChanged !== undefined && view.width > 0) reveal({ row: HEADER_ROW, column: firstChanged });
  }, [firstChanged, props.resetKey, view.width > 0]);

  /** Returns whether the key was the grid's. */
  const press = ({ key, shiftKey, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean => {
    const control = ctrlKey || metaKey;
    const inHeader = focus.row === HEADER_ROW;
    const target = moved(focus, key, control, extent);
    if (altKey) return false;
    if (inHeader && shiftKey && (key === "ArrowLeft" || key === "ArrowRight")) {
      resize(focus.column, (widths[focus.column] ?? 0) + (key === "ArrowLeft" ? -RESIZE_STEP : RESIZE_STEP));
    } else if (target !== undefined) {
      onSelect(
        shiftKey && !inHeader
          ? { anchor, focus: { ...target, row: Math.max(0, target.row) } }
          : single(target),
      );
      reveal(target);
    } else if (inHeader && (key === "Enter" || key === " ")) onSort?.(focus.column, shiftKey);
    else if (key === "Enter" || key === "Escape") props.onDetail(key === "Enter");
    else if (control && key === "c") props.onCopy();
    else if (control && key === "a") {
      onSelect({ anchor: { row: rows.length - 1, column: widths.length - 1 }, focus: { row: 0, column: 0 } });
    } else return false;
    return true;
  };

  /** `to` is where a drag would take the selection, and `from` where a click starts it. */
  const pointerHandlers = (to: Position, from = to): JSX.IntrinsicElements["div"] => ({
    onPointerDown({ button, shiftKey }) {
      if (button !== 0) return;
      isDragging.current = true;
      onSelect({ anchor: shiftKey ? anchor : from, focus: to });
    },
    onPointerEnter({ buttons }) {
      isDragging.current &&= buttons === 1;
      if (isDragging.current) onSelect({ anchor, focus: to });
    },
  });

  const idOf = (row: number, column: number): string | undefined =>
    row === focus.row && column === focus.column ? FOCUSED_ID : undefined;
  const gutterStyle = { width: `${gutter}px` };

  const drawRow = (row: number): JSX.Element => {
    const cells = rows.at(row);
    const change = rows.changeAt?.(row)?.change;
    const isSelected = row >= bounds.top && row <= bounds.bottom;
    const top = `${HEADER_HEIGHT + row * ROW_HEIGHT - view.top}px`;
    return (
      <div
        key={row}
        role="row"
        aria-rowindex={row + 2}
        aria-busy={!cells}
        class={change === undefined ? "row" : `row ${change}`}
        style={{ top, height: `${ROW_HEIGHT}px` }}
      >
        <div
          role="rowheader"
          class="gutter"
          style={gutterStyle}
          title={change}
          aria-label={change && `${row + 1}, ${change}`}
          {...pointerHandlers({ row, column: 0 }, { row, column: widths.length - 1 })}
        >
          {row + 1}
          {change && <span class="sign"> {SIGNS[change]}</span>}
        </div>
        {boxes.map(({ index, left, width }) => {
          const cell = cells?.[index];
          const column = rows.columns[index];
          const before = cellBefore(rows, row, index);
          return (
            <div
              key={index}
              id={idOf(row, index)}
              role="gridcell"
              aria-colindex={index + 1}
              aria-selected={isSelected && index >= bounds.left && index <= bounds.right}
              class={`cell ${column && isNumeric(column) ? "numeric" : ""}`}
              style={{ left: `${left}px`, width: `${width}px` }}
              onDblClick={() => props.onDetail(true)}
              {...pointerHandlers({ row, column: index })}
            >
              {before === undefined ? (
                drawValue(cell, column?.type)
              ) : (
                <>
                  <del>{drawValue(before, column?.type)}</del> → <ins>{drawValue(cell, column?.type)}</ins>
                </>
              )}
            </div>
          );
        })}
      </div>
    );
  };

  return (
    <div
      ref={view.scroller}
      class="grid"
      role="grid"
      tabIndex={0}
      aria-label="Rows"
      aria-multiselectable="true"
      aria-readonly="true"
      aria-rowcount={rows.length + 1}
      aria-colcount={widths.length}
      aria-activedescendant={FOCUSED_ID}
      onScroll={view.onScroll}
      onWheel={view.onWheel}
      onPointerUp={() => (isDragging.current = false)}
      onKeyDown={(event) => {
        if (!press(event)) return;
        // The editor would otherwise act on the key as well.
        event.preventDefault();
        event.stopPropagation();
      }}
    >
      <div
        class="grid-content"
        style={{
          width: `${widths.reduce((sum, width) => sum + width, gutter)}px`,
          height: `${HEADER_HEIGHT + view.contentHeight}px`,
        }}
      >
        <div
          class="grid-layer"
          style={{ height: `${HEADER_HEIGHT + Math.min(view.height, view.contentHeight)}px` }}
        >
          <div role="row" aria-rowindex={1} class="row header" style={{ height: `${HEADER_HEIGHT}px` }}>
            <div class="gutter" style={gutterStyle} />
            {boxes.map((box) => {
              const column = rows.columns[box.index];
              const cell = { id: idOf(HEADER_ROW, box.index), box, sort, onSort, onResize: resize };
              return column && <HeaderCell key={box.index} column={column} {...cell} />;
            })}
          </div>
          {visible.map(drawRow)}
        </div>
      </div>
    </div>
  );
}

interface HeaderCellProps {
  readonly id: string | undefined;
  readonly column: ResultColumn;
  readonly box: ColumnBox;
  readonly sort: readonly SortKey[];
  readonly onSort: ((column: number, keepOthers: boolean) => void) | undefined;
  readonly onResize: (column: number, width: number) => void;
}

function HeaderCell({ id, column, box, sort, onSort, onResize }: HeaderCellProps): JSX.Element {
  const rank = sort.findIndex((key) => key.column === box.index);
  const key = sort[rank];
  /** Where the column's left edge is on the screen, while it is being resized. */
  const origin = useRef(0);

  return (
    <div
      id={id}
      role="columnheader"
      aria-colindex={box.index + 1}
      aria-sort={key && (key.descending ? "descending" : "ascending")}
      class={`cell ${isNumeric(column) ? "numeric" : ""} ${onSort ? "sortable" : ""}`}
      style={{ left: `${box.left}px`, width: `${box.width}px` }}
      title={`${column.name}\n${column.type}`}
      onClick={({ shiftKey }) => onSort?.(box.index, shiftKey)}
    >
      <div class="column-name">
        <span>{column.name}</span>
        {key && <Icon name={key.descending ? "arrow-down" : "arrow-up"} />}
        {key && sort.length > 1 && <small>{rank + 1}</small>}
      </div>
      <div class="column-type">{column.type}</div>
      <div
        class="resizer"
        onClick={(event) => event.stopPropagation()}
        onPointerDown={({ currentTarget, pointerId, clientX }) => {
          origin.current = clientX - box.width;
          currentTarget.setPointerCapture(pointerId);
        }}
        onPointerMove={({ currentTarget, pointerId, clientX }) => {
          if (currentTarget.hasPointerCapture(pointerId)) onResize(box.index, clientX - origin.current);
        }}
      />
    </div>
  );
}
