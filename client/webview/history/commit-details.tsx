import type { JSX } from "preact";
import type { GraphRow } from "../../../server/protocol";
import { shortInstantText } from "../../../server/protocol/plain-text";
import type { TableScreen } from "../../views/messages";
import { runCommand, send } from "../shared/extension";
import { figureText } from "../grid/figure-text";
import { CommitId } from "./changes";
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
  readonly screen: TableScreen;
}

export function CommitDetails({ commit, screen }: CommitDetailsProps): JSX.Element {
  const { id, isAncestor, isCurrent } = commit;
  const at = { kind: "version", id } as const;
  const identity = [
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
        {screen.rollBackTitle !== undefined && !isCurrent && (
          <button
            title="Go back to this commit, and give up later ones"
            onClick={() => send("rollBack", { id })}
          >
            {screen.rollBackTitle}…
          </button>
        )}
      </div>
      <p>
        {screen.versionNoun} <CommitId id={id} />
      </p>
      <Facts facts={identity} />
      <Facts facts={commit.facts} />
    </section>
  );
}
