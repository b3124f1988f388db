import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Progress } from "../../../server/protocol";
import { FailureNotice, Notice } from "./controls";
import { useRequest, type Answer } from "./use-request";

interface LongRequest<Value> extends Answer<Value> {
  /** What to draw while there is no value: the progress with a Cancel button, or the failure. */
  readonly status: JSX.Element | undefined;
  readonly retry: () => void;
}

/** As `useRequest`, with progress, cancellation and retry. */
export function useLongRequest<Value>(
  title: string,
  request: (signal: AbortSignal, report: (progress: Progress) => void) => Promise<Value>,
  inputs: readonly unknown[],
  revision?: string,
): LongRequest<Value> {
  const [attempt, setAttempt] = useState(0);
  const [progress, setProgress] = useState<Progress>();
  const stop = useRef<AbortController | undefined>(undefined);
  const answer = useRequest(
    (signal) => {
      stop.current = new AbortController();
      setProgress(undefined);
      return request(AbortSignal.any([signal, stop.current.signal]), setProgress);
    },
    [...inputs, attempt],
    revision,
  );
  const retry = (): void => setAttempt(attempt + 1);

  let status: JSX.Element | undefined;
  if (answer === undefined) {
    status = (
      <div class="waiting">
        <progress key={progress?.fraction === undefined} aria-label={title} value={progress?.fraction} />
        <span role="status">{progress?.message ?? title}…</span>
        <button onClick={() => stop.current?.abort()}>Cancel</button>
      </div>
    );
  } else if (answer.failure?.code === "cancelled") {
    status = (
      <Notice severity="info" actions={<button onClick={retry}>Try Again</button>}>
        Cancelled.
      </Notice>
    );
  } else if (answer.failure !== undefined)
    status = <FailureNotice failure={answer.failure} onRetry={retry} />;
  return { ...answer, status, retry };
}
