// A commit's updates, in the shapes of the REST catalog specification, and what they do to a metadata document.
import { type JsonObject, asLong, asObject, asObjects, optional, required } from "../../base/json";
import { MAIN_BRANCH, type Metadata, metadataFrom } from "../metadata/metadata";
import { partitionFieldsToJson } from "../metadata/partitioning";
import { type TableSource, recordedPath } from "../metadata/source";

export type Update =
  | { readonly action: "assign-uuid"; readonly uuid: string }
  | { readonly action: "upgrade-format-version"; readonly "format-version": number }
  | { readonly action: "add-schema"; readonly schema: JsonObject; readonly "last-column-id": number }
  | { readonly action: "set-current-schema"; readonly "schema-id": number }
  | { readonly action: "add-spec"; readonly spec: JsonObject }
  | { readonly action: "set-default-spec"; readonly "spec-id": number }
  | { readonly action: "add-sort-order"; readonly "sort-order": JsonObject }
  | { readonly action: "set-default-sort-order"; readonly "sort-order-id": number }
  | { readonly action: "add-snapshot"; readonly snapshot: JsonObject }
  | {
      readonly action: "set-snapshot-ref";
      readonly "ref-name": string;
      readonly type: "branch" | "tag";
      readonly "snapshot-id": bigint;
      readonly "max-ref-age-ms"?: number | bigint;
      readonly "min-snapshots-to-keep"?: number;
      readonly "max-snapshot-age-ms"?: number | bigint;
    }
  | { readonly action: "remove-snapshot-ref"; readonly "ref-name": string }
  | { readonly action: "remove-snapshots"; readonly "snapshot-ids": readonly bigint[] }
  | { readonly action: "remove-statistics" | "remove-partition-statistics"; readonly "snapshot-id": bigint }
  | { readonly action: "set-properties"; readonly updates: Readonly<Record<string, string>> }
  | { readonly action: "remove-properties"; readonly removals: readonly string[] };

const DEFAULT_LOGGED_VERSIONS = 100;

/** Moves a branch and keeps its retention settings. */
export function moveBranch(metadata: Metadata, name: string, snapshotId: bigint): Update {
  const branch = metadata.refs.get(name);
  return {
    action: "set-snapshot-ref",
    "ref-name": name,
    type: "branch",
    "snapshot-id": snapshotId,
    "max-ref-age-ms": branch?.maxRefAgeMs,
    "min-snapshots-to-keep": branch?.minSnapshotsToKeep,
    "max-snapshot-age-ms": branch?.maxSnapshotAgeMs,
  };
}

export function moveMain(metadata: Metadata, snapshotId: bigint): Update {
  return moveBranch(metadata, MAIN_BRANCH, snapshotId);
}

/** Now, but after every time in the metadata: readers refuse logs that go back, and time travel needs order. */
export function commitTime(metadata: Metadata): number {
  const recorded = [
    metadata.lastUpdatedMs,
    metadata.snapshotLog.at(-1)?.timestampMs,
    metadata.metadataLog.at(-1)?.timestampMs,
  ];
  return Math.max(Date.now(), ...recorded.map((time = 0) => time + 1));
}

function appended(document: JsonObject, key: string, entry: JsonObject): JsonObject {
  return { ...document, [key]: [...(optional(document, key, asObjects) ?? []), entry] };
}

function without(document: JsonObject, key: string, names: readonly string[]): JsonObject {
  const kept = Object.entries(optional(document, key, asObject) ?? {}).filter(
    ([name]) => !names.includes(name),
  );
  return { ...document, [key]: Object.fromEntries(kept) };
}

export function snapshotIdOf(entry: JsonObject): bigint {
  return required(entry, "snapshot-id", asLong);
}

function withoutEntriesOf(document: JsonObject, key: string, ids: ReadonlySet<bigint>): JsonObject {
  const kept = optional(document, key, asObjects)?.filter((entry) => !ids.has(snapshotIdOf(entry)));
  return { ...document, [key]: kept };
}

/** Also drops the log up to the last removed snapshot, because a gap in it would mislead time travel. */
function withoutSnapshots(document: JsonObject, ids: readonly bigint[]): JsonObject {
  const rest = withoutEntriesOf(document, "snapshots", new Set(ids));
  const kept = new Set(optional(rest, "snapshots", asObjects)?.map(snapshotIdOf));
  const log = optional(document, "snapshot-log", asObjects);
  return {
    ...rest,
    "snapshot-log": log?.slice(log.findLastIndex((entry) => !kept.has(snapshotIdOf(entry))) + 1),
  };
}

/** Snapshots stay as they are. The counters that the new version requires come with the other derived keys. */
function upgraded(document: JsonObject, version: number): JsonObject {
  const { specs, currentSnapshot } = metadataFrom(document);
  const stored = optional(document, "partition-specs", asObjects) ?? [];
  return {
    ...document,
    "format-version": version,
    schema: undefined,
    "partition-spec": undefined,
    // v1 let partition fields do without ids.
    "partition-specs": specs.map(({ fields }, index) => ({
      ...stored[index],
      fields: partitionFieldsToJson(fields),
    })),
    "current-snapshot-id": currentSnapshot?.id ?? noSnapshotId(version),
  };
}

/** Older Java readers need the key `current-snapshot-id`, and take -1 for none. From v3 on it is null. */
export function noSnapshotId(formatVersion: number): number | null {
  return formatVersion < 3 ? -1 : null;
}

