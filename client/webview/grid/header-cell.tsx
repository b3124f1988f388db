import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { ResultColumn } from "../../../server/protocol";
import { Icon } from "../shared/controls";
import { isNumeric } from "./cells";
import type { ColumnBox } from "./geometry";
import type { SortKey } from "./sort";

interface HeaderCellProps {
  readonly id: string | undefined;
  readonly column: ResultColumn;
  readonly box: ColumnBox;
  readonly sort: readonly SortKey[];
  readonly onSort: ((column: number, keepOthers: boolean) => void) | undefined;
  readonly onResize: (column: number, width: number) => void;
}

export function HeaderCell({ id, column, box, sort, onSort, onResize }: HeaderCellProps): JSX.Element {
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
