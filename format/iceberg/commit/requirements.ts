// A commit's requirements, in the shapes of the REST catalog specification: what must not have changed under it.
import type { Metadata } from "../metadata/metadata";
import type { Update } from "./updates";

export type Requirement =
  | { readonly type: "assert-table-uuid"; readonly uuid: string }
  /** Not one of the specification's, so it is checked here and never sent to a catalog. */
  | { readonly type: "assert-format-version"; readonly "format-version": number }
  /** Null means that the ref must not exist. */
  | { readonly type: "assert-ref-snapshot-id"; readonly ref: string; readonly "snapshot-id": bigint | null }
  | { readonly type: "assert-current-schema-id"; readonly "current-schema-id": number }
  | { readonly type: "assert-last-assigned-field-id"; readonly "last-assigned-field-id": number }
  | { readonly type: "assert-default-spec-id"; readonly "default-spec-id": number }
  | { readonly type: "assert-last-assigned-partition-id"; readonly "last-assigned-partition-id": number }
  | { readonly type: "assert-default-sort-order-id"; readonly "default-sort-order-id": number };

function sameUuid({ uuid }: Metadata): Requirement[] {
  return uuid === undefined ? [] : [{ type: "assert-table-uuid", uuid }];
}

/** Requires the same UUID and format version. An upgrade changes what every write must record. */
export function sameTable(metadata: Metadata): Requirement[] {
  const version: Requirement = { type: "assert-format-version", "format-version": metadata.formatVersion };
  return [...sameUuid(metadata), version];
}

/** Requires the same schema and partition spec. New data files and new definitions depend on both. */
export function sameLayout({ schema, spec }: Metadata): Requirement[] {
  return [
    { type: "assert-current-schema-id", "current-schema-id": schema.id },
    { type: "assert-default-spec-id", "default-spec-id": spec.id },
  ];
}

function requirementsOf(base: Metadata, update: Update): Requirement[] {
  switch (update.action) {
    case "add-schema":
      return [{ type: "assert-last-assigned-field-id", "last-assigned-field-id": base.lastColumnId }];
    case "add-spec":
      return [
        { type: "assert-last-assigned-partition-id", "last-assigned-partition-id": base.lastPartitionId },
      ];
    case "set-default-spec":
      return sameLayout(base);
    case "set-current-schema":
    case "set-default-sort-order":
      return [
        ...sameLayout(base),
        { type: "assert-default-sort-order-id", "default-sort-order-id": base.sortOrder.id },
      ];
    case "set-snapshot-ref":
    case "remove-snapshot-ref": {
      const ref = update["ref-name"];
      return [{ type: "assert-ref-snapshot-id", ref, "snapshot-id": base.refs.get(ref)?.snapshotId ?? null }];
    }
    // No ref may move, because it could move to one of the snapshots being removed.
    case "remove-snapshots":
      return Array.from(base.refs, ([ref, { snapshotId }]) => ({
        type: "assert-ref-snapshot-id",
        ref,
        "snapshot-id": snapshotId,
      }));
    default:
      return [];
  }
}

/** Requires the old value of everything that the updates change or depend on. */
export function requirementsFor(base: Metadata, updates: readonly Update[]): Requirement[] {
  return [...sameUuid(base), ...updates.flatMap((update) => requirementsOf(base, update))];
}

function failureOf(requirement: Requirement, current: Metadata): string | false {
  switch (requirement.type) {
    case "assert-table-uuid":
      return requirement.uuid !== current.uuid && "Another table has taken this one's place.";
    case "assert-format-version":
      return (
        requirement["format-version"] !== current.formatVersion &&
        `The table is now Iceberg v${current.formatVersion}.`
      );
    case "assert-ref-snapshot-id": {
      const found = current.refs.get(requirement.ref)?.snapshotId ?? null;
      const now = found === null ? "has been dropped" : `is now at snapshot ${found}`;
      return found !== requirement["snapshot-id"] && `The ref ${requirement.ref} ${now}.`;
    }
    case "assert-current-schema-id":
      return requirement["current-schema-id"] !== current.schema.id && "Another commit changed the schema.";
    case "assert-last-assigned-field-id":
      return (
        requirement["last-assigned-field-id"] !== current.lastColumnId && "Another commit added a column."
      );
    case "assert-default-spec-id":
      return requirement["default-spec-id"] !== current.spec.id && "Another commit changed the partitioning.";
    case "assert-last-assigned-partition-id":
      return (
        requirement["last-assigned-partition-id"] !== current.lastPartitionId &&
        "Another commit added a partition field."
      );
    case "assert-default-sort-order-id":
      return (
        requirement["default-sort-order-id"] !== current.sortOrder.id &&
        "Another commit changed the sort order."
      );
  }
}

/** The reason for the first requirement that fails, if any does. */
export function unmetReason(requirements: readonly Requirement[], current: Metadata): string | undefined {
  return requirements
    .map((requirement) => failureOf(requirement, current))
    .find((reason) => reason !== false);
}
