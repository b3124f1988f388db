// Opens a Spark session with the settings that Lakescope's statements rely on, whatever the server's defaults are.
import { unescape } from "node:querystring";
import { invalid } from "../../base/errors";
import type { Prefix } from "../../catalogs/catalog";
import type { FormatName } from "../../model/version";
import type { Work } from "../../model/work";
import type { Sse } from "../../storage/s3/encryption";
import type { SparkEndpoint } from "./endpoint";
import { SparkClient } from "./client";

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

export async function openSparkSession(
  endpoint: SparkEndpoint,
  work: Work,
  purpose: "query" | "change" = "query",
): Promise<SparkSession> {
  const client = new SparkClient(endpoint, work);
  try {
    work.report({ message: "Connecting to Spark" });
    const catalog = endpoint.catalog ?? (await client.setting(DEFAULT_CATALOG)) ?? OWN_CATALOG;
    const zone = { "spark.sql.session.timeZone": work.scope?.timeZone ?? "UTC" };
    await client.set({ ...ALWAYS, ...zone, ...(purpose === "change" && FOR_CHANGES) });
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

/** Nessie's prefix is `branch` or `branch|warehouse`. */
const branchOf = (prefix: string): string => unescape(prefix).replace(/\|.*/, "");

/** Two branches of a catalog can hold a table with the same location and snapshot, so checking the table is not enough. */
async function ensureSamePrefix({ client, catalog }: SparkSession, prefix: Prefix): Promise<void> {
  const key = `spark.sql.catalog.${catalog}`;
  const branch = branchOf(prefix.value);
  const named = (await client.setting(`${key}.prefix`)) ?? (await client.setting(`${key}.ref`));
  const endsInBranch = (uri = ""): boolean => unescape(uri).replace(/\/+$/, "").endsWith(`/${branch}`);
  const isSame =
    named === undefined
      ? (prefix.isDefault && !endsInBranch(prefix.uri)) || endsInBranch(await client.setting(`${key}.uri`))
      : branchOf(named) === branch;
  if (isSame) return;
  throw invalid(
    `The connection has the prefix ${branch}, and Spark's catalog ${catalog} has ${named ?? "none"}, so it may reach another branch.`,
    `Set ${key}.prefix to ${branch} on Spark, or give the connection the name of a catalog there that has it.`,
  );
}

const HADOOP_ALGORITHMS = { s3: "AES256", kms: "SSE-KMS", "dsse-kms": "DSSE-KMS", custom: "SSE-C" } as const;

/** Spark must encrypt new files as the connection does. A customer key is not compared, as neither side should send it. */
export async function ensureSameEncryption(
  { client, catalog }: SparkSession,
  format: FormatName,
  { type, key }: Sse,
): Promise<void> {
  const [typeSetting, keySetting, value] =
    format === "iceberg"
      ? [`spark.sql.catalog.${catalog}.s3.sse.type`, `spark.sql.catalog.${catalog}.s3.sse.key`, type]
      : [
          "spark.hadoop.fs.s3a.encryption.algorithm",
          "spark.hadoop.fs.s3a.encryption.key",
          HADOOP_ALGORITHMS[type],
        ];
  const needed = new Map<string, string>([[typeSetting, value]]);
  if (key !== undefined && type !== "custom") needed.set(keySetting, key);
  for (const [setting, wanted] of needed) {
    if ((await client.setting(setting))?.toLowerCase() === wanted.toLowerCase()) continue;
    throw invalid(
      "Spark is not set to encrypt files as the connection's s3.sse asks.",
      `Start it with ${setting}=${wanted}, or make the change without Spark.`,
    );
  }
}
