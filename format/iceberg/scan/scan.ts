// Scan planning: from a snapshot to the files that the engine must read.
import { mapAhead, mapConcurrently } from "../../base/concurrency";
import { corrupt, decoding, mandatory } from "../../base/errors";
import { loadVectorDecoder, unframeVector } from "../../codec/puffin/deletion-vector";
import type { Predicate } from "../../model/predicate";
import type { EqualityDelete, ScanFile, TableFile } from "../../model/scan";
import type { Value } from "../../model/schema";
import type { TableState } from "../../model/version";
import { ensureNoRefusal } from "../../common/plans";
import type { ContentFile, Manifest, ManifestEntry } from "../manifests/model";
import { readLiveEntries, readManifestList } from "../manifests/read";
import { lastKnownField } from "../metadata/metadata";
import { columnIdentifier } from "../metadata/name-mapping";
import { type TableSource, specWithId } from "../metadata/source";
import { type ResolvedVersion, resolveVersion, summaryCount } from "../metadata/versions";
import { type DeleteIndex, indexDeletes, partitionKeyOf } from "./delete-index";
import { metadataColumns, unifiedPartition } from "./metadata-columns";
import { prunerFor } from "./pruning";

function storedFile(source: TableSource, file: ContentFile): TableFile {
  return { location: source.resolve(file.path), format: file.format };
}

/** Describes a file to the engine, without its deletes. */
export function readableFile(
  source: TableSource,
  file: ContentFile,
): TableFile & Pick<ScanFile, "recordCount" | "constants"> {
  const constants = specWithId(source, file.specId).fields.flatMap((field, position): [number, Value][] =>
    field.transform.kind === "identity" ? [[field.sourceId, file.partition[position] ?? null]] : [],
  );
  return {
    ...storedFile(source, file),
    // Some imports record -1.
    recordCount: file.recordCount < 0 ? undefined : file.recordCount,
    constants: new Map(constants),
  };
}

export async function readVector(source: TableSource, file: ContentFile): Promise<BigInt64Array> {
  const location = source.resolve(file.path);
  const [offset, length] = decoding(source.metadataFile, () => [
    mandatory(file.contentOffset, "a deletion vector's offset"),
    mandatory(file.contentSize, "a deletion vector's size"),
  ]);
  const isOffsetValid = offset >= 0 && Number.isSafeInteger(offset);
  const stored = isOffsetValid ? await source.storage.readRange(location, offset, length) : undefined;
  if (stored?.length !== length) {
    const problem = `a deletion vector of ${length} bytes at offset ${offset} is not inside the file`;
    throw corrupt(location, problem);
  }
  const decode = await loadVectorDecoder();
  return decoding(location, () => decode(unframeVector(stored), file.recordCount));
}

function equalityDelete(source: TableSource, index: DeleteIndex, entry: ManifestEntry): EqualityDelete {
  const stored = storedFile(source, entry.file);
  const keys = (entry.file.equalityIds ?? []).map((id) => {
    const key = lastKnownField(source.metadata, id);
    if (key === undefined)
      throw corrupt(source.metadataFile, `${stored.location} deletes by field ${id}, which no schema has`);
    return key;
  });
  if (keys.length === 0)
    throw corrupt(source.metadataFile, `the equality deletes in ${stored.location} name no columns`);
  const partitionKey = index.isGlobal(entry) ? undefined : partitionKeyOf(entry);
  return { ...stored, keys, sequenceNumber: entry.sequenceNumber, partitionKey };
}

/** Returns a function that describes a data file and its deletes to the engine. */
export function scanFileMaker(source: TableSource, index: DeleteIndex): (data: ManifestEntry) => ScanFile {
  // One delete file may apply to every data file, so it is described once.
  const described = new Map<ManifestEntry, EqualityDelete>();
  const describe = (entry: ManifestEntry): EqualityDelete => {
    const description = described.get(entry) ?? equalityDelete(source, index, entry);
    described.set(entry, description);
    return description;
  };

  const partition = unifiedPartition(source.metadata);

  return (data) => {
    const { file } = data;
    const { vector, positions, equalities } = index.deletesFor(data);
    return {
      ...readableFile(source, file),
      recordedPath: file.path,
      sequenceNumber: data.sequenceNumber,
      partitionKey: partitionKeyOf(data),
      specId: file.specId,
      partition: partition?.valueOf(file),
      firstRowId: file.firstRowId,
      deletionVector: vector && (() => readVector(source, vector.file)),
      vectorCardinality: vector?.file.recordCount,
      positionDeletes: positions.map((entry) => storedFile(source, entry.file)),
      equalityDeletes: equalities.map(describe),
    };
  };
}

export async function readDeletes(
  source: TableSource,
  manifests: readonly Manifest[],
  signal: AbortSignal,
): Promise<DeleteIndex> {
  const deleteManifests = manifests.filter(({ content }) => content === "deletes");
  const deletes = await mapConcurrently(deleteManifests, signal, (manifest) =>
    readLiveEntries(source, manifest),
  );
  return indexDeletes(source, deletes.flat());
}

/** Lists put the newest manifest first, and people expect rows in the order that they were added. */
export function dataManifests(manifests: readonly Manifest[]): Manifest[] {
  return manifests.filter(({ content }) => content === "data").reverse();
}

async function* planFiles(
  source: TableSource,
  { snapshot, schema }: ResolvedVersion,
  filter: Predicate,
  signal: AbortSignal,
): AsyncGenerator<ScanFile> {
  ensureNoRefusal("invalid", source.ambiguity);
  if (snapshot === undefined) return;
  const pruner = prunerFor(source.metadata, schema.fields, filter);
  const manifests = (await readManifestList(source, snapshot, signal)).filter(pruner.keepsManifest);

  const toScanFile = scanFileMaker(source, await readDeletes(source, manifests, signal));
  const kept = (manifest: Manifest): Promise<ManifestEntry[]> =>
    readLiveEntries(source, manifest, (file) => pruner.keepsPartition(file) && pruner.keepsColumns(file));
  for await (const entries of mapAhead(dataManifests(manifests), signal, kept))
    for (const entry of entries) yield toScanFile(entry);
}

export function stateOf(
  source: TableSource,
  version = resolveVersion(source.metadata, undefined),
): TableState {
  const { snapshot, schema } = version;
  return {
    storage: source.storage,
    versionId: snapshot && String(snapshot.id),
    fields: schema.fields,
    hiddenFields: metadataColumns(source.metadata, schema.fields),
    identify: columnIdentifier(source.metadata),
    fileCount: snapshot === undefined ? 0 : summaryCount(snapshot, "total-data-files"),
    files: (filter, signal) => planFiles(source, version, filter, signal),
  };
}
