// A change that Spark makes: checked and previewed here, then sent there once.
import { sumOf } from "../../base/collections";
import { bytesText } from "../../base/display";
import { unsupported, TableError } from "../../base/errors";
import { everyRowWarnings } from "../../common/rows/preview";
import type { Operation } from "../../model/operation";
import { type Change, isChange, traitsOf } from "../../model/operation-traits";
import { type Plan, withPreview } from "../../model/plan";
import { NO_RESULT } from "../../model/result";
import type { Work } from "../../model/work";
import { TABLE_NAME } from "../../sql/table-names";
import { inBackticks } from "../../sql/tokens";
import { localStorage } from "../../storage/local/local";
import { remoteScheme } from "../../storage/location";
import { openSparkSession, ensureSameEncryption } from "../connect/session";
import type { SparkEndpoint, SparkTable } from "../connect/endpoint";
import { sparkSql } from "../print/operations";
import type { Cluster } from "../print/translator";
import { applyOnSpark, isDryRun } from "./apply";
import { ensureAllowed, ensureSafeToClean, removesFiles, withRecordedLocation } from "./guards";
import { type Route, verifyRoute, routeToSource, routeTo } from "./routes";
import { splitStatements } from "./script";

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
  await using session = await openSparkSession(endpoint, work, "change");
  const route = await routeTo(session, target);
  if (endpoint.sse !== undefined && remoteScheme(table.root) !== undefined)
    await ensureSameEncryption(session, table.format, endpoint.sse);
  const sources = new Map<string, Route>();
  const files = new Set<string>();
  const cluster: Cluster = {
    name: route.name,
    async nameOf(source, written) {
      const known = source.location === table.location ? route : sources.get(source.location);
      const found = known ?? (await routeToSource(session, source, written));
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
  await verifyRoute(session, route);
  return { route, sql, sources: [...sources.values()], files: [...files] };
}

function sizeOf({ identity }: Route): number {
  return identity.sizeBytes ?? Infinity;
}

/** The SET statements that a copy of the SQL needs in order to run by itself. */
function settingsSql(routes: readonly Route[]): string {
  const settings = new Map(routes.flatMap((route) => Object.entries(route.settings)));
  return [...settings].map(([key, value]) => `SET ${key} = ${inBackticks(value)};\n`).join("");
}

type Estimate = Omit<Plan, "apply">;

/** Up to this size, working a change out here takes seconds. */
const MAX_ESTIMATED_BYTES = 256 * 1024 ** 2;

interface Load {
  /** Infinity if the metadata does not say. */
  readonly targetBytes: number;
  /** The size of the tables and files that the statement reads. */
  readonly sourceBytes: number;
  /** Why Lakescope could not make the change itself. */
  readonly limit?: string;
}

function noEstimate(change: Change, reason: string): Estimate {
  const isEveryRow = change.kind === "delete" || change.kind === "update";
  return {
    preview: {
      summary: "Run the statement on Spark. There is no estimate of what it will change.",
      details: [reason],
      warnings: isEveryRow ? everyRowWarnings(change) : [],
      changesTable: true,
    },
    expected: NO_RESULT,
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}

/** Rethrows the local plan's errors, except where Lakescope merely lacks support for the table or the statement. */
async function estimateOf(change: Change, load: Load, planLocally: () => Promise<Plan>): Promise<Estimate> {
  if (load.limit !== undefined) return noEstimate(change, load.limit);
  const bytes = load.sourceBytes + (traitsOf(change.kind).planReads === "rows" ? load.targetBytes : 0);
  if (bytes > MAX_ESTIMATED_BYTES) {
    const size = Number.isFinite(bytes) ? `up to ${bytesText(bytes)} of rows` : "a table of unknown size";
    return noEstimate(change, `An estimate would mean reading ${size} here.`);
  }
  try {
    const plan = await planLocally();
    return withPreview(plan, { summary: `Estimate: ${plan.preview.summary}` });
  } catch (error) {
    // Deleting files cannot be undone, so it goes ahead only if the local plan's checks have all run.
    if (!(error instanceof TableError) || error.code !== "unsupported" || removesFiles(change)) throw error;
    return noEstimate(change, error.message);
  }
}

/** `planLocally` gives the preview, which is marked as an estimate. */
export async function planOnSpark(
  endpoint: SparkEndpoint,
  target: SparkTable,
  change: Operation,
  planLocally: () => Promise<Plan>,
  work: Work,
): Promise<Plan> {
  if (!isChange(change))
    throw unsupported("Spark runs only changes within a table that exists.", "Run this one without Spark.");
  const limit = ensureAllowed(target.table, change);
  const { route, sql, sources, files } = await scriptOf(endpoint, target, change, work);

  const stats = await Promise.all(files.map((file) => localStorage.stat(file)));
  const sourceBytes = sumOf(sources, sizeOf) + sumOf(stats, (stat) => stat?.size ?? Infinity);
  const load = { targetBytes: sizeOf(route), sourceBytes, limit };
  const estimate = await estimateOf(change, load, planLocally);
  const { preview, expected, readRows } = estimate;
  const dispose = async (): Promise<void> => estimate[Symbol.asyncDispose]();
  try {
    if (removesFiles(change)) await ensureSafeToClean(target.table, change, work);
  } catch (error) {
    await dispose();
    throw error;
  }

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
      // This only serves to recommend Spark.
      bytesRead: undefined,
      sparkSql: settingsSql([route, ...sources]) + sql,
      sparkRefusal: undefined,
    },
    expected,
    readRows,
    apply: (applying) => applyOnSpark(job, applying),
    [Symbol.asyncDispose]: dispose,
  };
}
