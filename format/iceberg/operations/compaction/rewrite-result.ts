import type { ResultSet } from "../../../model/plan";

/** One row under the names and types of a Spark procedure's columns. A figure that is not yet known is null. */
export function figuresResult(figures: Readonly<Record<string, number | null>>): ResultSet {
  const isBytes = (name: string): boolean => name.endsWith("_bytes_count");
  const named = Object.entries(figures);
  return {
    columns: named.map(([name]) => ({ name, type: isBytes(name) ? "long" : "int" })),
    rows: [named.map(([name, value]) => (value !== null && isBytes(name) ? String(value) : value))],
  };
}
