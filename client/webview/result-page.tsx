import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { countText } from "../../server/protocol/plain-text";
import type { ResultScreen } from "../views/messages";
import { ExportButton, Notice } from "./shared/controls";
import { send } from "./shared/extension";
import { fixedRows } from "./grid/rows";
import { Sheet } from "./grid/sheet";

export function ResultPage({ screen }: { readonly screen: ResultScreen }): JSX.Element {
  const rows = useMemo(() => fixedRows(screen), [screen]);
  const count = countText(screen.rows.length, "row");
  // An export runs the query again here, where the same text may mean something else.
  const isSpark = screen.engine === "spark";
  return (
    <main class="page">
      <header class="toolbar">
        <code class="statement" title={screen.statement}>
          {screen.statement}
        </code>
        {!isSpark && <ExportButton onClick={() => send("exportResult", null)} />}
      </header>
      {screen.truncated && (
        <Notice severity="warning">
          These are only the first {count}. Narrow the query to see the rest
          {isSpark ? "" : ", or export them all"}.
        </Notice>
      )}
      <Sheet
        rows={rows}
        resetKey={screen}
        status={isSpark ? `${count}, from Spark` : count}
        whenEmpty="The query gave no rows."
      />
    </main>
  );
}
