import type { Offer, Refusal } from "../base/errors";
import type { JsonObject } from "../base/json";
import type { Operation } from "./operation";
import type { Cell } from "./value";
import type { VersionRange } from "./version";
import type { Work } from "./work";

/** What the user sees and approves before a change is applied. */
export interface Preview {
  /** One sentence: what will happen. */
  readonly summary: string;
  /** Further facts, a line each: files, bytes, partitions. */
  readonly details: readonly string[];
  /** What is lost, or what the user should check. */
  readonly warnings: readonly string[];
  /** The table's metadata before and after, as formatted JSON. Long histories are cut to their ends. */
  readonly diff?: { readonly before: string; readonly after: string };
  /** The snapshots or files that are removed, one a row. A long list is truncated, and `title` then says so. */
  readonly listing?: ResultSet & { readonly title: string };
  /** The versions whose diff shows every row that is lost. */
  readonly compare?: VersionRange;
  /** The bytes of table files that the change reads. They decide whether to suggest running it on Spark. */
  readonly bytesRead?: number;
  /** Something worth doing first, such as tagging what would be lost. */
  readonly offer?: Offer<Operation>;
  /** False when the table is already in the requested state, so that applying commits nothing. */
  readonly changesTable: boolean;
  /** The same change as statements for Spark. */
  readonly sparkSql?: string;
  /** Why there is no `sparkSql`. */
  readonly sparkRefusal?: string;
  /** Whether a configured Spark could make the change instead. */
  readonly canRunOnSpark?: boolean;
  /** Present when applying runs the change on Spark. */
  readonly engine?: "spark";
}

export interface ResultColumn {
  readonly name: string;
  /** As people read it, such as `decimal(9, 2)`. */
  readonly type: string;
}

export interface ResultSet {
  readonly columns: readonly ResultColumn[];
  readonly rows: readonly (readonly Cell[])[];
}

export const NO_RESULT: ResultSet = { columns: [], rows: [] };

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
  /** Call at most once. It can be cancelled up to the moment that it commits. */
  apply(work: Work): Promise<Outcome>;
}

export function withBytesRead(plan: Plan, bytesRead: number): Plan {
  return { ...plan, preview: { ...plan.preview, bytesRead } };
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
export function withRollbackTarget(plan: Plan, id: string): Plan {
  if (!plan.preview.changesTable) return plan;
  return { ...plan, preview: { ...plan.preview, compare: { from: { kind: "version", id } } } };
}
