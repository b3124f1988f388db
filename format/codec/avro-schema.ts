// Between Avro schemas and our fields. avsc compiles a stripped twin of each schema, because it refuses
// names that other writers use, rounds longs, and knows nothing of field ids.
import avro from "avsc";
import { type DataType, type Field, NO_FIELD_ID } from "../schema";
import { type Value, isComposite, signedFromBytes, signedToBytes } from "../value";
import { type Json, type JsonObject, asArray, asInt, asObject, asObjects, asString, isArray } from "./json";

/** avsc's cursor over a block. */
interface Tap {
  readonly buf: Buffer;
  pos: number;
  readLong(): number;
}

/** The hooks by which avsc's compiled records call their members. */
interface Hooks {
  _read(tap: Tap): unknown;
  _skip(tap: Tap): void;
}

/** A record as avsc holds it, with its members named `f0`, `f1` and so on. */
export type RawRecord = Readonly<Record<string, unknown>>;

/** One Avro type: what it means, how avsc handles it, and the conversions between the two. */
export interface AvroNode {
  readonly type: DataType;
  readonly nullable: boolean;
  readonly codec: avro.Type;
  readonly toValue: (raw: unknown) => Value;
  readonly toRaw: (value: Value) => unknown;
}

function withHooks(base: avro.Type, hooks: Partial<Hooks>): avro.Type {
  const descriptors = Object.entries(hooks).map(([name, value]) => [name, { value }] as const);
  return Object.create(base, Object.fromEntries(descriptors)) as avro.Type;
}

function readLong(tap: Tap): bigint {
  let small = 0;
  for (let scale = 1; scale < 2 ** 49; scale *= 128) {
    const byte = tap.buf[tap.pos++] ?? 0;
    small += (byte & 0x7f) * scale;
    if (byte < 0x80) return BigInt(small % 2 === 0 ? small / 2 : -(small + 1) / 2);
  }
  let zigzag = BigInt(small);
  for (let shift = 49n; shift < 70n; shift += 7n) {
    const byte = tap.buf[tap.pos++] ?? 0;
    zigzag |= BigInt(byte & 0x7f) << shift;
    if (byte < 0x80) return BigInt.asIntN(64, (zigzag >> 1n) ^ -(zigzag & 1n));
  }
  throw new Error("an integer is longer than 64 bits");
}

export const LONG: avro.Type = withHooks(
  avro.types.LongType.__with({
    fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
    toBuffer(value: bigint) {
      const bytes = Buffer.alloc(8);
      bytes.writeBigInt64LE(value);
      return bytes;
    },
    fromJSON: BigInt,
    toJSON: String,
    isValid: (value: unknown) => typeof value === "bigint",
    compare: (left: bigint, right: bigint) => Number(left - right),
  }),
  { _read: readLong },
);

/**
 * avsc trusts an array's counts: it allocates what a damaged one claims, and a negative byte count sends it
 * backwards for ever.
 */
function boundedArray(items: avro.Type): avro.Type {
  const item = items as unknown as Hooks;
  function walk(tap: Tap, values?: unknown[]): void {
    let room = tap.buf.length - tap.pos;
    for (let count = tap.readLong(); count !== 0; count = tap.readLong()) {
      // A negative count is followed by the size of its items in bytes.
      if (count < 0) tap.readLong();
      room -= Math.abs(count);
      if (!(room >= 0)) throw new Error("a collection runs past the end of its block");
      for (let left = Math.abs(count); left > 0; left--) {
        if (values === undefined) item._skip(tap);
        else values.push(item._read(tap));
      }
    }
  }
  return withHooks(avro.Type.forSchema({ type: "array", items }), {
    _read(tap) {
      const values: unknown[] = [];
      walk(tap, values);
      return values;
    },
    _skip: (tap) => walk(tap),
  });
}

function leaf(
  type: DataType,
  schema: avro.Type | avro.Schema,
  conversions: Partial<AvroNode> = {},
): AvroNode {
  return {
    type,
    nullable: false,
    codec: avro.Type.forSchema(schema),
    toValue: (raw) => raw as Value,
    toRaw: (value) => (value instanceof Uint8Array ? Buffer.from(value) : value),
    ...conversions,
  };
}

