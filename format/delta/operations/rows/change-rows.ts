// DELETE, UPDATE, MERGE and undoing: by deletion vectors where the table has turned them on, and else by copy-on-write.
import { printJson } from "../../../base/json";
import { planChangeOfRows } from "../../../common/rows/change";
import type { RowPreview } from "../../../common/rows/preview";
import {
  NO_EVOLUTION,
  evolutionWarnings,
  evolvedMerge,
  orSchemaAlone,
} from "../../../common/rows/schema-evolution";
import { ensureNoRefusal } from "../../../common/plans";
import { type RowChanges, type RowCommand, statementKindOf } from "../../../engine";
import type { Plan } from "../../../model/plan";
import { ANY_ROW } from "../../../model/predicate";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import type { Changes } from "../../commit/apply";
import { planEdit, planOf } from "../../commit/plans";
import { refusalOf } from "../../commit/refusals";
import { checkedRows } from "../../constraints/checked-rows";
import { generatedColumns } from "../../constraints/row-rules";
import { ensureGeneratedInZone } from "../../constraints/time-zone";
import { bytesOf, isActive, isEnabled } from "../../log/actions";
import type { DeltaSource } from "../../log/source";
import { CHANGE_FEED } from "../../scan/changes";
import { stateOf } from "../../scan/scan";
import { evolutionRules, evolved } from "./evolved";
import { type WrittenChanges, logFileOf, stageChanges } from "./rewriting";
import { TABLE_FEATURES } from "../../log/table-features";

const VECTORS = { noun: "deletion vectors", overheadBytes: 40 };

function parametersOf(statement: RowCommand, { purpose }: RowChanges): Changes["parameters"] {
  if (statement.kind === "revert" || statement.kind === "restore-rows") return { purpose: purpose?.planned };
  if (statement.kind !== "merge")
    return { predicate: printJson(statement.where === undefined ? [] : [statement.where]) };
  const predicates = (when: string): string =>
    printJson(
      statement.clauses
        .filter((clause) => clause.when === when)
        .map(({ action, condition }) => ({ predicate: condition, actionType: action })),
    );
  return {
    predicate: printJson([statement.on]),
    matchedPredicates: predicates("matched"),
    notMatchedPredicates: predicates("not-matched"),
    notMatchedBySourcePredicates: predicates("not-matched-by-source"),
  };
}

/** The commit's metrics, under Spark's names, which differ for a merge. */
function metricsOf(statement: RowCommand, changes: RowChanges, written: WrittenChanges): Changes["metrics"] {
  const kind = statementKindOf(statement);
  const { updated, deleted, inserted, sourceCount = 0 } = changes;
  const { copiedRows, addedFiles, removedFiles, vectors } = written;
  const [addedBytes, removedBytes] = [bytesOf(addedFiles), bytesOf(removedFiles)];
  const vectorMetrics = (prefix: string): Record<string, number> =>
    Object.fromEntries(
      Object.entries(vectors).map(([name, count]) => [`${prefix}DeletionVectors${name}`, count]),
    );
  if (kind === "merge") {
    return {
      numSourceRows: sourceCount,
      numTargetRowsUpdated: updated,
      numTargetRowsDeleted: deleted,
      numTargetRowsInserted: inserted,
      numTargetRowsCopied: copiedRows,
      numOutputRows: copiedRows + updated + inserted,
      numTargetFilesAdded: addedFiles.length,
      numTargetBytesAdded: addedBytes,
      numTargetFilesRemoved: removedFiles.length,
      numTargetBytesRemoved: removedBytes,
      numTargetChangeFilesAdded: written.changeFileCount,
      ...vectorMetrics("numTarget"),
    };
  }
  return {
    [kind === "update" ? "numUpdatedRows" : "numDeletedRows"]: updated + deleted,
    numCopiedRows: copiedRows,
    numAddedFiles: addedFiles.length,
    numAddedBytes: addedBytes,
    numRemovedFiles: removedFiles.length,
    numRemovedBytes: removedBytes,
    numAddedChangeFiles: written.changeFileCount,
    ...vectorMetrics("num"),
  };
}

export async function planRowChange(
  stored: DeltaSource,
  table: Table,
  asked: RowCommand,
  work: Work,
): Promise<Plan> {
  const { evolution, statement } =
    asked.kind === "merge" && asked.mergeSchema === true
      ? await evolvedMerge(evolutionRules(table, stored.snapshot), asked, work)
      : { evolution: NO_EVOLUTION, statement: asked };
  const { snapshot, edit: schemaEdit } = evolved(stored.snapshot, evolution);
  const source = { ...stored, snapshot };
  const { metadata } = snapshot;
  const scan = stateOf(source, snapshot);
  const usesVectors = isActive(snapshot, "deletionVectors");
  const mode = usesVectors ? "merge-on-read" : "copy-on-write";
  // A merge that only inserts is an append, which an append-only table allows.
  // The refusal of every other statement that removes rows comes from its traits.
  const isRemoving =
    statement.kind === "merge" && statement.clauses.some(({ action }) => action !== "insert");
  if (isRemoving) ensureNoRefusal("read-only", refusalOf(source, "delete"));

  const started = performance.now();
  const plan = await planChangeOfRows(statement, work, {
    subject: { table, scan, filledLater: generatedColumns(metadata).map(({ column }) => column) },
    emptyIsNull: metadata.partitionFields,
    recordsDeletedRows: isEnabled(metadata, CHANGE_FEED),
    mode,
    deletes: VECTORS,
    switchHint: `${TABLE_FEATURES.deletionVectors.property} sets the mode`,
    sizeOf: (file) => logFileOf(snapshot, file).sizeBytes,
    async checkRows(session, rows) {
      const set = rows.action === "update" ? { assigned: rows.assigned } : { given: rows.assigned };
      await ensureGeneratedInZone(snapshot, work, set.assigned);
      return { ...rows, sql: await checkedRows(session, metadata, rows.sql, set) };
    },
    async stage(session, changes) {
      const staged = await stageChanges(session, source, changes, mode);
      const scanTimeMs = Math.round(performance.now() - started);
      const planCommit = (preview: RowPreview): Plan => {
        const edit = {
          ...preview,
          warnings: [
            ...preview.warnings,
            ...staged.warnings,
            ...(schemaEdit ? evolutionWarnings(schemaEdit) : []),
          ],
          metadata: schemaEdit?.metadata,
          operation: statement.kind.toUpperCase().replace("-", " "),
          parameters: parametersOf(statement, changes),
          removed: staged.removed,
        };
        return planOf(stored, edit, {
          // Without column mapping, a new field renumbers those that the predicate refers to.
          reads: schemaEdit === undefined ? changes.reads : ANY_ROW,
          // An undo is always serializable, or two concurrent ones would both put the same rows back.
          isStrict: changes.purpose !== undefined,
          async prepare(files, writing) {
            const writingFrom = performance.now();
            const written = await staged.write(files, writing);
            const rewriteTimeMs = Math.round(performance.now() - writingFrom);
            const times = { scanTimeMs, rewriteTimeMs, executionTimeMs: scanTimeMs + rewriteTimeMs };
            const metrics = { ...metricsOf(statement, changes, written), ...times };
            return { ...edit, metrics, added: written.actions, summary: `${preview.done}.` };
          },
        });
      };
      return { planCommit, files: staged.files };
    },
  });
  return orSchemaAlone(plan, schemaEdit && (() => planEdit(stored, schemaEdit, ANY_ROW)));
}
