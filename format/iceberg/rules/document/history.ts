// Snapshots, and everything that names one.
import {
  type JsonNode,
  type Located,
  type ObjectNode,
  headSpan,
  isWholeObjectList,
  lacksKey,
  longOf,
  objectOf,
  objectsOf,
} from "../../../codec/json/node";
import { memoized } from "../../../common/memoized";
import { type IdIndex, indexById, lacksId } from "./listing";

export interface SnapshotEntry {
  readonly node: ObjectNode;
  readonly id: Located<bigint> | undefined;
  readonly parentId: Located<bigint> | undefined;
  /** The first listed snapshot with that id. */
  readonly parent: SnapshotEntry | undefined;
  /** 0 for a snapshot that has none. Undefined when it cannot be read. */
  readonly sequence: Located<bigint> | undefined;
}

export interface Snapshots extends IdIndex<bigint, SnapshotEntry> {
  /** The snapshots whose ids are too large for a double, by the double nearest to each. */
  readonly byRoundedId: ReadonlyMap<number, SnapshotEntry>;
}

export interface RefEntry {
  readonly name: string;
  readonly node: ObjectNode;
  readonly snapshotId: Located<bigint> | undefined;
}

/** The lists whose entries each name a snapshot that expiry may have removed. */
export const SNAPSHOT_RECORD_LISTS = ["snapshot-log", "statistics", "partition-statistics"] as const;

/** The `current-snapshot-id` that Java writes for a v1 or v2 table with no snapshot. */
export const NO_SNAPSHOT = -1n;

export function readSnapshots(root: ObjectNode): Snapshots {
  const list = root.members.get("snapshots");
  const items = objectsOf(list).map((node) => ({
    node,
    id: longOf(node.members.get("snapshot-id")),
    parentId: longOf(node.members.get("parent-snapshot-id")),
    parent: undefined as SnapshotEntry | undefined,
    sequence: lacksKey(node, "sequence-number")
      ? { value: 0n, span: headSpan(node) }
      : longOf(node.members.get("sequence-number")),
  }));
  const complete = lacksKey(root, "snapshots") || isWholeObjectList(list);
  const index = indexById<bigint, SnapshotEntry>(items, { complete });
  for (const item of items) item.parent = item.parentId && index.byId.get(item.parentId.value);
  const byRoundedId = new Map<number, SnapshotEntry>();
  for (const [id, snapshot] of index.byId) {
    if (!Number.isSafeInteger(Number(id))) byRoundedId.set(Number(id), snapshot);
  }
  return { ...index, byRoundedId };
}

export function readRefs(root: ObjectNode): RefEntry[] {
  return [...(objectOf(root.members.get("refs"))?.members ?? [])].flatMap(([name, node]) =>
    node.kind === "object" ? [{ name, node, snapshotId: longOf(node.members.get("snapshot-id")) }] : [],
  );
}

const snapshotIdsIn = memoized((list: JsonNode) =>
  objectsOf(list)
    .map(({ members }) => longOf(members.get("snapshot-id")))
    .filter((id) => id !== undefined),
);

/** The snapshot ids in one of the `SNAPSHOT_RECORD_LISTS`. Cached, because several rules read these long lists. */
export function recordedIds(root: ObjectNode, key: string): readonly Located<bigint>[] {
  const list = root.members.get(key);
  return list === undefined ? [] : snapshotIdsIn(list);
}

/** The snapshot that an id names, or named before one of the two was rounded. */
export function intendedSnapshot(snapshots: Snapshots, id: bigint): SnapshotEntry | undefined {
  return snapshots.byId.get(id) ?? snapshots.byRoundedId.get(Number(id));
}

/** Whether the id certainly names no snapshot, and rounding is not the reason. */
export function isDangling(snapshots: Snapshots, id: bigint): boolean {
  return lacksId(snapshots, id) && !snapshots.byRoundedId.has(Number(id));
}

export function snapshotText({ id }: SnapshotEntry): string {
  return id === undefined ? "a snapshot" : `snapshot ${id.value}`;
}