function longNode(schema: JsonObject): AvroNode {
  const [, unit, precision] = /^(time|timestamp|local-timestamp)-(\w+)$/.exec(logicalTypeOf(schema)) ?? [];
  const toValue = (raw: unknown): Value =>
    precision === "millis" ? (raw as bigint) * 1000n : (raw as bigint);
  if (unit === undefined || unit === "time") return leaf({ kind: unit ?? "long" }, LONG);
  const zone = schema["adjust-to-utc"] === true ? "timestamptz" : "timestamp";
  return leaf({ kind: precision === "nanos" ? `${zone}_ns` : zone }, LONG, { toValue });
}

function bytesNode(schema: JsonObject): AvroNode {
  const size = schema.type === "fixed" ? asInt(schema.size, "the size of a fixed type") : undefined;
  const codec: avro.Schema = size === undefined ? "bytes" : { type: "fixed", name: "Fixed", size };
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

/** Stands in a record for a deferred field. It is an empty list, so that it can pass as a `Value`. */
class Deferred extends Array<Value> {
  load: () => Value = () => null;
}

export function deferredValue(value: Value): Value {
  return value instanceof Deferred ? value.load() : value;
}

function deferredNode(node: AvroNode): AvroNode {
  const inner = node.codec as unknown as Hooks;
  const _read = (tap: Tap): Deferred => {
    const { buf, pos } = tap;
    inner._skip(tap);
    const deferred = new Deferred();
    deferred.load = () => node.toValue(node.codec.decode(buf, pos).value);
    return deferred;
  };
  return { ...node, codec: withHooks(node.codec, { _read }), toValue: (raw) => raw as Deferred };
}

/** Throws a plain Error for a schema that is malformed or has no meaning as table data. */
export function compileAvroSchema(root: Json, options: AvroOptions = {}): AvroNode {
  const named = new Map<string, AvroNode>();

  function compile(json: Json | undefined): AvroNode {
    if (isArray(json)) return union(json);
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
      case "string":
        return leaf({ kind: schema.type }, schema.type);
      case "int":
        return leaf({ kind: logicalTypeOf(schema) === "date" ? "date" : "int" }, "int");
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
        throw new Error(`the Avro type ${asString(schema.type, "a type")} is not defined`);
    }
  }

  function union(branches: readonly Json[]): AvroNode {
    const nodes = branches.map(compile);
    const [node, ...others] = nodes.filter(({ type }) => type.kind !== "unknown");
    if (node === undefined || others.length > 0) throw new Error("an Avro union is not one type or null");
    return {
      type: node.type,
      nullable: nodes.length > 1,
      codec: avro.Type.forSchema(nodes.map(({ codec }) => codec) as unknown as avro.Schema, {
        wrapUnions: false,
      }),
      toValue: (raw) => (raw === null ? null : node.toValue(raw)),
      toRaw: (value) => (value === null ? null : node.toRaw(value)),
    };
  }

  function record(schemas: readonly JsonObject[]): AvroNode {
    const members = schemas.map((schema, index) => {
      const node = compile(schema.type);
      const field = fieldOf(asString(schema.name, "a field's name"), schema["field-id"], node);
      return { key: `f${index}`, field, node: options.deferred?.has(field.id) ? deferredNode(node) : node };
    });
    const fields = members.map(({ key, node }) => ({ name: key, type: node.codec }));
    return {
      type: { kind: "struct", fields: members.map(({ field }) => field) },
      nullable: false,
      codec: avro.Type.forSchema({ type: "record", name: "Record", fields }),
      toValue: (raw) => members.map(({ key, node }) => node.toValue((raw as RawRecord)[key])),
      toRaw: (value) =>
        Object.fromEntries(
          members.map(({ key, node }, index) => [key, node.toRaw(itemsOf(value)[index] ?? null)]),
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
      codec: boundedArray(item.codec),
      toValue: (raw) => (raw as unknown[]).map(item.toValue),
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

  return compile(root);
}
