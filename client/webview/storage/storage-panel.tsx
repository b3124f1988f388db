import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Ledger } from "../../../server/protocol";
import { FORMATS } from "../../base/formats";
import type { TableScreen } from "../../views/messages";
import { FailureNotice, IconButton } from "../shared/controls";
import { call, send } from "../shared/extension";
import { useAnswer } from "../shared/use-request";
import { Breakdown, Histogram } from "./charts";
import { Reasons } from "./reasons";
import { Retention } from "./retention";

export function StoragePanel({ screen: { stamp, storage } }: { readonly screen: TableScreen }): JSX.Element {
  const [attempt, setAttempt] = useState(0);
  const retry = (): void => setAttempt(attempt + 1);
  const answer = useAnswer((signal) => call("ledger", null, signal), [stamp, attempt]);
  // What was shown stays, dimmed, while the folder is read again.
  const shown = useRef<Ledger | undefined>(undefined);
  if (answer !== undefined) shown.current = answer.value;
  const ledger = shown.current;

  return (
    <section role="tabpanel" aria-label="Storage" class="document storage" aria-busy={answer === undefined}>
      {answer?.failure !== undefined && <FailureNotice failure={answer.failure} onRetry={retry} />}
      {answer === undefined && ledger === undefined && <p role="status">Listing the table's files…</p>}
      {ledger !== undefined && storage !== undefined && (
        <>
          <div class="charts">
            <Breakdown ledger={ledger} hasRefs={FORMATS[storage.format].hasRefs} />
            <Histogram bins={ledger.histogram} />
          </div>
          <Reasons ledger={ledger} traits={storage} />
          <Retention ledger={ledger} traits={storage} />
          <div class="storage-tools">
            {storage.refusals.maintain === undefined && (
              <button onClick={() => send("maintain", { name: "maintainTable" })}>Maintain Table…</button>
            )}
            <IconButton icon="refresh" label="List the Files Again" onClick={retry} />
          </div>
        </>
      )}
    </section>
  );
}
