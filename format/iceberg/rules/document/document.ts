// The document that the metadata rules check: as much of the file as can be read, with each part's position. A part
// that is damaged or mistyped is undefined, so that only the rule for that fault reports it.
import {
  type JsonNode,
  type Located,
  type ObjectNode,
  headSpan,
  intOf,
  isUnset,
  isWholeObjectList,
  lacksKey,
  longOf,
  objectOf,
  objectsOf,
} from "../../../codec/json/node";
import { type JsonTree, parseJsonTree } from "../../../codec/json/tree";
import { type MarkedEncoding, markedEncoding } from "../../../codec/text";
import { versionedFile } from "../../../common/table-folder";
import type { Rule } from "../../../model/finding";
import { NO_SNAPSHOT, type RefEntry, type Snapshots, readRefs, readSnapshots } from "./history";
import { type OrderEntry, type SpecEntry, readOrder, readPartitionFields, readSpec } from "./layout";
import { type IdIndex, type Identified, indexById } from "./listing";
import { type SchemaEntry, readSchema } from "./schemas";

/** The schemas, specs or sort orders, of which one is current. */
export interface VersionedList<Item> extends IdIndex<number, Item> {
  readonly listKey: string;
  readonly idKey: string;
  readonly noun: string;
  readonly currentId: Located<number> | undefined;
  readonly current: Item | undefined;
}

export interface IcebergDocument {
  readonly text: string;
  readonly tree: JsonTree;
  /** Whether the file has the name of a table's version, so that engines will come to load it. */
  readonly isCommitted: boolean;
  /** How it is stored, if that is known and is not plain UTF-8. */
  readonly encoding: MarkedEncoding | undefined;
  /** Empty and incomplete when the text is not an object. */
  readonly root: ObjectNode;
  /** Undefined for any other format version. Checks that depend on it are then skipped. */
  readonly version: 1 | 2 | 3 | undefined;
  readonly schemas: VersionedList<SchemaEntry>;
  /** The listed schemas, and v1's copy of the current one under "schema". */
  readonly everySchema: readonly SchemaEntry[];
  readonly specs: VersionedList<SpecEntry>;
  readonly orders: VersionedList<OrderEntry>;
  readonly snapshots: Snapshots;
  /** Undefined when it is unreadable, and also when the table has no current snapshot. */
  readonly currentSnapshotId: Located<bigint> | undefined;
  readonly refs: readonly RefEntry[];
  /** The table's metadata file before this one. Only a repair reads it, to learn what a misspelt word was. */
  readonly earlier?: IcebergDocument;
}

export type IcebergRule = Rule<IcebergDocument>;

const NO_OBJECT: ObjectNode = {
  kind: "object",
  start: 0,
  end: 0,
  key: undefined,
  members: new Map(),
  complete: false,
};

/** A REST catalog's reply to "load table" holds the metadata one level down. */
export function metadataObject({ root }: JsonTree): ObjectNode | undefined {
  const outer = objectOf(root);
  if (outer === undefined || outer.members.has("format-version")) return outer;
  const inner = objectOf(outer.members.get("metadata"));
  return inner?.members.has("format-version") === true ? inner : outer;
}

export function readDocument(text: string, name = "", stored?: Uint8Array): IcebergDocument {
  const tree = parseJsonTree(text);
  const root = metadataObject(tree) ?? NO_OBJECT;
  const { members } = root;
  const version = intOf(members.get("format-version"))?.value;
  const currentSnapshotId = longOf(members.get("current-snapshot-id"));

  const loneSchemaNode = objectOf(members.get("schema"));
  const loneSchema = loneSchemaNode && readSchema(loneSchemaNode);
  const schemas = readVersionedList(root, SCHEMAS, readSchema, loneSchema);
  return {
    text,
    tree,
    isCommitted: versionedFile(name) !== undefined,
    encoding: stored && markedEncoding(stored),
    root,
    version: version === 1 || version === 2 || version === 3 ? version : undefined,
    schemas,
    everySchema: [...new Set([...schemas.items, ...(loneSchema ? [loneSchema] : [])])],
    specs: readVersionedList(root, SPECS, readSpec, readLoneSpec(members.get("partition-spec"))),
    orders: readVersionedList(root, ORDERS, readOrder, undefined),
    snapshots: readSnapshots(root),
    currentSnapshotId: currentSnapshotId?.value === NO_SNAPSHOT ? undefined : currentSnapshotId,
    refs: readRefs(root),
  };
}

const SCHEMAS = { listKey: "schemas", idKey: "current-schema-id", noun: "schema" };
const SPECS = { listKey: "partition-specs", idKey: "default-spec-id", noun: "partition spec" };
const ORDERS = { listKey: "sort-orders", idKey: "default-sort-order-id", noun: "sort order" };

/** `lone` is the single item that v1 may store in place of the list. */
function readVersionedList<Item extends Identified<number>>(
  root: ObjectNode,
  names: typeof SCHEMAS,
  read: (node: ObjectNode) => Item,
  lone: Item | undefined,
): VersionedList<Item> {
  if (lone !== undefined && lacksKey(root, names.listKey)) {
    const index = indexById<number, Item>([lone], { complete: false });
    return { ...names, ...index, currentId: undefined, current: lone };
  }
  const list = root.members.get(names.listKey);
  const items = objectsOf(list).map(read);
  const index = indexById<number, Item>(items, { complete: isWholeObjectList(list) && items.length > 0 });
  const currentId = intOf(root.members.get(names.idKey));
  const isAmbiguous = index.repeats.some(({ value }) => value === currentId?.value);
  const named = currentId && !isAmbiguous ? index.byId.get(currentId.value) : undefined;
  return { ...names, ...index, currentId, current: isUnset(root, names.idKey) ? lone : named };
}

function readLoneSpec(list: JsonNode | undefined): SpecEntry | undefined {
  return list && { id: { value: 0, span: headSpan(list) }, terms: readPartitionFields(list) };
}
