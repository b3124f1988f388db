import type { JSX } from "preact";
import type { RowCount } from "../../server/protocol";
import { countText, numberText } from "../../server/protocol/plain-text";
import { selectorText } from "./shared/selector-text";
import type { TableScreen } from "../views/messages";
import { ExportButton, FailureNotice, Icon, IconButton, Notice } from "./shared/controls";
import { call, runCommand, send } from "./shared/extension";
import { useFilterBox } from "./shared/filter-box";
import { Sheet } from "./grid/sheet";
import { useRequest } from "./shared/use-request";
import { useRows } from "./grid/use-rows";

export function RowsPanel({ screen, isHidden }: { screen: TableScreen; isHidden: boolean }): JSX.Element {
  const { at, filter = "", revision, dialectChoice } = screen;
  const query = { at, filter: filter === "" ? undefined : filter };
  const { count, failure, versionId, isBehind, retry, ...sheet } = useRows({
    source: JSON.stringify(at ?? null),
    filter,
    revision: JSON.stringify([revision, filter && dialectChoice]),
    load: (page, signal) => call("rows", { ...query, ...page }, signal),
    count: (signal, ofPages) => call("count", { ...query, revision: ofPages }, signal),
  });
  const { box, enter } = useFilterBox({
    filter,
    failure,
    onApply: (text) => send("setFilter", { filter: text }),
  });

  return (
    <section role="tabpanel" aria-label="Rows" class="page" inert={isHidden}>
      <header class="toolbar">
        <button class="version" title="Choose a version to view" onClick={() => send("pickVersion", null)}>
          <Icon name="history" />
          <span>{selectorText(at, screen.versionNoun)}</span>
          <Icon name="chevron-down" />
        </button>
        {box}
        <IconButton
          icon="git-commit"
          label="Blame: Find the Commits That Changed Such Rows"
          onClick={() => runCommand({ name: "blameRows", at, where: enter() || undefined })}
        />
        <IconButton
          icon="dashboard"
          label="Explain Which Files Are Read"
          onClick={() => runCommand({ name: "explainFilter", at, filter: enter() })}
        />
        <IconButton icon="play" label="Run SQL" onClick={() => runCommand({ name: "runSql" })} />
        <ExportButton
          onClick={() =>
            runCommand({ name: "exportRows", at, filter: enter() || undefined, sort: sheet.sort })
          }
        />
      </header>
      {at !== undefined && versionId !== undefined && <PastNotice screen={screen} id={versionId} />}
      {failure !== undefined && <FailureNotice failure={failure} onRetry={retry} />}
      <Sheet
        {...sheet}
        onBlame={(row) => runCommand({ name: "blameRows", at, row })}
        status={
          failure === undefined ? `${statusText(count)}${isBehind ? " · Reading newer commits…" : ""}` : ""
        }
        whenEmpty={
          failure !== undefined ? "" : filter === "" ? "There are no rows." : "No rows match the filter."
        }
      />
    </section>
  );
}

function statusText(count: RowCount | undefined): string {
  if (count === undefined) return "Counting…";
  const { rows, filesRead, filesTotal } = count;
  const files =
    filesTotal === undefined
      ? countText(filesRead, "file")
      : `${numberText(filesRead)} of ${countText(filesTotal, "file")}`;
  return `${countText(rows, "row")} · ${files} read`;
}

/** Shown for any version but the current one, however it was chosen. */
function PastNotice({ screen, id }: { screen: TableScreen; id: string }): JSX.Element | null {
  const answer = useRequest((signal) => call("version", { id }, signal), [id], screen.revision);
  const version = answer?.value;
  if (answer === undefined || version?.isCurrent === true) return null;
  const actions = (
    <>
      {screen.rollBackTitle !== undefined && (
        <button onClick={() => send("rollBack", { id })}>{screen.rollBackTitle}…</button>
      )}
      {screen.canTag && (
        <button onClick={() => runCommand({ name: "createTag", at: { kind: "version", id } })}>Tag…</button>
      )}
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
