// INSERT, and rewriting the table under new partition columns.
import { collect, sumOf } from "../../../base/collections";
import { bytesText, countText, listText } from "../../../base/display";
import { invalid, unsupported } from "../../../base/errors";
import { type JsonObject, printJson } from "../../../base/json";
import { definitionsOf } from "../../../common/import/column-types";
import { type Session, fitSource, planInSession, readLiveRows, readSource } from "../../../engine";
import type { ColumnDefinition, OperationOf } from "../../../model/operation";
import { type Plan, unchangedPlan, withBytesRead } from "../../../model/plan";
import { ANY_ROW } from "../../../model/predicate";
import { type Field, mapFields } from "../../../model/schema";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import { withSqlNames } from "../../../sql/duckdb/sql-text";
import { type Staged, stage, writeStaged } from "../../commit/data-files";
import { type Edit, countsResult, planOf } from "../../commit/plans";
import { checkedRows, ensureConditions } from "../../constraints/checked-rows";
import { partitionColumnsFor } from "../../constraints/definition";
import { generatedColumns } from "../../constraints/row-rules";
import { type LogFile, type TableMetadata, isEnabled, metadataFrom } from "../../log/actions";
import type { Snapshot } from "../../log/replay";
import type { DeltaSource } from "../../log/source";
import { zonelessText } from "../../log/values";
import { CHANGE_FEED } from "../../scan/changes";
import { stateOf } from "../../scan/scan";
import { addColumns } from "../schema/schema";

/** Delta cannot tell an empty partition value from null. */
export function emptyValueWarnings(metadata: TableMetadata, { partitions }: Staged): string[] {
  return metadata.partitionFields.flatMap(({ name, required }, index) => {
    if (!partitions.some(({ values, texts }) => values[index] !== null && texts[index] === null)) return [];
    if (required)
      throw invalid(
        `${name} is required, and Delta stores an empty partition value as null.`,
        "Give it a value.",
      );
    return [`Delta stores an empty partition value as null, so empty values of ${name} will read as null.`];
  });
}

function planWrite(
  source: DeltaSource,
  session: Session,
  metadata: TableMetadata,
  staged: Staged,
  edit: Edit,
  verb: string,
  readsTable: boolean,
): Plan {
  const names = staged.partitions.map(({ texts }) =>
    metadata.partitionFields.map(({ name }, index) => `${name}=${texts[index] ?? "null"}`).join("/"),
  );
  const removed: readonly LogFile[] = edit.removed ?? [];
  const removedBytes = sumOf(removed, ({ sizeBytes }) => sizeBytes);
  const result = countsResult({ num_inserted_rows: staged.rowCount });
  const details = [
    metadata.partitionFields.length > 0 &&
      names.length > 0 &&
      `Into ${countText(names.length, "partition")}: ${listText(names, 5)}.`,
    removed.length > 0 &&
      `Removes ${countText(removed.length, "file")} (${bytesText(removedBytes)}), which stay on disk for earlier versions.`,
  ].filter((detail) => detail !== false);
  const warnings = [...(edit.warnings ?? []), ...emptyValueWarnings(metadata, staged)];

  return planOf(
    source,
    { ...edit, details, warnings, result },
    {
      reads: readsTable || edit.removed !== undefined ? ANY_ROW : undefined,
      async prepare(files, work) {
        const added = await writeStaged(session, { root: source.root, metadata, files }, staged, work);
        const bytes = sumOf(added, ({ sizeBytes }) => sizeBytes);
        const removals: Record<string, number> =
          edit.removed === undefined
            ? {}
            : { numRemovedFiles: removed.length, numRemovedBytes: removedBytes };
        return {
          ...edit,
          added: added.map(({ action }) => action),
          metrics: {
            numFiles: added.length,
            numOutputRows: staged.rowCount,
            numOutputBytes: bytes,
            ...removals,
          },
          summary: `${verb} ${countText(staged.rowCount, "row")} in ${countText(added.length, "file")} (${bytesText(bytes)}).`,
          result,
        };
      },
    },
  );
}

/** Delta has no type for a UUID or a time of day, so their text is kept. */
export function deltaColumns(fields: readonly Field[]): ColumnDefinition[] {
  return definitionsOf(
    mapFields(fields, (field) =>
      ["uuid", "time"].includes(field.type.kind) ? { ...field, type: { kind: "string" } } : field,
    ),
  );
}

