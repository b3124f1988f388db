// The fixes and wording that several rules share.
import { prependEdit, replaceEdit } from "../../../codec/json/edits";
import { type Located, longOf, objectsOf } from "../../../codec/json/node";
import type { Fix } from "../../../model/finding";
import type { LossyFix } from "../../../common/lint/apply-fixes";
import { maxOf } from "../../../base/collections";
import type { IcebergDocument } from "./document";
import { recordedIds } from "./history";
import { FIRST_PARTITION_FIELD_ID } from "../../metadata/metadata";

export const REFUSAL = "so engines refuse to load the table";

export function raiseFix(key: string, counter: Located<number | bigint>, value: number | bigint): Fix {
  return { title: `Raise "${key}" to ${value}`, changes: [replaceEdit(counter.span, value)] };
}

export function mainSnapshotId({ refs }: IcebergDocument): Located<bigint> | undefined {
  return refs.find(({ name }) => name === "main")?.snapshotId;
}

/** The snapshot that was last made current, as far as `snapshot-log` says. */
export function lastLoggedId({ root }: IcebergDocument): bigint | undefined {
  return recordedIds(root, "snapshot-log").at(-1)?.value;
}

/** Sets `current-snapshot-id` and the branch `main` together. */
export function makeCurrentFix(document: IcebergDocument, id: bigint): LossyFix {
  const { root, text } = document;
  const [current, main] = [root.members.get("current-snapshot-id"), mainSnapshotId(document)];
  const setsCurrent =
    current === undefined
      ? prependEdit(text, root, `"current-snapshot-id": ${id}`)
      : replaceEdit(current, id);
  const logged = lastLoggedId(document) ?? id;
  return {
    title: `Make snapshot ${id} current`,
    changes: [
      ...(longOf(current)?.value === id ? [] : [setsCurrent]),
      ...(main === undefined || main.value === id ? [] : [replaceEdit(main.span, id)]),
    ],
    warning:
      logged === id
        ? undefined
        : `The log names a later snapshot, ${logged}. What it changed will not be in the table.`,
    whyRecoverable: logged === id ? undefined : `The metadata has lost track of snapshot ${logged}.`,
  };
}

/** Leaves out reserved ids, because raising the counter to one would not be a valid fix. */
export function columnIds({ everySchema }: IcebergDocument): number[] {
  return everySchema.flatMap(({ fields }) => [...fields.byId.keys()]).filter((id) => id <= MAX_FIELD_ID);
}

export function partitionIds({ specs }: IcebergDocument): number[] {
  return specs.items.flatMap(({ terms }) => terms.flatMap(({ id }) => id?.value ?? []));
}

/** The lowest valid value of a counter, given the ids and numbers that the document uses. */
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
