// Finds a table's Spark Connect endpoint, and says when Spark is the better engine.
import { bytesText } from "../../format/base/display";
import { invalid } from "../../format/base/errors";
import type { Preview } from "../../format/model/preview";
import type { Table } from "../../format/model/table";
import type { SparkEndpoint, SparkTable } from "../../format/spark/connect/endpoint";
import { conceal } from "../connections/concealing";
import { sparkAboveGb } from "../connections/declared";
import type { Route } from "../connections/routes";
import type { TableOpener } from "./opener";
import { SPARK_ABOVE_GB } from "../connections/settings-file";

/** The endpoint of the table's connection, or else the one in SPARK_REMOTE. */
export function endpointFor({ connections }: TableOpener, route?: Route): SparkEndpoint | undefined {
  const { isTrusted = false, variables } = connections?.environment ?? {};
  const url = isTrusted ? variables?.SPARK_REMOTE : undefined;
  conceal(/;token=([^;]+)/.exec(url ?? "")?.[1] ?? "");
  const { connection, entry } = route ?? {};
  const endpoint = connection?.clients.spark ?? (url ? { url, catalog: entry?.catalogName } : undefined);
  const { sse } = (connection?.settings.s3 ?? {}) as Pick<SparkEndpoint, "sse">;
  return endpoint && { ...endpoint, prefix: entry?.catalog.prefix, sse };
}

export function requiredEndpoint(opener: TableOpener, route?: Route): SparkEndpoint {
  const endpoint = endpointFor(opener, route);
  if (endpoint !== undefined) return endpoint;
  opener.connections?.ensureTrusted();
  const name = route?.connection?.origin === "url" ? undefined : route?.connection?.name;
  throw name === undefined
    ? invalid(
        "No Spark Connect endpoint is known for this table.",
        "Set SPARK_REMOTE to one, such as sc://host:15002.",
      )
    : invalid(
        `The connection ${name} names no Spark Connect endpoint.`,
        'Give it one with Edit Connection in the editor, or as "spark": {"url": "sc://host:15002"} in lakescope.json.',
      );
}

export function sparkTableOf({ entry }: Route, table: Table): SparkTable {
  return { table, name: entry?.path };
}

export async function sparkAdvice(
  { connections }: TableOpener,
  { bytesRead = 0 }: Preview,
  canRunOnSpark: boolean,
): Promise<string[]> {
  if (bytesRead === 0) return [];
  const chosen = connections && (await sparkAboveGb(connections.environment));
  if (bytesRead <= (chosen ?? SPARK_ABOVE_GB) * 1024 ** 3) return [];
  const way = canRunOnSpark
    ? "Run on Spark, or --engine spark, does it there."
    : "Copy it as Spark SQL, or give the connection a Spark Connect endpoint.";
  return [`This reads ${bytesText(bytesRead)} on one machine, so Spark is recommended. ${way}`];
}
