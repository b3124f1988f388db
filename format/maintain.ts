// Maintain Table: every routine step, planned together and run in the order that is safe.
import type { StorageCategory } from "./cleanup/inventory";
import { sumOf } from "./collections";
import { bytesText } from "./display";
import { type Refusal, TableError, asTableError } from "./errors";
import type { OperationOf } from "./operation";
import { type Outcome, type Plan, type ResultSet, type Work, unchangedPlan } from "./plan";
import type { Change, Table } from "./table";

export interface Step {
  readonly title: string;
  readonly plan: Plan;
}

export interface Steps extends AsyncDisposable {
  readonly steps: readonly Step[];
}

export type Finished = Extract<Outcome, { summary: string }>;

function changesOf(table: Table, { tag, quarantine }: OperationOf<"maintain">): [string, Change][] {
  const tagging: [string, Change][] =
    tag === undefined ? [] : [["Tag", { kind: "create-ref", type: "tag", name: tag }]];
  if (table.format === "delta") {
    return [
      ...tagging,
      ["Optimize", { kind: "compact" }],
      ["Checkpoint", { kind: "checkpoint" }],
      ["Vacuum", { kind: "vacuum", quarantine }],
    ];
  }
  return [
    ...tagging,
    ["Compact", { kind: "compact" }],
    ["Expire", { kind: "expire-snapshots" }],
    ["Orphans", { kind: "remove-orphans", quarantine }],
  ];
}

function skipped({ message, remedy }: Refusal): Plan {
  const plan = unchangedPlan("Skipped.");
  return { ...plan, preview: { ...plan.preview, warnings: [`${message} ${remedy}`] } };
}

/** What a step's own preview cannot know: that it comes after a commit, or that a quarantine was asked for. */
function inContext(plan: Plan, change: Change, followsCommit: boolean, hasQuarantine: boolean): Plan {
  const { preview } = plan;
  if (change.kind === "checkpoint" && followsCommit) {
    const summary = "Write a checkpoint of the optimized version.";
    return {
      ...plan,
      preview: { ...preview, summary, details: [], changesTable: true },
      expected: { ...plan.expected, rows: [[null]] },
    };
  }
  if (change.kind !== "expire-snapshots" || !hasQuarantine || !preview.changesTable) return plan;
  const warning = "Expiry deletes its files for good. Only orphans go to the quarantine.";
  return { ...plan, preview: { ...preview, warnings: [...preview.warnings, warning] } };
}

/** Plans every step before any runs, so that a refusal, such as of the tag's name, leaves the table as it was. */
export async function planSteps(
  table: Table,
  maintain: OperationOf<"maintain">,
  plan: (change: Change) => Promise<Plan>,
): Promise<Steps> {
  const refusal = table.refusal("maintain");
  if (refusal !== undefined) throw new TableError({ code: "read-only", ...refusal });
  const steps: Step[] = [];
  const dispose = async (): Promise<void> => {
    for (const step of steps) await step.plan[Symbol.asyncDispose]();
  };
  try {
    for (const [title, asked] of changesOf(table, maintain)) {
      const followsCommit = steps.at(-1)?.plan.preview.changesTable === true;
      // A tag, which the expiry cannot see yet, keeps what the compaction would let go.
      const afterCompaction = maintain.tag === undefined && followsCommit;
      const change = asked.kind === "expire-snapshots" ? { ...asked, afterCompaction } : asked;
      // A table that forbids one job still needs the others, but none may run without a tag that was asked for.
      const forbidden = change.kind === "create-ref" ? undefined : table.refusal(change.kind);
      const planned =
        forbidden === undefined
          ? inContext(await plan(change), change, followsCommit, maintain.quarantine === true)
          : skipped(forbidden);
      steps.push({ title, plan: planned });
    }
  } catch (error) {
    await dispose();
    throw error;
  }
  return { steps, [Symbol.asyncDispose]: dispose };
}

/** Stops at the first step that does not finish. It throws only if no step has changed the table. */
export async function runSteps(
  steps: readonly Step[],
  work: Work,
  onStep?: (step: Step, outcome: Finished) => void,
): Promise<Outcome> {
  const done: string[] = [];
  const soFar = (): Omit<Finished, "kind"> => ({
    summary: done.join(" "),
    result: { columns: [], rows: [] },
  });
  const stopped = ({ title }: Step, { message, remedy }: Refusal): Outcome => ({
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
  const planned = await planSteps(table, maintain, (change) => table.plan(change, work));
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
