// The preview of a change that Spark will make: Lakescope's own, where it can be had cheaply.
import { bytesText } from "../../base/display";
import { TableError } from "../../base/errors";
import { everyRowWarnings } from "../../common/rows/preview";
import { type Change, traitsOf } from "../../model/operation-traits";
import { NO_RESULT, type Plan } from "../../model/plan";
import { removesFiles } from "./guards";

export type Estimate = Pick<Plan, "preview" | "expected">;

/** Up to this size, working a change out here takes seconds. */
const MOST_ESTIMATED_BYTES = 256 * 1024 ** 2;

export interface Load {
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
  };
}

/** Rethrows the local plan's errors, except where Lakescope merely lacks support for the table or the statement. */
export async function estimateOf(
  change: Change,
  load: Load,
  planLocally: () => Promise<Plan>,
): Promise<Estimate> {
  if (load.limit !== undefined) return noEstimate(change, load.limit);
  const bytes = load.sourceBytes + (traitsOf(change.kind).planReads === "rows" ? load.targetBytes : 0);
  if (bytes > MOST_ESTIMATED_BYTES) {
    const size = Number.isFinite(bytes) ? `up to ${bytesText(bytes)} of rows` : "a table of unknown size";
    return noEstimate(change, `An estimate would mean reading ${size} here.`);
  }
  try {
    await using plan = await planLocally();
    const { preview, expected } = plan;
    return { preview: { ...preview, summary: `Estimate: ${preview.summary}` }, expected };
  } catch (error) {
    // Deleting files cannot be undone, so it goes ahead only if the local plan's checks have all run.
    if (!(error instanceof TableError) || error.code !== "unsupported" || removesFiles(change)) throw error;
    return noEstimate(change, error.message);
  }
}
