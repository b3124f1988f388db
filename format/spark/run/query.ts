// A query that Spark runs.
import type { ResultSet } from "../../model/result";
import type { Work } from "../../model/work";
import { TABLE_NAME } from "../../sql/table-names";
import { openSparkSession, useCatalog } from "../connect/session";
import type { SparkEndpoint, SparkTable } from "../connect/endpoint";
import { sparkPath } from "../print/text";
import { verifyRoute, routeTo } from "./routes";
import { type OwnTable, boundQuery, ensureQuery } from "./script";

/** The queries that DESCRIBE and SHOW become. They run locally, as Spark has no such tables and they read only metadata. */
const DESCRIPTION = new RegExp(
  `^SELECT \\* FROM ${TABLE_NAME}\\.(columns|properties|detail|history)( LIMIT \\d+)?$`,
  "i",
);

/** `query` is in Spark SQL, and calls the table `t`. */
export async function querySpark(
  endpoint: SparkEndpoint,
  target: SparkTable | undefined,
  query: string,
  work: Work,
  limit?: number,
): Promise<ResultSet & { truncated: boolean }> {
  const checked = ensureQuery(query);
  if (target !== undefined && DESCRIPTION.test(checked))
    return (await import("../../engine")).runQuery(target.table, checked, work.signal, limit);

  await using session = await openSparkSession(endpoint, work);
  let own: OwnTable | undefined;
  if (target !== undefined) {
    const route = await routeTo(session, target);
    await verifyRoute(session, route);
    const { fields } = await target.table.stateAt(undefined, work.signal);
    own = { sql: sparkPath(route.name), columns: fields.map(({ name }) => name) };
  }
  // A table that is found by its folder does not need the connection's catalog, which Spark may not have.
  if (target === undefined || (target.name !== undefined && target.table.format === "iceberg"))
    await useCatalog(session);
  const sql = boundQuery(checked, own);
  const { columns, rows } = await session.client.run(sql, limit === undefined ? limit : limit + 1);
  work.signal.throwIfAborted();
  return { columns, rows: rows.slice(0, limit), truncated: rows.length > (limit ?? Infinity) };
}
