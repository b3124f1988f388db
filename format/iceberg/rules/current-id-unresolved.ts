import type { IcebergRule } from "./document/document";
import { isDangling } from "./document/history";
import { idsText, lacksId } from "./document/listing";
import { snapshot, snapshots, table } from "./examples";

export const currentIdUnresolved: IcebergRule = {
  code: "current-id-unresolved",
  severity: "error",
  explanation:
    "`current-schema-id`, `default-spec-id`, `default-sort-order-id` and `current-snapshot-id` must each name " +
    "something that the file lists. A snapshot id of -1 or null means an empty table. An unlisted sort order " +
    "0 is a warning, as it always means unsorted. An id that was rounded is left to `snapshot-id-rounded`.",

  *check({ schemas, specs, orders, snapshots, currentSnapshotId }) {
    for (const choice of [schemas, specs, orders]) {
      const { currentId, noun, listKey } = choice;
      if (currentId === undefined || !lacksId(choice, currentId.value)) continue;
      const { value, span } = currentId;
      const fault = `There is no ${noun} ${value} in "${listKey}"`;
      yield choice === orders && value === 0
        ? {
            span,
            severity: "warning",
            message: `${fault}. It means unsorted, but some engines need it listed. Add it, with no fields.`,
          }
        : {
            span,
            message: `${fault}, so engines cannot use the table. Name one that is listed: ${idsText(choice)}.`,
          };
    }
    if (currentSnapshotId !== undefined && isDangling(snapshots, currentSnapshotId.value)) {
      yield {
        span: currentSnapshotId.span,
        message: `There is no snapshot ${currentSnapshotId.value} in "snapshots", so engines refuse the table or read it as empty. Name one that is listed.`,
      };
    }
  },

  cases: {
    "flags a snapshot": table(2, `"current-snapshot-id": «8»`, snapshots(snapshot(7))),
    "flags a snapshot when none is listed": table(2, `"current-snapshot-id": «8»`),
    "flags a schema": table(2, `"current-schema-id": «1», "schemas": [{"schema-id": 0}]`),
    "flags a spec": table(2, `"default-spec-id": «1», "partition-specs": [{"spec-id": 0}]`),
    "flags a sort order": table(2, `"default-sort-order-id": «1», "sort-orders": [{"order-id": 0}]`),
    "warns of sort order 0": table(
      2,
      `"default-sort-order-id": «warning:0», "sort-orders": [{"order-id": 1}]`,
    ),
    "accepts a listed snapshot": table(2, `"current-snapshot-id": 7`, snapshots(snapshot(7))),
    "accepts a schema with no id as schema 0": table(1, `"current-schema-id": 0, "schemas": [{}]`),
    "accepts -1": table(2, `"current-snapshot-id": -1`),
    "accepts null": table(3, `"current-snapshot-id": null`),
    "accepts an id that a mistyped one may match": table(
      2,
      `"current-snapshot-id": 7`,
      snapshots(snapshot('"7"')),
    ),
  },
};