function wideningFor(snapshot: Snapshot, added: readonly Field[]): Edit | undefined {
  const edit =
    added.length === 0
      ? undefined
      : addColumns(snapshot, { kind: "add-columns", columns: deltaColumns(added) });
  return typeof edit === "string" ? undefined : edit;
}

export function planInsert(
  source: DeltaSource,
  table: Table,
  insert: OperationOf<"insert">,
  work: Work,
): Promise<Plan> {
  const { snapshot } = source;
  return planInSession(work, async (session) => {
    work.report({ message: "Reading the rows to insert" });
    const given = await readSource(session, table, snapshot.metadata.fields, insert);
    const widening = wideningFor(snapshot, given.added);
    const metadata =
      widening?.metadata === undefined
        ? snapshot.metadata
        : metadataFrom(widening.metadata, snapshot.protocol);
    const rows = await fitSource(
      session,
      given,
      metadata.fields,
      generatedColumns(metadata).map(({ column }) => column),
    );
    const staged = await stage(
      session,
      metadata,
      await checkedRows(session, metadata, rows.sql, { given: rows.targets }),
      "data",
      [],
      rows.extent,
    );
    if (staged.rowCount === 0)
      return unchangedPlan("The query gives no rows to insert.", countsResult({ num_inserted_rows: 0 }));
    const edit = {
      operation: "WRITE",
      parameters: { mode: "Append", partitionBy: "[]" },
      summary: `Insert ${countText(staged.rowCount, "row")}.`,
      metadata: widening?.metadata,
      warnings: widening === undefined ? [] : [`The schema changes too. ${widening.summary}`],
    };
    return planWrite(source, session, metadata, staged, edit, "Inserted", rows.readsTable);
  });
}

export function planRepartition(
  source: DeltaSource,
  { fields }: OperationOf<"repartition">,
  work: Work,
): Promise<Plan> {
  const { snapshot } = source;
  const partitionColumns = partitionColumnsFor(snapshot.metadata.fields, fields);
  if (printJson(partitionColumns) === printJson(snapshot.metadata.partitionFields.map(({ name }) => name))) {
    return Promise.resolve(unchangedPlan("The partitioning is already as asked."));
  }
  const { partitionFields } = snapshot.metadata;
  const zoneless = partitionFields.find((field) =>
    [...snapshot.files.values()].some((file) => zonelessText(file, field, snapshot.metadata)),
  );
  if (zoneless !== undefined) {
    throw unsupported(
      `The log gives values of ${zoneless.name} without their time zone, so a rewrite could shift them.`,
      "Rewrite the table with Spark, in the zone that wrote it.",
    );
  }
  const native: JsonObject = { ...snapshot.metadata.native, partitionColumns };
  const metadata = metadataFrom(native, snapshot.protocol);
  return planInSession(work, async (session) => {
    work.report({ message: "Reading every row" });
    const scan = stateOf(source, snapshot);
    const rows = await readLiveRows(
      session,
      scan,
      await collect(scan.files(ANY_ROW, work.signal)),
      withSqlNames(scan.fields),
    );
    await ensureConditions(session, metadata, rows.sql);
    const staged = await stage(session, metadata, rows.sql, "data");
    const edit = {
      operation: "REPLACE TABLE AS SELECT",
      parameters: { partitionBy: printJson(partitionColumns) },
      metadata: native,
      removed: [...snapshot.files.values()],
      summary: `Rewrite all ${countText(staged.rowCount, "row")}, ${partitionColumns.length === 0 ? "unpartitioned" : `partitioned by ${partitionColumns.join(", ")}`}.`,
      warnings: [
        "Streaming readers and the change feed will see every row deleted and inserted again.",
        ...(isEnabled(metadata, CHANGE_FEED)
          ? [
              "Spark's table_changes will give null for the old and new partition columns of earlier versions.",
            ]
          : []),
      ],
    };
    const plan = planWrite(source, session, metadata, staged, edit, "Rewrote", true);
    return withBytesRead(
      plan,
      sumOf(edit.removed, ({ sizeBytes }) => sizeBytes),
    );
  });
}
