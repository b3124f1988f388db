// From the records of a manifest or a manifest list to the model.
import { DecodeError, corrupt, decoding, mandatory } from "../../base/errors";
import type { AvroFile } from "../../codec/avro/container";
import { deferredLookup, deferredValue } from "../../codec/avro/schema";
import {
  type DataType,
  type Field,
  NO_FIELD_ID,
  type Scalar,
  type Value,
  childrenOf,
} from "../../model/schema";
import { compareScalars, isComposite } from "../../model/value";
import type { PartitionField, PartitionSpec, Snapshot } from "../metadata/metadata";
import { type PartitionTuple, partitionFieldType } from "../metadata/partitioning";
import { type TableSource, specWithId } from "../metadata/source";
import { type Members, type Row, membersOf } from "./members";
import {
  type ContentFile,
  ENTRY_STATUSES,
  FILE_CONTENTS,
  type Manifest,
  MANIFEST_CONTENTS,
  type ManifestEntry,
  ManifestError,
  type MetricLookups,
  type Metrics,
} from "./model";

/** A manifest or a manifest list, with only its header decoded. */
export interface ManifestFile {
  readonly file: AvroFile;
  readonly location: string;
  readonly size: number;
}

export function decodeManifestList({ file, location }: ManifestFile, snapshot: Snapshot): Manifest[] {
  const list = membersOf(file.fields);
  const summary = membersOf(childrenOf(list.inside(507)[0]?.type ?? { kind: "unknown" }));
  return decoding(location, () =>
    Array.from(file.records(), (row): Manifest => ({
      path: mandatory(list.text(row, 500), "manifest_path"),
      sizeBytes: mandatory(list.number(row, 501), "manifest_length"),
      specId: mandatory(list.number(row, 502), "partition_spec_id"),
      content: mandatory(MANIFEST_CONTENTS[list.number(row, 517) ?? 0], "a known content"),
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
}

/** Builds the manifest list entry for a manifest that an early v1 snapshot lists inline. */
export function describeInlineManifest(
  { file, size }: ManifestFile,
  snapshot: Snapshot,
  path: string,
): Manifest {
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

/** Converts a value to the field's current type. It may predate a promotion, or be a uuid stored as text. */
function partitionValue(stored: Value, type: DataType): Scalar | null {
  if (isComposite(stored)) throw new ManifestError("tuple", "a partition value is nested");
  if (typeof stored === "number" && type.kind === "long") return BigInt(stored);
  if (typeof stored === "string" && type.kind === "uuid")
    return Buffer.from(stored.replaceAll("-", ""), "hex");
  return stored;
}

/** The position in a manifest's partition tuples of the spec's field at `index`, or -1. */
export function tuplePosition(stored: readonly Field[], field: PartitionField, index: number): number {
  // v1 writers numbered the tuple by position, whatever the spec said.
  const isPositional = stored[index]?.id === NO_FIELD_ID || stored[index]?.name === field.name;
  const byId = stored.findIndex(({ id }) => id === field.id);
  return byId < 0 && isPositional ? index : byId;
}

function partitionReader(
  source: TableSource,
  spec: PartitionSpec,
  stored: readonly Field[],
): (row: Row) => PartitionTuple {
  const readers = spec.fields.map((field, index) => {
    if (field.transform.kind === "void") return () => null;
    const position = tuplePosition(stored, field, index);
    if (position < 0) throw new ManifestError("tuple", `its partition tuples lack the field ${field.name}`);
    const type = partitionFieldType(source.metadata, field);
    return (row: Row) => partitionValue(row[position] ?? null, type);
  });
  return (row) => readers.map((read) => read(row));
}

/**
 * Iceberg's Java library writes a length before a `fixed` partition value, where Avro has none. Such an entry can
 * still parse, with wrong partition values and row count. Only the list's partition summary reveals that.
 */
function outOfRangeFinder(
  source: TableSource,
  { specId, partitions }: Manifest,
): (entries: readonly ManifestEntry[]) => PartitionField | undefined {
  const ranges = specWithId(source, specId).fields.flatMap((field, index) => {
    const { lower, upper } = partitions?.[index] ?? {};
    const isFixed = partitionFieldType(source.metadata, field).kind === "fixed";
    return isFixed && lower && upper ? [{ field, index, lower, upper }] : [];
  });
  return (entries) =>
    ranges.find(({ index, lower, upper }) =>
      entries.some(({ status, file: { partition } }) => {
        const value = status === "deleted" ? null : (partition[index] ?? null);
        return value !== null && (compareScalars(value, lower) < 0 || compareScalars(value, upper) > 0);
      }),
    )?.field;
}

/** A file's column metrics stay encoded in its manifest entry until they are needed. */
export const METRIC_IDS: ReadonlySet<number> = new Set([108, 109, 110, 137, 111, 125, 128]);

/** Stands for a map of metrics that is null, where others may be merely empty. */
export const NULL_METRICS: ReadonlyMap<number, never> = new Map<number, never>();

export function metricsOf(data: Members, row: Row): Metrics {
  function map<T extends Value>(id: number, isValue: (value: Value) => value is T): ReadonlyMap<number, T> {
    const pairs = deferredValue(data.value(row, id));
    if (pairs === null) return NULL_METRICS;
    const isPair = (pair: Value): pair is readonly [number, T] =>
      isComposite(pair) && typeof pair[0] === "number" && isValue(pair[1] ?? null);
    if (!isComposite(pairs) || !pairs.every(isPair))
      throw new DecodeError(`field ${id} is not a map of statistics`);
    return new Map(pairs);
  }
  const isCount = (value: Value): value is bigint => typeof value === "bigint";
  const isBound = (value: Value): value is Uint8Array => value instanceof Uint8Array;
  return {
    columnSizes: map(108, isCount),
    valueCounts: map(109, isCount),
    nullCounts: map(110, isCount),
    nanCounts: map(137, isCount),
    lowerBounds: map(125, isBound),
    upperBounds: map(128, isBound),
  };
}

function lookup(stored: Value, kind: "long" | "binary"): unknown {
  return stored === null ? NULL_METRICS : deferredLookup(stored, kind);
}

/** Metrics with unusual Avro types fall back to `metricsOf`, which decodes and validates them all. */
export function metricLookupsOf(data: Members, row: Row): MetricLookups {
  const all = {
    columnSizes: lookup(data.value(row, 108), "long"),
    valueCounts: lookup(data.value(row, 109), "long"),
    nullCounts: lookup(data.value(row, 110), "long"),
    nanCounts: lookup(data.value(row, 137), "long"),
    lowerBounds: lookup(data.value(row, 125), "binary"),
    upperBounds: lookup(data.value(row, 128), "binary"),
  };
  const areUsual =
    all.columnSizes &&
    all.valueCounts &&
    all.nullCounts &&
    all.nanCounts &&
    all.lowerBounds &&
    all.upperBounds;
  return areUsual ? (all as MetricLookups) : metricsOf(data, row);
}

/** The entries that `keeps` accepts, deleted ones included. The rest are validated, and dropped batch by batch. */
export async function decodeManifest(
  source: TableSource,
  manifest: Manifest,
  { file, location, size }: ManifestFile,
  keeps: (entry: ManifestEntry) => boolean = () => true,
): Promise<ManifestEntry[]> {
  const spec = specWithId(source, manifest.specId);
  const entry = membersOf(file.fields);
  const data = membersOf(entry.inside(2));
  const readPartition = decoding(location, () => partitionReader(source, spec, data.inside(102)));

  let nextRowId = manifest.content === "data" ? manifest.firstRowId : undefined;
  /** A deleted entry takes no ids: the manifest's range is sized by its live rows. */
  function inheritRowId(status: ManifestEntry["status"], recordCount: number): bigint | undefined {
    if (nextRowId === undefined || status === "deleted") return undefined;
    const first = nextRowId;
    nextRowId += BigInt(recordCount);
    return first;
  }

  const entryFrom = (row: Row): ManifestEntry => {
    const status = mandatory(ENTRY_STATUSES[entry.number(row, 0) ?? -1], "a known status");
    const inherited =
      status === "added" || manifest.sequenceNumber === 0n ? manifest.sequenceNumber : undefined;
    const stored = mandatory(entry.row(row, 2), "data_file");
    const content = mandatory(FILE_CONTENTS[data.number(stored, 134) ?? 0], "a known content");
    if ((content === "data") !== (manifest.content === "data"))
      throw new ManifestError("content", "it mixes data files with deletes");
    // Early v2 writers left the number off deleted entries, which no scan uses.
    const sequenceNumber = entry.long(row, 3) ?? (status === "deleted" ? 0n : inherited);
    if (sequenceNumber === undefined)
      throw new ManifestError("sequence", "an existing entry has no sequence number");
    const recordCount = mandatory(data.number(stored, 103), "record_count");
    return {
      status,
      snapshotId: entry.long(row, 1) ?? manifest.addedSnapshotId,
      sequenceNumber,
      fileSequenceNumber: entry.long(row, 4) ?? inherited,
      file: {
        content,
        path: mandatory(data.text(stored, 100), "file_path"),
        format: mandatory(data.text(stored, 101), "file_format").toLowerCase(),
        specId: spec.id,
        partition: readPartition(data.row(stored, 102) ?? []),
        recordCount,
        sizeBytes: mandatory(data.number(stored, 104), "file_size_in_bytes"),
        metrics: ((use?: "lookups") =>
          decoding(location, () =>
            (use === "lookups" ? metricLookupsOf : metricsOf)(data, stored),
          )) as ContentFile["metrics"],
        keyMetadata: data.bytes(stored, 131),
        splitOffsets: data.row(stored, 132) as readonly bigint[] | undefined,
        equalityIds: data.row(stored, 135)?.map(Number),
        sortOrderId: data.number(stored, 140),
        firstRowId: data.long(stored, 142) ?? inheritRowId(status, recordCount),
        referencedDataFile: data.text(stored, 143),
        contentOffset: data.number(stored, 144),
        contentSize: data.number(stored, 145),
      },
    };
  };

  const findOutOfRange = outOfRangeFinder(source, manifest);
  let outOfRange: PartitionField | undefined;
  let count = 0;
  const kept: ManifestEntry[] = [];
  for await (const rows of file.batches()) {
    const entries = decoding(location, () => rows.map(entryFrom));
    outOfRange ??= decoding(location, () => findOutOfRange(entries));
    count += entries.length;
    for (const decoded of entries) if (keeps(decoded)) kept.push(decoded);
  }
  if (outOfRange !== undefined) {
    const problem = `a value of ${outOfRange.name} is outside the range that the manifest list gives`;
    throw corrupt(location, problem, new ManifestError("summary", problem));
  }

  // A file cut off between two blocks is valid Avro. Only the list can tell that entries are gone.
  const { added = Infinity, existing = Infinity, deleted = Infinity } = manifest.files;
  if (size < manifest.sizeBytes && count < added + existing + deleted) {
    throw corrupt(location, `it has ${size} bytes, and the manifest list says ${manifest.sizeBytes}`);
  }
  return kept;
}
