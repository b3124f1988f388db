import { useEffect, useMemo, useState } from "preact/hooks";
import { failureOf, type Failure } from "../../base/failure";

export interface Answer<Value> {
  readonly value?: Value;
  readonly failure?: Failure;
}

/** Asks again whenever `inputs` change. Undefined until the answer to the present inputs has come. */
export function useAnswer<Value>(
  ask: (signal: AbortSignal) => Promise<Value>,
  inputs: readonly unknown[],
): Answer<Value> | undefined {
  const question = useMemo(() => new AbortController(), inputs);
  const [last, setLast] = useState<Answer<Value> & { question: AbortController }>();
  useEffect(() => {
    const keep = (answer: Answer<Value>): void => {
      if (!question.signal.aborted) setLast({ ...answer, question });
    };
    ask(question.signal).then(
      (value) => keep({ value }),
      (error: unknown) => keep({ failure: failureOf(error) }),
    );
    return () => question.abort();
  }, [question]);
  return last?.question === question ? last : undefined;
}
