// The functions that completion offers. Offering them never loads DuckDB.
import type { Session } from "../../../format/engine";
import type { Dialect } from "../../../format/model/work";
import type { SqlSuggestion } from "../../protocol";

let duckDbNames: readonly string[] | undefined;

/** A script is checked as soon as it is opened, and its check has DuckDB loaded, so the check calls this. */
export async function learnDuckDbFunctions(open: () => Promise<Session>): Promise<void> {
  if (duckDbNames !== undefined) return;
  await using session = await open();
  const rows = await session.rows(
    `SELECT DISTINCT function_name FROM duckdb_functions()
     WHERE function_type IN ('scalar', 'aggregate', 'macro', 'window') AND schema_name = 'main'`,
  );
  duckDbNames = rows.map(String).filter((name) => /^(?!icu_collate_|lakescope|pg_)[a-z]\w*$/.test(name));
}

async function sparkNames(): Promise<string[]> {
  const { FUNCTIONS } = await import("../../../format/sql/spark/functions");
  const { BUILT_IN_NAMES } = await import("../../../format/sql/spark/functions/built-in-names");
  // Operators and pieces of syntax are defined as functions too.
  return [...FUNCTIONS.keys()].filter(
    (name) =>
      name.startsWith("system.") ||
      (BUILT_IN_NAMES.has(name) && !/^(\W+|and|or|not|in|between|case|when|div)$/.test(name)),
  );
}

/** With no dialect chosen, those of both can be called. */
export async function functionsOf(dialect: Dialect | undefined): Promise<SqlSuggestion[]> {
  const spark = new Set(dialect === "duckdb" ? [] : await sparkNames());
  const duckDb = new Set(dialect === "spark" ? [] : duckDbNames);
  return [...new Set([...spark, ...duckDb])].sort().map((label) => ({
    kind: "function",
    label,
    text: label,
    detail: [...(spark.has(label) ? ["Spark"] : []), ...(duckDb.has(label) ? ["DuckDB"] : [])].join(", "),
  }));
}
