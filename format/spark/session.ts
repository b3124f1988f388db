// A session in which Spark means what Lakescope means, whatever the server's own settings are.
import type { Work } from "../model/plan";
import { ensureSamePrefix } from "./agreement";
import { SparkClient } from "./client";
import type { SparkEndpoint } from "./engine";

export interface SparkSession extends AsyncDisposable {
  readonly client: SparkClient;
  /** What Spark calls the connection's catalog. */
  readonly catalog: string;
}

const DEFAULT_CATALOG = "spark.sql.defaultCatalog";
const OWN_CATALOG = "spark_catalog";

const ALWAYS = {
  // The names of Delta folders and Parquet files work only from this catalog.
  [DEFAULT_CATALOG]: OWN_CATALOG,
  "spark.sql.session.timeZone": "UTC",
  "spark.sql.files.ignoreMissingFiles": "false",
  "spark.sql.files.ignoreCorruptFiles": "false",
  "spark.sql.parser.escapedStringLiterals": "false",
  "spark.sql.parser.quotedRegexColumnNames": "false",
};

const FOR_CHANGES = {
  "spark.sql.ansi.enabled": "true",
  "spark.sql.storeAssignmentPolicy": "ANSI",
  "spark.sql.caseSensitive": "false",
  "spark.sql.timestampType": "TIMESTAMP_LTZ",
  "spark.sql.sources.partitionOverwriteMode": "static",
  "spark.sql.iceberg.merge-schema": "false",
  "spark.databricks.delta.schema.autoMerge.enabled": "false",
  "spark.databricks.delta.replaceWhere.constraintCheck.enabled": "true",
  "spark.databricks.delta.retentionDurationCheck.enabled": "true",
};

/** These send reads and writes to another branch, or stage a commit without publishing it. */
const DIVERSIONS = ["spark.wap.branch", "spark.wap.id"];

export async function openSession(
  endpoint: SparkEndpoint,
  work: Work,
  purpose: "query" | "change" = "query",
): Promise<SparkSession> {
  const client = new SparkClient(endpoint, work);
  try {
    work.report({ message: "Connecting to Spark" });
    const catalog = endpoint.catalog ?? (await client.setting(DEFAULT_CATALOG)) ?? OWN_CATALOG;
    await client.set(purpose === "change" ? { ...ALWAYS, ...FOR_CHANGES } : ALWAYS);
    await client.unset(DIVERSIONS);
    const session = { client, catalog, [Symbol.asyncDispose]: () => client[Symbol.asyncDispose]() };
    if (endpoint.prefix !== undefined) await ensureSamePrefix(session, endpoint.prefix);
    return session;
  } catch (error) {
    await client[Symbol.asyncDispose]();
    throw error;
  }
}

/** So that a query can name the connection's tables without their catalog. */
export async function useCatalog({ client, catalog }: SparkSession): Promise<void> {
  if (catalog !== OWN_CATALOG) await client.set({ [DEFAULT_CATALOG]: catalog });
}
