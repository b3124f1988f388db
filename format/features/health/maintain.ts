// Maintain Table: every routine step, planned together and run in the order that is safe.
import { sumOf } from "../../base/collections";
import { bytesText } from "../../base/display";
import { type Refusal, TableError, asTableError } from "../../base/errors";
import { MOST_MANIFESTS, hasManyManifests } from "../../common/health/thresholds";
import type { HealthMetrics } from "../../model/health-metrics";
import type { StorageCategory } from "../../model/inventory";
import type { OperationOf } from "../../model/operation";
import { type FormatChange, traitsOf } from "../../model/operation-traits";
import { type Outcome, type Plan, type ResultSet, unchangedPlan } from "../../model/plan";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import { concernsOf } from "./concerns";

export interface MaintenanceStep {
  readonly title: string;
  readonly plan: Plan;
}

export interface MaintenanceSteps extends AsyncDisposable {
  readonly steps: readonly MaintenanceStep[];
}

export type Finished = Extract<Outcome, { summary: string }>;

/** A compaction that leaves nothing for Health to report of the table's files. */
function compactionFor(vitals: HealthMetrics, findings: ReadonlySet<string>): OperationOf<"compact"> {
  const options: [string, string][] = [];
  if (findings.has("dangling-deletes")) options.push(["remove-dangling-deletes", "true"]);
  // Moved rows add a small file to each partition that they land in, which could bring it up to the limit.
  if (findings.has("old-spec-files")) options.push(["min-input-files", "2"]);
  const isRising = findings.has("delete-files-rising") || findings.has("files-to-open-rising");
  return {
    kind: "compact",
    options: options.length === 0 ? undefined : options,
    applyDeletes: vitals.whole.deleteFiles === 0 ? undefined : isRising ? "all" : "due",
  };
}

