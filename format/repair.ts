// What repairs of both formats share.
import { listText } from "./display";
import { type ErrorCode, TableError, invalid } from "./errors";
import type { OperationOf } from "./operation";
import { type Outcome, type Plan, type Preview, type ResultSet, type Work, unchangedPlan } from "./plan";

export type RepairRequest = OperationOf<"repair">;

/** One thing that a repair does. */
export interface RepairStep {
  /** The rule whose finding it mends. */
  readonly rule: string;
  /** Imperative, with no full stop. */
  readonly title: string;
  readonly details?: readonly string[];
  /** What it gives up. */
  readonly warning?: string;
}

export interface Repair {
  /** Empty when there is nothing to repair. */
  readonly steps: readonly RepairStep[];
  /** About faults that stay. */
  readonly warnings: readonly string[];
  readonly diff?: Preview["diff"];
  /** Differs whenever the table does. */
  readonly revision: string;
  /** Tries once. A repair is never built again on another writer's commit, which may itself be a repair. */
  commit(summary: string, result: ResultSet, work: Work): Promise<Outcome>;
}

export const TABLE_CHANGED = { kind: "stale", reason: "The table has changed since the preview." } as const;

const STEPS_SHOWN = 12;

/** Whether the request covers the findings of any of these table rules. */
export function wants({ rules, fix }: RepairRequest, ...codes: readonly string[]): boolean {
  return fix === undefined && (rules === undefined || codes.some((code) => rules.includes(code)));
}

export function isWhole({ rules, fix }: RepairRequest): boolean {
  return rules === undefined && fix === undefined;
}

/** Only a definite answer counts as damage. A denied or failed read says nothing of the file, and stops the repair. */
export function damageOf(error: unknown): string {
  const damage: readonly ErrorCode[] = ["not-found", "corrupt"];
  if (error instanceof TableError && damage.includes(error.code)) return error.message;
  throw error;
}

/** For a partial repair of a table that has more wrong with it. */
export function needsWholeRepair(cause: string): TableError {
  return new TableError({
    code: "invalid",
    message: `This repair alone would not make the table loadable. ${cause}`,
    remedy: "Repair everything together, with FSCK REPAIR TABLE t.",
    offer: { title: "Repair Table…", operations: [{ kind: "repair" }] },
  });
}

export function ensureKnownRules({ rules = [] }: RepairRequest, known: readonly { code: string }[]): void {
  const unknown = rules.find((rule) => !known.some(({ code }) => code === rule));
  if (unknown !== undefined)
    throw invalid(`This table's format has no rule ${unknown}.`, "Give a code that lakescope lint prints.");
}

export function namesText(names: readonly string[]): string {
  return listText(names, 5);
}

function previewOf({ steps, warnings, diff }: Repair): Preview {
  const titles = [...new Set(steps.map(({ title }) => `${title}.`))];
  const [only] = titles.length === 1 ? titles : [];
  const hidden = titles.length - STEPS_SHOWN;
  return {
    summary: only ?? `Make ${titles.length} repairs.`,
    details: [
      ...(only === undefined ? titles.slice(0, STEPS_SHOWN) : []),
      ...(hidden > 0 ? [`And ${hidden} more, which the diff shows.`] : []),
      ...steps.flatMap(({ details = [] }) => details),
      "No committed file is edited or deleted.",
    ],
    warnings: [...new Set(steps.flatMap(({ warning }) => warning ?? [])), ...warnings],
    diff,
    changesTable: true,
  };
}

/** Applying works the repair out again, since a missing file can come back with no commit to show for it. */
export async function planOfRepair(workOut: (work: Work) => Promise<Repair>, work: Work): Promise<Plan> {
  const planned = await workOut(work);
  if (planned.steps.length === 0)
    return unchangedPlan("There is nothing that a repair can mend. Verify Table and lint look for more.");
  const preview = previewOf(planned);
  const essence = ({ revision, steps }: Repair): string =>
    JSON.stringify([revision, steps.map(({ title, details, warning }) => [title, details, warning])]);
  const expected = {
    columns: ["rule", "repair"].map((name) => ({ name, type: "string" })),
    rows: [...new Map(planned.steps.map(({ rule, title }) => [title, [rule, title]])).values()],
  };
  const done = `Repaired: ${namesText(expected.rows.map(([, title]) => String(title)))}.`;
  return {
    preview,
    expected,
    async apply(applying) {
      const repair = await workOut(applying);
      return essence(repair) === essence(planned) ? repair.commit(done, expected, applying) : TABLE_CHANGED;
    },
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
