import { useEffect, useMemo, useState } from "preact/hooks";
import { failureOf, type Failure } from "../../base/failure";

export interface Answer<Value> {
  readonly value?: Value;
  readonly failure?: Failure;
}

/** Sends the request again whenever `inputs` change. Undefined until the reply for the current inputs arrives. */
export function useRequest<Value>(
  request: (signal: AbortSignal) => Promise<Value>,
  inputs: readonly unknown[],
): Answer<Value> | undefined {
  const controller = useMemo(() => new AbortController(), inputs);
  const [last, setLast] = useState<Answer<Value> & { controller: AbortController }>();
  useEffect(() => {
    const keep = (answer: Answer<Value>): void => {
      if (!controller.signal.aborted) setLast({ ...answer, controller });
    };
    request(controller.signal).then(
      (value) => keep({ value }),
      (error: unknown) => keep({ failure: failureOf(error) }),
    );
    return () => controller.abort();
  }, [controller]);
  return last?.controller === controller ? last : undefined;
}
