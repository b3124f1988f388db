// Maintain Table: all routine maintenance, planned together and run in a safe order.
import { sumOf } from "../../base/collections";
import { bytesText } from "../../base/display";
import { type Refusal, asTableError, throwIfRefused } from "../../base/errors";
import { MAX_MANIFESTS, hasManyManifests } from "../../common/health/thresholds";
import type { HealthMetrics } from "../../model/health-metrics";
import type { StorageCategory } from "../../model/inventory";
import type { OperationOf } from "../../model/operation";
import { type FormatChange, traitsOf } from "../../model/operation-traits";
import { NO_RESULT, type ResultSet } from "../../model/result";
import { type Outcome, type Plan, unchangedPlan } from "../../model/plan";
import { withNotes } from "../../model/preview-notes";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import { checkHealth } from "./checks";
import { combinedPreview } from "./maintain-preview";

/** What each step does, by its title. */
const ACTIONS = {
  Tag: "create the tag",
  Compact: "compact data files",
  Manifests: "rewrite manifests",
  Expire: "expire snapshots",
  Orphans: "remove orphan files",
  Optimize: "compact data files",
  Checkpoint: "write a checkpoint",
  Vacuum: "vacuum unused files",
  "Clean log": "delete old log files",
};

type Title = keyof typeof ACTIONS;

export interface MaintenanceStep {
  readonly title: Title;
  readonly plan: Plan;
}

export type Finished = Extract<Outcome, { summary: string }>;

/** A compaction whose options fix every health finding about the table's files. */
function compactionFor(metrics: HealthMetrics, findings: ReadonlySet<string>): OperationOf<"compact"> {
  const options: [string, string][] = [];
  if (findings.has("dangling-deletes")) options.push(["remove-dangling-deletes", "true"]);
  // Rows that move to the current spec add a small file to each partition, which could reach the threshold.
  if (findings.has("old-spec-files")) options.push(["min-input-files", "2"]);
  const isRising = findings.has("delete-files-rising") || findings.has("files-to-open-rising");
  return {
    kind: "compact",
    options: options.length === 0 ? undefined : options,
    applyDeletes: metrics.whole.deleteFiles === 0 ? undefined : isRising ? "all" : "due",
  };
}

function maintenanceChanges(
  table: Table,
  metrics: HealthMetrics,
  { tag, quarantine }: OperationOf<"maintain">,
): [Title, FormatChange][] {
  const findings = new Set(checkHealth(metrics).map(({ rule }) => rule));
  const compact = compactionFor(metrics, findings);
  // A compaction adds a manifest, which may push a table that is at the threshold over it.
  const mayNeedManifests = (metrics.manifests?.count ?? 0) >= MAX_MANIFESTS;
  const steps: ([Title, FormatChange] | false)[] =
    table.format === "delta"
      ? [
          ["Optimize", compact],
          ["Checkpoint", { kind: "checkpoint" }],
          ["Vacuum", { kind: "vacuum", quarantine }],
          findings.has("stale-metadata-files") && ["Clean log", { kind: "clean-log" }],
        ]
      : [
          ["Compact", compact],
          mayNeedManifests && ["Manifests", { kind: "rewrite-manifests" }],
          ["Expire", { kind: "expire-snapshots", afterCompaction: compact }],
          ["Orphans", { kind: "remove-orphans", quarantine }],
        ];
  if (tag !== undefined) steps.unshift(["Tag", { kind: "create-ref", type: "tag", name: tag }]);
  return steps.filter((step) => step !== false);
}

const NOTHING_DUE = "The table needs no maintenance.";
const FEW_MANIFESTS = "There are too few manifests to need a rewrite.";

/** Which manifests there are is known only once the compaction has committed, so the rewrite is planned then. */
function deferredManifestRewrite(table: Table): Plan {
  const plan = unchangedPlan(FEW_MANIFESTS);
  const summary = "Rewrite the manifests, if the compaction leaves too many. No data file changes.";
  return {
    ...plan,
    preview: { ...plan.preview, summary, changesTable: true },
    async apply(work) {
      const compacted = await table.reopen();
      if (!hasManyManifests(await compacted.healthMetrics(work))) return plan.apply(work);
      await using rewrite = await compacted.plan({ kind: "rewrite-manifests" }, work);
      return await rewrite.apply(work);
    },
  };
}

