// The keys of table metadata: the JSON type of each, and when it must be there.
import { holdsOnlyStrings } from "../../../codec/json/lazy-tree";
import type { JsonNode, ObjectNode } from "../../../codec/json/node";
import type { IcebergDocument } from "./document";
import { nestedKind } from "./schemas";

export type Shape =
  | { readonly kind: "string" | "boolean" | "int" | "long" }
  /** A type's name, or the object of a nested type. */
  | { readonly kind: "type" }
  | { readonly kind: "list" | "map"; readonly of: Shape }
  | RecordShape;

export interface RecordShape {
  readonly kind: "record";
  /** The subject of a sentence about it. */
  readonly noun: string;
  readonly keys: ReadonlyMap<string, Key>;
  /** Whether there may be other records inside it. */
  readonly holdsRecords: boolean;
}

type Keys = Readonly<Record<string, Key>>;

export interface Key {
  readonly shape: Shape;
  /** The first format version that requires the key. */
  readonly since?: number;
  /** Another key that can stand in for it. */
  readonly unless?: string;
  /** Whether Java fails on null even where the key could be left out. */
  readonly neverNull?: boolean;
}

const STRING: Shape = { kind: "string" };
const BOOLEAN: Shape = { kind: "boolean" };
const INT: Shape = { kind: "int" };
const LONG: Shape = { kind: "long" };
const TYPE: Shape = { kind: "type" };
const STRINGS: Shape = { kind: "map", of: STRING };

const leadsToRecord = (shape: Shape): boolean =>
  "of" in shape ? leadsToRecord(shape.of) : shape.kind === "record" || shape.kind === "type";
const listOf = (of: Shape): Shape => ({ kind: "list", of });
const record = (noun: string, keys: Keys): RecordShape => ({
  kind: "record",
  noun,
  keys: new Map(Object.entries(keys)),
  holdsRecords: Object.values(keys).some(({ shape }) => leadsToRecord(shape)),
});
const required = (shape: Shape, since = 1): Key => ({ shape, since });
const optional = (shape: Shape): Key => ({ shape });
const neverNull = (shape: Shape): Key => ({ shape, neverNull: true });

// The rules about field ids and types report those keys when they are absent.
const FIELD = record("This field", {
  id: neverNull(INT),
  name: required(STRING),
  required: required(BOOLEAN),
  type: required(TYPE),
  doc: optional(STRING),
});

const NESTED_TYPES = {
  struct: record("This struct", { fields: required(listOf(FIELD)) }),
  list: record("This list", {
    "element-id": neverNull(INT),
    element: neverNull(TYPE),
    "element-required": neverNull(BOOLEAN),
  }),
  map: record("This map", {
    "key-id": neverNull(INT),
    key: neverNull(TYPE),
    "value-id": neverNull(INT),
    value: neverNull(TYPE),
    "value-required": neverNull(BOOLEAN),
  }),
};

const UNKNOWN_NESTED_TYPE = record("This type", { type: neverNull(STRING) });

const SCHEMA = record("This schema", {
  type: required(STRING),
  "schema-id": optional(INT),
  "identifier-field-ids": optional(listOf(INT)),
  fields: required(listOf(FIELD)),
});

const TERM: Keys = {
  transform: required(STRING),
  "source-id": { ...required(INT), unless: "source-ids" },
  "source-ids": optional(listOf(INT)),
};

const PARTITION_FIELDS = listOf(
  record("This partition field", { ...TERM, name: required(STRING), "field-id": neverNull(INT) }),
);

const SPEC = record("This partition spec", { "spec-id": required(INT), fields: required(PARTITION_FIELDS) });

const SORT_FIELD = record("This sort field", {
  ...TERM,
  direction: required(STRING),
  "null-order": required(STRING),
});

const ORDER = record("This sort order", { "order-id": required(INT), fields: required(listOf(SORT_FIELD)) });

const SNAPSHOT = record("This snapshot", {
  "snapshot-id": required(LONG),
  "parent-snapshot-id": neverNull(LONG),
  "sequence-number": neverNull(LONG),
  "timestamp-ms": required(LONG),
  "manifest-list": { ...required(STRING), unless: "manifests", neverNull: true },
  manifests: optional(listOf(STRING)),
  summary: neverNull(STRINGS),
  "schema-id": optional(INT),
  "first-row-id": optional(LONG),
  "added-rows": optional(LONG),
  "key-id": optional(STRING),
});

const REF = record("This ref", {
  "snapshot-id": required(LONG),
  type: required(STRING),
  "min-snapshots-to-keep": optional(INT),
  "max-snapshot-age-ms": optional(LONG),
  "max-ref-age-ms": optional(LONG),
});

const logOf = (key: string, shape: Shape): Shape =>
  listOf(record("This log entry", { "timestamp-ms": required(LONG), [key]: required(shape) }));

const STATISTICS_FILE: Keys = {
  "snapshot-id": required(LONG),
  "statistics-path": required(STRING),
  "file-size-in-bytes": required(LONG),
};

