import type { Refusal } from "../base/errors";
import type { JsonObject } from "../base/json";
import type { PageRequest } from "./outline";
import type { ChangedRow, Preview } from "./preview";
import { NO_RESULT, type ResultSet } from "./result";
import type { Work } from "./work";

export type Outcome =
  | {
      readonly kind: "committed";
      readonly summary: string;
      /** It has the columns of Spark's equivalent procedure, if there is one. */
      readonly result: ResultSet;
      /** Why work of several steps stopped early. `summary` describes the steps that finished. */
      readonly unfinished?: Refusal;
    }
  /** The table was already in the requested state. */
  | { readonly kind: "unchanged"; readonly summary: string; readonly result: ResultSet }
  /** Concurrent commits conflict with the plan. Nothing was committed: plan again. */
  | { readonly kind: "stale"; readonly reason: string }
  /** The commit may have succeeded. Nothing was deleted, and it must not be retried. */
  | { readonly kind: "unknown"; readonly reason: string; readonly remedy: string };

/**
 * An Operation resolved against one version of a table. Planning writes nothing to the table. It may hold
 * staged rows, so that what is committed is what was previewed: dispose of it, applied or not.
 */
export interface Plan extends AsyncDisposable {
  readonly preview: Preview;
  /** The result's columns and expected values, for a dry run. */
  readonly expected: ResultSet;
  /**
   * The table's metadata as the plan would leave it, without any new rows, for its format's `withDefinition`. Undefined
   * if only rows change.
   */
  readonly definitionAfter?: () => JsonObject | undefined;
  /**
   * A page of the rows that `preview.rows` counts, in a stable order: updated, then deleted, then inserted. The caller
   * makes one call at a time, and none during or after `apply`. Cancelling a call leaves the plan as it was.
   */
  readonly readRows?: (page: PageRequest, signal: AbortSignal) => Promise<readonly ChangedRow[]>;
  /** Call at most once. It can be cancelled up to the moment that it commits. */
  apply(work: Work): Promise<Outcome>;
}

export function withPreview(plan: Plan, added: Partial<Preview>): Plan {
  return { ...plan, preview: { ...plan.preview, ...added } };
}

export function withBytesRead(plan: Plan, bytesRead: number): Plan {
  return withPreview(plan, { bytesRead });
}

/** The plan for a table that is already in the requested state. */
export function unchangedPlan(summary: string, result = NO_RESULT): Plan {
  return {
    preview: { summary, details: [], warnings: [], changesTable: false },
    expected: result,
    apply: () => Promise.resolve({ kind: "unchanged", summary, result }),
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}

/** Records the version that a rollback or a RESTORE returns to, so that its preview can show what is lost. */
export function withRollbackTarget(plan: Plan, id: string, figures: Preview["figures"]): Plan {
  if (!plan.preview.changesTable) return plan;
  return withPreview(plan, { compare: { from: { kind: "version", id } }, figures });
}
