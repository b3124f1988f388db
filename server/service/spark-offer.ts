// Spark is offered for what Lakescope cannot do itself, but only where taking the offer would not be refused too.
import { TableError, amended, asTableError } from "../../format/base/errors";
import type { Operation } from "../../format/model/operation";
import { isChange } from "../../format/model/operation-traits";
import type { Work } from "../../format/model/work";
import { TABLE_NAME } from "../../format/sql/table-names";
import { connectionRefusal } from "../connections/permission";
import type { TableOpener } from "./opener";
import type { Target } from "./planning";
import { endpointFor } from "./spark";

/** It makes the checks of a plan for Spark that need no contact with Spark. */
async function sparkWouldRun({ route, table }: Target, operation: Operation, work: Work): Promise<boolean> {
  if (table === undefined || !isChange(operation) || connectionRefusal(route, table, "spark")) return false;
  try {
    const { ensureAllowed } = await import("../../format/spark/run/guards");
    const { sparkSql } = await import("../../format/spark/print/operations");
    ensureAllowed(table, operation);
    await sparkSql(
      operation,
      { format: table.format, location: table.location, name: [TABLE_NAME], table },
      work,
    );
    return true;
  } catch (error) {
    if (error instanceof TableError) return false;
    throw error;
  }
}

/** The error to report for a change that could not be planned here. */
export async function withSparkOffer(
  opener: TableOpener,
  target: Target,
  operation: Operation,
  work: Work,
  error: unknown,
): Promise<unknown> {
  const failure = asTableError(error);
  const { remedy, editorRemedy = remedy, isLimit } = failure;
  if (isLimit !== true || endpointFor(opener, target.route) === undefined) return error;
  if (!(await sparkWouldRun(target, operation, work))) return amended(failure, { isLimit: undefined });
  const way = "--engine spark, or Run on Spark in the editor, makes the change on Spark.";
  return amended(failure, {
    remedy: `${remedy} ${way}`,
    editorRemedy: `${editorRemedy} Spark can make the change.`,
  });
}
