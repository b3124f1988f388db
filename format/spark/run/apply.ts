// Sends a planned change to Spark, and reports the outcome.
import { countText } from "../../base/display";
import { asTableError } from "../../base/errors";
import type { Change } from "../../model/operation-traits";
import { NO_RESULT, type ResultSet } from "../../model/result";
import type { Outcome } from "../../model/plan";
import { allFields, nameOf, typeText } from "../../model/schema";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import { SparkError } from "../connect/failures";
import { type SparkSession, openSparkSession } from "../connect/session";
import type { SparkEndpoint, SparkTable } from "../connect/endpoint";
import { ensureAllowed } from "./guards";
import { type Route, verifyRoute, identityOf, missingExtension } from "./routes";

export interface Job {
  readonly endpoint: SparkEndpoint;
  readonly target: SparkTable;
  readonly change: Change;
  readonly route: Route;
  readonly sources: readonly Route[];
  /** Those that start with SET come first, and change only the session. */
  readonly statements: readonly string[];
}

const CHECK_FIRST =
  "It was not sent again. Wait until Spark shows no such job, and look at the table's history before you repeat it.";

export function isDryRun(change: Change): boolean {
  return "dryRun" in change && change.dryRun === true;
}

async function columnsOf(table: Table, signal: AbortSignal): Promise<string> {
  const { fields } = await table.stateAt(undefined, signal);
  return JSON.stringify(
    allFields(fields).map((placed) => [placed.field.id, nameOf(placed), typeText(placed.field.type)]),
  );
}

/** Spark plans the statement again, so later commits matter only if they change the schema, or which versions are lost. */
async function staleReason(
  { target, change }: Job,
  now: Table,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (now.revision === target.table.revision) return undefined;
  if (change.kind === "expire-snapshots" || change.kind === "roll-back")
    return "The table has changed since the preview, so other versions would be given up.";
  const isSame = (await columnsOf(now, signal)) === (await columnsOf(target.table, signal));
  return isSame ? undefined : "The schema has changed since the preview.";
}

function summaryOf({ change }: Job, { columns, rows }: ResultSet): string {
  if (change.kind === "remove-orphans" || isDryRun(change))
    return `Spark ${isDryRun(change) ? "would delete" : "deleted"} ${countText(rows.length, "file")}.`;
  const counts = columns.flatMap(({ name }, index) => {
    const cell = rows.length === 1 && /^num_|_count$/.test(name) ? rows[0]?.[index] : undefined;
    const isCount = typeof cell === "number" || typeof cell === "string";
    const label = name.replace(/^num_|_count$/, "").replaceAll("_", " ");
    return isCount && Number(cell) > 0 ? [`${label} ${cell}`] : [];
  });
  return counts.length === 0 ? "Spark ran the statement." : `Spark ran the statement: ${counts.join(", ")}.`;
}

/** Whether the statement surely committed nothing. */
function wasRejected({ change }: Job, error: unknown): error is SparkError {
  if (!(error instanceof SparkError)) return false;
  const options = "options" in change ? (change.options ?? []) : [];
  const commitsInParts = options.some(
    ([key, value]) => key === "partial-progress.enabled" && /^true$/i.test(value),
  );
  if (commitsInParts && error.classes.length > 0) return error.classes.includes("AnalysisException");
  return error.verdict === "refused" || error.verdict === "conflict";
}

function unknownOutcome(error: unknown, done: string): Outcome {
  const { code, message } = asTableError(error);
  const isLost = error instanceof SparkError && error.verdict === "lost";
  const cause =
    code === "cancelled"
      ? "The change was cancelled after it was sent to Spark"
      : isLost
        ? "The connection to Spark was lost after the change was sent"
        : `The change failed on Spark (${message.replace(/^Spark: |\.$/g, "")})`;
  return {
    kind: "unknown",
    reason: `${cause}, so it may or may not have been made.${done}`,
    remedy: CHECK_FIRST,
  };
}

async function send(session: SparkSession, job: Job, statements: readonly string[]): Promise<Outcome> {
  const { signal, report } = session.client.work;
  let result = NO_RESULT;
  for (const [index, statement] of statements.entries()) {
    const done = `Spark ran ${index} of ${countText(statements.length, "statement")}.`;
    const isSent = !signal.aborted;
    try {
      report({ message: "Running on Spark" });
      result = await session.client.run(statement);
    } catch (error) {
      if (isSent && !isDryRun(job.change) && !wasRejected(job, error))
        return unknownOutcome(error, index === 0 ? "" : ` Before it, ${done}`);
      const isUnparsed = error instanceof SparkError && error.classes.includes("ParseException");
      const missing = isUnparsed
        ? await missingExtension(session, job.route.identity.format).catch(() => undefined)
        : undefined;
      if (index > 0) {
        const { message } = missing ?? asTableError(error);
        const remedy = `What is left is: ${statements.slice(index).join("; ")}`;
        return { kind: "committed", summary: done, result, unfinished: { message, remedy } };
      }
      if (error instanceof SparkError && error.verdict === "conflict")
        return { kind: "stale", reason: error.message };
      throw missing ?? error;
    }
  }
  return { kind: isDryRun(job.change) ? "unchanged" : "committed", summary: summaryOf(job, result), result };
}

export async function applyOnSpark(job: Job, work: Work): Promise<Outcome> {
  const now = await job.target.table.reopen();
  const identity = await identityOf(now, work.signal);
  if (identity.id !== job.route.identity.id)
    return { kind: "stale", reason: "Another table has taken its place." };
  ensureAllowed(now, job.change);
  const reason = await staleReason(job, now, work.signal);
  if (reason !== undefined) return { kind: "stale", reason };

  // A preview can stay open for a long time, so it holds no session, and every table's name is checked again.
  await using session = await openSparkSession(job.endpoint, work, "change");
  for (const route of [{ ...job.route, identity }, ...job.sources.filter((source) => source !== job.route)])
    await verifyRoute(session, route);
  const isSetting = (statement: string): boolean => statement.startsWith("SET ");
  for (const statement of job.statements.filter(isSetting)) await session.client.run(statement);
  const changes = job.statements.filter((statement) => !isSetting(statement));
  return await send(session, job, changes);
}
