import { collect } from "../../../base/collections";
import { listText } from "../../../base/display";
import { invalid, notFound } from "../../../base/errors";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import { ANY_ROW } from "../../../model/predicate";
import type { Work } from "../../../model/work";
import { withSparkQuotes } from "../../../sql/dialect";
import { type Edit, metadataWith, planEdit } from "../../commit/plans";
import { CONSTRAINT_PREFIX, constraintsOf } from "../../constraints/row-rules";
import { withFeature } from "../../log/protocol";
import type { Snapshot } from "../../log/replay";
import type { DeltaSource } from "../../log/source";
import { stateOf } from "../../scan/scan";

async function ensureRowsSatisfy(
  source: DeltaSource,
  name: string,
  { condition, expression }: { readonly condition: string; readonly expression: string },
  { signal, scope }: Work,
): Promise<void> {
  const [{ ensureMeansAsStored, openSession, readLiveRows }, { withSqlNames }, { ensureHolds }] =
    await Promise.all([
      import("../../../engine"),
      import("../../../sql/duckdb/sql-text"),
      import("../../constraints/checked-rows"),
    ]);
  const scan = stateOf(source, source.snapshot);
  await using session = await openSession(signal, scope);
  await ensureMeansAsStored(session, condition, scan.fields);
  const files = await collect(scan.files(ANY_ROW, signal));
  const rows = await readLiveRows(session, scan, files, withSqlNames(scan.fields));
  await ensureHolds(session, source.snapshot.metadata, rows.sql, {
    owner: `The constraint ${name}`,
    expression,
  });
}

export function ensureConstraintName(name: string): void {
  if (!/^\w+$/.test(name.toLowerCase()))
    throw invalid(`"${name}" cannot name a constraint.`, "Use letters, digits and underscores.");
}

export async function planAddConstraint(
  source: DeltaSource,
  change: OperationOf<"add-constraint">,
  work: Work,
): Promise<Plan> {
  const { metadata, protocol } = source.snapshot;
  // Spark stores the name in lower case.
  const name = change.name.toLowerCase();
  ensureConstraintName(change.name);
  if (metadata.configuration.has(CONSTRAINT_PREFIX + name))
    throw invalid(`There is already a constraint named ${name}.`, "Drop it first, or choose another name.");
  const expression = withSparkQuotes(change.condition, work.scope?.dialect);
  work.report({ message: "Checking the table's rows" });
  await ensureRowsSatisfy(source, name, { ...change, expression }, work);

  const upgraded = withFeature(protocol, "checkConstraints");
  const edit = {
    operation: "ADD CONSTRAINT",
    parameters: { name, expr: expression },
    protocol: upgraded === protocol ? undefined : upgraded,
    metadata: metadataWith(metadata, {
      configuration: new Map(metadata.configuration).set(CONSTRAINT_PREFIX + name, expression),
    }),
    summary: `Add the constraint ${name}: ${expression}.`,
    details: ["Every existing row satisfies it."],
  };
  return planEdit(source, edit, ANY_ROW);
}

export function dropConstraint(
  { metadata }: Snapshot,
  change: OperationOf<"drop-constraint">,
): Edit | string {
  const constraints = constraintsOf(metadata);
  const [name, expr] = constraints.find(([other]) => other.toLowerCase() === change.name.toLowerCase()) ?? [];
  if (name === undefined) {
    const message = `There is no constraint named ${change.name}.`;
    if (change.ifExists === true) return message;
    throw notFound(
      message,
      constraints.length === 0
        ? "The table has none."
        : `The table has ${listText(constraints.map(([other]) => other))}.`,
    );
  }
  return {
    operation: "DROP CONSTRAINT",
    parameters: { name, expr, existed: "true" },
    metadata: metadataWith(metadata, {
      configuration: new Map([...metadata.configuration].filter(([key]) => key !== CONSTRAINT_PREFIX + name)),
    }),
    summary: `Drop the constraint ${name}: ${expr ?? ""}.`,
  };
}
