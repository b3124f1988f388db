// DELETE, UPDATE, MERGE and undoing: by deletion vectors where the table has turned them on, and else by copy-on-write.
import { sumOf } from "../../../base/collections";
import { TableError } from "../../../base/errors";
import { printJson } from "../../../base/json";
import {
  countsResultOf,
  countsSentence,
  everyRowWarnings,
  modeLines,
  sampleLines,
} from "../../../common/rows/preview";
import { findChanges } from "../../../common/rows/undo";
import {
  type NewRows,
  type RowChanges,
  type RowCommand,
  planInSession,
  statementKindOf,
} from "../../../engine";
import { type Plan, unchangedPlan, withBytesRead } from "../../../model/plan";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import type { Changes } from "../../commit/apply";
import { planOf } from "../../commit/plans";
import { refusalOf } from "../../commit/refusals";
import { checkedRows } from "../../constraints/checked-rows";
import { generatedColumns } from "../../constraints/row-rules";
import { ensureGeneratedInUtc } from "../../constraints/time-zone";
import { isEnabled } from "../../log/actions";
import { supports } from "../../log/protocol";
import type { DeltaSource } from "../../log/source";
import { stateOf } from "../../scan/scan";
import { type WrittenChanges, logFileOf, stageChanges } from "./rewriting";

const VECTORS_PROPERTY = "delta.enableDeletionVectors";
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

/** Under Spark's names, which differ for a merge. */
function metricsOf(statement: RowCommand, changes: RowChanges, written: WrittenChanges): Changes["metrics"] {
  const kind = statementKindOf(statement);
  const { updated, deleted, inserted, sourceCount = 0 } = changes;
  const { copiedRows, addedFiles, removedFiles, vectors } = written;
  const [addedBytes, removedBytes] = [addedFiles, removedFiles].map(
    (files: readonly { sizeBytes: number }[]) => sumOf(files, ({ sizeBytes }) => sizeBytes),
  );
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
      numTargetBytesAdded: addedBytes ?? 0,
      numTargetFilesRemoved: removedFiles.length,
      numTargetBytesRemoved: removedBytes ?? 0,
      numTargetChangeFilesAdded: written.changeFileCount,
      ...vectorMetrics("numTarget"),
    };
  }
  return {
    [kind === "update" ? "numUpdatedRows" : "numDeletedRows"]: updated + deleted,
    numCopiedRows: copiedRows,
    numAddedFiles: addedFiles.length,
    numAddedBytes: addedBytes ?? 0,
    numRemovedFiles: removedFiles.length,
    numRemovedBytes: removedBytes ?? 0,
    numAddedChangeFiles: written.changeFileCount,
    ...vectorMetrics("num"),
  };
}

export function planRowChange(
  source: DeltaSource,
  table: Table,
  statement: RowCommand,
  work: Work,
): Promise<Plan> {
  const { snapshot } = source;
  const { metadata, protocol } = snapshot;
  const scan = stateOf(source, snapshot);
  const isMarking = isEnabled(metadata, VECTORS_PROPERTY) && supports(protocol, "deletionVectors");
  const mode = isMarking ? "merge-on-read" : "copy-on-write";
  // A merge that only inserts is an append, which an append-only table allows.
  // The refusal of every other statement that removes rows comes from its traits.
  const isRemoving =
    statement.kind === "merge" && statement.clauses.some(({ action }) => action !== "insert");
  const refusal = isRemoving ? refusalOf(source, "delete") : undefined;
  if (refusal !== undefined) throw new TableError({ code: "read-only", ...refusal });

  return planInSession(work, async (session) => {
    const started = performance.now();
    work.report({ message: "Finding the rows" });
    const filledLater = generatedColumns(metadata).map(({ column }) => column);
    const found = await findChanges(session, { table, scan, filledLater }, statement, work);
    const written: NewRows[] = [];
    for (const rows of found.written) {
      const set = rows.action === "update" ? { assigned: rows.assigned } : { given: rows.assigned };
      await ensureGeneratedInUtc(snapshot, work.signal, set.assigned);
      written.push({ ...rows, sql: await checkedRows(session, metadata, rows.sql, set) });
    }
    const changes = { ...found, written };
    const result = countsResultOf(statement, changes);
    if (changes.touched.length + changes.inserted === 0)
      return unchangedPlan(changes.purpose?.needless ?? "No row matches.", result);

    const staged = await stageChanges(session, source, changes, mode);
    const scanTimeMs = Math.round(performance.now() - started);
    const edit = {
      operation: statement.kind.toUpperCase().replace("-", " "),
      parameters: parametersOf(statement, changes),
      removed: staged.removed,
      summary: `${countsSentence(changes, "planned")}.`,
      details: [
        ...(await sampleLines(session, metadata.fields, changes)),
        ...modeLines(changes, {
          mode,
          marker: VECTORS,
          switchHint: `${VECTORS_PROPERTY} chooses`,
          sizeOf: ({ file }) => logFileOf(snapshot, file).sizeBytes,
        }),
      ],
      warnings: [...everyRowWarnings(statement), ...staged.warnings],
      result,
    };

    const plan = planOf(source, edit, {
      reads: changes.reads,
      // Two undos that did not see each other's rows would both put them back.
      isStrict: changes.purpose !== undefined,
      async prepare(files, writing) {
        const writingFrom = performance.now();
        const done = await staged.write(files, writing);
        const rewriteTimeMs = Math.round(performance.now() - writingFrom);
        const times = { scanTimeMs, rewriteTimeMs, executionTimeMs: scanTimeMs + rewriteTimeMs };
        const metrics = { ...metricsOf(statement, changes, done), ...times };
        return { ...edit, metrics, added: done.actions, summary: `${countsSentence(changes, "done")}.` };
      },
    });
    return withBytesRead(
      plan,
      sumOf(changes.searched, (file) => logFileOf(snapshot, file).sizeBytes),
    );
  });
}