function applyUpdate(document: JsonObject, update: Update, timestampMs: number): JsonObject {
  switch (update.action) {
    case "assign-uuid":
      return { ...document, "table-uuid": update.uuid };
    case "upgrade-format-version":
      return upgraded(document, update["format-version"]);
    case "add-schema":
      return { ...appended(document, "schemas", update.schema), "last-column-id": update["last-column-id"] };
    case "set-current-schema":
      return { ...document, "current-schema-id": update["schema-id"] };
    case "add-spec":
      return appended(document, "partition-specs", update.spec);
    case "set-default-spec":
      return { ...document, "default-spec-id": update["spec-id"] };
    case "add-sort-order":
      return appended(document, "sort-orders", update["sort-order"]);
    case "set-default-sort-order":
      return { ...document, "default-sort-order-id": update["sort-order-id"] };
    case "add-snapshot":
      return appended(document, "snapshots", update.snapshot);
    case "set-snapshot-ref": {
      const { action, "ref-name": name, ...ref } = update;
      const withRef = { ...document, refs: { ...optional(document, "refs", asObject), [name]: ref } };
      if (name !== MAIN_BRANCH) return withRef;
      const entry = { "timestamp-ms": timestampMs, "snapshot-id": ref["snapshot-id"] };
      return { ...appended(withRef, "snapshot-log", entry), "current-snapshot-id": ref["snapshot-id"] };
    }
    case "remove-snapshot-ref": {
      const rest = without(document, "refs", [update["ref-name"]]);
      if (update["ref-name"] !== MAIN_BRANCH) return rest;
      return { ...rest, "current-snapshot-id": noSnapshotId(Number(document["format-version"])) };
    }
    case "remove-snapshots":
      return withoutSnapshots(document, update["snapshot-ids"]);
    case "remove-statistics":
      return withoutEntriesOf(document, "statistics", new Set([update["snapshot-id"]]));
    case "remove-partition-statistics":
      return withoutEntriesOf(document, "partition-statistics", new Set([update["snapshot-id"]]));
    case "set-properties":
      return {
        ...document,
        properties: { ...optional(document, "properties", asObject), ...update.updates },
      };
    case "remove-properties":
      return without(document, "properties", update.removals);
  }
}

/** Spells out what early v1 files leave implied, so that there are lists to add to. */
function explicitDocument(metadata: Metadata): JsonObject {
  const { document, schemas, schema, specs, spec, sortOrder, currentSnapshot } = metadata;
  const main = currentSnapshot && { [MAIN_BRANCH]: { "snapshot-id": currentSnapshot.id, type: "branch" } };
  return {
    ...document,
    "current-schema-id": schema.id,
    schemas: schemas.map(({ native, id }) => ({ ...native, "schema-id": id })),
    "default-spec-id": spec.id,
    "partition-specs":
      document["partition-specs"] ??
      specs.map(({ id, fields }) => ({ "spec-id": id, fields: partitionFieldsToJson(fields) })),
    "default-sort-order-id": sortOrder.id,
    "sort-orders": document["sort-orders"] ?? [{ "order-id": 0, fields: [] }],
    refs: { ...main, ...optional(document, "refs", asObject) },
  };
}

/** Raises the counters to the ids in use. For v1, copies the current schema and spec to their deprecated keys. */
export function withDerivedKeys(document: JsonObject): JsonObject {
  const metadata = metadataFrom({ ...document, schema: undefined, "partition-spec": undefined });
  const counters = { "last-column-id": metadata.lastColumnId, "last-partition-id": metadata.lastPartitionId };
  const byVersion =
    metadata.formatVersion === 1
      ? { schema: metadata.schema.native, "partition-spec": partitionFieldsToJson(metadata.spec.fields) }
      : { "last-sequence-number": metadata.lastSequenceNumber };
  const rowIds = metadata.formatVersion >= 3 && { "next-row-id": metadata.nextRowId };
  return { ...document, ...counters, ...byVersion, ...rowIds };
}

/** The next document. Keys that no update touches stay exactly as they were. */
export function applyUpdates(base: Metadata, baseFile: string, updates: readonly Update[]): JsonObject {
  // The log entry for a new snapshot has the same time as the snapshot itself.
  const snapshotTime = updates.find((update) => update.action === "add-snapshot")?.snapshot["timestamp-ms"];
  const timestampMs = typeof snapshotTime === "number" ? snapshotTime : commitTime(base);
  const updated = updates.reduce(
    (document, update) => applyUpdate(document, update, timestampMs),
    explicitDocument(base),
  );

  const limit = Number(
    optional(updated, "properties", asObject)?.["write.metadata.previous-versions-max"] ?? NaN,
  );
  const log = [
    ...(optional(updated, "metadata-log", asObjects) ?? []),
    { "timestamp-ms": base.lastUpdatedMs, "metadata-file": baseFile },
  ];
  const kept = log.slice(-Math.max(1, Number.isInteger(limit) ? limit : DEFAULT_LOGGED_VERSIONS));
  return withDerivedKeys({ ...updated, "last-updated-ms": timestampMs, "metadata-log": kept });
}

/** The document that follows a loaded version, whose file it adds to the metadata log. */
export function documentAfter(source: TableSource, updates: readonly Update[]): JsonObject {
  return applyUpdates(source.metadata, recordedPath(source, source.metadataFile), updates);
}
