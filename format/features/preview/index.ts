// Completes a plan's preview with what a check as you type does without, such as the definition before and after.
import { TableError, amended } from "../../base/errors";
import type { FeatureUse } from "../../model/feature-use";
import type { Operation } from "../../model/operation";
import { type Plan, withPreview } from "../../model/plan";
import { type PreviewNotes, withNotes } from "../../model/preview-notes";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import type { Storage } from "../../storage/storage";
import { plannedTable } from "../../tables/formats";
import { engineNotes } from "../engines/shut-out";
import type { Publication } from "../history/moved-rows";
import { definitionComparisons } from "./definition";

/** `table` is absent when it does not exist yet. */
interface Subject {
  readonly storage: Storage;
  readonly location: string;
  readonly table?: Table;
}

const EVOLVES_PARTITIONING: ReadonlySet<Operation["kind"]> = new Set([
  "add-partition-field",
  "drop-partition-field",
  "replace-partition-field",
  "set-partitioning",
]);

const EQUALITY_DELETES: FeatureUse = { id: "equality-deletes", detail: "", concerns: ["read"] };

function isPublication(operation: Operation): operation is Publication {
  return ["fast-forward", "cherry-pick", "publish-changes"].includes(operation.kind);
}

function tableAfter(plan: Plan, { storage, location, table }: Subject): Table | undefined {
  const definition = plan.preview.changesTable ? plan.definitionAfter?.() : undefined;
  return definition && plannedTable(storage, location, definition, table);
}

/** An upsert's files bring a feature that no definition shows. */
async function upsertNotes(table: Table): Promise<PreviewNotes> {
  const { features } = await table.definitionParts(table);
  return engineNotes(table.format, features, [...features, EQUALITY_DELETES]);
}

/** The engines that are shut out come first among the warnings, since nothing else about an upgrade matters as much. */
function withEngineNotes(plan: Plan, { warnings = [], details }: PreviewNotes): Plan {
  return withNotes(withPreview(plan, { warnings: [...warnings, ...plan.preview.warnings] }), { details });
}

async function completed(plan: Plan, operation: Operation, subject: Subject, work: Work): Promise<Plan> {
  const { table } = subject;
  if (operation.kind === "upsert" && table !== undefined && plan.preview.changesTable)
    return withEngineNotes(plan, await upsertNotes(table));
  const after = tableAfter(plan, subject);
  if (after === undefined) return plan;
  const [was, is] = [await table?.definitionParts(after), await after.definitionParts(after)];
  const { details, ...layout } =
    table !== undefined && work.scope?.isUnseen !== true && EVOLVES_PARTITIONING.has(operation.kind)
      ? await (await import("./partitioning")).partitioningPreview(table, after, work)
      : {};
  const comparisons = [
    ...(layout.comparisons ?? []),
    ...definitionComparisons(operation, was, is),
    ...(plan.preview.comparisons ?? []),
  ];
  const compared = withNotes(withPreview(plan, { ...layout, comparisons }), { details });
  return withEngineNotes(compared, engineNotes(after.format, was?.features, is.features));
}

/** A refusal that offers an upgrade names the engines that the upgrade would shut out. */
async function withShutOutNamed(error: unknown, subject: Subject, work: Work): Promise<unknown> {
  const { table } = subject;
  if (!(error instanceof TableError) || table === undefined) return error;
  const [upgrade] = (error.offer?.operations ?? []) as readonly Operation[];
  if (upgrade?.kind !== "set-properties") return error;
  // If the upgrade would be refused too, taking the offer says why.
  await using plan = await table.plan(upgrade, work).catch(() => undefined);
  const after = plan && tableAfter(plan, subject);
  if (after === undefined) return error;
  const [was, is] = [await table.definitionParts(after), await after.definitionParts(after)];
  const { warnings } = engineNotes(table.format, was.features, is.features);
  return warnings.length === 0 ? error : amended(error, { message: [error.message, ...warnings].join(" ") });
}

export async function withFullPreview(
  planning: Promise<Plan>,
  operation: Operation,
  subject: Subject,
  work: Work,
): Promise<Plan> {
  const plan = await planning.catch(async (error: unknown) => {
    throw await withShutOutNamed(error, subject, work);
  });
  try {
    const { table } = subject;
    const compared = await completed(plan, operation, subject, work);
    if (table === undefined || work.scope?.isUnseen === true || !isPublication(operation)) return compared;
    return await (await import("../history/moved-rows")).withPublishedRows(compared, table, operation, work);
  } catch (error) {
    await plan[Symbol.asyncDispose]();
    throw error;
  }
}
