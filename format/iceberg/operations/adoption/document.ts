// The metadata of an adopted copy.
import { type JsonObject, asObject, asObjects, asString, optional, required } from "../../../base/json";
import { present } from "../../../base/errors";
import { applyUpdates, snapshotIdOf } from "../../commit/updates";
import { PATH_PROPERTIES } from "../../metadata/settings";
import { type Relocation, type RewrittenSnapshot, movedPath } from "./rewrite";
import { isInside } from "./copy-contents";

const STATISTICS_LISTS = ["statistics", "partition-statistics"];

const pathOf = (entry: JsonObject): string => required(entry, "statistics-path", asString);

/** The paths, as recorded, of the statistics files that were copied. They hold no paths, and stay where they are. */
export async function copiedStatistics({ from }: Relocation): Promise<Set<string>> {
  const copied = new Set<string>();
  for (const key of STATISTICS_LISTS) {
    for (const path of optional(from.metadata.document, key, asObjects)?.map(pathOf) ?? []) {
      if (isInside(from, path) && (await from.storage.stat(from.resolve(path)))) copied.add(path);
    }
  }
  return copied;
}

function movedSnapshot(snapshot: JsonObject, { manifestList, growth }: RewrittenSnapshot): JsonObject {
  const summary = optional(snapshot, "summary", asObject);
  const size = Number(summary?.["total-files-size"]) + growth;
  return {
    ...snapshot,
    summary:
      growth !== 0 && Number.isSafeInteger(size) ? { ...summary, "total-files-size": String(size) } : summary,
    "manifest-list": manifestList,
    manifests: undefined,
  };
}

export function adoptedDocument(
  relocation: Relocation,
  uuid: string,
  snapshots: ReadonlyMap<bigint, RewrittenSnapshot>,
  statistics: ReadonlySet<string>,
): JsonObject {
  const { metadata } = relocation.from;
  // These properties would send the new table's files to the original's folders.
  const document = applyUpdates(metadata, "", [{ action: "remove-properties", removals: PATH_PROPERTIES }]);
  const isKept = (entry: JsonObject): boolean => snapshots.has(snapshotIdOf(entry));
  const list = (key: string): JsonObject[] | undefined => optional(document, key, asObjects);
  // With a gap in the log, time travel into the gap would pick the snapshot before it.
  const log = list("snapshot-log") ?? [];
  const refs = Object.entries(required(document, "refs", asObject));
  const movedStatistics = STATISTICS_LISTS.map((key) => [
    key,
    list(key)
      ?.filter((entry) => isKept(entry) && statistics.has(pathOf(entry)))
      .map((entry) => ({ ...entry, "statistics-path": movedPath(relocation, pathOf(entry)) })),
  ]);
  return {
    ...document,
    "table-uuid": uuid,
    location: relocation.to.metadata.location,
    refs: Object.fromEntries(refs.filter(([name, ref]) => isKept(asObject(ref, name)))),
    snapshots: list("snapshots")
      ?.filter(isKept)
      .map((entry) => movedSnapshot(entry, present(snapshots.get(snapshotIdOf(entry)), "a snapshot"))),
    ...(Object.fromEntries(movedStatistics) as JsonObject),
    "snapshot-log": log.slice(log.findLastIndex((entry) => !isKept(entry)) + 1),
    "metadata-log": [],
  };
}
