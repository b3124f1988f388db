// Metadata files, manifest lists and manifests as formatted JSON.
import { type Json, type JsonObject, parseJson, printJson } from "../../base/json";
import { decodeText } from "../../codec/text";
import { countText } from "../../base/display";
import { decoding, notFound } from "../../base/errors";
import type { DocumentRef, TableDocument } from "../../model/outline";
import { asBuffer } from "../../model/value";
import type { Manifest, ManifestEntry } from "../manifests/model";
import { readManifest, readManifestList } from "../manifests/read";
import type { Snapshot } from "../metadata/metadata";
import { partitionPairs } from "../metadata/partitioning";
import { type TableSource, specWithId } from "../metadata/source";
import { readableRanges, readableStatistics } from "./statistics";

/** An editor stops colouring a document at 20 MB, which this many entries stay under. */
const MAX_ENTRIES = 2000;

// Entries inherit values from their snapshot, so the `DocumentRef` of an Avro file also names the snapshot.

export function metadataDocument(location: string): DocumentRef {
  return { kind: "metadata", location };
}

export function listDocument(source: TableSource, snapshot: Snapshot): DocumentRef | undefined {
  if (snapshot.manifestList === undefined) return undefined;
  return { kind: `manifest-list:${snapshot.id}`, location: source.resolve(snapshot.manifestList) };
}

export function manifestDocument(source: TableSource, snapshot: Snapshot, manifest: Manifest): DocumentRef {
  return { kind: `manifest:${snapshot.id}`, location: source.resolve(manifest.path) };
}

function manifestJson(source: TableSource, manifest: Manifest): JsonObject {
  return {
    manifest_path: manifest.path,
    manifest_length: manifest.sizeBytes,
    partition_spec_id: manifest.specId,
    content: manifest.content,
    sequence_number: manifest.sequenceNumber,
    min_sequence_number: manifest.minSequenceNumber,
    added_snapshot_id: manifest.addedSnapshotId,
    added_files_count: manifest.files.added,
    existing_files_count: manifest.files.existing,
    deleted_files_count: manifest.files.deleted,
    added_rows_count: manifest.rows.added,
    existing_rows_count: manifest.rows.existing,
    deleted_rows_count: manifest.rows.deleted,
    partitions: readableRanges(source.metadata, manifest).map((range) => ({
      field: range.name,
      lower_bound: range.lower,
      upper_bound: range.upper,
      contains_null: range.containsNull,
      contains_nan: range.containsNaN,
    })),
    first_row_id: manifest.firstRowId,
  };
}

function entryJson(source: TableSource, { file, ...entry }: ManifestEntry): JsonObject {
  return {
    status: entry.status,
    snapshot_id: entry.snapshotId,
    sequence_number: entry.sequenceNumber,
    file_sequence_number: entry.fileSequenceNumber,
    content: file.content,
    file_path: file.path,
    file_format: file.format,
    partition: Object.fromEntries(
      partitionPairs(source.metadata, specWithId(source, file.specId), file.partition),
    ),
    record_count: file.recordCount,
    file_size_in_bytes: file.sizeBytes,
    key_metadata: file.keyMetadata && asBuffer(file.keyMetadata).toString("hex"),
    split_offsets: file.splitOffsets,
    equality_ids: file.equalityIds,
    sort_order_id: file.sortOrderId,
    first_row_id: file.firstRowId,
    referenced_data_file: file.referencedDataFile,
    content_offset: file.contentOffset,
    content_size_in_bytes: file.contentSize,
    columns: readableStatistics(source.metadata, file).map((column) => ({
      name: column.name,
      field_id: column.fieldId,
      lower_bound: column.lower,
      upper_bound: column.upper,
      value_count: column.values,
      null_value_count: column.nulls,
      nan_value_count: column.nans,
      column_size: column.sizeBytes,
    })),
  };
}

function jsonOrText(text: string): Json {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

/** A damaged file is shown as it is, so that its faults can be marked. */
async function metadataText({ storage }: TableSource, location: string): Promise<string> {
  const bytes = await storage.read(location);
  const text = decoding(location, () => decodeText(bytes));
  const json = jsonOrText(text);
  return json === text ? text : `${printJson(json, 2)}\n`;
}

/** An earlier metadata file goes on listing a snapshot after expiry has deleted its files. */
async function ensureFilesExist(source: TableSource, snapshot: Snapshot, location: string): Promise<void> {
  for (const file of [listDocument(source, snapshot)?.location ?? location, location]) {
    if ((await source.storage.stat(file)) !== undefined) continue;
    throw notFound(
      `A file of snapshot ${snapshot.id} is missing: ${file}.`,
      "If the snapshot has expired, its files were deleted with it. If the table's current metadata still lists it, restore the file from a backup.",
    );
  }
}

export async function renderDocument(
  source: TableSource,
  { kind, location }: DocumentRef,
  signal: AbortSignal,
): Promise<TableDocument> {
  if (kind === "metadata")
    return { text: await metadataText(source, location), language: "iceberg-metadata" };

  const [, file, id = "0"] = /^(manifest-list|manifest):(-?\d+)$/.exec(kind) ?? [];
  const snapshot = source.metadata.snapshots.get(BigInt(id));
  if (snapshot !== undefined) await ensureFilesExist(source, snapshot, location);
  const manifests = await readManifestList(source, snapshot, signal);
  const manifest = manifests.find(({ path }) => source.resolve(path) === location);
  let json: Json;
  if (file === "manifest-list" && snapshot !== undefined) {
    json = { manifests: manifests.map((each) => manifestJson(source, each)) };
  } else if (manifest !== undefined) {
    const { header, entries } = await readManifest(source, manifest);
    const hidden = entries.length - MAX_ENTRIES;
    json = {
      note:
        hidden > 0
          ? `${countText(hidden, "more entry", "more entries")} not shown. The tree and t.files have them all.`
          : undefined,
      entries: entries.slice(0, MAX_ENTRIES).map((entry) => entryJson(source, entry)),
      header: Object.fromEntries([...header].map(([key, text]) => [key, jsonOrText(text)])),
    };
  } else {
    throw notFound(
      `${location} is not part of the table any more.`,
      "Its snapshot has expired. Refresh the tree.",
    );
  }
  return { text: `${printJson(json, 2)}\n`, language: "json" };
}