function changesOf(
  table: Table,
  vitals: HealthMetrics,
  { tag, quarantine }: OperationOf<"maintain">,
): [string, FormatChange][] {
  const findings = new Set(concernsOf(vitals).map(({ rule }) => rule));
  const compact = compactionFor(vitals, findings);
  // A compaction adds a manifest, and so may take a table at the limit over it.
  const mayNeedManifests = (vitals.manifests?.count ?? 0) >= MOST_MANIFESTS;
  const steps: ([string, FormatChange] | false)[] =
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

const FEW_MANIFESTS = "The manifests are few enough.";

/** Which manifests there are is known only once the compaction has committed, so the rewrite is planned then. */
function laterManifestRewrite(table: Table): Plan {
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
  const plan = unchangedPlan("Skipped.");
  return { ...plan, preview: { ...plan.preview, warnings: [`${message} ${remedy}`] } };
}

/** What a step's own preview cannot know: that it comes after a commit, or that a quarantine was asked for. */
function inContext(plan: Plan, change: FormatChange, followsCommit: boolean, hasQuarantine: boolean): Plan {
  const { preview } = plan;
  if (change.kind === "checkpoint" && followsCommit) {
    const summary = "Write a checkpoint of the optimized version.";
    return {
      ...plan,
      preview: { ...preview, summary, details: [], changesTable: true },
      expected: { ...plan.expected, rows: [[null]] },
    };
  }
  const deletesForGood = traitsOf(change.kind).deletesFiles === "always";
  if (!deletesForGood || !hasQuarantine || !preview.changesTable) return plan;
  const warning =
    "This step deletes its files for good. Only orphans and vacuumed files go to the quarantine.";
  return { ...plan, preview: { ...preview, warnings: [...preview.warnings, warning] } };
}

/** Plans every step before any runs, so that a refusal, such as of the tag's name, leaves the table as it was. */
export async function planSteps(
  table: Table,
  maintain: OperationOf<"maintain">,
  work: Work,
  plan: (change: FormatChange) => Promise<Plan>,
): Promise<MaintenanceSteps> {
  const refusal = table.refusal("maintain");
  if (refusal !== undefined) throw new TableError({ code: "read-only", ...refusal });
  const vitals = await table.healthMetrics(work);
  const steps: MaintenanceStep[] = [];

  async function planStep(asked: FormatChange): Promise<Plan> {
    // A table that forbids one job still needs the others, but none may run without a tag that was asked for.
    const forbidden = asked.kind === "create-ref" ? undefined : table.refusal(asked.kind);
    if (forbidden !== undefined) return skipped(forbidden);
    const followsCommit = steps.some((step) => step.title !== "Tag" && step.plan.preview.changesTable);
    if (asked.kind === "rewrite-manifests" && followsCommit) return laterManifestRewrite(table);
    if (asked.kind === "rewrite-manifests" && !hasManyManifests(vitals)) return unchangedPlan(FEW_MANIFESTS);
    // A tag, which the expiry cannot see yet, keeps what the compaction would let go.
    const freesNothing = asked.kind === "expire-snapshots" && (!followsCommit || maintain.tag !== undefined);
    const change = freesNothing ? { ...asked, afterCompaction: undefined } : asked;
    return inContext(await plan(change), change, followsCommit, maintain.quarantine === true);
  }

  const dispose = async (): Promise<void> => {
    for (const step of steps) await step.plan[Symbol.asyncDispose]();
  };
  try {
    for (const [title, change] of changesOf(table, vitals, maintain))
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
  const soFar = (): Omit<Finished, "kind"> => ({
    summary: done.join(" "),
    result: { columns: [], rows: [] },
  });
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
    ? { kind: "unchanged", ...soFar(), summary: "The table needs no maintenance." }
    : { kind: "committed", ...soFar() };
}

/** By the name that each has in the report. */
export type Measures = Readonly<Record<string, number> & { "bytes on disk": number }>;

function measuresFrom(
  versions: number,
  files: readonly { size: number; category: StorageCategory }[],
): Measures {
  const among = (wanted: StorageCategory): typeof files =>
    files.filter(({ category }) => category === wanted);
  const bytes = (some: typeof files): number => some.reduce((sum, { size }) => sum + size, 0);
  return {
    versions,
    "live data files": among("live").length,
    "live delete files": among("deletes").length,
    "files on disk": files.length,
    "live bytes": bytes(among("live")) + bytes(among("deletes")),
    "bytes in quarantine": bytes(among("quarantine")),
    "bytes on disk": bytes(files),
  };
}

export async function measure(table: Table, work: Work): Promise<Measures> {
  const { total } = await table.versions({ offset: 0, limit: 1 }, work.signal);
  return measuresFrom(total, (await table.inventory(work)).files);
}

/** Undefined if the table cannot be measured again, which must not turn finished work into a failure. */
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
  const names = Object.keys(before);
  return {
    summary: `The table's folder held ${bytesText(before["bytes on disk"])}, and now holds ${bytesText(after["bytes on disk"])}.`,
    result: {
      columns: [
        { name: "measure", type: "string" },
        { name: "before", type: "long" },
        { name: "after", type: "long" },
      ],
      rows: names.map((name) => [name, String(before[name]), String(after[name])]),
    },
  };
}

export async function planMaintenance(
  table: Table,
  maintain: OperationOf<"maintain">,
  work: Work,
): Promise<Plan> {
  const planned = await planSteps(table, maintain, work, (change) => table.plan(change, work));
  const { steps } = planned;
  const active = steps.filter(({ plan }) => plan.preview.changesTable);
  const listings = active.flatMap(({ title, plan: { preview } }) =>
    (preview.listing?.rows ?? []).map(([first = null]) => [title, first]),
  );
  const columns = ["step", "what goes"].map((name) => ({ name, type: "string" }));
  return {
    preview: {
      summary:
        active.length === 0
          ? "The table needs no maintenance."
          : `Maintain the table: ${active.map(({ title }) => title.toLowerCase()).join(", then ")}.`,
      details: steps.flatMap(({ title, plan: { preview } }) =>
        [preview.summary, ...(preview.changesTable ? preview.details : [])].map(
          (line) => `${title}: ${line}`,
        ),
      ),
      warnings: steps.flatMap(({ title, plan }) => plan.preview.warnings.map((line) => `${title}: ${line}`)),
      listing:
        listings.length === 0
          ? undefined
          : {
              title: active.flatMap(({ plan }) => plan.preview.listing?.title ?? []).join("; "),
              columns,
              rows: listings,
            },
      bytesRead: sumOf(active, ({ plan }) => plan.preview.bytesRead ?? 0),
      changesTable: active.length > 0,
    },
    expected: { columns: [], rows: [] },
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
