// Rewriting every row, under new partition columns or a new schema.
import { collect } from "../../../base/collections";
import { countText } from "../../../base/display";
import { present, unsupported } from "../../../base/errors";
import { type JsonObject, printJson } from "../../../base/json";
import { countsResult } from "../../../common/plans";
import { cutInto, layoutPreview } from "../../../common/preview/layout";
import { partitionLines, removalLine } from "../../../common/rows/preview";
import { SCHEMA_UNCHANGED } from "../../../common/schema/evolution";
import { planInSession, readLiveRows } from "../../../engine";
import type { OperationOf } from "../../../model/operation";
import { type Plan, unchangedPlan, withPreview } from "../../../model/plan";
import { ANY_ROW } from "../../../model/predicate";
import type { ScanFile } from "../../../model/scan";
import { type Field, fieldById, typeText } from "../../../model/schema";
import { isComposite, parseScalar, scalarText } from "../../../model/value";
import type { Work } from "../../../model/work";
import { withSqlNames } from "../../../sql/duckdb/sql-text";
import { stage } from "../../commit/data-files";
import { ensureConditions } from "../../constraints/checked-rows";
import { partitionColumnsFor } from "../../constraints/definition";
import { type TableMetadata, bytesOf, isEnabled, metadataFrom } from "../../log/actions";
import type { DeltaSource } from "../../log/source";
import { targetFileBytes } from "../../log/table-properties";
import { partitionName, zonelessText } from "../../log/values";
import { CHANGE_FEED } from "../../scan/changes";
import { stateOf } from "../../scan/scan";
import { sizedFiles } from "../../views/sized-files";
import { rewrittenSchema } from "../schema/rewrite";
import { partitionNames, planWrite } from "./write-rows";

interface TableRewrite {
  /** The new `metaData` action. */
  readonly native: JsonObject;
  /** Its columns, with the ids that they have now. */
  readonly fields: readonly Field[];
  /** `rows` is such as `12 rows`. */
  readonly summary: (rows: string) => string;
  readonly details?: readonly string[];
  readonly warnings?: readonly string[];
  /** Applies only while the table has a change data feed. */
  readonly feedWarning: string;
}

/** A partition column's values come from the log, in the type that the column has now. */
function withWidenedPartition(
  file: ScanFile,
  { partitionFields }: TableMetadata,
  fields: readonly Field[],
): ScanFile {
  const constants = new Map(file.constants);
  for (const { id, name, type: from } of partitionFields) {
    const [value = null, to = from] = [constants.get(id), fieldById(fields, id)?.field.type];
    // Every number that widens to a double is one already, and a float's shortest text would round it.
    if (value === null || isComposite(value) || to.kind === "double" || typeText(to) === typeText(from))
      continue;
    constants.set(id, present(parseScalar(to, scalarText(from, value)), `a value of ${name}`));
  }
  return { ...file, constants };
}

function planTableRewrite(source: DeltaSource, rewrite: TableRewrite, work: Work): Promise<Plan> {
  const { snapshot } = source;
  const { native, fields } = rewrite;
  const removed = [...snapshot.files.values()];
  const zoneless = snapshot.metadata.partitionFields.find((field) =>
    removed.some((file) => zonelessText(file, field, snapshot.metadata)),
  );
  if (zoneless !== undefined && snapshot.metadata.timeZone === undefined) {
    throw unsupported(
      `The log gives values of ${zoneless.name} without their time zone, so a rewrite could shift them.`,
      "Put SET TIME ZONE before the statement, with the zone that wrote them.",
    );
  }
  const metadata = metadataFrom(native, snapshot.protocol);
  return planInSession(work, async (session) => {
    work.report({ message: "Reading every row" });
    const scan = stateOf(source, snapshot);
    const stored = await collect(scan.files(ANY_ROW, work.signal));
    const files = stored.map((file) => withWidenedPartition(file, snapshot.metadata, fields));
    const rows = await readLiveRows(session, scan, files, withSqlNames(fields));
    await ensureConditions(session, metadata, rows.sql);
    const staged = await stage(session, metadata, rows.sql, "data");
    const edit = {
      operation: "REPLACE TABLE AS SELECT",
      parameters: { partitionBy: printJson(metadata.partitionFields.map(({ name }) => name)) },
      metadata: native,
      removed,
      summary: rewrite.summary(countText(staged.rowCount, "row")),
      done: `Rewrote ${countText(staged.rowCount, "row")}`,
      details: [
        ...(rewrite.details ?? []),
        ...partitionLines(partitionNames(metadata, staged)),
        ...(removed.length > 0 ? [removalLine(removed)] : []),
      ],
      result: countsResult({ num_inserted_rows: staged.rowCount }),
      warnings: [
        ...(rewrite.warnings ?? []),
        "Streaming readers and the change feed will see every row deleted and inserted again.",
        ...(isEnabled(metadata, CHANGE_FEED) ? [rewrite.feedWarning] : []),
      ],
    };
    const bytesRead = bytesOf(removed);
    const written = staged.partitions.map(({ texts, rowCount }) =>
      cutInto(
        partitionName(metadata, texts),
        (bytesRead * rowCount) / staged.rowCount,
        targetFileBytes(metadata),
      ),
    );
    const note = "The sizes afterwards are estimates, from each partition's share of the rows.";
    const layout =
      removed.length === 0 ? {} : layoutPreview([...sizedFiles(snapshot).values()], written, { note });
    return withPreview(planWrite(source, session, metadata, staged, edit, true), { ...layout, bytesRead });
  });
}

export async function planRepartition(
  source: DeltaSource,
  repartition: OperationOf<"repartition">,
  work: Work,
): Promise<Plan> {
  const { fields, partitionFields, native } = source.snapshot.metadata;
  const partitionColumns = partitionColumnsFor(fields, repartition.fields);
  if (printJson(partitionColumns) === printJson(partitionFields.map(({ name }) => name)))
    return unchangedPlan("The partitioning is already as asked.");
  const layout =
    partitionColumns.length === 0 ? "unpartitioned" : `partitioned by ${partitionColumns.join(", ")}`;
  const rewrite: TableRewrite = {
    native: { ...native, partitionColumns },
    fields,
    summary: (rows) => `Rewrite all ${rows}, ${layout}.`,
    feedWarning:
      "Spark's table_changes will give null for the old and new partition columns of earlier versions.",
  };
  return planTableRewrite(source, rewrite, work);
}

export async function planColumnRewrite(
  source: DeltaSource,
  operation: OperationOf<"rewrite-columns">,
  work: Work,
): Promise<Plan> {
  const changed = rewrittenSchema(source.snapshot, operation);
  if (changed === undefined) return unchangedPlan(SCHEMA_UNCHANGED);
  const isUnlinked = operation.change.kind === "rename-column" && source.snapshot.metadata.mapping === "none";
  const rewrite: TableRewrite = {
    ...changed,
    summary: (rows) => `${changed.summary} This rewrites all ${rows}.`,
    details: [
      "The protocol, partitioning, properties, constraints and comments stay as they are.",
      ...(isUnlinked
        ? ["Earlier versions keep the old name, so a diff with one shows a column dropped and another added."]
        : []),
    ],
    feedWarning: "The change data feed can no longer be read correctly from before this commit.",
  };
  return planTableRewrite(source, rewrite, work);
}
