// Spark reaches a table by settings of its own. These check the ones that the table's identity cannot show.
import { unescape } from "node:querystring";
import { invalid } from "../base/errors";
import type { Prefix } from "../catalogs/catalog";
import type { Sse } from "../storage/s3/encryption";
import type { FormatName } from "../model/table";
import type { SparkSession } from "./session";

const HADOOP_ALGORITHMS = { s3: "AES256", kms: "SSE-KMS", "dsse-kms": "DSSE-KMS", custom: "SSE-C" } as const;

/** Nessie's prefix is a branch, with a warehouse after a bar. */
const branchOf = (prefix: string): string => unescape(prefix).replace(/\|.*/, "");

/** Two branches of a catalog hold the same table, at the same place and snapshot, until one of them changes it. */
export async function ensureSamePrefix({ client, catalog }: SparkSession, prefix: Prefix): Promise<void> {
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
  const needed = [
    [typeSetting, value],
    ...(key === undefined || type === "custom" ? [] : [[keySetting, key] as const]),
  ] as const;
  for (const [setting, wanted] of needed) {
    if ((await client.setting(setting))?.toLowerCase() === wanted.toLowerCase()) continue;
    throw invalid(
      "Spark is not set to encrypt files as the connection's s3.sse asks.",
      `Start it with ${setting}=${wanted}, or make the change without Spark.`,
    );
  }
}
