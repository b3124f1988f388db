// Spark as the engine of a query or a change, through Spark Connect.
import type { Operation } from "../operation";
import type { Plan, ResultSet, Work } from "../plan";
import type { Table } from "../table";

export interface SparkEndpoint {
  /** `sc://host:port/;use_ssl=true` */
  readonly url: string;
  readonly token?: string;
  /** What Spark calls the connection's catalog. */
  readonly catalog?: string;
}

export interface SparkTable {
  readonly table: Table;
  /** Its namespace and name, if it is in a catalog. Spark reaches any other by its location. */
  readonly name?: readonly string[];
}

/** `query` is in Spark SQL, and calls the table `t`. */
export declare function querySpark(
  endpoint: SparkEndpoint,
  target: SparkTable | undefined,
  query: string,
  work: Work,
  limit?: number,
): Promise<ResultSet & { truncated: boolean }>;

/** `planLocally` gives the preview, which is marked as an estimate. */
export declare function planOnSpark(
  endpoint: SparkEndpoint,
  target: SparkTable,
  operation: Operation,
  planLocally: () => Promise<Plan>,
  work: Work,
): Promise<Plan>;
