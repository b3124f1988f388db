import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { GraphRow, VersionRange } from "../../../server/protocol";
import { countText } from "../../../server/protocol/plain-text";
import type { TableScreen } from "../../views/messages";
import { FailureNotice, IconButton } from "../shared/controls";
import { call, runCommand } from "../shared/extension";
import { useLongRequest } from "../shared/use-long-request";
import { CommitDetails } from "./commit-details";
import { CommitPages } from "./commit-pages";
import { DiffView } from "./diff-view";
import { Graph } from "./graph";
import { RangeBar } from "./range-bar";
import { Trends } from "./trends";

const DIFF_ROWS = 500;

/** A selected commit. It is tracked by row until its page loads, and then by id, since new commits shift the rows. */
interface Picked {
  row: number;
  commit?: GraphRow;
}

function follow(pick: Picked, pages: CommitPages): void {
  const row = pick.commit === undefined ? pick.row : pages.rowOf(pick.commit.id);
  if (row !== undefined) Object.assign(pick, { row, commit: pages.at(row) });
}

function rangeOf([newer, older]: readonly GraphRow[], isRun: boolean): VersionRange | undefined {
  if (newer === undefined) return undefined;
  return {
    from: { kind: "version", id: (older ?? newer).id },
    to: { kind: "version", id: newer.id },
    includesFrom: older === undefined || isRun,
  };
}

export function HistoryPanel({ screen, isHidden }: { screen: TableScreen; isHidden: boolean }): JSX.Element {
  const [, setLoads] = useState(0);
  const pages = useMemo(
    () =>
      new CommitPages(
        (page) => call("graph", page),
        () => setLoads((loads) => loads + 1),
      ),
    [],
  );
  useEffect(() => pages.refresh(), [screen.revision]);

  const trend = useLongRequest(
    "Adding up the commits",
    (signal, report) => call("trend", null, signal, report),
    [],
    screen.revision,
  );
  const points = trend.value;

  const [{ picks, pickCount }, setPicks] = useState({ picks: [] as Picked[], pickCount: 0 });
  for (const pick of picks) follow(pick, pages);
  const onPick = (row: number | undefined, isSecond = false): void => {
    const kept = picks.slice(0, isSecond ? 1 : 0).filter((pick) => pick.row !== row);
    setPicks({ picks: row === undefined ? [] : [...kept, { row }], pickCount: pickCount + 1 });
  };
  const commits = picks.toSorted((left, right) => left.row - right.row).flatMap(({ commit }) => commit ?? []);
  const [includesOlder, setIncludesOlder] = useState(true);
  // Commits of different branches are not a run, and can only be compared.
  const canBeRun = commits.length === 2 && commits.every(({ isAncestor }) => isAncestor);
  const isRun = canBeRun && includesOlder;
  const range = commits.length === picks.length ? rangeOf(commits, isRun) : undefined;
  const total = pages.latest?.total;

  return (
    <section
      role="tabpanel"
      aria-label="History"
      class={`page history-page ${picks.length > 0 ? "has-pick" : ""}`}
      inert={isHidden}
    >
      {points === undefined
        ? pages.failure === undefined && <div class="trends-status">{trend.status}</div>
        : points.length > 0 && <Trends points={points} pickedId={picks.at(-1)?.commit?.id} onPick={onPick} />}
      {pages.failure !== undefined && (
        <FailureNotice
          failure={pages.failure}
          onRetry={() => {
            pages.refresh();
            trend.retry();
          }}
        />
      )}
      <div class="commits">
        <div class="sheet-grid">
          <Graph
            pages={pages}
            picked={picks.map(({ row }) => row)}
            isRun={isRun}
            pickCount={pickCount}
            onPick={onPick}
          />
          {total === 0 && <p class="empty">The table has no commits yet.</p>}
        </div>
        {picks.length > 0 && (
          <aside class="commit-details" aria-label="Commit" tabIndex={0}>
            <IconButton icon="close" label="Close (Escape)" onClick={() => onPick(undefined)} />
            {commits.map((commit) => (
              <CommitDetails key={commit.id} commit={commit} screen={screen} />
            ))}
          </aside>
        )}
      </div>
      {picks.length > 0 ? (
        <div class="commit-diff">
          {range !== undefined && commits.length === 2 && (
            <RangeBar screen={screen} range={range} onInclude={canBeRun ? setIncludesOlder : undefined} />
          )}
          {range !== undefined && (
            <DiffView context={screen} range={range} limit={DIFF_ROWS}>
              <IconButton
                icon="link-external"
                label="Open the Diff in a Tab"
                onClick={() => runCommand({ name: "compareVersions", ...range })}
              />
            </DiffView>
          )}
        </div>
      ) : (
        <footer class="status">
          {total !== undefined &&
            `${countText(total, "commit")} · Times are in UTC · Pick one for its diff, and a second with Shift for a run`}
        </footer>
      )}
    </section>
  );
}
