import type { ResultSet } from "../../../model/plan";

/** The one-row result of a Spark procedure, with Spark's column types. A count that is not yet known is null. */
export function procedureResult(counts: Readonly<Record<string, number | null>>): ResultSet {
  const isBytes = (name: string): boolean => name.endsWith("_bytes_count");
  const named = Object.entries(counts);
  return {
    columns: named.map(([name]) => ({ name, type: isBytes(name) ? "long" : "int" })),
    rows: [named.map(([name, value]) => (value !== null && isBytes(name) ? String(value) : value))],
  };
}
