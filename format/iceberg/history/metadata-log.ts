// What the metadata log adds to a snapshot, which records only its schema: the rest of the table's definition at that
// time, and the other snapshots of its commit.
import type { TableDefinition } from "../../model/history";
import { fieldById, nameOf } from "../../model/schema";
import { unlessDamaged } from "../../common/repair/repair";
import { readManifestList } from "../manifests/read";
import { type Metadata, type PartitionSpec, type Snapshot, ancestorsOf } from "../metadata/metadata";
import { sortOrderText, specText } from "../metadata/partitioning";
import { newestFirst, operationOf } from "../metadata/versions";
import { type TableSource, readMetadata } from "../metadata/source";

/** Versions can share a millisecond, and a retried commit is later than its snapshot, so several are tried. */
const VERSIONS_TRIED = 5;

export function definitionIn(metadata: Metadata, schema = metadata.schema): TableDefinition {
  const identifiers = schema.identifierIds.flatMap((id) => fieldById(schema.fields, id) ?? []).map(nameOf);
  return {
    fields: schema.fields,
    settings: new Map([
      ["partitioning", specText(metadata, metadata.spec)],
      ["sort order", sortOrderText(metadata, metadata.sortOrder) || "unsorted"],
      ["identifier fields", identifiers.join(", ") || "none"],
      ["format version", String(metadata.formatVersion)],
    ]),
    properties: metadata.properties,
  };
}

/** The spec under which the newest of its data files were written. */
export async function specAt(
  source: TableSource,
  snapshot: Snapshot,
  signal: AbortSignal,
): Promise<PartitionSpec | undefined> {
  const { specs } = source.metadata;
  if (specs.length === 1) return specs[0];
  const data = (await readManifestList(source, snapshot, signal)).filter(({ content }) => content === "data");
  const newest = data.find(({ files }) => files.added !== 0) ?? data[0];
  return specs.find(({ id }) => id === newest?.specId);
}

/** The version of the metadata that committed the snapshot, if it is still there. */
async function committedIn(source: TableSource, snapshot: Snapshot): Promise<Metadata | undefined> {
  const { metadata, storage } = source;
  const logged = metadata.metadataLog.filter(({ timestampMs }) => timestampMs >= snapshot.timestampMs);
  for (const entry of [...logged, undefined].slice(0, VERSIONS_TRIED)) {
    const version = entry
      ? await readMetadata(storage, source.resolve(entry.file)).catch(unlessDamaged)
      : metadata;
    if (version === undefined) return undefined;
    if (!version.snapshots.has(snapshot.id)) continue;
    const isFirstWithIt =
      entry === undefined ? metadata.metadataLog.length > 0 : entry !== metadata.metadataLog[0];
    const isItsCommit = isFirstWithIt || version.lastUpdatedMs === snapshot.timestampMs;
    return isItsCommit && newestFirst(version)[0]?.id === snapshot.id ? version : undefined;
  }
  return undefined;
}

export async function definitionAt(
  source: TableSource,
  snapshot: Snapshot,
  signal: AbortSignal,
): Promise<TableDefinition> {
  const { metadata } = source;
  const schema = metadata.schemas.find(({ id }) => id === snapshot.schemaId);
  const version = await committedIn(source, snapshot);
  if (version !== undefined) return definitionIn(version, schema);
  const spec = await specAt(source, snapshot, signal);
  return {
    fields: (schema ?? metadata.schema).fields,
    settings: new Map(spec === undefined ? [] : [["partitioning", specText(metadata, spec)]]),
  };
}

/**
 * The snapshots that first appear in the same metadata file, oldest first. Just this one if the files are gone.
 * One commit can add several: PyIceberg's upsert deletes in one, and appends in two more.
 */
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
