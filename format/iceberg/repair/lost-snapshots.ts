// A repair that falls back to an earlier version abandons snapshots. Their manifest lists remain, and show which
// sequence numbers and row ids must not be reused.
import { damageOf } from "../../common/repair/repair";
import { METADATA_FOLDER } from "../../common/table-folder";
import { fileName, joinLocation } from "../../storage/location";
import { readManifestList } from "../manifests/read";
import { metadataFrom } from "../metadata/metadata";
import { type TableSource, recordedPath } from "../metadata/source";

const PLACEHOLDER = { id: 0n, sequenceNumber: 0n, timestampMs: 0, summary: new Map(), inlineManifests: [] };

/** Raises the sequence and row id counters past every manifest list in the folder that the metadata does not name. */
export async function withLostCounters(source: TableSource, signal: AbortSignal): Promise<TableSource> {
  const { storage, root, metadata } = source;
  if (metadata.formatVersion === 1) return source;
  const folder = joinLocation(root, METADATA_FOLDER);
  const named = new Set(
    Array.from(metadata.snapshots.values(), ({ manifestList = "" }) => fileName(manifestList)),
  );
  let { lastSequenceNumber, nextRowId } = metadata;

  for (const { name } of await storage.list(folder)) {
    if (!/^snap-.*\.avro$/.test(name) || named.has(name)) continue;
    signal.throwIfAborted();
    const manifestList = recordedPath(source, joinLocation(folder, name));
    const manifests = await readManifestList(source, { ...PLACEHOLDER, manifestList }, signal).catch(
      damageOf,
    );
    for (const { sequenceNumber, firstRowId = 0n, rows } of typeof manifests === "string" ? [] : manifests) {
      const end = firstRowId + BigInt((rows.added ?? 0) + (rows.existing ?? 0));
      if (sequenceNumber > lastSequenceNumber) lastSequenceNumber = sequenceNumber;
      if (end > nextRowId) nextRowId = end;
    }
  }
  const document = {
    ...metadata.document,
    "last-sequence-number": lastSequenceNumber,
    ...(metadata.formatVersion >= 3 && { "next-row-id": nextRowId }),
  };
  return { ...source, metadata: metadataFrom(document) };
}
