import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Blame, BlamedCommit } from "../../../server/protocol";
import { countText, numberText, pairingText, shortInstantText } from "../../../server/protocol/plain-text";
import { selectorText } from "../shared/selector-text";
import type { QuestionScreen } from "../../views/messages";
import { Icon, IconButton, Warnings } from "../shared/controls";
import { call, runCommand } from "../shared/extension";
import { FilterBox } from "../shared/filter-box";
import { changedRows, type Rows } from "../grid/rows";
import { Sheet } from "../grid/sheet";
import { useLongRequest } from "../shared/use-long-request";
import { CommitId, KeyButton, Tally, totalOf } from "./changes";

/** The rows of all the commits, each after its commit's id. */
function rowsOf({ columns, commits }: Blame, versionNoun: string): Rows {
  return changedRows({
    columns: [{ name: versionNoun, type: "commit" }, ...columns],
    rows: commits.flatMap(({ commit: { id }, rows }) =>
      rows.map(({ change, cells, before, changed }) => ({
        change,
        cells: [id, ...cells],
        before: before && [id, ...before],
        changed: changed?.map((column) => column + 1),
      })),
    ),
  });
}

function statusText({ commits, searched: { passed, ruledOut, read } }: Blame, shown: number): string {
  const total = commits.reduce((sum, found) => sum + totalOf(found), 0);
  const rows = `${shown < total ? `${numberText(shown)} of ` : ""}${countText(total, "changed row")}`;
  return `${rows} · Commits: ${numberText(read)} read, ${numberText(ruledOut)} ruled out by statistics, ${numberText(passed)} with no changed rows`;
}

function CommitItem({ found, canRevert }: { found: BlamedCommit; canRevert: boolean }): JSX.Element {
  const { id, operation, timestampMs, engine, user } = found.commit;
  const at = { kind: "version", id } as const;
  return (
    <li>
      <Icon name="git-commit" />
      <strong>{operation}</strong>
      <CommitId id={id} />
      <Tally counts={found} />
      {found.updated > 0 && <span class="muted">{pairingText(found)}</span>}
      <span class="muted spacer">
        {[shortInstantText(timestampMs), engine, user].filter(Boolean).join(" · ")}
      </span>
      <span class="commit-actions">
        <button onClick={() => runCommand({ name: "showChanges", at })}>Show Diff</button>
        {canRevert && <button onClick={() => runCommand({ name: "revertCommit", at })}>Revert…</button>}
      </span>
    </li>
  );
}

export function BlamePage({ screen }: { readonly screen: QuestionScreen<"blame"> }): JSX.Element {
  const { at, where, row, rowKey, versionNoun } = screen;
  const isCleared = where === "" && row === undefined;
  const search = useLongRequest(
    "Searching the commits",
    async (signal, report) => (isCleared ? undefined : call("blame", { at, where, row }, signal, report)),
    [screen.requestCount, where, JSON.stringify(rowKey)],
  );
  const { value: blame, failure, status, retry } = search;
  const rows = useMemo(() => blame && rowsOf(blame, versionNoun), [blame]);
  return (
    <main class="page history-page">
      <header class="toolbar">
        <h1 class="question">Blame{at && ` up to ${selectorText(at, versionNoun)}`}</h1>
        <FilterBox
          filter={where ?? blame?.where ?? ""}
          failure={failure}
          onApply={(text) => runCommand({ name: "blameRows", at, where: text })}
        />
        <KeyButton chosen={rowKey} pairing={blame} />
        <IconButton icon="refresh" label="Search Again" onClick={retry} />
      </header>
      {status}
      {isCleared && <p class="hint muted">Type a condition to find the commits that changed such rows.</p>}
      <Warnings warnings={blame?.warnings} />
      {blame && rows && (
        <>
          <ol class="blamed" aria-label="Commits">
            {blame.commits.map((found) => (
              <CommitItem key={found.commit.id} found={found} canRevert={screen.canRevert} />
            ))}
          </ol>
          <Sheet
            rows={rows}
            resetKey={rows}
            status={statusText(blame, rows.length)}
            whenEmpty="No commit that was searched changed such a row."
          />
        </>
      )}
    </main>
  );
}
