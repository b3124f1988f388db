import type { JSX } from "preact";
import type { Cell, ResultColumn, ResultSet } from "../../../server/protocol";
import { bytesText, shortInstantText } from "../../../server/protocol/plain-text";
import { fullText } from "./cells";

/** Formats a cell as a byte size if `label` names a size, and otherwise leaves it as it is. */
export function figureText(cell: Cell, label: string): string {
  const isSize = /bytes|^size$/.test(label) && /^\d+$/.test(fullText(cell));
  return isSize ? bytesText(Number(cell)) : fullText(cell);
}

function smallPrint(cell: Cell, column: ResultColumn | undefined): string {
  const timeMs = column?.type === "timestamptz" ? Date.parse(fullText(cell)) : NaN;
  return Number.isNaN(timeMs) ? figureText(cell, column?.name ?? "") : shortInstantText(timeMs);
}

/** Rows for a narrow place: the first cell of each, and the others in small print beneath it. */
export function Listing({ columns, rows }: ResultSet): JSX.Element {
  return (
    <ol class="listing">
      {rows.map(([first = null, ...rest]) => (
        <li>
          <span class="listing-name">{fullText(first)}</span>
          <span class="muted">
            {rest
              .flatMap((cell, index) => (cell === null ? [] : smallPrint(cell, columns[index + 1])))
              .join(" · ")}
          </span>
        </li>
      ))}
    </ol>
  );
}
