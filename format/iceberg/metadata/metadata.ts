// A typed view of a table metadata document. Commits edit the document itself, so unknown keys survive.
import {
  type JsonObject,
  asArray,
  asInt,
  asLong,
  asObject,
  asObjects,
  asString,
  asStringMap,
  optional,
  parseJson,
  required,
} from "../../base/json";
import { decodeText } from "../../codec/text";
import { maxOf } from "../../base/collections";
import { DecodeError, TableError, problemOf, mandatory, unsupported } from "../../base/errors";
import { type Field, type ResolvedField, allFields, fieldById } from "../../model/schema";
import { LAST_UPDATED, ROW_ID } from "../../model/scan";
import { type Transform, parseTransform } from "./transforms";
import { fieldsFromJson } from "./types";

export const MAIN_BRANCH = "main";
export const FIRST_PARTITION_FIELD_ID = 1000;
const NEWEST_READABLE_VERSION = 3;

export interface Schema {
  readonly id: number;
  readonly fields: readonly Field[];
  readonly identifierIds: readonly number[];
  readonly native: JsonObject;
}

export interface PartitionField {
  readonly id: number;
  readonly name: string;
  readonly sourceId: number;
  readonly transform: Transform;
  readonly native?: JsonObject;
}

export interface PartitionSpec {
  readonly id: number;
  readonly fields: readonly PartitionField[];
}

export interface SortField {
  readonly sourceId: number;
  readonly transform: Transform;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface SortOrder {
  readonly id: number;
  readonly fields: readonly SortField[];
}

export interface Snapshot {
  readonly id: bigint;
  readonly parentId?: bigint;
  readonly sequenceNumber: bigint;
  readonly timestampMs: number;
  readonly schemaId?: number;
  /** The range of row ids that it assigned. Snapshots from before v3 have none. */
  readonly firstRowId?: bigint;
  readonly addedRows?: bigint;
  readonly summary: ReadonlyMap<string, string>;
  /** Early v1 snapshots list their manifests inline instead. */
  readonly manifestList?: string;
  readonly inlineManifests: readonly string[];
}

export interface SnapshotRef {
  readonly type: "branch" | "tag";
  readonly snapshotId: bigint;
  readonly maxRefAgeMs?: bigint;
  readonly minSnapshotsToKeep?: number;
  readonly maxSnapshotAgeMs?: bigint;
}

export interface Metadata {
  readonly document: JsonObject;
  readonly formatVersion: number;
  readonly uuid?: string;
  readonly location: string;
  readonly lastUpdatedMs: number;
  /** These four are at least the highest id in use, whatever the document says, so no id is ever reused. */
  readonly lastColumnId: number;
  readonly lastPartitionId: number;
  readonly lastSequenceNumber: bigint;
  readonly nextRowId: bigint;

  readonly schemas: readonly Schema[];
  readonly schema: Schema;
  readonly specs: readonly PartitionSpec[];
  readonly spec: PartitionSpec;
  readonly sortOrders: readonly SortOrder[];
  readonly sortOrder: SortOrder;
  readonly properties: ReadonlyMap<string, string>;

