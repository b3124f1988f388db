import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { RowCount } from "../../server/protocol";
import { countText, selectorText } from "../text";
import type { TableScreen } from "../views/messages";
import { Icon, IconButton, Notice } from "./controls";
import { call, remember, send } from "./extension";
import { Sheet } from "./grid/sheet";
import { useAnswer } from "./use-answer";
import { useTableRows } from "./use-table-rows";

export function TablePage({ screen }: { readonly screen: TableScreen }): JSX.Element {
  const { table, at, filter = "" } = screen;
  const { rows, count, failure, isLoading, versionId, subject, sort, sortBy, retry } = useTableRows(screen);
  useEffect(() => remember({ table, at, filter }), [screen]);

  return (
    <main class="page">
      <header class="toolbar">
        <button class="version" title="Choose a version to view" onClick={() => send("pickVersion", null)}>
          <Icon name="history" />
          <span>{selectorText(at, screen.versionNoun)}</span>
          <Icon name="chevron-down" />
        </button>
        <FilterBox filter={filter} isInvalid={filter !== "" && failure?.code === "invalid"} />
        <IconButton icon="play" label="Run SQL" onClick={() => send("runSql", null)} />
      </header>
      {at !== undefined && versionId !== undefined && <PastNotice screen={screen} id={versionId} />}
      {failure !== undefined && (
        <Notice severity="error" actions={<button onClick={retry}>Try Again</button>}>
          {failure.message} {failure.remedy}
        </Notice>
      )}
      <Sheet
        rows={rows}
        subject={subject}
        isLoading={isLoading}
        sort={sort}
        onSort={sortBy}
        status={failure === undefined ? statusText(count) : ""}
        whenEmpty={
          failure !== undefined ? "" : filter === "" ? "There are no rows." : "No rows match the filter."
        }
      />
    </main>
  );
}

function statusText(count: RowCount | undefined): string {
  if (count === undefined) return "Counting…";
  const { rows, filesRead, filesTotal } = count;
  const files =
    filesTotal === undefined
      ? countText(filesRead, "file")
      : `${filesRead.toLocaleString("en-US")} of ${countText(filesTotal, "file")}`;
  return `${countText(rows, "row")} · ${files} read`;
}

function FilterBox({
  filter,
  isInvalid,
}: {
  readonly filter: string;
  readonly isInvalid: boolean;
}): JSX.Element {
  const [draft, setDraft] = useState(filter);
  useEffect(() => setDraft(filter), [filter]);
  const apply = (text: string): void => {
    setDraft(text.trim());
    send("setFilter", { filter: text.trim() });
  };
  return (
    <div class={`filter ${isInvalid ? "invalid" : ""}`}>
      <label for="filter">WHERE</label>
      <input
        id="filter"
        aria-label="Filter"
        aria-invalid={isInvalid}
        placeholder="a SQL condition, then Enter"
        spellcheck={false}
        autocomplete="off"
        value={draft}
        onInput={({ currentTarget }) => setDraft(currentTarget.value)}
        onKeyDown={({ key, isComposing, currentTarget }) => {
          if (key === "Enter" && !isComposing) apply(currentTarget.value);
          else if (key === "Escape") setDraft(filter);
        }}
      />
      {(filter !== "" || draft !== "") && (
        <IconButton icon="close" label="Clear Filter" onClick={() => apply("")} />
      )}
    </div>
  );
}

/** Shown for any version but the current one, however it was chosen. */
function PastNotice({
  screen,
  id,
}: {
  readonly screen: TableScreen;
  readonly id: string;
}): JSX.Element | null {
  const answer = useAnswer((signal) => call("version", { id }, signal), [id, screen.revision]);
  const version = answer?.value;
  if (answer === undefined || version?.isCurrent === true) return null;
  const actions = (
    <>
      {screen.rollBackTitle !== undefined && (
        <button onClick={() => send("rollBack", { id })}>{screen.rollBackTitle}…</button>
      )}
      {screen.canTag && <button onClick={() => send("createTag", { id })}>Tag…</button>}
      <button onClick={() => send("showCurrent", null)}>View Current</button>
    </>
  );
  return (
    <Notice severity="warning" icon="history" actions={actions}>
      <strong>This is not the current version.</strong> {screen.versionNoun} {id}
      {version && `: ${version.operation}, ${version.when}`}
    </Notice>
  );
}
