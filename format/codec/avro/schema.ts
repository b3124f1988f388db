// Maps Avro schemas to our fields. avsc compiles a simplified copy of each schema, because it refuses
// names that other writers use, rounds longs, and knows nothing of field ids.
import avro from "avsc";
import { sumOf } from "../../base/collections";
import { DecodeError, runDecoder } from "../../base/errors";
import {
  type Json,
  type JsonObject,
  asArray,
  asInt,
  asObject,
  asObjects,
  asString,
  isArray,
} from "../../base/json";
import { ensureWithin } from "../../base/limits";
import { type DataType, type Field, NO_FIELD_ID, type Value } from "../../model/schema";
import { isComposite, signedFromBytes, signedToBytes } from "../../model/value";
import {
  BYTES,
  type Cursor,
  INT,
  LONG,
  boundedArray,
  checkedString,
  countValues,
  cursorAt,
  hooksOf,
  recordAsList,
  lookUpInt,
  skipIntMap,
  unionOf,
  withHooks,
} from "./readers";

/** One Avro type: what it means, how avsc handles it, and the conversions between the two. */
export interface AvroNode {
  readonly type: DataType;
  readonly nullable: boolean;
  readonly codec: avro.Type;
  readonly toValue: (raw: unknown) => Value;
  readonly toRaw: (value: Value) => unknown;
  /** How many types it holds, itself included. A named type counts at each use, since a few can expand to billions. */
  readonly size: number;
  /** The levels of nesting inside it. */
  readonly depth: number;
  /** A record's members. */
  readonly members?: readonly AvroNode[];
  /** The type of the values, if this is an array of pairs that `skipIntMap` can read. */
  readonly intMapOf?: AvroNode;
}

const unconverted = (raw: unknown): Value => raw as Value;

function leaf(
  type: DataType,
  schema: avro.Type | avro.Schema,
  conversions: Partial<AvroNode> = {},
): AvroNode {
  return {
    type,
    nullable: false,
    codec: avro.Type.forSchema(schema),
    toValue: unconverted,
    size: 1,
    depth: 0,
    toRaw: (value) => (value instanceof Uint8Array ? Buffer.from(value) : value),
    ...conversions,
  };
}

function longNode(schema: JsonObject): AvroNode {
  const [, unit, precision] = /^(time|timestamp|local-timestamp)-(\w+)$/.exec(logicalTypeOf(schema)) ?? [];
  const toValue = precision === "millis" ? (raw: unknown): Value => (raw as bigint) * 1000n : unconverted;
  if (unit === undefined || unit === "time") return leaf({ kind: unit ?? "long" }, LONG);
  const zone = schema["adjust-to-utc"] === true ? "timestamptz" : "timestamp";
  return leaf({ kind: precision === "nanos" ? `${zone}_ns` : zone }, LONG, { toValue });
}

function bytesNode(schema: JsonObject): AvroNode {
  const size = schema.type === "fixed" ? asInt(schema.size, "the size of a fixed type") : undefined;
  const codec: avro.Type | avro.Schema = size === undefined ? BYTES : { type: "fixed", name: "Fixed", size };
  if (logicalTypeOf(schema) === "decimal") {
    const [precision, scale] = [asInt(schema.precision, "a precision"), asInt(schema.scale ?? 0, "a scale")];
    return leaf({ kind: "decimal", precision, scale }, codec, {
      toValue: (raw) => signedFromBytes(raw as Buffer),
      toRaw: (value) => signedToBytes(value as bigint, size),
    });
  }
  if (size === 16 && logicalTypeOf(schema) === "uuid") return leaf({ kind: "uuid" }, codec);
  return leaf(size === undefined ? { kind: "binary" } : { kind: "fixed", length: size }, codec);
}

function logicalTypeOf(schema: JsonObject): string {
  return typeof schema.logicalType === "string" ? schema.logicalType : "";
}

function fieldOf(name: string, id: Json | undefined, node: AvroNode): Field {
  return { id: typeof id === "number" ? id : NO_FIELD_ID, name, type: node.type, required: !node.nullable };
}

function itemsOf(value: Value): readonly Value[] {
  return isComposite(value) ? value : [];
}

