// What the rules see: as much of a metadata file as can be read, with the position of each part.
// A part that is damaged or mistyped is undefined, so only the rule that owns that fault reports it.
import {
  type JsonNode,
  type Located,
  type ObjectNode,
  headOf,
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
import { type OrderEntry, type SpecEntry, readOrder, readPartitionTerms, readSpec } from "./layout";
import { type Identified, type Listing, listingOf } from "./listing";
import { type SchemaEntry, readSchema } from "./schemas";

/** A list of which one item is in force. */
export interface Choice<Item> extends Listing<number, Item> {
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
  /** Undefined unless it is an adopted version. Checks that depend on it are then skipped. */
  readonly version: 1 | 2 | 3 | undefined;
  readonly schemas: Choice<SchemaEntry>;
  /** The listed schemas, and v1's copy of the current one under "schema". */
  readonly everySchema: readonly SchemaEntry[];
  readonly specs: Choice<SpecEntry>;
  readonly orders: Choice<OrderEntry>;
  readonly snapshots: Snapshots;
  /** Undefined when there is none, too. */
  readonly currentSnapshotId: Located<bigint> | undefined;
  readonly refs: readonly RefEntry[];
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
  const schemas = readChoice(root, SCHEMAS, readSchema, loneSchema);
  return {
    text,
    tree,
    isCommitted: versionedFile(name) !== undefined,
    encoding: stored && markedEncoding(stored),
    root,
    version: version === 1 || version === 2 || version === 3 ? version : undefined,
    schemas,
    everySchema: [...new Set([...schemas.items, ...(loneSchema ? [loneSchema] : [])])],
    specs: readChoice(root, SPECS, readSpec, readLoneSpec(members.get("partition-spec"))),
    orders: readChoice(root, ORDERS, readOrder, undefined),
    snapshots: readSnapshots(root),
    currentSnapshotId: currentSnapshotId?.value === NO_SNAPSHOT ? undefined : currentSnapshotId,
    refs: readRefs(root),
  };
}

const SCHEMAS = { listKey: "schemas", idKey: "current-schema-id", noun: "schema" };
const SPECS = { listKey: "partition-specs", idKey: "default-spec-id", noun: "partition spec" };
const ORDERS = { listKey: "sort-orders", idKey: "default-sort-order-id", noun: "sort order" };

/** `lone` is the single item that v1 may store in place of the list. */
function readChoice<Item extends Identified<number>>(
  root: ObjectNode,
  names: typeof SCHEMAS,
  read: (node: ObjectNode) => Item,
  lone: Item | undefined,
): Choice<Item> {
  if (lone !== undefined && lacksKey(root, names.listKey)) {
    const listing = listingOf<number, Item>([lone], { complete: false });
    return { ...names, ...listing, currentId: undefined, current: lone };
  }
  const list = root.members.get(names.listKey);
  const items = objectsOf(list).map(read);
  const listing = listingOf<number, Item>(items, { complete: isWholeObjectList(list) && items.length > 0 });
  const currentId = intOf(root.members.get(names.idKey));
  const isAmbiguous = listing.repeats.some(({ value }) => value === currentId?.value);
  const named = currentId && !isAmbiguous ? listing.byId.get(currentId.value) : undefined;
  return { ...names, ...listing, currentId, current: isUnset(root, names.idKey) ? lone : named };
}

function readLoneSpec(list: JsonNode | undefined): SpecEntry | undefined {
  return list && { id: { value: 0, span: headOf(list) }, terms: readPartitionTerms(list) };
}
