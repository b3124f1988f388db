// What every operation needs in order to build its Plan, in either format.
import { type ErrorCode, type Refusal, TableError } from "../base/errors";
import type { Plan } from "../model/plan";
import type { Preview } from "../model/preview";
import type { ResultSet } from "../model/result";

export function ensureNoRefusal(code: ErrorCode, refusal: Refusal | undefined): void {
  if (refusal !== undefined) throw new TableError({ code, ...refusal });
}

/** What an operation tells the user about its change. */
export interface Description {
  /** An imperative sentence, such as `Rename a to b.` */
  readonly summary: string;
  readonly details?: readonly string[];
  readonly warnings?: readonly string[];
  readonly result?: ResultSet;
}

export type ChangePreview = Omit<Preview, "changesTable">;

/** A plan that changes the table, and holds nothing to dispose of. */
export function changePlan(apply: Plan["apply"], expected: ResultSet, preview: ChangePreview): Plan {
  return {
    preview: { ...preview, changesTable: true },
    expected,
    apply,
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}

/** One row of counts or snapshot ids, under the names that Spark gives them. */
export function countsResult(counts: Readonly<Record<string, number | bigint | null>>): ResultSet {
  return {
    columns: Object.keys(counts).map((name) => ({ name, type: "long" })),
    rows: [Object.values(counts).map((count) => (count === null ? null : String(count)))],
  };
}
