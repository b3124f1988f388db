// INSERT, and rewriting the table under new partition columns.
import { collect } from "../../../base/collections";
import { countText } from "../../../base/display";
import { invalid, unsupported } from "../../../base/errors";
import { type JsonObject, printJson } from "../../../base/json";
import { countsResult } from "../../../common/plans";
import { type WrittenRows, withChangedRows } from "../../../common/rows/changed-rows";
import type { Totals } from "../../../common/rows/figures";
import { cutInto, layoutPreview } from "../../../common/preview/layout";
import {
  type RowPreview,
  filesText,
  insertPreview,
  isNothingToDo,
  partitionLines,
  removalLine,
} from "../../../common/rows/preview";
import { NO_EVOLUTION, evolvedInsert, orSchemaAlone } from "../../../common/rows/schema-evolution";
import {
  type Session,
  fitSource,
  planInSession,
  readLiveRows,
  readSource,
  stagedRows,
} from "../../../engine";
import type { OperationOf } from "../../../model/operation";
import { type Plan, unchangedPlan, withPreview } from "../../../model/plan";
import { ANY_ROW } from "../../../model/predicate";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import { withSqlNames } from "../../../sql/duckdb/sql-text";
import { type NewFile, type Staged, stage, writeStaged } from "../../commit/data-files";
import { type Edit, planEdit, planOf } from "../../commit/plans";
import { checkedRows, ensureConditions } from "../../constraints/checked-rows";
import { partitionColumnsFor } from "../../constraints/definition";
import { generatedColumns } from "../../constraints/row-rules";
import { type LogFile, type TableMetadata, bytesOf, isEnabled, metadataFrom } from "../../log/actions";
import type { DeltaSource } from "../../log/source";
import { partitionName, zonelessText } from "../../log/values";
import { targetFileBytes } from "../../log/table-properties";
import { CHANGE_FEED } from "../../scan/changes";
import { stateOf } from "../../scan/scan";
import { sizedFiles } from "../../views/sized-files";
import { totalsOf } from "../../views/totals";
import { evolutionRules, evolved } from "./evolved";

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

/** Empty for an unpartitioned table. */
export function partitionNames(metadata: TableMetadata, { partitions }: Staged): string[] {
  if (metadata.partitionFields.length === 0) return [];
  return partitions.map(({ texts }) => partitionName(metadata, texts));
}

/** The metrics of a WRITE commit, under Spark's names. An append has no `removed`. */
export function writeMetrics(
  rowCount: number,
  added: readonly NewFile[],
  removed?: readonly LogFile[],
): Edit["metrics"] {
  return {
    numFiles: added.length,
    numOutputRows: rowCount,
    numOutputBytes: bytesOf(added),
    ...(removed && { numRemovedFiles: removed.length, numRemovedBytes: bytesOf(removed) }),
  };
}

/** The preview's account of a change that writes only new rows, and removes only whole files. */
export function writtenRows(
  session: Session,
  metadata: TableMetadata,
  { partitions }: Pick<Staged, "partitions">,
  before: Totals,
  dropped: readonly LogFile[] = [],
): WrittenRows {
  return {
    fields: metadata.fields,
    emptyIsNull: metadata.partitionFields,
    inserted: stagedRows(session, partitions),
    files: { before, dropped, written: partitions, targetBytes: targetFileBytes(metadata) },
  };
}

function planWrite(
  source: DeltaSource,
  session: Session,
  metadata: TableMetadata,
  staged: Staged,
  edit: Edit & RowPreview,
  readsTable: boolean,
): Plan {
  const previewed = { ...edit, warnings: [...edit.warnings, ...emptyValueWarnings(metadata, staged)] };
  return planOf(source, previewed, {
    reads: readsTable ? ANY_ROW : undefined,
    async prepare(files, work) {
      const added = await writeStaged(session, { root: source.root, metadata, files }, staged, work);
      return {
        ...edit,
        added: added.map(({ action }) => action),
        metrics: writeMetrics(staged.rowCount, added, edit.removed),
        summary: `${edit.done} in ${filesText(added)}.`,
      };
    },
  });
}

