// What repairs of both formats share.
import { countText, listText } from "../../base/display";
import { comparisonOfRows } from "../preview/comparison";
import { offerOf } from "../../model/offer";
import { TableError, invalid } from "../../base/errors";
import { inEditor } from "../../base/remedy-actions";
import type { OperationOf } from "../../model/operation";
import { type Outcome, type Plan, unchangedPlan } from "../../model/plan";
import type { Preview } from "../../model/preview";
import type { ResultSet } from "../../model/result";
import type { Work } from "../../model/work";
import { fileName } from "../../storage/location";
import type { TableFinding } from "../lint/table-rule";
import { type ChangePreview, changePlan } from "../plans";

export type RepairRequest = OperationOf<"repair">;

/** One thing that a repair does. */
export interface RepairStep {
  /** The rule whose finding it fixes. */
  readonly rule: string;
  /** Imperative, with no full stop. */
  readonly title: string;
  readonly details?: readonly string[];
  /** The data that it gives up. */
  readonly warning?: string;
  /** Why that data might still be recoverable. A step that has this is taken only with `acceptLoss`. */
  readonly whyRecoverable?: string;
}

export interface Repair {
  /** Empty when there is nothing to repair. */
  readonly steps: readonly RepairStep[];
  /** Describes the faults that remain after the repair. */
  readonly warnings: readonly string[];
  /** How many rows remain, such as `3 rows`. Set only if the repair gives some up. */
  readonly rowsLeft?: string;
  readonly diff?: Preview["diff"];
  /** Changes whenever the table does. */
  readonly revision: string;
  /** Tries once. A repair is never built again on another writer's commit, which may itself be a repair. */
  commit(summary: string, result: ResultSet, work: Work): Promise<Outcome>;
}

export const TABLE_CHANGED = { kind: "stale", reason: "The table has changed since the preview." } as const;

const STEPS_SHOWN = 12;
const ERRORS_SHOWN = 3;

/** Whether the request covers the findings of any of these table rules. */
export function coversRules({ rules, fix }: RepairRequest, ...codes: readonly string[]): boolean {
  return fix === undefined && (rules === undefined || codes.some((code) => rules.includes(code)));
}

/** Whether the request covers one fix of a document rule. */
export function coversFix(
  { rules, fix }: Pick<RepairRequest, "rules" | "fix">,
  { rule, title }: RepairStep,
): boolean {
  return rules?.includes(rule) !== false && (fix === undefined || fix === title);
}

export function isFullRepair({ rules, fix }: RepairRequest): boolean {
  return rules === undefined && fix === undefined;
}

/** Only a definite answer counts as damage. A denied or failed read says nothing of the file, and stops the repair. */
export function damageOf(error: unknown): string {
  if (error instanceof TableError && ["not-found", "corrupt"].includes(error.code)) return error.message;
  throw error;
}

/** For `catch`: ignores a missing or damaged file, and rethrows any other error. */
export function unlessDamaged(error: unknown): undefined {
  damageOf(error);
}

