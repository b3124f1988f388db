import { type AvroFile, openAvro } from "../../codec/avro";
import { deferredValue } from "../../codec/avro-schema";
import { mapConcurrently } from "../../concurrency";
import { corrupt, decoding, present, unsupported } from "../../errors";
import { type DataType, type Field, NO_FIELD_ID, childrenOf } from "../../schema";
import { type Scalar, type Value, compareScalars, isComposite } from "../../value";
import type { PartitionSpec, Snapshot } from "../metadata/metadata";
import { type PartitionTuple, partitionFieldType } from "../metadata/partitioning";
import type { TableSource } from "../source";
import {
  ENTRY_STATUSES,
  FILE_CONTENTS,
  MANIFEST_CONTENTS,
  type Manifest,
  type ManifestEntry,
  type Metrics,
  mayHaveLiveFiles,
} from "./model";

const METRIC_IDS = new Set([108, 109, 110, 137, 111, 125, 128]);

type Row = readonly Value[];

/** Typed access to a record's members by field id. Names and positions differ between writers. */
interface Members {
  readonly value: (row: Row, id: number) => Value;
  readonly row: (row: Row, id: number) => Row | undefined;
  readonly number: (row: Row, id: number) => number | undefined;
  readonly long: (row: Row, id: number) => bigint | undefined;
  readonly text: (row: Row, id: number) => string | undefined;
  readonly bytes: (row: Row, id: number) => Uint8Array | undefined;
  readonly inside: (id: number) => readonly Field[];
}

function membersOf(fields: readonly Field[]): Members {
  const positions = new Map(fields.map(({ id }, position) => [id, position]));
  const value = (row: Row, id: number): Value => row[positions.get(id) ?? -1] ?? null;
  const typed =
    <T>(convert: (stored: Value) => T | undefined) =>
    (row: Row, id: number): T | undefined => {
      const stored = value(row, id);
      return stored === null ? undefined : present(convert(stored), `a usable value for field ${id}`);
    };
  const isInteger = (stored: Value): stored is number | bigint =>
    typeof stored === "bigint" || Number.isInteger(stored);
  return {
    value,
    row: typed((stored) => (isComposite(stored) ? stored : undefined)),
    number: typed((stored) => (isInteger(stored) ? Number(stored) : undefined)),
    long: typed((stored) => (isInteger(stored) ? BigInt(stored) : undefined)),
    text: typed((stored) => (typeof stored === "string" ? stored : undefined)),
    bytes: typed((stored) => (stored instanceof Uint8Array ? stored : undefined)),
    inside: (id) => childrenOf(fields.find((field) => field.id === id)?.type ?? { kind: "unknown" }),
  };
}

async function openFile(
  source: TableSource,
  path: string,
): Promise<{ file: AvroFile; location: string; size: number }> {
  const location = source.resolve(path);
  const bytes = await source.storage.read(location);
  if (bytes.toString("latin1", 0, 4) === "AGS1") {
    throw unsupported(`${location} is encrypted.`, "Read the table with an engine that has its keys.");
  }
  return { file: openAvro(bytes, location, { deferred: METRIC_IDS }), location, size: bytes.length };
}

