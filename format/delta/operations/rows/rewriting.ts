// Turns the rows that a change removes and adds into data files, deletion vectors and change data files.
import { present } from "../../../base/errors";
import type { NewFiles } from "../../../common/commit/new-files";
import type { FileEffect } from "../../../common/rows/figures";
import { type RowMode, rewriteOf } from "../../../common/rows/modes";
import { type RowChanges, type Session, deletionVectorsFor } from "../../../engine";
import type { ScanFile } from "../../../model/scan";
import type { Work } from "../../../model/work";
import { positionalNames } from "../../../sql/duckdb/sql-text";
import { type NewFile, type Staged, stage, writeStaged, writeVectors } from "../../commit/data-files";
import { type Action, type LogFile, isEnabled } from "../../log/actions";
import type { Snapshot } from "../../log/replay";
import type { DeltaSource } from "../../log/source";
import { targetFileBytes } from "../../log/table-properties";
import { CHANGE_FEED } from "../../scan/changes";
import { stateOf } from "../../scan/scan";
import { totalsOf } from "../../views/totals";
import { emptyValueWarnings } from "./write-rows";

export interface WrittenChanges {
  /** `add` and `cdc` actions. */
  readonly actions: readonly Action[];
  readonly addedFiles: readonly NewFile[];
  /** The files that are removed, and not added again with a deletion vector. */
  readonly removedFiles: readonly LogFile[];
  readonly changeFileCount: number;
  readonly copiedRows: number;
  readonly vectors: Readonly<Record<"Added" | "Updated" | "Removed", number>>;
}

interface StagedChanges {
  readonly removed: readonly LogFile[];
  readonly warnings: readonly string[];
  readonly files: FileEffect;
  write(files: NewFiles, work: Work): Promise<WrittenChanges>;
}

export function logFileOf({ files }: Snapshot, { location }: ScanFile): LogFile {
  return present(files.get(location), location);
}

function feedSql(width: number, { deletedSql, replacedSql, written }: RowChanges): string {
  const images = [
    ["delete", deletedSql],
    ["update_preimage", replacedSql],
    ...written.map(({ action, sql }) => [action === "update" ? "update_postimage" : "insert", sql]),
  ];
  const columns = positionalNames(width).join(", ");
  return images
    .map(([type = "", sql = ""]) => `SELECT ${columns}, '${type}' AS c${width}, file, pos FROM (${sql})`)
    .join(" UNION ALL ");
}

/** The new rows must already have passed `checkedRows`. */
export async function stageChanges(
  session: Session,
  source: DeltaSource,
  changes: RowChanges,
  mode: RowMode,
): Promise<StagedChanges> {
  const { snapshot, root } = source;
  const { metadata } = snapshot;
  const { partlyDeleted, dropped, copiedRows, rowsSql, ensureRowCount } = rewriteOf(changes, mode);
  const removed = changes.touched.map(({ file }) => logFileOf(snapshot, file));
  const nothing: Staged = { role: "data", partitions: [], rowCount: 0 };
  const data = rowsSql === undefined ? nothing : await stage(session, metadata, rowsSql, "data", removed);
  ensureRowCount(data.rowCount);
  const feed = isEnabled(metadata, CHANGE_FEED)
    ? await stage(session, metadata, feedSql(metadata.fields.length, changes), "change", removed)
    : nothing;

  async function write(files: NewFiles, work: Work): Promise<WrittenChanges> {
    const destination = { root, metadata, files };
    const addedFiles = await writeStaged(session, destination, data, work);
    const changeFiles = await writeStaged(session, destination, feed, work);
    const vectors = await deletionVectorsFor(
      session,
      stateOf(source, snapshot),
      partlyDeleted,
      changes.positionsSql,
    );
    const withNewVectors = partlyDeleted.map(({ file, keptCount }, index) => {
      const vector = present(vectors[index], "a vector");
      return { file: logFileOf(snapshot, file), rowCount: keptCount + vector.cardinality, vector };
    });
    const countVectors = (all: readonly LogFile[]): number => all.filter(({ vector }) => vector).length;
    return {
      actions: [
        ...(await writeVectors(destination, withNewVectors)),
        ...[...addedFiles, ...changeFiles].map(({ action }) => action),
      ],
      addedFiles,
      removedFiles: dropped.map(({ file }) => logFileOf(snapshot, file)),
      changeFileCount: changeFiles.length,
      copiedRows,
      vectors: {
        Added: withNewVectors.length,
        Updated: countVectors(withNewVectors.map(({ file }) => file)),
        Removed: countVectors(removed),
      },
    };
  }
  const files = {
    before: totalsOf(snapshot),
    dropped: dropped.map(({ file }) => logFileOf(snapshot, file)),
    written: data.partitions,
    targetBytes: targetFileBytes(metadata),
  };
  return { removed, warnings: emptyValueWarnings(metadata, data), files, write };
}
