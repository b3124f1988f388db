// The commit loop for every Iceberg operation. An operation supplies its requirements and builds its updates.
import { TableError } from "../../base/errors";
import { DEFAULT_RETRY, type RetryPolicy, attempts } from "../../base/retry";
import { NewFiles } from "../../common/commit/new-files";
import { ensureNoRefusal } from "../../common/plans";
import type { Outcome } from "../../model/plan";
import type { ResultSet } from "../../model/result";
import type { Work } from "../../model/work";
import type { Metadata } from "../metadata/metadata";
import { integerProperty } from "../metadata/settings";
import type { TableSource } from "../metadata/source";
import { withCommitNamed } from "./conflicts";
import { type Requirement, requirementsFor, sameTable, unmetReason } from "./requirements";
import type { TableOperations } from "./table-operations";
import type { Update } from "./updates";
import { writeRefusal } from "./writability";

export type Attempt =
  | { readonly kind: "stale"; readonly reason: string }
  | {
      readonly kind: "ready";
      readonly updates: readonly Update[];
      readonly summary: string;
      readonly result: ResultSet;
    };

/** Builds a commit on the newest metadata. The files that it writes are deleted if another writer commits first. */
export type AttemptBuilder = (current: TableSource, files: NewFiles) => Attempt | Promise<Attempt>;

export interface PendingCommit {
  /** What must not have changed since planning. Checked before any data is written, and again at each attempt. */
  readonly requirements: readonly Requirement[];
  /** Writes the data files. It runs once, however many attempts follow. */
  prepare(files: NewFiles, work: Work): AttemptBuilder | Promise<AttemptBuilder>;
}

function retryPolicy(metadata: Metadata): RetryPolicy {
  return {
    retries: integerProperty(metadata, "commit.retry.num-retries") ?? DEFAULT_RETRY.retries,
    minWaitMs: integerProperty(metadata, "commit.retry.min-wait-ms") ?? DEFAULT_RETRY.minWaitMs,
    maxWaitMs: integerProperty(metadata, "commit.retry.max-wait-ms") ?? DEFAULT_RETRY.maxWaitMs,
    totalMs: integerProperty(metadata, "commit.retry.total-timeout-ms") ?? DEFAULT_RETRY.totalMs,
  };
}

/** For `catch`: an operation that is no longer valid on the newest metadata is stale. Other errors are rethrown. */
export function staleIfInvalid(error: unknown): Extract<Attempt, { kind: "stale" }> {
  if (!(error instanceof TableError) || !["invalid", "not-found"].includes(error.code)) throw error;
  return { kind: "stale", reason: error.message };
}

export async function commitWithRetries(
  operations: TableOperations,
  base: TableSource,
  pending: PendingCommit,
  work: Work,
): Promise<Outcome> {
  let current = base;

  async function reloadAndCheck(): Promise<Outcome | undefined> {
    current = await operations.load(current);
    const reason = unmetReason([...sameTable(base.metadata), ...pending.requirements], current.metadata);
    if (reason !== undefined) return { kind: "stale", reason };
    ensureNoRefusal("read-only", writeRefusal(current));
    return undefined;
  }

  async function commit(dataFiles: NewFiles, attemptFiles: NewFiles): Promise<Outcome> {
    const alreadyStale = await reloadAndCheck();
    if (alreadyStale !== undefined) return alreadyStale;
    const build = await pending.prepare(dataFiles, work);

    for await (const retry of attempts(retryPolicy(base.metadata), work.signal)) {
      work.report({ message: retry === 0 ? "Committing" : "Another writer came first. Trying again" });
      const attempt = (await reloadAndCheck()) ?? (await build(current, attemptFiles));
      if (attempt.kind !== "ready") return attempt;
      const { updates, summary, result } = attempt;
      if (updates.length === 0) return { kind: "unchanged", summary, result };

      // The last chance to cancel: abandoning a commit would hide whether it landed.
      work.signal.throwIfAborted();
      const requirements = requirementsFor(current.metadata, updates);
      const outcome = await operations.commit(current, { requirements, updates });
      // An unknown outcome is never retried, because the attempt may have succeeded.
      if (outcome.kind === "unknown") return outcome;
      if (outcome.kind === "committed") return { kind: "committed", summary, result };
      await attemptFiles.discard();
    }
    return { kind: "stale", reason: "Other writers kept committing first." };
  }

  const outcome = await NewFiles.during(base.storage, (dataFiles) =>
    NewFiles.during(base.storage, (attemptFiles) => commit(dataFiles, attemptFiles)),
  );
  if (outcome.kind !== "stale") return outcome;
  return { kind: "stale", reason: withCommitNamed(outcome.reason, base, current) };
}
