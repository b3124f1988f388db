// Scan planning: from a snapshot to the files that the engine must read.
import { mapConcurrently } from "../../base/concurrency";
import { notFound, unsupported } from "../../base/errors";
import type { Predicate } from "../../model/predicate";
import type { Scan, ScanFile } from "../../model/scan";
import { type DataType, type Field, NO_FIELD_ID, byName, childrenOf, mapChildren } from "../../model/schema";
import type { TableState } from "../../model/version";
import { ensureNoRefusal } from "../../common/plans";
import { type LogFile, type TableMetadata, fileFormatOf, hasFile } from "../log/actions";
import type { Log, Snapshot } from "../log/replay";
import { type MappingMode, mappingIdOf, physicalName } from "../log/schema";
import { type DeltaSource, checksumRefusal } from "../log/source";
import { partitionValue, recordCount } from "../log/values";
import { fileMightMatch } from "./skipping";
import { locationsOf, readVector } from "./vectors";

/** Gives a file's columns the ids of the table's fields that they store. */
function identifyMembers(stored: readonly Field[], wanted: readonly Field[], mapping: MappingMode): Field[] {
  const isById = (field: Field): boolean => mapping === "id" && mappingIdOf(field) !== undefined;
  const named = wanted
    .filter((field) => !isById(field))
    .map((field) => ({ name: physicalName(field, mapping), field }));
  return stored.map((column) => {
    const byId = wanted.find((field) => isById(field) && field.id === column.id);
    return identified(column, byId ?? byName(named, column.name)?.field, mapping);
  });
}

function identified(stored: Field, wanted: Field | undefined, mapping: MappingMode): Field {
  if (wanted === undefined) return { ...stored, id: NO_FIELD_ID };
  // An element, a key and a value have neither ids nor physical names, so they are matched by position.
  const children = childrenOf(wanted.type).values();
  const type: DataType =
    stored.type.kind === "struct" && wanted.type.kind === "struct"
      ? { kind: "struct", fields: identifyMembers(stored.type.fields, wanted.type.fields, mapping) }
      : mapChildren(stored.type, (child) => identified(child, children.next().value, mapping));
  return { ...stored, id: wanted.id, type };
}

export function columnIdentifier(fields: readonly Field[], mapping: MappingMode): Scan["identify"] {
  return (stored, { location, constants }) => {
    if (mapping === "id" && stored.every(({ id }) => id === NO_FIELD_ID)) {
      throw unsupported(
        `${location} has no field ids, and the table maps its columns by id.`,
        "Have the engine that wrote it rewrite it.",
      );
    }
    // Partition values come from the log, even if the file also stores those columns.
    const wanted = fields.filter(({ id }) => constants?.has(id) !== true);
    return identifyMembers(stored, wanted, mapping);
  };
}

export function scanFileOf(log: Log, file: LogFile, metadata: TableMetadata): ScanFile {
  return {
    location: file.location,
    format: fileFormatOf(metadata.native),
    recordedPath: file.location,
    recordCount: recordCount(file),
    constants: new Map(
      metadata.partitionFields.map((field) => [field.id, partitionValue(file, field, metadata) ?? null]),
    ),
    followsCalendar: true,
    sequenceNumber: 0n,
    partitionKey: "",
    deletionVector: file.vector && (() => readVector(log, file)),
    vectorCardinality: file.vector?.cardinality,
    positionDeletes: [],
    equalityDeletes: [],
  };
}

/** VACUUM deletes the files of old versions and leaves their log, so a version can be listed yet be gone. */
export async function ensureNotVacuumed(
  source: DeltaSource,
  version: number,
  files: readonly LogFile[],
  signal: AbortSignal,
): Promise<void> {
  const removed = files.filter((file) => !hasFile(source.snapshot.files, file));
  const locations = removed.flatMap((file) => locationsOf(source.root, file));
  await mapConcurrently(locations, signal, async (location) => {
    if ((await source.storage.stat(location)) !== undefined) return;
    throw notFound(
      `Version ${version} can no longer be read: its files have been vacuumed. ${location} is gone.`,
      "Choose a later version.",
    );
  });
}

/** Throws if the files that the log lists for this filter cannot be trusted, or are gone. */
export async function ensureScannable(
  source: DeltaSource,
  { version, metadata, files }: Snapshot,
  filter: Predicate,
  signal: AbortSignal,
): Promise<void> {
  if (version !== source.snapshot.version) {
    const wanted = [...files.values()].filter((file) => fileMightMatch(file, filter, metadata));
    return ensureNotVacuumed(source, version, wanted, signal);
  }
  ensureNoRefusal("corrupt", checksumRefusal(source));
}

export function stateOf(source: DeltaSource, snapshot: Snapshot): TableState {
  const { version, metadata, files } = snapshot;
  return {
    storage: source.storage,
    versionId: String(version),
    fields: metadata.fields,
    identify: columnIdentifier(metadata.fields, metadata.mapping),
    fileCount: files.size,
    async *files(filter, signal) {
      await ensureScannable(source, snapshot, filter, signal);
      for (const file of files.values())
        if (fileMightMatch(file, filter, metadata)) yield scanFileOf(source, file, metadata);
    },
  };
}
