import { prependEdit, replaceEdit } from "../../../codec/json/edits";
import { type Located, intOf, objectOf } from "../../../codec/json/node";
import type { Fix } from "../../../model/finding";
import type { IcebergDocument, IcebergRule, VersionedList } from "../document/document";
import { mainSnapshotId, makeCurrentFix } from "../document/fixes";
import { isDangling, recordedIds } from "../document/history";
import { highest, idsText, lacksId } from "../document/listing";
import { snapshot, snapshots, table } from "../document/examples";

export const currentIdUnresolved: IcebergRule = {
  code: "current-id-unresolved",
  severity: "error",
  explanation:
    "`current-schema-id`, `default-spec-id`, `default-sort-order-id` and `current-snapshot-id` must each name " +
    "something that the file lists. A snapshot id of -1 or null means an empty table. An unlisted sort order " +
    "0 is a warning, as it always means unsorted. An id that was rounded is left to `snapshot-id-rounded`.",

  *check(document) {
    const { schemas, specs, orders, snapshots, currentSnapshotId } = document;
    for (const versions of [schemas, specs, orders]) {
      const { currentId, noun, listKey } = versions;
      if (currentId === undefined || !lacksId(versions, currentId.value)) continue;
      const { value, span } = currentId;
      const fault = `There is no ${noun} ${value} in "${listKey}"`;
      yield versions === orders && value === 0
        ? {
            span,
            severity: "warning",
            message: `${fault}. It means unsorted, but some engines need it listed. Add it, with no fields.`,
            fix: addUnsortedFix(document),
          }
        : {
            span,
            message: `${fault}, so engines cannot use the table. Name one that is listed: ${idsText(versions)}.`,
            fix: newestIdFix(document, versions, currentId),
          };
    }
    if (currentSnapshotId !== undefined && isDangling(snapshots, currentSnapshotId.value)) {
      yield {
        span: currentSnapshotId.span,
        message: `There is no snapshot ${currentSnapshotId.value} in "snapshots", so engines refuse the table or read it as empty. Name one that is listed.`,
        fix: currentSnapshotFix(document),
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

function addUnsortedFix({ root, text }: IcebergDocument): Fix | undefined {
  const list = root.members.get("sort-orders");
  if (list?.kind !== "array") return undefined;
  return { title: "List sort order 0", changes: [prependEdit(text, list, '{"order-id": 0, "fields": []}')] };
}

function newestIdFix(
  { root, schemas }: IcebergDocument,
  versions: VersionedList<unknown>,
  { span }: Located<number>,
): Fix | undefined {
  const { noun, byId } = versions;
  // v1 keeps a copy of the current schema.
  const copied = intOf(objectOf(root.members.get("schema"))?.members.get("schema-id"))?.value;
  const certain = versions === schemas && copied !== undefined && byId.has(copied) ? copied : undefined;
  const id = certain ?? highest(byId.keys(), (key) => key)?.value;
  if (id === undefined) return undefined;
  const isGuess = certain === undefined && byId.size > 1;
  return {
    title: `Make ${noun} ${id} current`,
    changes: [replaceEdit(span, id)],
    warning: isGuess
      ? `Of those listed, ${noun} ${id} is the newest. Check that it is the one meant.`
      : undefined,
  };
}

/** The branch `main` and the log are the two other records of which snapshot is current. */
function currentSnapshotFix(document: IcebergDocument): Fix | undefined {
  const records = [...recordedIds(document.root, "snapshot-log"), mainSnapshotId(document)];
  const listed = records.findLast((id) => id !== undefined && document.snapshots.byId.has(id.value));
  return listed && makeCurrentFix(document, listed.value);
}