function skipped({ message, remedy }: Refusal): Plan {
  return withNotes(unchangedPlan("Skipped."), { warnings: [`${message} ${remedy}`] });
}

/** Adds what a step's own preview cannot know: that a commit precedes it, or that it ignores the quarantine. */
function adjustPreview(
  plan: Plan,
  change: FormatChange,
  followsCommit: boolean,
  hasQuarantine: boolean,
): Plan {
  const { preview } = plan;
  if (change.kind === "checkpoint" && followsCommit) {
    const summary = "Write a checkpoint of the optimized version.";
    return {
      ...plan,
      preview: { ...preview, summary, details: [], comparisons: [], changesTable: true },
      expected: { ...plan.expected, rows: [[null]] },
    };
  }
  const deletesForGood = traitsOf(change.kind).deletesFiles === "always";
  if (!deletesForGood || !hasQuarantine || !preview.changesTable) return plan;
  const warning =
    "This step deletes its files for good. Only orphans and vacuumed files go to the quarantine.";
  return withNotes(plan, { warnings: [warning] });
}

/** Plans every step before any runs, so that a refusal, such as of the tag's name, leaves the table as it was. */
export async function planSteps(
  table: Table,
  maintain: OperationOf<"maintain">,
  work: Work,
  plan: (change: FormatChange) => Promise<Plan>,
): Promise<AsyncDisposable & { readonly steps: readonly MaintenanceStep[] }> {
  throwIfRefused(table.refusal("maintain"));
  const metrics = await table.healthMetrics(work);
  const steps: MaintenanceStep[] = [];

  async function planStep(requested: FormatChange): Promise<Plan> {
    // A step that the table forbids is skipped. The tag is not: if it cannot be created, nothing may run.
    const forbidden = requested.kind === "create-ref" ? undefined : table.refusal(requested.kind);
    if (forbidden !== undefined) return skipped(forbidden);
    const followsCommit = steps.some((step) => step.title !== "Tag" && step.plan.preview.changesTable);
    if (requested.kind === "rewrite-manifests" && followsCommit) return deferredManifestRewrite(table);
    if (requested.kind === "rewrite-manifests" && !hasManyManifests(metrics))
      return unchangedPlan(FEW_MANIFESTS);
    // The new tag, which the expiry's plan cannot see yet, keeps the files that the compaction replaces.
    const freesNothing =
      requested.kind === "expire-snapshots" && (!followsCommit || maintain.tag !== undefined);
    const change = freesNothing ? { ...requested, afterCompaction: undefined } : requested;
    return adjustPreview(await plan(change), change, followsCommit, maintain.quarantine === true);
  }

  const dispose = async (): Promise<void> => {
    for (const step of steps) await step.plan[Symbol.asyncDispose]();
  };
  try {
    for (const [title, change] of maintenanceChanges(table, metrics, maintain))
      steps.push({ title, plan: await planStep(change) });
  } catch (error) {
    await dispose();
    throw error;
  }
  return { steps, [Symbol.asyncDispose]: dispose };
}

/** Stops at the first step that does not finish. It throws only if no step has changed the table. */
export async function runSteps(
  steps: readonly MaintenanceStep[],
  work: Work,
  onStep?: (step: MaintenanceStep, outcome: Finished) => void,
): Promise<Outcome> {
  const done: string[] = [];
  const soFar = (): Omit<Finished, "kind"> => ({ summary: done.join(" "), result: NO_RESULT });
  const stopped = ({ title }: MaintenanceStep, { message, remedy }: Refusal): Outcome => ({
    kind: "committed",
    ...soFar(),
    unfinished: { message: `The run stopped at the step ${title}. ${message}`, remedy },
  });
  for (const step of steps) {
    let outcome: Outcome;
    try {
      work.signal.throwIfAborted();
      outcome = await step.plan.apply(work);
    } catch (error) {
      if (done.length === 0) throw error;
      const { code, message, remedy } = asTableError(error);
      return stopped(step, { message, remedy: code === "cancelled" ? "Run it again to finish." : remedy });
    }
    if (outcome.kind === "unknown") {
      const before = done.length === 0 ? "" : ` Before that: ${done.join(" ")}`;
      return { ...outcome, reason: `${step.title}: ${outcome.reason}${before}` };
    }
    if (outcome.kind === "stale")
      return done.length === 0
        ? outcome
        : stopped(step, { message: outcome.reason, remedy: "Run it again to finish." });
    onStep?.(step, outcome);
    if (outcome.kind === "unchanged") continue;
    done.push(outcome.summary);
    if (outcome.unfinished !== undefined) return stopped(step, outcome.unfinished);
  }
  return done.length === 0
    ? { kind: "unchanged", ...soFar(), summary: NOTHING_DUE }
    : { kind: "committed", ...soFar() };
}

