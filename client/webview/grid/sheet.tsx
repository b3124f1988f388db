import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { failureOf } from "../../base/failure";
import { countText } from "../../../server/protocol/plain-text";
import { IconButton } from "../shared/controls";
import { call, send } from "../shared/extension";
import { copiedText, fullText, tabSeparated } from "./cells";
import { Grid, type GridProps } from "./grid";
import { cellBefore, type Row, type Rows } from "./rows";
import { HEADER_ROW, boundsOf, single, within, type Position, type Selection } from "./selection";

const MAX_COPIED_ROWS = 10_000;

interface SheetProps extends Pick<GridProps, "rows" | "resetKey" | "sort" | "onSort"> {
  readonly isLoading?: boolean;
  readonly status: string;
  readonly whenEmpty: string;
  readonly onBlame?: (row: Row) => void;
}

/** The grid with its selection, its detail pane and its status line. */
export function Sheet({ isLoading = false, status, whenEmpty, onBlame, ...grid }: SheetProps): JSX.Element {
  const { rows, resetKey } = grid;
  const [chosen, setChosen] = useState(single({ row: 0, column: 0 }));
  const [showsDetail, setShowsDetail] = useState(false);
  const [note, setNote] = useState("");

  const extent = { rows: rows.length, columns: rows.columns.length };
  const selection = { anchor: within(chosen.anchor, extent), focus: within(chosen.focus, extent) };
  const focused = selection.focus.row === HEADER_ROW ? undefined : rows.at(selection.focus.row);
  const select = (next: Selection): void => {
    setChosen(next);
    setNote("");
  };
  useLayoutEffect(() => select(single({ ...chosen.focus, row: Math.min(chosen.focus.row, 0) })), [resetKey]);

  const copy = (withHeaders = false): void => {
    copySelection(rows, selection, withHeaders).then(setNote, (error: unknown) => {
      const { message, remedy } = failureOf(error);
      setNote(`${message} ${remedy}`);
    });
  };
  // Copy in the editor's menus arrives as this event, not as a key.
  useEffect(() => {
    const onCopy = (): void => {
      if (document.activeElement?.role === "grid") copy();
    };
    document.addEventListener("copy", onCopy);
    return () => document.removeEventListener("copy", onCopy);
  });

  return (
    <>
      <div class="sheet" aria-busy={isLoading}>
        <div class="sheet-grid">
          <Grid
            {...grid}
            selection={selection}
            onSelect={select}
            onCopy={copy}
            showsDetail={showsDetail}
            onDetail={setShowsDetail}
          />
          {rows.length === 0 && !isLoading && <p class="empty">{whenEmpty}</p>}
        </div>
        {showsDetail && <Detail rows={rows} at={selection.focus} onClose={() => setShowsDetail(false)} />}
      </div>
      <footer class="status">
        <span role="status">{status}</span>
        <span role="status" class="note">
          {note}
        </span>
        {onBlame !== undefined && (
          <button
            title="Find the commits that wrote the selected row"
            disabled={focused === undefined || isLoading}
            onClick={() => focused && onBlame(focused)}
          >
            Blame Row
          </button>
        )}
        <IconButton icon="copy" label="Copy Selection with Headers" onClick={() => copy(true)} />
        <IconButton
          icon="layout-sidebar-right"
          label="Show the Whole Value (Enter)"
          pressed={showsDetail}
          onClick={() => setShowsDetail(!showsDetail)}
        />
      </footer>
    </>
  );
}

/** Resolves to a note on how it went. */
async function copySelection(rows: Rows, selection: Selection, withHeaders: boolean): Promise<string> {
  const { top, bottom, left, right } = boundsOf(selection);
  if (bottom - top >= MAX_COPIED_ROWS) {
    return `Nothing was copied. Select at most ${countText(MAX_COPIED_ROWS, "row")}.`;
  }
  const body = await rows.read(top, bottom);
  const header = rows.columns.map(({ name }) => name);
  const lines = (withHeaders || body.length === 0 ? [header, ...body] : body).map((row) =>
    row.slice(left, right + 1),
  );
  const [only = null, ...others] = lines.flat();
  const types = rows.columns.slice(left, right + 1).map(({ type }) => type);
  await call("copy", { text: others.length === 0 ? copiedText(only, types[0]) : tabSeparated(lines, types) });
  if (others.length > 0) return `Copied ${countText(body.length, "row")}.`;
  return only === null ? "Copied NULL, as an empty field." : "Copied.";
}

function Detail({ rows, at, onClose }: { rows: Rows; at: Position; onClose: () => void }): JSX.Element {
  const column = rows.columns[at.column];
  const cell = at.row === HEADER_ROW ? undefined : rows.at(at.row)?.[at.column];
  const text = cell === undefined ? "" : fullText(cell, column?.type);
  const copy = (): void => {
    if (cell !== undefined) send("copy", { text: copiedText(cell, column?.type) });
  };
  const before = cellBefore(rows, at.row, at.column);
  return (
    <aside class="detail" aria-label="Value">
      <header>
        <strong>{column?.name}</strong>
        <IconButton icon="copy" label="Copy Value" onClick={copy} />
        <IconButton icon="close" label="Close (Escape)" onClick={onClose} />
      </header>
      <p class="detail-type">{column?.type}</p>
      <pre tabIndex={0}>
        {before !== undefined && (
          <>
            <del>{fullText(before, column?.type)}</del>
            {"\n→\n"}
          </>
        )}
        {cell === null ? <span class="null">{text}</span> : text}
      </pre>
    </aside>
  );
}
