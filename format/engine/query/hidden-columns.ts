// Columns that a query may name, and that its stars must leave out.
import { type Json, type JsonObject, isArray } from "../../base/json";
import { quoteName } from "../../sql/duckdb/sql-text";
import type { TableUse } from "../../sql/duckdb/table-uses";
import { nodesOf } from "../../sql/duckdb/tree";
import type { Session } from "../session/session";
import { parseQuery } from "../session/syntax";

/** Edits the tree. */
export async function hideFromStars(
  session: Session,
  use: TableUse,
  hidden: readonly string[],
): Promise<void> {
  if (hidden.length === 0) return;
  const names = hidden.map((name) => `${quoteName(use.alias)}.${quoteName(name)}`);
  const template = nodesOf(await parseQuery(session, `SELECT * EXCLUDE (${names.join(", ")})`));
  const listOf = (star: JsonObject | undefined): readonly Json[] =>
    isArray(star?.qualified_exclude_list) ? star.qualified_exclude_list : [];
  const added = listOf(template.find((node) => node.class === "STAR"));
  for (const star of use.stars) Object.assign(star, { qualified_exclude_list: [...listOf(star), ...added] });
}
