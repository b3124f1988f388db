// INSERT OVERWRITE: of the table, of the rows that a condition chooses, or of the partitions that get new rows.
import { printJson } from "../../../base/json";
import type { NewFiles } from "../../../common/commit/new-files";
import { type RowsByChange, withChangedRows } from "../../../common/rows/changed-rows";
import {
  type Replaced,
  isNothingToDo,
  overwritePreview,
  replacedPartitions,
  replacedRows,
  replacedTable,
} from "../../../common/rows/preview";
import { countOf, removedRows } from "../../../common/rows/removed-rows";
import {
  type Session,
  ensureRowsMatch,
  findRowChanges,
  fitRows,
  planInSession,
  replacedCondition,
  rowsOfChanges,
} from "../../../engine";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import { ANY_ROW, type Predicate, allOf, anyOf } from "../../../model/predicate";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import { type NewFile, type Staged, stage, writeStaged } from "../../commit/data-files";
import { planOf } from "../../commit/plans";
import { asStored, checkedRows } from "../../constraints/checked-rows";
import { generatedColumns } from "../../constraints/row-rules";
import type { Action, LogFile, TableMetadata } from "../../log/actions";
import type { DeltaSource } from "../../log/source";
import { partitionValue, partitionValueText } from "../../log/values";
import { scanFileOf, stateOf } from "../../scan/scan";
import { totalsOf } from "../../views/totals";
import { stageChanges } from "./rewriting";
import { emptyValueWarnings, partitionNames, writeMetrics, writtenRows } from "./write-rows";

/** The files that an overwrite removes, and how it writes the new ones. */
interface Replacement extends Replaced {
  readonly removed: readonly LogFile[];
  readonly rows: RowsByChange;
  readonly reads: Predicate;
  readonly warnings: readonly string[];
  write(files: NewFiles, work: Work): Promise<{ actions: readonly Action[]; addedFiles: readonly NewFile[] }>;
}

/** Matches the staged partitions. Delta stores empty text as null, so it belongs to the null partition. */
function partitionsPredicate({ partitionFields }: TableMetadata, { partitions }: Staged): Predicate {
  return anyOf(
    partitions.map(({ values, texts }) =>
      allOf(
        partitionFields.map(({ id: fieldId }, index): Predicate => {
          const value = texts[index] === null ? null : (values[index] ?? null);
          return value === null ? { op: "is-null", fieldId } : { op: "in", fieldId, values: [value] };
        }),
      ),
    ),
  );
}

async function ofWholeFiles(
  session: Session,
  source: DeltaSource,
  rows: string,
  isDynamic: boolean,
): Promise<Replacement> {
  const { root, snapshot } = source;
  const { metadata } = snapshot;
  const { partitionFields } = metadata;
  const staged = await stage(session, metadata, rows, "data");
  // An empty value is stored as null, so two staged partitions may be one.
  const partitions = new Map(staged.partitions.map((each) => [printJson(each.texts), each]));
  // Writers spell one value in several ways, so each file's value is parsed and printed again before it is compared.
  const textsOf = (file: LogFile): (string | null)[] =>
    partitionFields.map((field) => partitionValueText(field, partitionValue(file, field, metadata) ?? null));
  const isPartial = isDynamic && partitionFields.length > 0;
  const removed = [...snapshot.files.values()].filter(
    (file) => !isDynamic || partitions.has(printJson(textsOf(file))),
  );
  const deleted = await removedRows(session, stateOf(source, snapshot), () =>
    removed.map((file) => scanFileOf(source, file, metadata)),
  );
  const names = partitionNames(metadata, { ...staged, partitions: [...partitions.values()] });
  return {
    ...(isPartial ? replacedPartitions(countOf(deleted), names) : replacedTable(countOf(deleted))),
    removed,
    rows: { ...writtenRows(session, metadata, staged, totalsOf(snapshot), removed), deleted },
    reads: isPartial ? partitionsPredicate(metadata, staged) : ANY_ROW,
    warnings: emptyValueWarnings(metadata, staged),
    async write(files, work) {
      const addedFiles = await writeStaged(session, { root, metadata, files }, staged, work);
      return { actions: addedFiles.map(({ action }) => action), addedFiles };
    },
  };
}

async function ofMatchingRows(
  session: Session,
  source: DeltaSource,
  table: Table,
  where: string,
  { sql, count }: { readonly sql: string; readonly count: number },
): Promise<Replacement> {
  const { fields, partitionFields } = source.snapshot.metadata;
  await ensureRowsMatch(session, fields, asStored(source.snapshot.metadata, sql), where);
  const scan = stateOf(source, source.snapshot);
  const found = await findRowChanges(session, { table, scan }, { kind: "delete", where });
  const changes = {
    ...found,
    inserted: count,
    written: [{ action: "insert", sql, assigned: fields } as const],
  };
  const { files, ...staged } = await stageChanges(session, source, changes, "copy-on-write");
  return {
    ...staged,
    rows: { ...rowsOfChanges(session, scan, changes), fields, emptyIsNull: partitionFields, files },
    ...replacedRows(found),
    reads: found.reads,
  };
}

export function planOverwrite(
  source: DeltaSource,
  table: Table,
  overwrite: OperationOf<"overwrite">,
  work: Work,
): Promise<Plan> {
  const { metadata } = source.snapshot;
  const where = replacedCondition(overwrite, metadata.partitionFields);
  return planInSession(work, async (session) => {
    work.report({ message: "Reading the new rows" });
    const filledLater = generatedColumns(metadata).map(({ column }) => column);
    const fitted = await fitRows(session, table, metadata.fields, overwrite, filledLater);
    const sql = await checkedRows(session, metadata, fitted.sql, { given: fitted.targets });
    const count = await session.count(`SELECT count(*) FROM (${sql})`);
    const replacement = await (where === undefined
      ? ofWholeFiles(session, source, sql, overwrite.dynamic === true)
      : ofMatchingRows(session, source, table, where, { sql, count }));
    const { removed, reads, warnings } = replacement;
    const preview = overwritePreview(replacement, count, removed);
    if (isNothingToDo(preview)) return preview;

    const edit = {
      ...preview,
      warnings: [...preview.warnings, ...warnings],
      operation: "WRITE",
      parameters: { mode: "Overwrite", partitionBy: "[]", predicate: where && printJson([where]) },
      removed,
    };
    const plan = planOf(source, edit, {
      reads: fitted.readsTable ? ANY_ROW : reads,
      async prepare(files, writing) {
        const { actions, addedFiles } = await replacement.write(files, writing);
        const metrics = writeMetrics(count, addedFiles, removed);
        return { ...edit, metrics, added: actions, summary: `${preview.done}.` };
      },
    });
    return withChangedRows(plan, session, replacement.rows);
  });
}
