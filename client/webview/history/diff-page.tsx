import type { JSX } from "preact";
import { selectorText } from "../shared/selector-text";
import type { QuestionScreen } from "../../views/messages";
import { Icon } from "../shared/controls";
import { runCommand } from "../shared/extension";
import { FilterBox } from "../shared/filter-box";
import { DiffView } from "./diff-view";

/** The rows of a diff are all held in memory, so they are limited. The counts still cover every row. */
const DIFF_ROWS = 10_000;

export function DiffPage({ screen }: { readonly screen: QuestionScreen<"diff"> }): JSX.Element {
  const { range, where, versionNoun, requestCount } = screen;
  const [from, to] = [selectorText(range.from, versionNoun), selectorText(range.to, versionNoun)];
  const isOneCommit = range.includesFrom === true && from === to;
  return (
    <main class="page">
      <header class="toolbar">
        <h1 class="question">
          <Icon name={isOneCommit ? "git-commit" : "git-compare"} />
          {isOneCommit ? from : `${range.includesFrom === true ? "Before " : ""}${from} → ${to}`}
        </h1>
        <FilterBox
          filter={where ?? ""}
          failure={undefined}
          onApply={(text) => runCommand({ name: "compareVersions", ...range, where: text || undefined })}
        />
        {isOneCommit && screen.canRevert && (
          <button
            title="Undo all of this commit's rows, and keep later commits"
            onClick={() => runCommand({ name: "revertCommit", at: range.from })}
          >
            Revert Commit…
          </button>
        )}
      </header>
      <DiffView context={screen} range={range} where={where} limit={DIFF_ROWS} requestCount={requestCount} />
    </main>
  );
}
