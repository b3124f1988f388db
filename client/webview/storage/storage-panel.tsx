import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { StorageUsage } from "../../../server/protocol";
import { FORMATS } from "../../base/formats";
import type { TableScreen } from "../../views/messages";
import { FailureNotice, IconButton } from "../shared/controls";
import { call, runCommand } from "../shared/extension";
import { useRequest } from "../shared/use-request";
import { Breakdown, Histogram } from "./charts";
import { Reasons } from "./reasons";
import { Retention } from "./retention";

export function StoragePanel({ screen }: { readonly screen: TableScreen }): JSX.Element {
  const { filesRevision, storage } = screen;
  const [attempt, setAttempt] = useState(0);
  const retry = (): void => setAttempt(attempt + 1);
  const answer = useRequest((signal) => call("storageUsage", null, signal), [attempt], filesRevision);
  // What was shown stays, dimmed, while the user has the folder read again. A commit dims nothing.
  const shown = useRef<StorageUsage | undefined>(undefined);
  if (answer !== undefined) shown.current = answer.value;
  const usage = shown.current;

  return (
    <section role="tabpanel" aria-label="Storage" class="document storage" aria-busy={answer === undefined}>
      {answer?.failure !== undefined && <FailureNotice failure={answer.failure} onRetry={retry} />}
      {answer === undefined && usage === undefined && <p role="status">Listing the table's files…</p>}
      {usage !== undefined && storage !== undefined && (
        <>
          <div class="charts">
            <Breakdown usage={usage} hasRefs={FORMATS[storage.format].hasRefs} />
            <Histogram bins={usage.histogram} />
          </div>
          <Reasons usage={usage} context={storage} />
          <Retention usage={usage} context={storage} />
          <div class="storage-tools">
            {storage.refusals.maintain === undefined && (
              <button onClick={() => runCommand({ name: "maintainTable" })}>Maintain Table…</button>
            )}
            <IconButton icon="refresh" label="List the Files Again" onClick={retry} />
          </div>
        </>
      )}
    </section>
  );
}