export async function planInsert(
  source: DeltaSource,
  table: Table,
  asked: OperationOf<"insert">,
  work: Work,
): Promise<Plan> {
  const { evolution, statement: insert } =
    asked.schemaEvolution === true
      ? await evolvedInsert(evolutionRules(table, source.snapshot), asked, work)
      : { evolution: NO_EVOLUTION, statement: asked };
  const known = evolved(source.snapshot, evolution);
  const plan = await planInSession(work, async (session) => {
    work.report({ message: "Reading the rows to insert" });
    const given = await readSource(session, table, known.snapshot.metadata.fields, insert);
    const added = given.added.map(({ name, type }) => ({ path: [name], type }));
    const { snapshot, edit: schemaEdit } =
      added.length === 0 ? known : evolved(source.snapshot, { added, widened: [] });
    const { metadata } = snapshot;
    const generated = generatedColumns(metadata).map(({ column }) => column);
    const rows = await fitSource(session, given, metadata.fields, generated);
    const checked = await checkedRows(session, metadata, rows.sql, { given: rows.targets });
    const staged = await stage(session, metadata, checked, "data", [], rows.extent);
    const preview = insertPreview(staged.rowCount, partitionNames(metadata, staged), schemaEdit?.summary);
    if (isNothingToDo(preview)) return preview;
    const edit = {
      ...preview,
      operation: "WRITE",
      parameters: { mode: "Append", partitionBy: "[]" },
      metadata: schemaEdit?.metadata,
      warnings: [...preview.warnings, ...(schemaEdit?.warnings ?? [])],
    };
    const write = planWrite(source, session, metadata, staged, edit, rows.readsTable);
    return withChangedRows(write, session, writtenRows(session, metadata, staged, totalsOf(source.snapshot)));
  });
  const { edit } = known;
  return orSchemaAlone(plan, edit && (() => planEdit(source, edit)));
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
  if (zoneless !== undefined && snapshot.metadata.timeZone === undefined) {
    throw unsupported(
      `The log gives values of ${zoneless.name} without their time zone, so a rewrite could shift them.`,
      "Put SET TIME ZONE before the statement, with the zone that wrote them.",
    );
  }
  const native: JsonObject = { ...snapshot.metadata.native, partitionColumns };
  const metadata = metadataFrom(native, snapshot.protocol);
  return planInSession(work, async (session) => {
    work.report({ message: "Reading every row" });
    const scan = stateOf(source, snapshot);
    const files = await collect(scan.files(ANY_ROW, work.signal));
    const rows = await readLiveRows(session, scan, files, withSqlNames(scan.fields));
    await ensureConditions(session, metadata, rows.sql);
    const staged = await stage(session, metadata, rows.sql, "data");
    const removed = [...snapshot.files.values()];
    const edit = {
      operation: "REPLACE TABLE AS SELECT",
      parameters: { partitionBy: printJson(partitionColumns) },
      metadata: native,
      removed,
      summary: `Rewrite all ${countText(staged.rowCount, "row")}, ${partitionColumns.length === 0 ? "unpartitioned" : `partitioned by ${partitionColumns.join(", ")}`}.`,
      done: `Rewrote ${countText(staged.rowCount, "row")}`,
      details: [
        ...partitionLines(partitionNames(metadata, staged)),
        ...(removed.length > 0 ? [removalLine(removed)] : []),
      ],
      result: countsResult({ num_inserted_rows: staged.rowCount }),
      warnings: [
        "Streaming readers and the change feed will see every row deleted and inserted again.",
        ...(isEnabled(metadata, CHANGE_FEED)
          ? [
              "Spark's table_changes will give null for the old and new partition columns of earlier versions.",
            ]
          : []),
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
    const layout = layoutPreview([...sizedFiles(snapshot).values()], written, { note });
    return withPreview(planWrite(source, session, metadata, staged, edit, true), { ...layout, bytesRead });
  });
}