export interface AvroOptions {
  /** Ids of fields that are skipped over, and decoded only when `toValue` reaches them through `deferredValue`. */
  readonly deferred?: ReadonlySet<number>;
}

/** Stands in a record for a deferred field. */
class Deferred {
  constructor(
    readonly node: AvroNode,
    readonly block: Buffer,
    readonly position: number,
  ) {}

  read(): Value {
    const cursor = cursorAt(this.block, this.position);
    return this.node.toValue(runDecoder(() => hooksOf(this.node.codec)._read(cursor)));
  }

  /** A repeated key keeps its last value, as it would in a `Map`. */
  get(key: number): Value | undefined {
    const { intMapOf } = this.node;
    return intMapOf && lookUpInt(cursorAt(this.block, this.position), intMapOf.codec, key);
  }
}

export function deferredValue(value: Value): Value {
  return value instanceof Deferred ? value.read() : value;
}

/** Undefined unless the value is a deferred map from ints to values of this kind, none of them null. */
export function deferredLookup(
  value: Value,
  kind: DataType["kind"],
): Pick<ReadonlyMap<number, Value>, "get"> | undefined {
  return value instanceof Deferred && value.node.intMapOf?.type.kind === kind ? value : undefined;
}

function deferredNode(node: AvroNode): AvroNode {
  const [inner, values] = [hooksOf(node.codec), node.intMapOf?.codec];
  const _read = (cursor: Cursor): Deferred => {
    const deferred = new Deferred(node, cursor.buf, cursor.pos);
    if (values === undefined) inner._skip(cursor);
    else skipIntMap(cursor, values, 0);
    return deferred;
  };
  return { ...node, codec: withHooks(node.codec, { _read }), toValue: unconverted };
}

/** The records of one block, which must fill it exactly. */
export function readRecords(
  { codec, toValue, size }: AvroNode,
  block: Buffer,
  count: number,
): (readonly Value[])[] {
  const cursor = cursorAt(block, 0);
  countValues(cursor, count * size);
  const records: (readonly Value[])[] = [];
  while (records.length < count) {
    const raw = hooksOf(codec)._read(cursor);
    if (cursor.pos > block.length) throw new DecodeError("it ends too early");
    records.push(toValue(raw) as readonly Value[]);
  }
  if (cursor.pos !== block.length || records.length !== count)
    throw new DecodeError("a block's count is wrong");
  return records;
}

function intMapValues({ members = [] }: AvroNode): AvroNode | undefined {
  const [key, value] = members;
  return members.length === 2 && key?.codec === INT && (value?.codec === LONG || value?.codec === BYTES)
    ? value
    : undefined;
}

