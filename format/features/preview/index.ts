// Completes a plan's preview with what follows from the table's definition before and after it.
import type { Operation } from "../../model/operation";
import type { Plan } from "../../model/plan";
import type { Preview } from "../../model/preview";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import type { Storage } from "../../storage/storage";
import { plannedTable } from "../../tables/formats";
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

async function completed(plan: Plan, operation: Operation, subject: Subject, work: Work): Promise<Preview> {
  const { preview } = plan;
  const { storage, location, table } = subject;
  const definition = preview.changesTable ? plan.definitionAfter?.() : undefined;
  if (definition === undefined) return preview;
  const after = plannedTable(storage, location, definition, table);
  const [was, is] = [await table?.definitionParts(after), await after.definitionParts(after)];
  const layout =
    table !== undefined && EVOLVES_PARTITIONING.has(operation.kind)
      ? await (await import("./partitioning")).partitioningPreview(table, after, work)
      : {};
  return {
    ...preview,
    ...layout,
    details: [...preview.details, ...(layout.details ?? [])],
    comparisons: [
      ...definitionComparisons(operation, was, is),
      ...(layout.comparisons ?? preview.comparisons ?? []),
    ],
  };
}

/** It disposes of the plan if it throws. */
export async function withFullPreview(
  plan: Plan,
  operation: Operation,
  subject: Subject,
  work: Work,
): Promise<Plan> {
  try {
    return { ...plan, preview: await completed(plan, operation, subject, work) };
  } catch (error) {
    await plan[Symbol.asyncDispose]();
    throw error;
  }
}
