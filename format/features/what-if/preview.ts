// The estimate, as lines for the preview of a change of partitioning or order, or of a compaction.
import { filesAndSizeText } from "../../base/display";
import { TableError } from "../../base/errors";
import { partitioningSql } from "../../common/layout-sql";
import type { LayoutProposal } from "../../model/layout-proposal";
import type { Operation, PartitionFieldDefinition, Term } from "../../model/operation";
import type { PinnedFilter } from "../../model/pinned";
import type { Preview } from "../../model/preview";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import type { FilterForecast } from "./types";
import { usableFilters } from "./usable-filters";
import { whatIf } from "./what-if";

function partitioningWithout(table: Table, dropped?: Term): PartitionFieldDefinition[] {
  const sqlOf = ({ column, transform, size }: Term): string =>
    partitioningSql([{ column, transform, size }]).toLowerCase();
  const isDropped = ({ name, term }: { name: string; term: Term }): boolean =>
    dropped !== undefined &&
    [term, { column: [name], transform: "identity" } as const].some((each) => sqlOf(each) === sqlOf(dropped));
  return table
    .choices()
    .partitioning.filter((field) => !isDropped(field))
    .map(({ name, term }) => ({ ...term, name }));
}

/** Undefined for an operation that does not lay out the whole table. */
function proposalOf(table: Table, operation: Operation): LayoutProposal | undefined {
  switch (operation.kind) {
    case "set-partitioning":
    case "repartition":
      return { partitionBy: operation.fields };
    case "add-partition-field":
      return { partitionBy: [...partitioningWithout(table), operation.field] };
    case "drop-partition-field":
      return { partitionBy: partitioningWithout(table, operation.field) };
    case "replace-partition-field":
      return { partitionBy: [...partitioningWithout(table, operation.field), operation.replacement] };
    case "set-sort-order":
      return { sortBy: operation.fields };
    case "compact": {
      const options = new Map(operation.options);
      if (operation.where !== undefined || options.has("output-spec-id")) return undefined;
      const { order = { sortBy: [] } } = operation;
      return {
        ...(order === "table" ? {} : order),
        targetFileBytes: Number(options.get("target-file-size-bytes")) || undefined,
      };
    }
    default:
      return undefined;
  }
}

function forecastText({ filter, now, after }: FilterForecast): string {
  return `${filter} reads ${filesAndSizeText(now)} now, and would read about ${filesAndSizeText(after)}.`;
}

/** Lines to add to a plan's preview. There are none without filters, and an estimate that fails never stops the change. */
export async function estimateLines(
  table: Table,
  operation: Operation,
  filters: readonly (string | PinnedFilter)[],
  work: Work,
): Promise<Pick<Preview, "details" | "warnings">> {
  const none = { details: [], warnings: [] };
  const proposal = filters.length === 0 ? undefined : proposalOf(table, operation);
  if (proposal === undefined) return none;
  try {
    const { usable, leftOut } = await usableFilters(table, filters, work);
    const omissions = leftOut.map(
      ({ filter, reason }) => `The filter ${filter} is left out of the estimate. ${reason}`,
    );
    if (usable.length === 0) return { details: omissions, warnings: [] };
    const estimate = await whatIf(table, { proposal, filters: usable }, work);
    const worse = estimate.filters.filter(({ verdict }) => verdict === "worse");
    return {
      details: [
        `Once every file is rewritten, the table would have about ${filesAndSizeText(estimate.table.after)}.`,
        ...estimate.filters.filter((forecast) => !worse.includes(forecast)).map(forecastText),
        ...omissions,
      ],
      warnings: [
        ...worse.map((forecast) => `A filter gets worse: ${forecastText(forecast)}`),
        ...estimate.warnings,
      ],
    };
  } catch (error) {
    if (!(error instanceof TableError) || error.code === "cancelled") throw error;
    return { details: [`What filters would read could not be estimated: ${error.message}`], warnings: [] };
  }
}
