// DELETE and UPDATE, by copy-on-write.
import { printJson } from "../../codec/json";
import { sumOf } from "../../collections";
import { bytesText, countText } from "../../display";
import { type RowMatch, assignedFields, matchRows, updatedRows } from "../../engine/row-changes";
import { type Session, planInSession } from "../../engine/session";
import { positionalNames } from "../../engine/sql-text";
import { present } from "../../errors";
import type { OperationOf } from "../../operation";
import { type Plan, type Work, unchangedPlan } from "../../plan";
import type { Scan } from "../../scan";
import { type Staged, stage, writeStaged } from "../commit/data-files";
import { type LogFile, type TableMetadata, isEnabled } from "../log/actions";
import type { DeltaSource } from "../log/source";
import { CHANGE_FEED } from "../scan/changes";
import { stateOf } from "../scan/scan";
import { checkedRows } from "./checked-rows";
import { countsResult, planOf } from "./plans";
import { emptyValueWarnings } from "./write-rows";

type RowChange = OperationOf<"delete" | "update">;

async function stageChange(
  session: Session,
  scan: Scan,
  metadata: TableMetadata,
  match: RowMatch,
  change: RowChange,
  origins: readonly LogFile[],
): Promise<{ data: Staged; feed?: Staged }> {
  let rows = match.keptSql;
  let images: [type: string, rows: string][] = [["delete", match.matchedSql]];
  if (change.kind === "update") {
    const assigned = assignedFields(metadata.fields, change).map(
      ({ field, ancestors }) => ancestors[0] ?? field,
    );
    const updated = await checkedRows(session, metadata, await updatedRows(session, scan, match, change), {
      assigned,
    });
    rows = `(${rows}) UNION ALL (${updated})`;
    images = [
      ["update_preimage", match.matchedSql],
      ["update_postimage", updated],
    ];
  }
  const data = await stage(session, metadata, rows, "data", origins);
  if (!isEnabled(metadata, CHANGE_FEED)) return { data };
  const columns = positionalNames(metadata.fields.length).join(", ");
  const feed = images.map(
    ([type, sql]) => `SELECT ${columns}, '${type}' AS c${metadata.fields.length}, file, pos FROM (${sql})`,
  );
  return { data, feed: await stage(session, metadata, feed.join(" UNION ALL "), "change", origins) };
}

export function planRowChange(
  source: DeltaSource,
  _table: unknown,
  change: RowChange | OperationOf<"merge">,
  work: Work,
): Promise<Plan> {
  if (change.kind === "merge") throw new Error("merge");
  const { snapshot, root } = source;
  const { metadata } = snapshot;
  const scan = stateOf(source, snapshot);
  const isUpdate = change.kind === "update";
  if (isUpdate) assignedFields(metadata.fields, change);

  return planInSession(work, async (session) => {
    const started = performance.now();
    work.report({ message: "Finding the rows" });
    const match = await matchRows(session, scan, change.where);
    const removed = match.touched.map(({ location }) => present(snapshot.files.get(location), location));
    const { data, feed } = await stageChange(session, scan, metadata, match, change, removed);
    const result = countsResult({ num_affected_rows: match.matchedCount });
    if (match.matchedCount === 0) return unchangedPlan("No row matches.", result);
    if (data.rowCount !== match.keptCount + (isUpdate ? match.matchedCount : 0))
      throw new Error("the rows to write do not add up");
    const scanTimeMs = Math.round(performance.now() - started);

    const removedBytes = sumOf(removed, ({ sizeBytes }) => sizeBytes);
    const dropped = isUpdate ? 0 : match.wholeFiles;
    const rows = countText(match.matchedCount, "row");
    const details = [
      dropped > 0 && `Drops ${countText(dropped, "file")} in which every row matches.`,
      removed.length > dropped &&
        `Rewrites ${countText(removed.length - dropped, "file")}, copying ${countText(match.keptCount, "other row")}.`,
      `The old ${removed.length === 1 ? "file stays" : "files stay"} on disk (${bytesText(removedBytes)}), for earlier versions.`,
    ].filter((detail) => detail !== false);
    const edit = {
      operation: isUpdate ? "UPDATE" : "DELETE",
      parameters: { predicate: printJson(change.where === undefined ? [] : [change.where]) },
      removed,
      summary: `${isUpdate ? "Update" : "Delete"} ${rows}.`,
      details,
      warnings: [
        ...(change.where === undefined ? ["There is no WHERE, so this is every row."] : []),
        ...emptyValueWarnings(metadata, data),
      ],
      result,
    };

    return planOf(source, edit, {
      reads: match.predicate,
      async prepare(files, writing) {
        const writingFrom = performance.now();
        const added = await writeStaged(session, { root, metadata, files }, data, writing);
        const changes =
          feed === undefined ? [] : await writeStaged(session, { root, metadata, files }, feed, writing);
        const rewriteTimeMs = Math.round(performance.now() - writingFrom);
        const metrics = {
          [isUpdate ? "numUpdatedRows" : "numDeletedRows"]: match.matchedCount,
          numCopiedRows: match.keptCount,
          numAddedFiles: added.length,
          numAddedBytes: sumOf(added, ({ sizeBytes }) => sizeBytes),
          numRemovedFiles: removed.length,
          numRemovedBytes: removedBytes,
          numAddedChangeFiles: changes.length,
          numDeletionVectorsAdded: 0,
          numDeletionVectorsUpdated: 0,
          numDeletionVectorsRemoved: removed.filter(({ vector }) => vector !== undefined).length,
          scanTimeMs,
          rewriteTimeMs,
          executionTimeMs: scanTimeMs + rewriteTimeMs,
        };
        return {
          ...edit,
          metrics,
          added: [...added, ...changes].map(({ action }) => action),
          summary: `${isUpdate ? "Updated" : "Deleted"} ${rows}.`,
        };
      },
    });
  });
}
