// One commit can add several snapshots: PyIceberg's upsert deletes in one, and appends in two more.
import { asTableError } from "../../base/errors";
import { type Metadata, type Snapshot, ancestry, parseMetadata } from "../metadata/metadata";
import { newestFirst, operationOf } from "../metadata/versions";
import type { TableSource } from "../metadata/source";

/** The snapshots that first appear in the same metadata file, oldest first. Without the files, it is taken to be alone. */
export async function transactionOf(source: TableSource, snapshot: Snapshot): Promise<Snapshot[]> {
  const { metadata, storage } = source;
  const { metadataLog: log } = metadata;
  const found = log.findIndex(({ timestampMs }) => timestampMs >= snapshot.timestampMs);
  const [earlier, own] = found < 0 ? [log.at(-1), undefined] : [log[found - 1], log[found]];
  if (earlier === undefined) return [snapshot];
  // Times only say where to look, since writers' clocks differ.
  const isBetween = ({ timestampMs }: Snapshot): boolean =>
    timestampMs > earlier.timestampMs && timestampMs <= (own?.timestampMs ?? Infinity);
  if ([...metadata.snapshots.values()].filter(isBetween).length < 2) return [snapshot];

  async function versionIn(file: string): Promise<Metadata> {
    const location = source.resolve(file);
    return parseMetadata(await storage.read(location), location);
  }
  try {
    const [was, is] = [await versionIn(earlier.file), own ? await versionIn(own.file) : metadata];
    const isNew = (each: Snapshot): boolean => is.snapshots.has(each.id) && !was.snapshots.has(each.id);
    const lines = newestFirst(metadata)
      .filter(isNew)
      .map((last) =>
        ancestry(metadata, last).filter((each) => isNew(each) && operationOf(each) !== "replace"),
      );
    return lines.find((line) => line.includes(snapshot))?.reverse() ?? [snapshot];
  } catch (error) {
    if (["not-found", "corrupt"].includes(asTableError(error).code)) return [snapshot];
    throw error;
  }
}
