import type { JSX } from "preact";
import type { GraphRow } from "../../../server/protocol";
import { shortInstantText } from "../../../server/protocol/plain-text";
import type { TableScreen } from "../../views/messages";
import { runCommand, send } from "../shared/extension";
import { figureText } from "../grid/figure-text";
import { Chips } from "./graph";

function Facts({ facts }: { facts: readonly (readonly [string, string | undefined])[] }): JSX.Element {
  return (
    <dl>
      {facts.map(
        ([name, value]) =>
          value !== undefined && (
            <>
              <dt>{name}</dt>
              <dd title={value}>{figureText(value, /(bytes|size)$/i.test(name) ? "size" : "")}</dd>
            </>
          ),
      )}
    </dl>
  );
}

interface CommitDetailsProps {
  readonly commit: GraphRow;
  /** For the newer of two picked commits, the other. */
  readonly older?: GraphRow;
  readonly screen: TableScreen;
}

export function CommitDetails({ commit, older, screen }: CommitDetailsProps): JSX.Element {
  const { id, isAncestor, isCurrent } = commit;
  const at = { kind: "version", id } as const;
  const identity = [
    [screen.versionNoun, id],
    ["Time", shortInstantText(commit.timestampMs)],
    ["Engine", commit.engine],
    ["User", commit.user],
    ["Parent", commit.parentId],
  ] as const;
  return (
    <section>
      <h2>
        <Chips commit={commit} />
        {commit.operation}
      </h2>
      <div class="commit-actions">
        <button onClick={() => runCommand({ name: "viewRows", at })}>View Rows</button>
        {screen.canRevert && isAncestor && (
          <button
            title="Undo this commit's rows, and keep later commits"
            onClick={() => runCommand({ name: "revertCommit", at })}
          >
            Revert…
          </button>
        )}
        {screen.canRevert && isAncestor && older?.isAncestor === true && (
          <button
            title="Undo the rows of both picked commits and of those between them, and keep later commits"
            onClick={() =>
              runCommand({ name: "revertCommit", at: { kind: "version", id: older.id }, through: at })
            }
          >
            Revert the Run…
          </button>
        )}
        {screen.rollBackTitle !== undefined && !isCurrent && (
          <button
            title="Go back to this commit, and give up later ones"
            onClick={() => send("rollBack", { id })}
          >
            {screen.rollBackTitle}…
          </button>
        )}
      </div>
      <Facts facts={identity} />
      <Facts facts={commit.facts} />
    </section>
  );
}
