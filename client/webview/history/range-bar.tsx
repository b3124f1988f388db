// Says which commits the diff of two picked ones covers. The revert takes the same range, so they cannot disagree.
import type { JSX } from "preact";
import type { VersionRange } from "../../../server/protocol";
import type { HistoryContext } from "../../views/messages";
import { runCommand } from "../shared/extension";
import { selectorText } from "../shared/selector-text";

interface RangeBarProps {
  readonly screen: HistoryContext;
  readonly range: VersionRange;
  /** Absent if the two commits are not on one line of history. */
  readonly onInclude?: (includesOlder: boolean) => void;
}

export function RangeBar({
  screen: { versionNoun, canRevert },
  range,
  onInclude,
}: RangeBarProps): JSX.Element {
  const [from, to] = [selectorText(range.from, versionNoun), selectorText(range.to, versionNoun)];
  const isRun = range.includesFrom === true;
  return (
    <div class="range-bar">
      <span class="range-text" role="status">
        {isRun ? `${from} to ${to}, both included` : `${from} compared with ${to}`}
      </span>
      {onInclude && (
        <label title="Without it, the diff compares the two versions">
          <input
            type="checkbox"
            checked={isRun}
            onChange={({ currentTarget }) => onInclude(currentTarget.checked)}
          />
          Include the older commit
        </label>
      )}
      {isRun && canRevert && (
        <button
          title="Undo the changes that are shown below, and keep later commits"
          onClick={() => runCommand({ name: "revertCommit", at: range.from, through: range.to })}
        >
          Revert the Run…
        </button>
      )}
    </div>
  );
}