const BLOB = record("This blob", {
  type: required(STRING),
  "snapshot-id": required(LONG),
  "sequence-number": required(LONG),
  fields: required(listOf(INT)),
  properties: optional(STRINGS),
});

const STATISTICS = record("This statistics file", {
  ...STATISTICS_FILE,
  "file-footer-size-in-bytes": required(LONG),
  "key-metadata": optional(STRING),
  "blob-metadata": required(listOf(BLOB)),
});

const ENCRYPTION_KEY = record("This encryption key", {
  "key-id": required(STRING),
  "encrypted-key-metadata": required(STRING),
  "encrypted-by-id": optional(STRING),
  properties: optional(STRINGS),
});

const TABLE_KEYS: Keys = {
  "table-uuid": required(STRING, 2),
  location: required(STRING),
  "last-sequence-number": required(LONG, 2),
  "last-updated-ms": required(LONG),
  "last-column-id": required(INT),
  schema: optional(SCHEMA),
  schemas: { ...required(listOf(SCHEMA), 2), neverNull: true },
  "current-schema-id": optional(INT),
  "partition-spec": optional(PARTITION_FIELDS),
  "partition-specs": { ...required(listOf(SPEC), 2), neverNull: true },
  "default-spec-id": optional(INT),
  "last-partition-id": required(INT, 2),
  "sort-orders": { ...required(listOf(ORDER), 2), neverNull: true },
  "default-sort-order-id": optional(INT),
  properties: neverNull(STRINGS),
  "current-snapshot-id": optional(LONG),
  "next-row-id": required(LONG, 3),
  refs: neverNull({ kind: "map", of: REF }),
  snapshots: neverNull(listOf(SNAPSHOT)),
  "snapshot-log": optional(logOf("snapshot-id", LONG)),
  "metadata-log": optional(logOf("metadata-file", STRING)),
  statistics: neverNull(listOf(STATISTICS)),
  "partition-statistics": neverNull(listOf(record("This statistics file", STATISTICS_FILE))),
  "encryption-keys": neverNull(listOf(ENCRYPTION_KEY)),
};

const TABLE = record("The metadata", TABLE_KEYS);

const V1_TABLE = record("The metadata", {
  ...TABLE_KEYS,
  schema: { ...required(SCHEMA), unless: "schemas" },
  "partition-spec": { ...required(PARTITION_FIELDS), unless: "partition-specs" },
});

/** With no known version, only what every version requires is required. */
export function isRequired({ since = Infinity, unless }: Key, object: ObjectNode, version = 1): boolean {
  if (version < since) return false;
  const standIn = unless === undefined ? undefined : object.members.get(unless);
  return standIn === undefined || standIn.kind === "null";
}

/** `name` is the value's key, or for a list item the list's key. */
type Visitor = (node: JsonNode, shape: Shape, name: string) => void;

/**
 * Visits the value of every known key, with the shape that it should have. It skips legal nulls, and does not enter a
 * map of strings that holds only strings.
 */
export function walkShapes(document: IcebergDocument, visit: Visitor): void {
  walkFromRoot(document, visit, () => true);
}

/** Visits every object that should be a record. Faster than `walkShapes`, as it skips the values in each snapshot. */
export function walkRecords(
  document: IcebergDocument,
  visit: (node: ObjectNode, shape: RecordShape) => void,
): void {
  const visitRecord: Visitor = (node, shape) => {
    if (shape.kind === "record" && node.kind === "object") visit(node, shape);
  };
  walkFromRoot(document, visitRecord, ({ holdsRecords }) => holdsRecords);
}

function walkFromRoot(
  { root, version }: IcebergDocument,
  visit: Visitor,
  enters: (shape: RecordShape) => boolean,
): void {
  function walk(node: JsonNode, declared: Shape, name: string): void {
    const shape = declared.kind === "type" && node.kind === "object" ? nestedShape(node) : declared;
    visit(node, shape, name);
    if (shape.kind === "list" && node.kind === "array") {
      for (const item of node.items) walk(item, shape.of, name);
    } else if (shape.kind === "map" && node.kind === "object") {
      if (shape.of === STRING && holdsOnlyStrings(node)) return;
      node.members.forEach((value, key) => walk(value, shape.of, key));
    } else if (shape.kind === "record" && node.kind === "object" && enters(shape)) {
      node.members.forEach((value, key) => {
        const known = shape.keys.get(key);
        if (known === undefined) return;
        if (value.kind !== "null" || known.neverNull === true || isRequired(known, node, version))
          walk(value, known.shape, key);
      });
    }
  }
  walk(root, (version ?? 1) === 1 ? V1_TABLE : TABLE, "");
}

function nestedShape(type: ObjectNode): Shape {
  const kind = nestedKind(type);
  return kind === undefined ? UNKNOWN_NESTED_TYPE : NESTED_TYPES[kind];
}
