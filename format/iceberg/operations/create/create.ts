import { randomUUID } from "node:crypto";
import { type JsonObject, printJson } from "../../../base/json";
import { maxOf } from "../../../base/collections";
import { countText } from "../../../base/display";
import { invalid } from "../../../base/errors";
import type { OperationOf } from "../../../model/operation";
import { NO_RESULT } from "../../../model/result";
import type { Outcome, Plan } from "../../../model/plan";
import { type Field, allFields } from "../../../model/schema";
import { type Work } from "../../../model/work";
import { ensureDistinctNames, ensurePlainColumns, withFreshIds } from "../../../common/schema/edits";
import { qualifiedLocation } from "../../../storage/location";
import type { CommitResult } from "../../../common/commit/publish";
import { changePlan } from "../../../common/plans";
import type { Storage } from "../../../storage/storage";
import { publishVersion } from "../../folder/table-operations";
import { noSnapshotId, withDerivedKeys } from "../../commit/updates";
import { FIRST_PARTITION_FIELD_ID, metadataFrom } from "../../metadata/metadata";
import { partitionFieldsToJson, specText } from "../../metadata/partitioning";
import { hasGzippedMetadata } from "../../metadata/settings";
import { fieldsToJson } from "../../metadata/types";
import { icebergField, typeWarnings } from "../schema/columns";
import { specFields } from "../schema/partitioning";
import { ensureSettable } from "../schema/properties";
import { ensureDistinctPaths } from "../schema/schema-update";
import { FORMAT_VERSION, parseFormatVersion } from "../schema/upgrade";

export function ensureAddressable(location: string): void {
  if (/[#?]/.test(location)) {
    throw invalid(
      `${location} has a # or a ? in it, which other engines take for the end of a path.`,
      "Choose another folder.",
    );
  }
}

function declaredFields(formatVersion: number, create: OperationOf<"create-table">): Field[] {
  ensurePlainColumns(create.columns);
  let lastId = 0;
  const fields = withFreshIds(
    create.columns.map((column) => icebergField(formatVersion, column, create)),
    () => ++lastId,
  );
  ensureDistinctNames(fields);
  ensureDistinctPaths(fields);
  return fields;
}

/** `copied` are another table's fields, in place of declared columns. */
export function firstDocument(
  location: string,
  create: OperationOf<"create-table">,
  copied?: readonly Field[],
): JsonObject {
  ensureAddressable(location);
  // Readers assume gzip where the codec is not recorded.
  const properties = new Map([["write.parquet.compression-codec", "zstd"], ...(create.properties ?? [])]);
  const formatVersion = parseFormatVersion(properties.get(FORMAT_VERSION) ?? "2");
  properties.delete(FORMAT_VERSION);

  const fields = copied ?? declaredFields(formatVersion, create);
  for (const [key, value] of properties) ensureSettable(key, value, fields);

  const context = {
    formatVersion,
    schema: { fields },
    spec: { fields: [] },
    specs: [],
    lastPartitionId: FIRST_PARTITION_FIELD_ID - 1,
  };
  return withDerivedKeys({
    "format-version": formatVersion,
    "table-uuid": randomUUID(),
    location: qualifiedLocation(location),
    "last-sequence-number": formatVersion === 1 ? undefined : 0,
    "last-updated-ms": Date.now(),
    "last-column-id": maxOf(
      allFields(fields).map(({ field }) => field.id),
      0,
    ),
    "current-schema-id": 0,
    schemas: [{ type: "struct", "schema-id": 0, fields: fieldsToJson(fields) }],
    "default-spec-id": 0,
    "partition-specs": [
      { "spec-id": 0, fields: partitionFieldsToJson(specFields(context, create.partitioning ?? [])) },
    ],
    "last-partition-id": context.lastPartitionId,
    "default-sort-order-id": 0,
    "sort-orders": [{ "order-id": 0, fields: [] }],
    properties: Object.fromEntries(properties),
    "current-snapshot-id": noSnapshotId(formatVersion),
    refs: {},
    snapshots: [],
    "snapshot-log": [],
    "metadata-log": [],
  });
}

/** Where a table's first version goes. */
export interface Destination {
  /** Completes "Create a table", as `in /lake/orders` does. */
  readonly where: string;
  readonly details?: readonly string[];
  /** A conflict means that another table came first. */
  readonly publish: (document: JsonObject) => Promise<CommitResult>;
}

export function planFirstVersion(document: JsonObject, { where, details = [], publish }: Destination): Plan {
  const metadata = metadataFrom({ ...document, location: document.location ?? "" });
  const summary = `Create an Iceberg v${metadata.formatVersion} table with ${countText(metadata.schema.fields.length, "column")} ${where}.`;
  async function apply({ signal }: Work): Promise<Outcome> {
    signal.throwIfAborted();
    const outcome = await publish({ ...document, "last-updated-ms": Date.now() });
    if (outcome.kind === "unknown") return outcome;
    return outcome.kind === "committed"
      ? { kind: "committed", summary, result: NO_RESULT }
      : { kind: "stale", reason: `Another writer has created a table ${where}.` };
  }
  const plan = changePlan(apply, NO_RESULT, {
    summary,
    details: [...details, `Partitioning: ${specText(metadata, metadata.spec)}.`],
    warnings: typeWarnings(metadata.schema.fields),
    diff: { before: "", after: `${printJson(document, 2)}\n` },
  });
  return { ...plan, definitionAfter: () => document };
}

export function inFolder(storage: Storage, location: string): Destination {
  return {
    where: `in ${location}`,
    publish: (first) => publishVersion(storage, location, 1, first, hasGzippedMetadata(metadataFrom(first))),
  };
}
