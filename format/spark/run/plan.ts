// A change that Spark makes: checked and previewed here, then sent there once.
import { sumOf } from "../../base/collections";
import type { Change } from "../../model/operation-traits";
import type { Plan } from "../../model/plan";
import type { Work } from "../../model/work";
import { TABLE_NAME } from "../../sql/dialect";
import { localStorage } from "../../storage/local/local";
import { remoteScheme } from "../../storage/location";
import { ensureSameEncryption } from "../connect/encryption";
import { applyOnSpark, isDryRun } from "./apply";
import type { SparkEndpoint, SparkTable } from "../endpoint";
import { estimateOf } from "./estimate";
import { ensureAllowed, ensureSafeToClean, removesFiles, withRecordedLocation } from "./guards";
import { sparkSql } from "../print";
import { type Route, follow, followSource, routeTo } from "./routes";
import { splitStatements } from "./script";
import { openSession } from "../connect/session";
import type { Cluster } from "../translator";

interface Script {
  readonly route: Route;
  readonly sql: string;
  /** What it reads, the target included if a query names it. */
  readonly sources: readonly Route[];
  readonly files: readonly string[];
}

async function scriptOf(
  endpoint: SparkEndpoint,
  target: SparkTable,
  change: Change,
  work: Work,
): Promise<Script> {
  const { table } = target;
  await using session = await openSession(endpoint, work, "change");
  const route = await routeTo(session, target);
  if (endpoint.sse !== undefined && remoteScheme(table.root) !== undefined)
    await ensureSameEncryption(session, table.format, endpoint.sse);
  const sources = new Map<string, Route>();
  const files = new Set<string>();
  const cluster: Cluster = {
    name: route.name,
    async nameOf(source, written) {
      const known = source.location === table.location ? route : sources.get(source.location);
      const found = known ?? (await followSource(session, source, written));
      sources.set(source.location, found);
      return found.name;
    },
    readsFile: (location) => files.add(location),
  };
  const { format, location } = table;
  const sql = await sparkSql(
    withRecordedLocation(change, route.identity),
    { format, location, name: [TABLE_NAME], table, cluster },
    work,
  );
  await follow(session, route);
  return { route, sql, sources: [...sources.values()], files: [...files] };
}

function sizeOf({ identity }: Route): number {
  return identity.sizeBytes ?? Infinity;
}

/** So that a copy of the statements works by itself. */
function settingsSql(routes: readonly Route[]): string {
  const settings = new Map(routes.flatMap((route) => Object.entries(route.settings)));
  return [...settings].map(([key, value]) => `SET ${key} = \`${value.replaceAll("`", "``")}\`;\n`).join("");
}

export async function planChange(
  endpoint: SparkEndpoint,
  target: SparkTable,
  change: Change,
  planLocally: () => Promise<Plan>,
  work: Work,
): Promise<Plan> {
  const limit = ensureAllowed(target.table, change);
  const { route, sql, sources, files } = await scriptOf(endpoint, target, change, work);

  const stats = await Promise.all(files.map((file) => localStorage.stat(file)));
  const sourceBytes = sumOf(sources, sizeOf) + sumOf(stats, (stat) => stat?.size ?? Infinity);
  const { preview, expected } = await estimateOf(
    change,
    { targetBytes: sizeOf(route), sourceBytes, limit },
    planLocally,
  );
  if (removesFiles(change)) await ensureSafeToClean(target.table, change, work);

  const job = { endpoint, target, change, route, sources, statements: splitStatements(sql) };
  const localPaths = change.kind === "add-files" ? [change.source] : files;
  return {
    preview: {
      ...preview,
      details: [...preview.details, `Spark makes the change, to its ${route.name.join(".")}.`],
      warnings: [
        ...preview.warnings,
        ...(removesFiles(change)
          ? ["Spark makes its own list of files to delete, which may be longer."]
          : []),
        ...localPaths.map((file) => `Spark reads ${file} from its own machines.`),
      ],
      // Spark chooses for itself, and may find work where the estimate found none.
      changesTable: !isDryRun(change),
      // It would only recommend Spark.
      bytesRead: undefined,
      sparkSql: settingsSql([route, ...sources]) + sql,
      sparkRefusal: undefined,
    },
    expected,
    apply: (applying) => applyOnSpark(job, applying),
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
