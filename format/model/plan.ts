import type { Offer, Refusal } from "../base/errors";
import type { Operation } from "./operation";
import type { Cell } from "./value";
import type { VersionRange } from "./version";
import type { Work } from "./work";

/** What a person approves. */
export interface Preview {
  /** One sentence: what will happen. */
  readonly summary: string;
  /** Further facts, a line each: files, bytes, partitions. */
  readonly details: readonly string[];
  /** What is lost, or deserves a second look. */
  readonly warnings: readonly string[];
  /** The table's metadata before and after, as formatted JSON. Long histories are cut to their ends. */
  readonly diff?: { readonly before: string; readonly after: string };
  /** What goes, a row each: snapshots, or files. A long list is cut, and `title` then says so. */
  readonly listing?: ResultSet & { readonly title: string };
  /** The versions whose diff shows every row that is given up. */
  readonly compare?: VersionRange;
  /** The bytes of table files that the change reads, which decide whether it is a job for Spark. */
  readonly bytesRead?: number;
  /** Something worth doing first, such as tagging what would be lost. */
  readonly offer?: Offer<Operation>;
  /** False when the table is already as asked, so that applying commits nothing. */
  readonly changesTable: boolean;
  /** The same change as statements for Spark. */
  readonly sparkSql?: string;
  /** Why there is no `sparkSql`. */
  readonly sparkRefusal?: string;
  /** Whether there is a Spark that could make the change instead. */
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
      /** It has the columns of Spark's procedure, where there is one. */
      readonly result: ResultSet;
      /** For work of several steps, why it stopped after those that `summary` tells of. */
      readonly unfinished?: Refusal;
    }
  /** The table was already as asked. */
  | { readonly kind: "unchanged"; readonly summary: string; readonly result: ResultSet }
  /** Other commits changed what the plan meant. Nothing was committed: plan again. */
  | { readonly kind: "stale"; readonly reason: string }
  /** The commit may have landed. Nothing was deleted, and nothing may be sent again. */
  | { readonly kind: "unknown"; readonly reason: string; readonly remedy: string };

/**
 * An Operation resolved against one version of a table. Making it writes nothing to the table. It may hold
 * staged rows, so that what is committed is what was previewed: dispose of it, applied or not.
 */
export interface Plan extends AsyncDisposable {
  readonly preview: Preview;
  /** The result's columns and expected values, for a dry run. */
  readonly expected: ResultSet;
  /** Call at most once. It can be cancelled up to the moment that it commits. */
  apply(work: Work): Promise<Outcome>;
}

export function withBytesRead(plan: Plan, bytesRead: number): Plan {
  return { ...plan, preview: { ...plan.preview, bytesRead } };
}

/** The plan for a table that is already as asked. */
export function unchangedPlan(summary: string, result = NO_RESULT): Plan {
  return {
    preview: { summary, details: [], warnings: [], changesTable: false },
    expected: result,
    apply: () => Promise.resolve({ kind: "unchanged", summary, result }),
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}

/** Names the version that a rollback or a RESTORE goes back to, so that its preview can show what is lost. */
export function goingBackTo(plan: Plan, id: string): Plan {
  if (!plan.preview.changesTable) return plan;
  return { ...plan, preview: { ...plan.preview, compare: { from: { kind: "version", id } } } };
}
