// The Spark server that work is sent to, and the table as that server must find it.
import type { Prefix } from "../../catalogs/catalog";
import type { Table } from "../../model/table";
import type { Sse } from "../../storage/s3/encryption";

export interface SparkEndpoint {
  /** `sc://host:port/;use_ssl=true` */
  readonly url: string;
  readonly token?: string;
  /** What Spark calls the connection's catalog. */
  readonly catalog?: string;
  /** The connection's REST prefix and S3 encryption, which Spark's own settings must match. */
  readonly prefix?: Prefix;
  readonly sse?: Sse;
}

export interface SparkTable {
  readonly table: Table;
  /** Its namespace and name, if it is in a catalog. Spark reaches any other by its location. */
  readonly name?: readonly string[];
}
