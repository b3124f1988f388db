// The lowest valid value of each counter in the metadata, given the ids and numbers that the document uses.
import { maxOf } from "../../../base/collections";
import { prependEdit } from "../../../codec/json/edits";
import { longOf, objectsOf } from "../../../codec/json/node";
import type { Fix } from "../../../model/finding";
import { FIRST_PARTITION_FIELD_ID } from "../../metadata/metadata";
import type { IcebergDocument } from "./document";

/** Leaves out reserved ids, because raising the counter to one would not be a valid fix. */
export function columnIds({ everySchema }: IcebergDocument): number[] {
  return everySchema.flatMap(({ fields }) => [...fields.byId.keys()]).filter((id) => id <= MAX_FIELD_ID);
}

export function partitionIds({ specs }: IcebergDocument): number[] {
  return specs.items.flatMap(({ terms }) => terms.flatMap(({ id }) => id?.value ?? []));
}

function leastValue(document: IcebergDocument, key: string): number | bigint | undefined {
  if (key === "last-column-id") return maxOf(columnIds(document), 0);
  if (key === "last-partition-id") return maxOf(partitionIds(document), FIRST_PARTITION_FIELD_ID - 1);
  if (key !== "last-sequence-number") return undefined;
  return objectsOf(document.root.members.get("snapshots"))
    .map(({ members }) => longOf(members.get("sequence-number"))?.value ?? 0n)
    .reduce((highest, value) => (value > highest ? value : highest), 0n);
}

/** Undefined unless every one of the keys is a counter that can be worked out. */
export function addCountersFix(document: IcebergDocument, keys: readonly string[]): Fix | undefined {
  const members = keys.flatMap((key) => {
    const value = leastValue(document, key);
    return value === undefined ? [] : [`"${key}": ${value}`];
  });
  if (members.length < keys.length) return undefined;
  return {
    title: `Add ${members.join(" and ")}`,
    changes: [prependEdit(document.text, document.root, members.join(", "))],
  };
}

/** The 200 ids above this belong to metadata columns, such as `_file`. */
export const MAX_FIELD_ID = 2147483447;