  /** In the document's order. */
  readonly snapshots: ReadonlyMap<bigint, Snapshot>;
  readonly currentSnapshot?: Snapshot;
  /** Has `main` whenever there is a current snapshot. */
  readonly refs: ReadonlyMap<string, SnapshotRef>;
  readonly snapshotLog: readonly { readonly timestampMs: number; readonly snapshotId: bigint }[];
  readonly metadataLog: readonly { readonly timestampMs: number; readonly file: string }[];
}

const UNSORTED: SortOrder = { id: 0, fields: [] };

/** v3 allows several sources, but defines no transform that takes them. */
function sourceIdOf(field: JsonObject): number {
  return asInt(field["source-id"] ?? optional(field, "source-ids", asArray)?.[0], '"source-id"');
}

function schemaFrom(native: JsonObject): Schema {
  return {
    id: optional(native, "schema-id", asInt) ?? 0,
    fields: fieldsFromJson(native),
    identifierIds:
      optional(native, "identifier-field-ids", asArray)?.map((id) => asInt(id, "an identifier id")) ?? [],
    native,
  };
}

function specFrom(json: JsonObject): PartitionSpec {
  return {
    id: required(json, "spec-id", asInt),
    fields: required(json, "fields", asObjects).map((native, index) => ({
      id: optional(native, "field-id", asInt) ?? FIRST_PARTITION_FIELD_ID + index,
      name: required(native, "name", asString),
      sourceId: sourceIdOf(native),
      transform: parseTransform(required(native, "transform", asString)),
      native,
    })),
  };
}

function sortOrderFrom(json: JsonObject): SortOrder {
  return {
    id: required(json, "order-id", asInt),
    fields: required(json, "fields", asObjects).map((field) => ({
      sourceId: sourceIdOf(field),
      transform: parseTransform(required(field, "transform", asString)),
      descending: required(field, "direction", asString).toLowerCase() === "desc",
      nullsFirst: required(field, "null-order", asString).toLowerCase() === "nulls-first",
    })),
  };
}

function snapshotFrom(json: JsonObject): Snapshot {
  const manifestList = optional(json, "manifest-list", asString);
  const inline = manifestList === undefined ? asArray(json.manifests, `a snapshot's "manifest-list"`) : [];
  return {
    id: required(json, "snapshot-id", asLong),
    parentId: optional(json, "parent-snapshot-id", asLong),
    sequenceNumber: optional(json, "sequence-number", asLong) ?? 0n,
    timestampMs: required(json, "timestamp-ms", asInt),
    schemaId: optional(json, "schema-id", asInt),
    firstRowId: optional(json, "first-row-id", asLong),
    addedRows: optional(json, "added-rows", asLong),
    summary: optional(json, "summary", asStringMap) ?? new Map(),
    manifestList,
    inlineManifests: inline.map((path) => asString(path, "a manifest's path")),
  };
}

function refsFrom(document: JsonObject, current: Snapshot | undefined): Map<string, SnapshotRef> {
  const refs = new Map<string, SnapshotRef>();
  for (const [name, json] of Object.entries(optional(document, "refs", asObject) ?? {})) {
    const ref = asObject(json, `the ref "${name}"`);
    refs.set(name, {
      type: required(ref, "type", asString).toLowerCase() === "tag" ? "tag" : "branch",
      snapshotId: required(ref, "snapshot-id", asLong),
      maxRefAgeMs: optional(ref, "max-ref-age-ms", asLong),
      minSnapshotsToKeep: optional(ref, "min-snapshots-to-keep", asInt),
      maxSnapshotAgeMs: optional(ref, "max-snapshot-age-ms", asLong),
    });
  }
  const main = refs.get(MAIN_BRANCH);
  if (main === undefined && current !== undefined)
    refs.set(MAIN_BRANCH, { type: "branch", snapshotId: current.id });
  if (main !== undefined && main.snapshotId !== current?.id) {
    throw new DecodeError(`the branch main and "current-snapshot-id" name different snapshots`);
  }
  return refs;
}

function withId<T extends { readonly id: number }>(items: readonly T[], id: number, key: string): T {
  const item = items.find((candidate) => candidate.id === id);
  if (item === undefined) throw new DecodeError(`"${key}" is ${id}, which is not listed`);
  return item;
}

/** Throws a `DecodeError` when the document cannot be trusted to say what the table holds. */
export function metadataFrom(document: JsonObject): Metadata {
  const formatVersion = required(document, "format-version", asInt);
  const entries = (key: string): JsonObject[] => optional(document, key, asObjects) ?? [];
  const id = (key: string): number | undefined => optional(document, key, asInt);

  // A v1 file may have only the single, deprecated forms.
  const legacySchema = formatVersion === 1 ? optional(document, "schema", asObject) : undefined;
  const usesLegacySchema =
    legacySchema !== undefined && (!document.schemas || id("current-schema-id") === undefined);
  const schemas = (usesLegacySchema ? [legacySchema] : required(document, "schemas", asObjects)).map(
    schemaFrom,
  );
  const usesLegacySpec = formatVersion === 1 && !document["partition-specs"];
  const specs = usesLegacySpec
    ? [specFrom({ "spec-id": 0, fields: required(document, "partition-spec", asObjects) })]
    : required(document, "partition-specs", asObjects).map(specFrom);
  const sortOrders = entries("sort-orders").map(sortOrderFrom);
  const sortOrderId = id("default-sort-order-id") ?? UNSORTED.id;

  const snapshotList = entries("snapshots").map(snapshotFrom);
  const snapshots = new Map(snapshotList.map((snapshot) => [snapshot.id, snapshot]));
  if (snapshots.size < snapshotList.length) throw new DecodeError("two snapshots share an id");
  const currentId = optional(document, "current-snapshot-id", asLong) ?? -1n;
  const currentSnapshot = snapshots.get(currentId);
  if (currentId !== -1n && currentSnapshot === undefined) {
    throw new DecodeError(`"current-snapshot-id" is ${currentId}, which is not listed`);
  }

  const columnIds = schemas.flatMap(({ fields }) => allFields(fields).map(({ field }) => field.id));
  const partitionIds = specs.flatMap(({ fields }) => fields.map((field) => field.id));
  return {
    document,
    formatVersion,
    uuid: optional(document, "table-uuid", asString),
    location: required(document, "location", asString),
    lastUpdatedMs: required(document, "last-updated-ms", asInt),
    lastColumnId: maxOf(columnIds, required(document, "last-column-id", asInt)),
    lastPartitionId: maxOf(partitionIds, id("last-partition-id") ?? FIRST_PARTITION_FIELD_ID - 1),
    lastSequenceNumber: snapshotList.reduce(
      (highest, { sequenceNumber }) => (sequenceNumber > highest ? sequenceNumber : highest),
      optional(document, "last-sequence-number", asLong) ?? 0n,
    ),
    nextRowId: snapshotList.reduce(
      (highest, { firstRowId = 0n, addedRows = 0n }) =>
        firstRowId + addedRows > highest ? firstRowId + addedRows : highest,
      optional(document, "next-row-id", asLong) ?? 0n,
    ),
    schemas,
    schema: usesLegacySchema
      ? mandatory(schemas[0], "the schema")
      : withId(schemas, required(document, "current-schema-id", asInt), "current-schema-id"),
    specs,
    spec: withId(specs, usesLegacySpec ? 0 : required(document, "default-spec-id", asInt), "default-spec-id"),
    sortOrders,
    sortOrder: withId([...sortOrders, UNSORTED], sortOrderId, "default-sort-order-id"),
    properties: optional(document, "properties", asStringMap) ?? new Map(),
    snapshots,
    currentSnapshot,
    refs: refsFrom(document, currentSnapshot),
    snapshotLog: entries("snapshot-log").map((entry) => ({
      timestampMs: required(entry, "timestamp-ms", asInt),
      snapshotId: required(entry, "snapshot-id", asLong),
    })),
    metadataLog: entries("metadata-log").map((entry) => ({
      timestampMs: required(entry, "timestamp-ms", asInt),
      file: required(entry, "metadata-file", asString),
    })),
  };
}

export function parseMetadata(bytes: Uint8Array, location: string): Metadata {
  try {
    const document = asObject(parseJson(decodeText(bytes)), "the document");
    const version = required(document, "format-version", asInt);
    if (version < 1 || version > NEWEST_READABLE_VERSION) {
      throw unsupported(
        `${location} has format version ${version}, and Lakescope reads Iceberg versions 1 to ${NEWEST_READABLE_VERSION}.`,
        "Use an engine that supports that version.",
      );
    }
    return metadataFrom(document);
  } catch (error) {
    throw new TableError({
      code: "corrupt",
      message: `${location} is not valid Iceberg metadata: ${problemOf(error, location)}.`,
      remedy:
        'Open it in the editor or run "lakescope lint" on it to see each fault. Repair Table may fix it.',
      editorRemedy: "Open it to see each fault. Repair Table may fix it.",
      damagedFile: location,
      cause: error,
    });
  }
}

/** The row lineage columns, which a rewrite copies too. Where one is null, readers inherit it from the file. */
export function lineageFields({ formatVersion }: Metadata): readonly Field[] {
  return formatVersion >= 3 ? [ROW_ID, LAST_UPDATED] : [];
}

/** A field's latest definition, even if it has since been dropped. Types only widen, so this is its widest type. */
export function lastKnownField(metadata: Metadata, id: number): ResolvedField | undefined {
  for (const schema of [metadata.schema, ...metadata.schemas.toReversed()]) {
    const placed = fieldById(schema.fields, id);
    if (placed !== undefined) return placed;
  }
  return undefined;
}

/** A snapshot and its ancestors that have not expired, newest first. */
export function ancestorsOf(metadata: Metadata, head: Snapshot | undefined): Snapshot[] {
  const ancestors = new Set<Snapshot>();
  for (let next = head; next !== undefined && !ancestors.has(next);) {
    ancestors.add(next);
    next = parentOf(metadata, next);
  }
  return [...ancestors];
}

/** Undefined when the snapshot has no parent, or its parent has expired. */
export function parentOf({ snapshots }: Metadata, { parentId }: Snapshot): Snapshot | undefined {
  return parentId === undefined ? undefined : snapshots.get(parentId);
}
