// Spark as the engine of a query or a change, through Spark Connect.
import { unsupported } from "../base/errors";
import type { Prefix } from "../catalogs/catalog";
import type { Operation } from "../model/operation";
import type { Plan, ResultSet, Work } from "../model/plan";
import { TABLE_NAME } from "../sql/dialect";
import type { Sse } from "../storage/s3/encryption";
import { CHANGE_KINDS, type Change, type Table } from "../model/table";
import { planChange } from "./plan";
import { follow, routeTo } from "./reach";
import { type OwnTable, boundQuery, ensureQuery } from "./script";
import { openSession, useCatalog } from "./session";
import { sparkPath } from "./text";

export interface SparkEndpoint {
  /** `sc://host:port/;use_ssl=true` */
  readonly url: string;
  readonly token?: string;
  /** What Spark calls the connection's catalog. */
  readonly catalog?: string;
  /** What the connection has, and Spark's own settings must agree with. */
  readonly prefix?: Prefix;
  readonly sse?: Sse;
}

export interface SparkTable {
  readonly table: Table;
  /** Its namespace and name, if it is in a catalog. Spark reaches any other by its location. */
  readonly name?: readonly string[];
}

/** What DESCRIBE and SHOW become. Spark has no such tables, and they need only metadata. */
const DESCRIPTION = new RegExp(
  `^SELECT \\* FROM ${TABLE_NAME}\\.(columns|properties|detail|history)( LIMIT \\d+)?$`,
  "i",
);

function isChange(operation: Operation): operation is Change {
  return CHANGE_KINDS.some((kind) => kind === operation.kind);
}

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
    return (await import("../engine/query/query")).runQuery(target.table, checked, work.signal, limit);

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
