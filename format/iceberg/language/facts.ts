// What a metadata file says, as far as it can be read, for the features of that file and of its manifests.
import { LRUCache } from "lru-cache";
import { groupBy } from "../../base/collections";
import { type JsonNode, type ObjectNode, intOf, objectOf, objectsOf } from "../../codec/json/node";
import { type JsonTree, parseJsonTree } from "../../codec/json/tree";
import { decodeText } from "../../codec/text";
import type { Source } from "../../common/language/language";
import { localFile, memberOf, textAt } from "../../common/language/descriptors";
import { recovered } from "../../common/language/trees";
import { METADATA_FOLDER } from "../../common/table-folder";
import { fileName, normalizeLocation, parentLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { pathResolver } from "../metadata/source";
import { metadataObject } from "../rules/document/document";
import { type RefEntry, readRefs } from "../rules/document/history";
import { type PartitionFieldEntry, readPartitionFields } from "../rules/document/layout";
import { type FieldEntry, type SchemaEntry, readSchema } from "../rules/document/schemas";

/**
 * Maps are keyed by ids as text, which is exact for 64-bit values. For a repeated id, the current or newest item
 * wins.
 */
export interface Facts {
  readonly storage: Storage;
  readonly tree: JsonTree;
  readonly root: ObjectNode | undefined;
  readonly version: number | undefined;
  readonly snapshots: ReadonlyMap<string, ObjectNode>;
  readonly refs: ReadonlyMap<string | undefined, readonly RefEntry[]>;
  readonly schemas: ReadonlyMap<string, SchemaEntry>;
  readonly currentSchema: SchemaEntry | undefined;
  readonly fields: ReadonlyMap<string, FieldEntry>;
  readonly specs: ReadonlyMap<string, ObjectNode>;
  readonly partitionFields: ReadonlyMap<string, PartitionFieldEntry>;
  readonly orders: ReadonlyMap<string, ObjectNode>;
  /** Maps a recorded path to its present location, in a moved table too. Undefined when that is not on this machine. */
  readonly resolve: (path: string) => string | undefined;
  /** What to open in order to decode the Avro files that this metadata names. */
  readonly table: string | undefined;
  /** The metadata file, when the document is not that file itself. */
  readonly source?: Source;
  /** The snapshot whose manifest list the document shows. */
  readonly snapshotId?: string;
}

function indexed<Item>(
  items: readonly Item[],
  idOf: (item: Item) => string | number | undefined,
): Map<string, Item> {
  const index = new Map<string, Item>();
  for (const item of items) {
    const id = idOf(item);
    if (id !== undefined) index.set(String(id), item);
  }
  return index;
}

function withLast<Item>(items: readonly Item[], last: Item | undefined): readonly Item[] {
  return last === undefined ? items : [...items, last];
}

export function factsOf(storage: Storage, text: string, file: string | undefined): Facts {
  const strict = parseJsonTree(text);
  const [tree = strict] = recovered(text, [strict]);
  const root = metadataObject(tree);
  const objects = (key: string): ObjectNode[] => objectsOf(memberOf(root, key));
  const byKey = (list: string, key: string): Map<string, ObjectNode> =>
    indexed(objects(list), (node) => textAt(node, key));

  const lone = objectOf(memberOf(root, "schema"));
  const loneSchema = lone && readSchema(lone);
  const everySchema = [...(loneSchema ? [loneSchema] : []), ...objects("schemas").map(readSchema)];
  const schemas = indexed(everySchema, ({ id }) => id?.value);
  const currentSchema = schemas.get(textAt(root, "current-schema-id") ?? "") ?? loneSchema;
  const specs = byKey("partition-specs", "spec-id");
  const termLists: (JsonNode | undefined)[] = [
    memberOf(root, "partition-spec"),
    ...withLast([...specs.values()], specs.get(textAt(root, "default-spec-id") ?? "")).map((spec) =>
      memberOf(spec, "fields"),
    ),
  ];

  // As when the file is opened as a table: in a metadata folder it belongs to the folder above.
  const recorded = textAt(root, "location");
  const isInFolder = file !== undefined && fileName(parentLocation(file)) === METADATA_FOLDER;
  const folder = isInFolder ? parentLocation(parentLocation(file)) : localFile(recorded);
  // Without `location`, paths in a copied table cannot be remapped, and would lead to the original.
  const resolver =
    recorded && folder ? pathResolver(recorded, folder, normalizeLocation(recorded) !== folder) : undefined;
  // Open the metadata file if possible, since it still lists snapshots that the table has expired since.
  const canOpen = file !== undefined && root === tree.root && tree.faults.length === 0;
  return {
    storage,
    tree,
    root,
    version: intOf(memberOf(root, "format-version"))?.value,
    snapshots: byKey("snapshots", "snapshot-id"),
    refs: groupBy(root ? readRefs(root) : [], ({ snapshotId }) => snapshotId?.value.toString()),
    schemas,
    currentSchema,
    fields: indexed(
      withLast(everySchema, currentSchema).flatMap(({ fields }) => fields.items),
      ({ id }) => id?.value,
    ),
    specs,
    partitionFields: indexed(termLists.flatMap(readPartitionFields), ({ id }) => id?.value),
    orders: byKey("sort-orders", "order-id"),
    resolve: (path) => localFile(resolver?.(path)),
    table: canOpen ? file : folder,
  };
}

/** The manifests of one snapshot are opened one after another, and all ask for the same file. */
const stored = new LRUCache<string, Facts>({ max: 1 });

export async function storedFacts(storage: Storage, location: string): Promise<Facts> {
  const info = await storage.stat(location);
  const key = JSON.stringify([location, info]);
  const known = stored.get(key);
  if (known !== undefined) return known;
  const text = decodeText(await storage.read(location));
  const facts = { ...factsOf(storage, text, location), source: { location, text } };
  stored.set(key, facts);
  return facts;
}
