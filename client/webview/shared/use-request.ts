import { useEffect, useMemo, useState } from "preact/hooks";
import { failureOf, type Failure } from "../../base/failure";

const LONGEST_REST_MS = 3000;

export interface Answer<Value> {
  readonly value?: Value;
  readonly failure?: Failure;
}

/** How long to wait before repeating a read that began at `started` and has just ended, so that other work gets a turn. */
export function restAfter(started: number): number {
  return Math.min(Date.now() - started, LONGEST_REST_MS);
}

/**
 * Sends the request again whenever `inputs` change. Undefined until the reply for the current inputs arrives.
 * Another `revision` sends it again too, but only after that reply, which stays until the next one has come.
 */
export function useRequest<Value>(
  request: (signal: AbortSignal) => Promise<Value>,
  inputs: readonly unknown[],
  revision?: string,
): Answer<Value> | undefined {
  const controller = useMemo(() => new AbortController(), inputs);
  const [last, setLast] = useState<
    Answer<Value> & { controller: AbortController; revision?: string; restsUntil: number }
  >();
  const answer = last?.controller === controller ? last : undefined;
  const ask = (): void => {
    const started = Date.now();
    const keep = (reply: Answer<Value>): void => {
      if (controller.signal.aborted) return;
      setLast({ ...reply, controller, revision, restsUntil: Date.now() + restAfter(started) });
    };
    request(controller.signal).then(
      (value) => keep({ value }),
      (error: unknown) => keep({ failure: failureOf(error) }),
    );
  };
  useEffect(() => {
    ask();
    return () => controller.abort();
  }, [controller]);

  const outdated = answer?.revision === revision ? undefined : answer;
  useEffect(() => {
    const timer = outdated && setTimeout(ask, outdated.restsUntil - Date.now());
    return () => clearTimeout(timer);
  }, [outdated]);
  return answer;
}
