// Checks that Spark is set to encrypt new files as the connection does.
import { invalid } from "../../base/errors";
import type { FormatName } from "../../model/version";
import type { Sse } from "../../storage/s3/encryption";
import type { SparkSession } from "./session";

const HADOOP_ALGORITHMS = { s3: "AES256", kms: "SSE-KMS", "dsse-kms": "DSSE-KMS", custom: "SSE-C" } as const;

/** A customer key is not compared, since neither side should send it to the other. */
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