/** The figures of the before-and-after report, by their names in it. */
export type Measures = Readonly<Record<string, number> & { "bytes on disk": number }>;

export async function measure(table: Table, work: Work): Promise<Measures> {
  const { total } = await table.versions({ offset: 0, limit: 1 }, work.signal);
  const { files } = await table.inventory(work);
  const among = (wanted: StorageCategory): typeof files =>
    files.filter(({ category }) => category === wanted);
  const bytes = (some: typeof files): number => sumOf(some, ({ size }) => size);
  return {
    versions: total,
    "live data files": among("live").length,
    "live delete files": among("deletes").length,
    "files on disk": files.length,
    "live bytes": bytes(among("live")) + bytes(among("deletes")),
    "bytes in quarantine": bytes(among("quarantine")),
    "bytes on disk": bytes(files),
  };
}

/** Undefined if the table cannot be measured again, which must not turn finished maintenance into a failure. */
export async function reportSince(
  before: Measures,
  table: Table,
  work: Work,
): Promise<{ summary: string; result: ResultSet } | undefined> {
  const after = await table
    .reopen()
    .then((now) => measure(now, work))
    .catch(() => undefined);
  if (after === undefined) return undefined;
  return {
    summary: `The table's folder held ${bytesText(before["bytes on disk"])}, and now holds ${bytesText(after["bytes on disk"])}.`,
    result: {
      columns: [
        { name: "measure", type: "string" },
        { name: "before", type: "long" },
        { name: "after", type: "long" },
      ],
      rows: Object.keys(before).map((name) => [name, String(before[name]), String(after[name])]),
    },
  };
}

function summaryOf(steps: readonly MaintenanceStep[]): string {
  if (steps.length <= 1) return steps[0]?.plan.preview.summary ?? NOTHING_DUE;
  const actions = steps.map(({ title }) => ACTIONS[title]).join(", then ");
  return `${actions.charAt(0).toUpperCase()}${actions.slice(1)}.`;
}

export async function planMaintenance(
  table: Table,
  maintain: OperationOf<"maintain">,
  work: Work,
): Promise<Plan> {
  const planned = await planSteps(table, maintain, work, (change) => table.plan(change, work));
  const { steps } = planned;
  const active = steps.filter(({ plan }) => plan.preview.changesTable);
  return {
    preview: {
      summary: summaryOf(active),
      details: steps.flatMap(({ title, plan: { preview } }) =>
        [preview.summary, ...(preview.changesTable ? preview.details : [])].map(
          (line) => `${title}: ${line}`,
        ),
      ),
      warnings: steps.flatMap(({ title, plan }) => plan.preview.warnings.map((line) => `${title}: ${line}`)),
      ...combinedPreview(active.map(({ title, plan }) => ({ title, preview: plan.preview }))),
      bytesRead: sumOf(active, ({ plan }) => plan.preview.bytesRead ?? 0),
      changesTable: active.length > 0,
    },
    expected: NO_RESULT,
    async apply(applying) {
      const before = await measure(await table.reopen(), applying);
      const outcome = await runSteps(steps, applying);
      if (!("summary" in outcome)) return outcome;
      const report = await reportSince(before, table, applying);
      return report === undefined
        ? outcome
        : { ...outcome, summary: `${outcome.summary} ${report.summary}`, result: report.result };
    },
    [Symbol.asyncDispose]: () => Promise.resolve(planned[Symbol.asyncDispose]()),
  };
}
