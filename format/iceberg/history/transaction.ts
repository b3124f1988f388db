// One commit can add several snapshots: PyIceberg's upsert deletes in one, and appends in two more.
import { type Metadata, type Snapshot, ancestorsOf } from "../metadata/metadata";
import { newestFirst, operationOf } from "../metadata/versions";
import { type TableSource, readMetadata } from "../metadata/source";
import { unlessDamaged } from "./definition";

/** The snapshots that first appear in the same metadata file, oldest first. Just this one if the files are gone. */
export async function transactionOf(source: TableSource, snapshot: Snapshot): Promise<Snapshot[]> {
  const { metadata, storage } = source;
  const { metadataLog: log } = metadata;
  const found = log.findIndex(({ timestampMs }) => timestampMs >= snapshot.timestampMs);
  const [earlier, own] = found < 0 ? [log.at(-1), undefined] : [log[found - 1], log[found]];
  if (earlier === undefined) return [snapshot];
  // Writers' clocks differ, so times only pick the candidate files. Their contents decide.
  const isBetween = ({ timestampMs }: Snapshot): boolean =>
    timestampMs > earlier.timestampMs && timestampMs <= (own?.timestampMs ?? Infinity);
  if ([...metadata.snapshots.values()].filter(isBetween).length < 2) return [snapshot];

  const read = (file: string): Promise<Metadata | undefined> =>
    readMetadata(storage, source.resolve(file)).catch(unlessDamaged);
  const before = await read(earlier.file);
  const after = before && (own ? await read(own.file) : metadata);
  if (before === undefined || after === undefined) return [snapshot];
  const isNew = (each: Snapshot): boolean => after.snapshots.has(each.id) && !before.snapshots.has(each.id);
  const chains = newestFirst(metadata)
    .filter(isNew)
    .map((last) =>
      ancestorsOf(metadata, last).filter((each) => isNew(each) && operationOf(each) !== "replace"),
    );
  return chains.find((chain) => chain.includes(snapshot))?.reverse() ?? [snapshot];
}