export async function readManifestList(
  source: TableSource,
  snapshot: Snapshot,
  signal: AbortSignal,
): Promise<Manifest[]> {
  if (snapshot.manifestList === undefined) {
    return mapConcurrently(snapshot.inlineManifests, signal, (path) =>
      describeInlineManifest(source, snapshot, path),
    );
  }
  const { file, location } = await openFile(source, snapshot.manifestList);
  const list = membersOf(file.fields);
  const summary = membersOf(childrenOf(list.inside(507)[0]?.type ?? { kind: "unknown" }));
  const manifests = decoding(location, () =>
    Array.from(file.records(), (row): Manifest => ({
      path: present(list.text(row, 500), "manifest_path"),
      sizeBytes: present(list.number(row, 501), "manifest_length"),
      specId: present(list.number(row, 502), "partition_spec_id"),
      content: present(MANIFEST_CONTENTS[list.number(row, 517) ?? 0], "a known content"),
      sequenceNumber: list.long(row, 515) ?? 0n,
      minSequenceNumber: list.long(row, 516) ?? 0n,
      addedSnapshotId: list.long(row, 503) ?? snapshot.id,
      files: {
        added: list.number(row, 504),
        existing: list.number(row, 505),
        deleted: list.number(row, 506),
      },
      rows: { added: list.number(row, 512), existing: list.number(row, 513), deleted: list.number(row, 514) },
      partitions: list
        .row(row, 507)
        ?.filter(isComposite)
        .map((field) => ({
          containsNull: summary.value(field, 509) !== false,
          containsNaN: summary.value(field, 518) === null ? undefined : summary.value(field, 518) === true,
          lower: summary.bytes(field, 510),
          upper: summary.bytes(field, 511),
        })),
      keyMetadata: list.bytes(row, 519),
      firstRowId: list.long(row, 520),
    })),
  );
  // A list cut off right after its header is valid Avro, and would read as an empty table.
  if (manifests.length === 0 && Number(snapshot.summary.get("total-data-files")) > 0) {
    throw corrupt(location, "it lists no manifests, though its snapshot has data files");
  }
  return manifests;
}

async function describeInlineManifest(
  source: TableSource,
  snapshot: Snapshot,
  path: string,
): Promise<Manifest> {
  const { file, size } = await openFile(source, path);
  const unknown = { added: undefined, existing: undefined, deleted: undefined };
  return {
    path,
    sizeBytes: size,
    specId: Number(file.metadata.get("partition-spec-id") ?? 0),
    content: "data",
    sequenceNumber: 0n,
    minSequenceNumber: 0n,
    addedSnapshotId: snapshot.id,
    files: unknown,
    rows: unknown,
  };
}

export function specWithId(source: TableSource, specId: number): PartitionSpec {
  const spec = source.metadata.specs.find(({ id }) => id === specId);
  if (spec === undefined)
    throw corrupt(source.metadataFile, `a manifest uses partition spec ${specId}, which is not listed`);
  return spec;
}

/** Brings a value written before a promotion, or in another writer's habit, to the field's type of today. */
function partitionValue(stored: Value, type: DataType): Scalar | null {
  if (isComposite(stored)) throw new Error("a partition value is nested");
  if (typeof stored === "number" && type.kind === "long") return BigInt(stored);
  if (typeof stored === "string" && type.kind === "uuid")
    return Buffer.from(stored.replaceAll("-", ""), "hex");
  return stored;
}

function partitionReader(
  source: TableSource,
  spec: PartitionSpec,
  stored: readonly Field[],
): (row: Row) => PartitionTuple {
  const readers = spec.fields.map((field, index) => {
    if (field.transform.kind === "void") return () => null;
    // v1 writers numbered the tuple by position, whatever the spec said.
    const isPositional = stored[index]?.id === NO_FIELD_ID || stored[index]?.name === field.name;
    const byId = stored.findIndex(({ id }) => id === field.id);
    const position = byId < 0 && isPositional ? index : byId;
    if (position < 0) throw new Error(`its partition tuples lack the field ${field.name}`);
    const type = partitionFieldType(source.metadata, field);
    return (row: Row) => partitionValue(row[position] ?? null, type);
  });
  return (row) => readers.map((read) => read(row));
}

function metricsOf(data: Members, row: Row): Metrics {
  const map = <T>(id: number): Map<number, T> =>
    new Map(deferredValue(data.value(row, id)) as [number, T][] | null);
  return {
    columnSizes: map(108),
    valueCounts: map(109),
    nullCounts: map(110),
    nanCounts: map(137),
    lowerBounds: map(125),
    upperBounds: map(128),
  };
}

/**
 * Iceberg's Java library puts a length before a `fixed` partition value, where Avro has none. Such an entry can
 * still parse, with its partition and row count shifted, and then only the list's summary gives it away.
 */
