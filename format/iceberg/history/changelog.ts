// The metadata table `changes`: the rows that each snapshot deleted and inserted, from its difference with its parent.
import { mapConcurrently } from "../../base/concurrency";
import { invalid, notFound, unsupported } from "../../base/errors";
import { ensureNoRefusal } from "../../common/plans";
import type { Inspector } from "../../common/views";
import { CHANGE_FIELDS, type ChangelogRows, type CommitFiles } from "../../model/deferred-rows";
import type { Predicate } from "../../model/predicate";
import type { ScanFile } from "../../model/scan";
import { type Value, byName, findField, isRepeated } from "../../model/schema";
import type { ChangelogOptions } from "../../model/version";
import { type Metadata, type Snapshot, ancestorsOf } from "../metadata/metadata";
import { columnIdentifier } from "../metadata/name-mapping";
import type { TableSource } from "../metadata/source";
import { operationOf, resolveVersion } from "../metadata/versions";
import { metadataColumns } from "../scan/metadata-columns";
import { differenceOf, startBefore } from "./difference";

/** Oldest first. As in Spark, the start is left out and the end included, and compactions do not count. */
function snapshotsIn(metadata: Metadata, { startId, endId, startMs, endMs }: ChangelogOptions): Snapshot[] {
  const end = resolveVersion(
    metadata,
    endId === undefined ? undefined : { kind: "version", id: endId },
  ).snapshot;
  const line = ancestorsOf(metadata, end).reverse();
  const last =
    endMs === undefined ? line.length - 1 : line.findLastIndex((each) => each.timestampMs <= endMs);
  let first = startMs === undefined ? 0 : line.findLastIndex((each) => each.timestampMs <= startMs) + 1;
  if (startId !== undefined) {
    // The start may have expired, and be known only as a parent.
    first =
      String(end?.id) === startId
        ? line.length
        : line.findIndex(({ parentId }) => String(parentId) === startId);
    if (first < 0)
      throw invalid(
        `Snapshot ${startId} is not an ancestor of ${end === undefined ? "any snapshot" : `snapshot ${end.id}`}.`,
        "CALL system.ancestors_of('t') lists the snapshots to start from.",
      );
  }
  return line.slice(first, last + 1).filter((snapshot) => operationOf(snapshot) !== "replace");
}

function keyIdsOf({ schema }: Metadata, { updateKey }: ChangelogOptions): readonly number[] {
  if (updateKey === undefined) return [];
  const ids = updateKey.map((name) => {
    const key = findField(schema.fields, byName(schema.fields, name) ? [name] : name.split("."));
    if (!isRepeated(key)) return key.field.id;
    throw invalid(`${name} is inside a list or a map, and cannot identify a row.`, "Choose other columns.");
  });
  if (ids.length + schema.identifierIds.length > 0) return ids.length > 0 ? ids : schema.identifierIds;
  throw invalid(
    "Updates cannot be computed, because the table has no identifier fields.",
    "Name the columns that identify a row, as in identifier_columns => array('id').",
  );
}

async function commitFiles(
  source: TableSource,
  [ordinal, snapshot]: readonly [number, Snapshot],
  filter: Predicate,
  signal: AbortSignal,
): Promise<CommitFiles> {
  const remedy = `Start after it, with the option 'start-snapshot-id' = '${snapshot.id}'.`;
  const start = await startBefore(source, snapshot, signal);
  if (start === "expired-parent" && operationOf(snapshot) !== "append")
    throw notFound(
      `The snapshot before ${snapshot.id} has expired, so what that one changed is no longer known.`,
      remedy,
    );
  const { fields } = source.metadata.schema;
  const { before, after, retyped } = await differenceOf(source, [start, snapshot], fields, filter, signal);
  if (retyped.length > 0)
    throw unsupported(
      `At snapshot ${snapshot.id}, ${retyped.join(", ")} had a type that cannot be read as today's.`,
      remedy,
    );
  const marked = (files: readonly ScanFile[], type: string): ScanFile[] =>
    files.map((file) => ({
      ...file,
      constants: new Map<number, Value>(file.constants)
        .set(CHANGE_FIELDS.type.id, type)
        .set(CHANGE_FIELDS.ordinal.id, ordinal)
        .set(CHANGE_FIELDS.snapshot.id, snapshot.id),
    }));
  return { before: marked(before.files, "DELETE"), after: marked(after.files, "INSERT") };
}

export const changesTable: Inspector<TableSource> = (source, _, { changelog: options = {} }) => {
  const { metadata, storage } = source;
  const snapshots = snapshotsIn(metadata, options);
  const rows: ChangelogRows = {
    kind: "changelog",
    storage,
    identify: columnIdentifier(metadata),
    carryOvers: options.carryOvers ?? "keep",
    keyIds: keyIdsOf(metadata, options),
    commits(filter, signal) {
      ensureNoRefusal("invalid", source.ambiguity);
      return mapConcurrently([...snapshots.entries()], signal, (entry) =>
        commitFiles(source, entry, filter, signal),
      );
    },
  };
  const fields = [...metadata.schema.fields, ...Object.values(CHANGE_FIELDS)];
  // Once equal rows have cancelled out, nothing says which file the remaining one came from.
  return { fields, hiddenFields: rows.carryOvers === "keep" ? metadataColumns(metadata, fields) : [], rows };
};
