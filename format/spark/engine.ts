// Spark as the engine of a query or a change, through Spark Connect.
import { unsupported } from "../base/errors";
import type { Operation } from "../model/operation";
import { isChange } from "../model/operation-traits";
import type { Plan, ResultSet } from "../model/plan";
import type { Work } from "../model/work";
import { TABLE_NAME } from "../sql/dialect";
import type { SparkEndpoint, SparkTable } from "./endpoint";
import { planChange } from "./run/plan";
import { follow, routeTo } from "./run/routes";
import { type OwnTable, boundQuery, ensureQuery } from "./run/script";
import { openSession, useCatalog } from "./connect/session";
import { sparkPath } from "./text";

/** What DESCRIBE and SHOW become. Spark has no such tables, and they need only metadata. */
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
    return (await import("../engine")).runQuery(target.table, checked, work.signal, limit);

  await using session = await openSession(endpoint, work);
  let own: OwnTable | undefined;
  if (target !== undefined) {
    const route = await routeTo(session, target);
    await follow(session, route);
    const { fields } = await target.table.stateAt(undefined, work.signal);
    own = { sql: sparkPath(route.name), columns: fields.map(({ name }) => name) };
  }
  // The connection of a folder may have no catalog on Spark.
  if (target === undefined || (target.name !== undefined && target.table.format === "iceberg"))
    await useCatalog(session);
  const { columns, rows } = await session.client.run(
    boundQuery(checked, own),
    limit === undefined ? limit : limit + 1,
  );
  work.signal.throwIfAborted();
  return { columns, rows: rows.slice(0, limit), truncated: rows.length > (limit ?? Infinity) };
}

/** `planLocally` gives the preview, which is marked as an estimate. */
export async function planOnSpark(
  endpoint: SparkEndpoint,
  target: SparkTable,
  operation: Operation,
  planLocally: () => Promise<Plan>,
  work: Work,
): Promise<Plan> {
  if (!isChange(operation))
    throw unsupported("Spark runs only changes within a table that exists.", "Run this one without Spark.");
  return planChange(endpoint, target, operation, planLocally, work);
}
