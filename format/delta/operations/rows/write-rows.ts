// INSERT, and the plan of any commit that writes staged rows.
import { invalid } from "../../../base/errors";
import { type WrittenRows, withChangedRows } from "../../../common/rows/changed-rows";
import type { Totals } from "../../../common/rows/figures";
import { type RowPreview, filesText, insertPreview, isNothingToDo } from "../../../common/rows/preview";
import { NO_EVOLUTION, evolvedInsert, orSchemaAlone } from "../../../common/rows/schema-evolution";
import { type Session, fitSource, planInSession, readSource, stagedRows } from "../../../engine";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import { ANY_ROW } from "../../../model/predicate";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import { type NewFile, type Staged, stage, writeStaged } from "../../commit/data-files";
import { type Edit, planEdit, planOf } from "../../commit/plans";
import { checkedRows } from "../../constraints/checked-rows";
import { generatedColumns } from "../../constraints/row-rules";
import { type LogFile, type TableMetadata, bytesOf } from "../../log/actions";
import type { DeltaSource } from "../../log/source";
import { targetFileBytes } from "../../log/table-properties";
import { partitionName } from "../../log/values";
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

export function planWrite(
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
