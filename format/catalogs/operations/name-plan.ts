// The plan of a change to the names that a catalog lists.
import type { CommitResult } from "../../common/commit/publish";
import { comparisonOfRows } from "../../common/preview/comparison";
import { NO_RESULT } from "../../model/result";
import type { Plan } from "../../model/plan";
import type { Preview } from "../../model/preview";

/** `change` returns a reason instead of a result when it finds that the plan is stale. */
export function planOf(
  preview: Pick<Preview, "summary"> & Partial<Preview>,
  conflict: string,
  change: () => Promise<CommitResult | string>,
): Plan {
  return {
    preview: { details: [], warnings: [], changesTable: true, ...preview },
    expected: NO_RESULT,
    async apply({ signal }) {
      signal.throwIfAborted();
      const result = await change();
      if (typeof result === "string") return { kind: "stale", reason: result };
      if (result.kind === "unknown") return result;
      return result.kind === "conflict"
        ? { kind: "stale", reason: conflict }
        : { kind: "committed", summary: preview.summary, result: NO_RESULT };
    },
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}

export function nameChange(
  noun: string,
  before: string | undefined,
  after: string | undefined,
): Preview["comparisons"] {
  const [was, is] = [before, after].map((name) => (name === undefined ? undefined : [name]));
  return [comparisonOfRows("Catalog", { [noun]: "string" }, [{ before: was, after: is }])];
}
