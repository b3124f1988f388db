import { setTimeout as sleep } from "node:timers/promises";

export interface RetryPolicy {
  readonly retries: number;
  readonly minWaitMs: number;
  readonly maxWaitMs: number;
  readonly totalMs: number;
}

/** A retry here costs milliseconds, so there are more of them, and sooner, than an engine's defaults allow. */
export const DEFAULT_RETRY: RetryPolicy = {
  retries: 30,
  minWaitMs: 20,
  maxWaitMs: 1000,
  totalMs: 30 * 60_000,
};

/** Yields once for each attempt, with exponential backoff and jitter so that competing writers spread out. */
export async function* attempts(policy: RetryPolicy, signal: AbortSignal): AsyncGenerator<number> {
  const deadline = Date.now() + policy.totalMs;
  yield 0;
  for (let retry = 1; retry <= policy.retries && Date.now() < deadline; retry++) {
    const wait = Math.min(policy.maxWaitMs, policy.minWaitMs * 2 ** (retry - 1));
    await sleep(wait * (0.5 + Math.random() / 2), undefined, { signal });
    yield retry;
  }
}
