// The bodies of commits and creations.
import { type JsonObject, asObjects, optional, printJson } from "../../base/json";
import { type Requirement, sameLayout } from "../../iceberg/commit/requirements";
import type { Update } from "../../iceberg/commit/updates";
import { MAIN_BRANCH, type Metadata, metadataFrom } from "../../iceberg/metadata/metadata";
import { partitionFieldsToJson } from "../../iceberg/metadata/partitioning";
import type { Commit } from "../../iceberg/commit/table-operations";
import type { Identifier } from "../catalog";

/** The server numbers schemas, specs and orders itself, and this stands for the one that the commit added. */
const LAST_ADDED = -1;

/**
 * A server applies updates to whatever version it has by then, but they were checked against `base` only. So the
 * rows and the layout must still be those, and a conflict sends the commit loop back to check again.
 */
function unchangedSince(base: Metadata, updates: readonly Update[]): Requirement[] {
  // A server does not check the sequence number of a snapshot without a parent, and it drops the refs of removed
  // snapshots. So those updates require every ref to be unchanged.
  const concernsAllRefs = updates.some((update) =>
    update.action === "add-snapshot"
      ? update.snapshot["parent-snapshot-id"] === undefined
      : /^remove-(snapshots|schemas|partition-specs)$/.test(update.action),
  );
  const refs = [MAIN_BRANCH, ...(concernsAllRefs ? base.refs.keys() : [])].map((ref): Requirement => ({
    type: "assert-ref-snapshot-id",
    ref,
    "snapshot-id": base.refs.get(ref)?.snapshotId ?? null,
  }));
  return [...sameLayout(base), ...refs];
}

function sentUpdate(update: Update, earlier: readonly Update[]): JsonObject {
  const last = <Action extends Update["action"]>(
    action: Action,
  ): Extract<Update, { action: Action }> | undefined =>
    earlier.findLast((other): other is Extract<Update, { action: Action }> => other.action === action);
  const relative = (key: string, added: JsonObject | undefined, addedKey = key): JsonObject => {
    const sent: JsonObject = update;
    return added?.[addedKey] === sent[key] ? { ...sent, [key]: LAST_ADDED } : sent;
  };
  switch (update.action) {
    case "set-current-schema":
      return relative("schema-id", last("add-schema")?.schema);
    case "set-default-spec":
      return relative("spec-id", last("add-spec")?.spec);
    case "set-default-sort-order":
      return relative("sort-order-id", last("add-sort-order")?.["sort-order"], "order-id");
    default:
      return update;
  }
}

function identifierOf({ namespace, name }: Identifier): JsonObject {
  return { namespace, name };
}

export function commitBody(table: Identifier, base: Metadata, { requirements, updates }: Commit): JsonObject {
  const all = [...requirements, ...unchangedSince(base, updates)].filter(
    ({ type }) => type !== "assert-format-version",
  );
  return {
    identifier: identifierOf(table),
    requirements: [...new Map(all.map((requirement) => [printJson(requirement), requirement])).values()],
    updates: updates.map((update, index) => sentUpdate(update, updates.slice(0, index))),
  };
}

export function renameBody(from: Identifier, to: Identifier): JsonObject {
  return { source: identifierOf(from), destination: identifierOf(to) };
}

function definitionOf(document: JsonObject): { metadata: Metadata; spec: JsonObject; order: JsonObject } {
  const metadata = metadataFrom({ ...document, location: document.location ?? "" });
  const orders = optional(document, "sort-orders", asObjects) ?? [];
  return {
    metadata,
    spec: { "spec-id": metadata.spec.id, fields: partitionFieldsToJson(metadata.spec.fields) },
    order: orders.find((order) => order["order-id"] === metadata.sortOrder.id) ?? {
      "order-id": 0,
      fields: [],
    },
  };
}

export function createBody(
  { name }: Identifier,
  document: JsonObject,
  stage: "staged" | "at-once",
): JsonObject {
  const { metadata, spec, order } = definitionOf(document);
  return {
    name,
    location: document.location,
    schema: metadata.schema.native,
    "partition-spec": spec,
    "write-order": order,
    "stage-create": stage === "staged",
    properties: {
      ...Object.fromEntries(metadata.properties),
      "format-version": String(metadata.formatVersion),
    },
  };
}

/** The commit that ends a staged creation: it builds the whole first document from nothing. */
export function firstCommitBody(table: Identifier, document: JsonObject): JsonObject {
  const { metadata, spec, order } = definitionOf(document);
  return {
    identifier: identifierOf(table),
    requirements: [{ type: "assert-create" }],
    updates: [
      { action: "assign-uuid", uuid: metadata.uuid },
      { action: "upgrade-format-version", "format-version": metadata.formatVersion },
      { action: "add-schema", schema: metadata.schema.native, "last-column-id": metadata.lastColumnId },
      { action: "set-current-schema", "schema-id": LAST_ADDED },
      { action: "add-spec", spec },
      { action: "set-default-spec", "spec-id": LAST_ADDED },
      { action: "add-sort-order", "sort-order": order },
      { action: "set-default-sort-order", "sort-order-id": LAST_ADDED },
      { action: "set-location", location: metadata.location },
      { action: "set-properties", updates: Object.fromEntries(metadata.properties) },
      ...(optional(document, "snapshots", asObjects) ?? []).map((snapshot) => ({
        action: "add-snapshot",
        snapshot,
      })),
      ...[...metadata.refs].map(([name, { type, snapshotId }]) => ({
        action: "set-snapshot-ref",
        "ref-name": name,
        type,
        "snapshot-id": snapshotId,
      })),
    ],
  };
}