/** Throws a `DecodeError` for a schema that is malformed or has no meaning as table data. */
export function compileAvroSchema(root: Json, options: AvroOptions = {}): AvroNode {
  const named = new Map<string, AvroNode>();

  /** The names of the fields that lead to the type being compiled. */
  const path: string[] = [];
  let openLevels = 0;

  function compile(json: Json | undefined, isDeferred = false): AvroNode {
    // A level of the schema is up to three here: a union, an array and the record of a map's pair.
    ensureWithin("schemaDepth", Math.floor(openLevels++ / 3) - 1);
    const node = isArray(json) ? union(json, isDeferred) : resolve(json);
    openLevels--;
    ensureWithin("schemaDepth", node.depth - 1);
    ensureWithin("avroSchemaTypes", node.size);
    return isDeferred && !isArray(json) && !node.nullable ? deferredNode(node) : node;
  }

  function resolve(json: Json | undefined): AvroNode {
    if (typeof json === "string")
      return named.get(json.slice(json.lastIndexOf(".") + 1)) ?? build({ type: json });
    const schema = asObject(json, "an Avro type");
    const node = typeof schema.type === "string" ? build(schema) : compile(schema.type);
    if (typeof schema.name === "string") named.set(schema.name.slice(schema.name.lastIndexOf(".") + 1), node);
    return node;
  }

  function build(schema: JsonObject): AvroNode {
    switch (schema.type) {
      case "null":
        return leaf({ kind: "unknown" }, "null", { nullable: true });
      case "boolean":
      case "float":
      case "double":
        return leaf({ kind: schema.type }, schema.type);
      case "string":
        return leaf({ kind: "string" }, checkedString(path.join(".")));
      case "int":
        return leaf({ kind: logicalTypeOf(schema) === "date" ? "date" : "int" }, INT);
      case "long":
        return longNode(schema);
      case "bytes":
      case "fixed":
        return bytesNode(schema);
      case "enum": {
        const symbols = asArray(schema.symbols, "an enum's symbols").map((symbol) =>
          asString(symbol, "a symbol"),
        );
        return leaf({ kind: "string" }, { type: "enum", name: "Enum", symbols });
      }
      case "record":
        return record(asObjects(schema.fields, "a record's fields"));
      case "array":
        return array(schema, compile(schema.items));
      case "map":
        return stringMap(schema);
      default:
        throw new DecodeError(`the Avro type ${asString(schema.type, "a type")} is not defined`);
    }
  }

  function union(branches: readonly Json[], isDeferred: boolean): AvroNode {
    const nodes = branches.map((branch) => compile(branch, isDeferred));
    const [node, ...others] = nodes.filter(({ type }) => type.kind !== "unknown");
    if (node === undefined || others.length > 0)
      throw new DecodeError("an Avro union is not one type or null");
    return {
      type: node.type,
      nullable: nodes.length > 1,
      codec: unionOf(nodes.map(({ codec }) => codec)),
      size: node.size,
      depth: node.depth,
      toValue:
        node.toValue === unconverted ? unconverted : (raw) => (raw === null ? null : node.toValue(raw)),
      toRaw: (value) => (value === null ? null : node.toRaw(value)),
    };
  }

  function record(schemas: readonly JsonObject[]): AvroNode {
    const members = schemas.map((schema) => {
      const id = schema["field-id"];
      const name = asString(schema.name, "a field's name");
      path.push(name);
      const node = compile(schema.type, typeof id === "number" && options.deferred?.has(id));
      path.pop();
      return { field: fieldOf(name, id, node), node };
    });
    const nodes = members.map(({ node }) => node);
    return {
      type: { kind: "struct", fields: members.map(({ field }) => field) },
      nullable: false,
      codec: recordAsList(nodes.map(({ codec }) => codec)),
      size: 1 + sumOf(nodes, ({ size }) => size),
      depth: nodes.reduce((deepest, { depth }) => Math.max(deepest, 1 + depth), 1),
      members: nodes,
      toValue: nodes.every(({ toValue }) => toValue === unconverted)
        ? unconverted
        : (raw) => nodes.map(({ toValue }, index) => toValue((raw as unknown[])[index])),
      toRaw: (value) =>
        Object.fromEntries(
          nodes.map(({ toRaw }, index) => [`f${index}`, toRaw(itemsOf(value)[index] ?? null)]),
        ),
    };
  }

  function array(schema: JsonObject, item: AvroNode): AvroNode {
    const [key, value] = item.type.kind === "struct" ? item.type.fields : [];
    const isMap = logicalTypeOf(schema) === "map" && key !== undefined && value !== undefined;
    return {
      type: isMap
        ? { kind: "map", key, value }
        : { kind: "list", element: fieldOf("element", schema["element-id"], item) },
      nullable: false,
      codec: boundedArray(item.codec, item.size),
      intMapOf: intMapValues(item),
      size: 1 + item.size,
      depth: item.depth + Number(!isMap),
      toValue: item.toValue === unconverted ? unconverted : (raw) => (raw as unknown[]).map(item.toValue),
      toRaw: (items) => itemsOf(items).map(item.toRaw),
    };
  }

  /** An Avro map is encoded exactly as an array of pairs, which also keeps a key such as `__proto__`. */
  function stringMap(schema: JsonObject): AvroNode {
    const pair = record([
      { name: "key", type: "string", "field-id": schema["key-id"] },
      { name: "value", type: schema.values, "field-id": schema["value-id"] },
    ]);
    return array({ logicalType: "map" }, pair);
  }

  return runDecoder(() => compile(root));
}
