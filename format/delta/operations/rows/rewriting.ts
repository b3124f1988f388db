// From the rows that a change takes out and puts in to data files, deletion vectors and change files.
import { sumOf } from "../../../base/collections";
import { present } from "../../../base/errors";
import type { NewFiles } from "../../../common/commit/new-files";
import type { RowMode } from "../../../common/rows/preview";
import { type RowChanges, type Session, unionOf, vectorsFor } from "../../../engine";
import type { ScanFile } from "../../../model/scan";
import type { Work } from "../../../model/work";
import { positionalNames } from "../../../sql/duckdb/sql-text";
import { type NewFile, type Staged, stage, writeStaged } from "../../commit/data-files";
import { writeVectors } from "../../commit/vectors";
import { type Action, type LogFile, isEnabled } from "../../log/actions";
import type { Snapshot } from "../../log/replay";
import type { DeltaSource } from "../../log/source";
import { CHANGE_FEED } from "../../scan/changes";
import { stateOf } from "../../scan/scan";
import { emptyValueWarnings } from "./write-rows";

export interface WrittenChanges {
  /** `add` and `cdc` actions. */
  readonly actions: readonly Action[];
  readonly addedFiles: readonly NewFile[];
  /** Those that do not come back with a vector. */
  readonly removedFiles: readonly LogFile[];
  readonly changeFileCount: number;
  readonly copiedRows: number;
  readonly vectors: Readonly<Record<"Added" | "Updated" | "Removed", number>>;
}

export interface StagedChanges {
  readonly removed: readonly LogFile[];
  readonly warnings: readonly string[];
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

/** The new rows must have been held to the table's rules. */
export async function stageChanges(
  session: Session,
  source: DeltaSource,
  changes: RowChanges,
  mode: RowMode,
): Promise<StagedChanges> {
  const { snapshot, root } = source;
  const { metadata } = snapshot;
  const { touched, updated, inserted, positionsSql } = changes;
  const isCopying = mode === "copy-on-write";
  const marked = isCopying ? [] : touched.filter(({ keptCount }) => keptCount > 0);
  const dropped = isCopying ? touched : touched.filter(({ keptCount }) => keptCount === 0);
  const removed = touched.map(({ file }) => logFileOf(snapshot, file));
  const copiedRows = sumOf(dropped, ({ keptCount }) => keptCount);

  const rows = unionOf([...(isCopying ? [changes.keptSql] : []), ...changes.written.map(({ sql }) => sql)]);
  const nothing: Staged = { role: "data", partitions: [], rowCount: 0 };
  const data = rows === undefined ? nothing : await stage(session, metadata, rows, "data", removed);
  if (data.rowCount !== copiedRows + updated + inserted) throw new Error("the rows to write do not add up");
  const feed = isEnabled(metadata, CHANGE_FEED)
    ? await stage(session, metadata, feedSql(metadata.fields.length, changes), "change", removed)
    : nothing;

  async function write(files: NewFiles, work: Work): Promise<WrittenChanges> {
    const destination = { root, metadata, files };
    const addedFiles = await writeStaged(session, destination, data, work);
    const changeFiles = await writeStaged(session, destination, feed, work);
    const vectors = await vectorsFor(session, stateOf(source, snapshot), marked, positionsSql);
    const remarked = marked.map(({ file, keptCount }, index) => {
      const vector = present(vectors[index], "a vector");
      return { file: logFileOf(snapshot, file), rowCount: keptCount + vector.cardinality, vector };
    });
    const countMarked = (all: readonly LogFile[]): number => all.filter(({ vector }) => vector).length;
    return {
      actions: [
        ...(await writeVectors(destination, remarked)),
        ...[...addedFiles, ...changeFiles].map(({ action }) => action),
      ],
      addedFiles,
      removedFiles: dropped.map(({ file }) => logFileOf(snapshot, file)),
      changeFileCount: changeFiles.length,
      copiedRows,
      vectors: {
        Added: remarked.length,
        Updated: countMarked(remarked.map(({ file }) => file)),
        Removed: countMarked(removed),
      },
    };
  }
  return { removed, warnings: emptyValueWarnings(metadata, data), write };
}
