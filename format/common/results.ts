import type { ResultSet } from "../model/plan";

/** One row of counts, under the names that Spark gives them. */
export function countsResult(counts: Readonly<Record<string, number | null>>): ResultSet {
  return {
    columns: Object.keys(counts).map((name) => ({ name, type: "long" })),
    rows: [Object.values(counts).map((count) => (count === null ? null : String(count)))],
  };
}