function ensureFixedPartitionsFit(
  source: TableSource,
  { specId, partitions }: Manifest,
  entries: readonly ManifestEntry[],
): void {
  for (const [index, field] of specWithId(source, specId).fields.entries()) {
    const { lower, upper } = partitions?.[index] ?? {};
    if (partitionFieldType(source.metadata, field).kind !== "fixed" || !lower || !upper) continue;
    const isStray = ({ status, file: { partition } }: ManifestEntry): boolean => {
      const value = status === "deleted" ? null : (partition[index] ?? null);
      return value !== null && (compareScalars(value, lower) < 0 || compareScalars(value, upper) > 0);
    };
    if (entries.some(isStray))
      throw new Error(`a value of ${field.name} is outside the range that the manifest list gives`);
  }
}

/** Every entry, those marked deleted included, and the header's keys. */
export async function readManifest(
  source: TableSource,
  manifest: Manifest,
): Promise<{ entries: ManifestEntry[]; header: ReadonlyMap<string, string> }> {
  const spec = specWithId(source, manifest.specId);
  const { file, location, size } = await openFile(source, manifest.path);
  const entry = membersOf(file.fields);
  const data = membersOf(entry.inside(2));
  const readPartition = decoding(location, () => partitionReader(source, spec, data.inside(102)));

  const entryFrom = (row: Row): ManifestEntry => {
    const status = present(ENTRY_STATUSES[entry.number(row, 0) ?? -1], "a known status");
    const inherited =
      status === "added" || manifest.sequenceNumber === 0n ? manifest.sequenceNumber : undefined;
    const stored = present(entry.row(row, 2), "data_file");
    const content = present(FILE_CONTENTS[data.number(stored, 134) ?? 0], "a known content");
    if ((content === "data") !== (manifest.content === "data"))
      throw new Error("it mixes data files with deletes");
    return {
      status,
      snapshotId: entry.long(row, 1) ?? manifest.addedSnapshotId,
      // Early v2 writers left the number off deleted entries, which no scan uses.
      sequenceNumber: present(
        entry.long(row, 3) ?? (status === "deleted" ? 0n : inherited),
        "a sequence number",
      ),
      fileSequenceNumber: entry.long(row, 4) ?? inherited,
      file: {
        content,
        path: present(data.text(stored, 100), "file_path"),
        format: present(data.text(stored, 101), "file_format").toLowerCase(),
        specId: spec.id,
        partition: readPartition(data.row(stored, 102) ?? []),
        recordCount: present(data.number(stored, 103), "record_count"),
        sizeBytes: present(data.number(stored, 104), "file_size_in_bytes"),
        metrics: () => decoding(location, () => metricsOf(data, stored)),
        keyMetadata: data.bytes(stored, 131),
        splitOffsets: data.row(stored, 132) as readonly bigint[] | undefined,
        equalityIds: data.row(stored, 135)?.map(Number),
        sortOrderId: data.number(stored, 140),
        firstRowId: data.long(stored, 142),
        referencedDataFile: data.text(stored, 143),
        contentOffset: data.number(stored, 144),
        contentSize: data.number(stored, 145),
      },
    };
  };
  const entries = decoding(location, () => Array.from(file.records(), entryFrom));
  decoding(location, () => ensureFixedPartitionsFit(source, manifest, entries));

  // A file cut off between two blocks is valid Avro. Only the list can tell that entries are gone.
  const listed = (manifest.files.added ?? 1) + (manifest.files.existing ?? 0) + (manifest.files.deleted ?? 0);
  if (size < manifest.sizeBytes && (entries.length < listed || manifest.files.added === undefined)) {
    throw corrupt(location, `it has ${size} bytes, and the manifest list says ${manifest.sizeBytes}`);
  }
  return { entries, header: file.metadata };
}

export async function readLiveEntries(source: TableSource, manifest: Manifest): Promise<ManifestEntry[]> {
  if (!mayHaveLiveFiles(manifest)) return [];
  return (await readManifest(source, manifest)).entries.filter(({ status }) => status !== "deleted");
}

/** Every data file and delete file of a snapshot. */
export async function readSnapshotEntries(
  source: TableSource,
  snapshot: Snapshot | undefined,
  signal: AbortSignal,
): Promise<ManifestEntry[]> {
  const manifests = snapshot === undefined ? [] : await readManifestList(source, snapshot, signal);
  return (await mapConcurrently(manifests, signal, (manifest) => readLiveEntries(source, manifest))).flat();
}