/** For a partial repair of a table that has more wrong with it. */
export function needsFullRepair(cause: string): TableError {
  return new TableError({
    code: "invalid",
    message: `This repair alone would not make the table loadable. ${cause}`,
    remedy: "Repair everything together, with FSCK REPAIR TABLE t.",
    editorRemedy: "Repair everything together.",
    offer: offerOf("Repair Table…", { kind: "repair" }),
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

function lossesOf({ steps, rowsLeft }: Repair): string[] {
  return [
    ...new Set(steps.flatMap(({ warning }) => warning ?? [])),
    ...(rowsLeft === undefined ? [] : [`The table is left with ${rowsLeft}.`]),
  ];
}

function previewOf(repair: Repair): ChangePreview {
  const { steps, warnings, diff } = repair;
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
    warnings: [...lossesOf(repair), ...warnings],
    comparisons: [
      comparisonOfRows(
        "Repairs",
        { repair: "string", rule: "string" },
        steps.map(({ title, rule }) => ({ after: [title, rule] })),
      ),
    ],
    diff,
  };
}

/** What a format supplies. */
export interface Repairer {
  readonly computeRepair: (request: RepairRequest, work: Work) => Promise<Repair>;
  /** Lints the table, without scanning rows. */
  readonly check: (work: Work) => Promise<TableFinding[]>;
}

/** `lossy` is the repair that `acceptLoss` would make, so that the refusal names everything that it would lose. */
function needsAcceptLoss(cause: string, request: RepairRequest, lossy: Repair): TableError {
  const rule = request.rules?.length === 1 ? `rule => '${request.rules.join()}', ` : "";
  return new TableError({
    code: "corrupt",
    message: `${cause} A repair would lose data. ${lossesOf(lossy).join(" ")}`,
    remedy: `Fix or restore the files if you can. To accept the loss instead, run CALL system.repair_table('t', ${rule}accept_loss => true).`,
    editorRemedy: "Fix or restore the files if you can, or else accept the loss.",
    offer: offerOf("Repair with Loss…", { ...request, acceptLoss: true }),
  });
}

/** "Nothing to repair" must not be reported for a table that has errors which no repair can fix. */
async function ensureNoErrors(
  { computeRepair, check }: Repairer,
  request: RepairRequest,
  work: Work,
): Promise<void> {
  const errors = (await check(work)).filter(
    ({ rule, severity }) => severity === "error" && coversRules(request, rule),
  );
  if (errors.length === 0) return;
  const cause = [
    `The table has ${countText(errors.length, "error")} (${namesText([...new Set(errors.map(({ rule }) => rule))])}) with no certain repair.`,
    ...errors.slice(0, ERRORS_SHOWN).map(({ at, message }) => `${fileName(at.file)}: ${message}`),
  ].join(" ");
  const lossy = await computeRepair({ ...request, acceptLoss: true }, work).catch(damageOf);
  if (typeof lossy !== "string" && lossy.steps.length > 0) throw needsAcceptLoss(cause, request, lossy);
  throw new TableError({
    code: "corrupt",
    message: cause,
    remedy: "Verify Table and lakescope lint give each error's location and remedy.",
    ...inEditor("verifyTable", "Verify Table gives each error's location and remedy."),
  });
}

const IRREGULAR_PAST: Readonly<Record<string, string>> = {
  Drop: "Dropped",
  Keep: "Kept",
  Make: "Made",
  Put: "Put",
  Unset: "Unset",
  Write: "Wrote",
};

/** A step's title starts with its only verb, as in "Raise last-column-id to 5". */
function inPastTense(title: string): string {
  return title.replace(/^\w+/, (verb) => IRREGULAR_PAST[verb] ?? verb.replace(/e?$/, "ed"));
}

/** Apply computes the repair again, because a missing file can come back without any commit. */
export async function planOfRepair(repairer: Repairer, request: RepairRequest, work: Work): Promise<Plan> {
  const { computeRepair } = repairer;
  const planned = await computeRepair(request, work);
  if (planned.steps.length === 0) {
    if (request.fix !== undefined)
      return unchangedPlan(
        `The table's current version, as it is saved, does not need the fix: ${request.fix}.`,
      );
    await ensureNoErrors(repairer, request, work);
    return unchangedPlan(
      "There is nothing to repair. Rows were not scanned: Verify Table and lint --deep do that.",
    );
  }
  const causes = planned.steps.flatMap(({ whyRecoverable }) => whyRecoverable ?? []);
  if (causes.length > 0 && request.acceptLoss !== true)
    throw needsAcceptLoss(
      causes.join(" "),
      request,
      await computeRepair({ ...request, acceptLoss: true }, work),
    );
  const fingerprint = ({ revision, steps }: Repair): string =>
    JSON.stringify([
      revision,
      steps.map(({ title, details, warning, whyRecoverable }) => [title, details, warning, whyRecoverable]),
    ]);
  const expected = {
    columns: ["rule", "repair"].map((name) => ({ name, type: "string" })),
    rows: [...new Map(planned.steps.map(({ rule, title }) => [title, [rule, title]])).values()],
  };
  const done = `${namesText(expected.rows.map(([, title]) => inPastTense(String(title))))}.`;
  async function apply(applying: Work): Promise<Outcome> {
    const repair = await computeRepair(request, applying);
    return fingerprint(repair) === fingerprint(planned)
      ? repair.commit(done, expected, applying)
      : TABLE_CHANGED;
  }
  return changePlan(apply, expected, previewOf(planned));
}
