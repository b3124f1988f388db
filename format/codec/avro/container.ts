// The Avro container. avsc's own returns half of a truncated file without an error, and drops field ids.
import avro from "avsc";
import { randomBytes } from "node:crypto";
import { deflateRawSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import { DecodeError, decoding, rejecting, unsupported } from "../../base/errors";
import { type Json, isObject, parseJson, printJson } from "../../base/json";
import { ensureWithin } from "../../base/limits";
import type { Field, Value } from "../../model/schema";
import { asBuffer } from "../../model/value";
import { inflate, inflateAside, unsnappy, unzstd } from "../compression";
import { type AvroOptions, compileAvroSchema, readRecords } from "./schema";

const MAGIC = Buffer.from("Obj\x01", "latin1");
const SYNC_LENGTH = 16;
const RECORDS_PER_BLOCK = 256;

const SCHEMAS_KEPT = 32;
const HEADER = compileAvroSchema({ type: "map", values: "bytes" });
const COUNT = avro.Type.forSchema("long");

export interface AvroFile {
  /** The header's keys other than Avro's own. */
  readonly metadata: ReadonlyMap<string, string>;
  /** The name of the schema's root record, without its namespace. */
  readonly recordName?: string;
  readonly fields: readonly Field[];
  /** Each record as its members in order. Throws on reaching damage, so a short result is never silent. */
  records(): Generator<readonly Value[]>;
  /** The same records a block at a time, decompressed on another thread where that is quicker. */
  batches(): AsyncGenerator<(readonly Value[])[]>;
}

function decompressor(codec: string, location: string): (block: Buffer) => Uint8Array {
  switch (codec) {
    case "null":
      return (block) => block;
    case "deflate":
      return (block) => inflate(block, "avroBlockBytes");
    case "zstandard":
      return (block) => unzstd(block, "avroBlockBytes");
    case "snappy":
      return (block) => unsnappy(block, "avroBlockBytes");
    default:
      throw unsupported(
        `${location} is compressed with ${codec}, which Lakescope cannot read.`,
        "Have the engine that wrote it rewrite it with gzip, zstd or snappy.",
      );
  }
}

function decodeAt(codec: avro.Type, bytes: Buffer, offset: number): { value: unknown; offset: number } {
  const decoded = rejecting(() => codec.decode(bytes, offset));
  if (decoded.offset < offset) throw new DecodeError("it ends too early");
  return decoded;
}

interface StoredBlock {
  readonly count: number;
  readonly stored: Buffer;
  /** Where the next block starts. */
  readonly end: number;
}

interface Compiled {
  readonly recordName: string | undefined;
  readonly schema: ReturnType<typeof compileAvroSchema>;
}

const compilations = new LRUCache<string, Compiled>({ max: SCHEMAS_KEPT });

/** A table's manifests share a few schemas, and compiling one takes longer than reading a small manifest. */
function compiled(text: string, options?: AvroOptions): Compiled {
  const key = `${[...(options?.deferred ?? [])].join()} ${text}`;
  const known = compilations.get(key);
  if (known !== undefined) return known;
  const json = parseJson(text);
  const recordName =
    isObject(json) && typeof json.name === "string" ? json.name.split(".").at(-1) : undefined;
  const made = { recordName, schema: compileAvroSchema(json, options) };
  compilations.set(key, made);
  return made;
}

export function openAvro(bytes: Buffer, location: string, options?: AvroOptions): AvroFile {
  const { header, recordName, schema, sync, start } = decoding(location, () => {
    if (!bytes.subarray(0, MAGIC.length).equals(MAGIC)) throw new DecodeError("it is not an Avro file");
    const { value, offset } = decodeAt(HEADER.codec, bytes, MAGIC.length);
    const pairs = HEADER.toValue(value) as readonly [string, Buffer][];
    const header = new Map(pairs.map(([key, text]) => [key, text.toString("utf8")]));
    if (offset + SYNC_LENGTH > bytes.length) throw new DecodeError("it ends too early");
    return {
      header,
      ...compiled(header.get("avro.schema") ?? "null", options),
      sync: bytes.subarray(offset, offset + SYNC_LENGTH),
      start: offset + SYNC_LENGTH,
    };
  });
  const codec = header.get("avro.codec") ?? "null";
  const decompress = decompressor(codec, location);

  function blockAt(offset: number): StoredBlock {
    const count = decodeAt(COUNT, bytes, offset);
    const size = decodeAt(COUNT, bytes, count.offset);
    const end = size.offset + Number(size.value);
    if (end < size.offset || !bytes.subarray(end, end + SYNC_LENGTH).equals(sync)) {
      throw new DecodeError(
        end + SYNC_LENGTH > bytes.length ? "it ends too early" : "a block's end marker is wrong",
      );
    }
    return { count: Number(count.value), stored: bytes.subarray(size.offset, end), end: end + SYNC_LENGTH };
  }

  function* storedBlocks(): Generator<StoredBlock> {
    for (let offset = start; offset < bytes.length;) {
      const block = decoding(location, () => blockAt(offset));
      yield block;
      offset = block.end;
    }
  }

  /** For one pass over the file. */
  function blockReader(): (block: StoredBlock, decompressed?: Buffer) => (readonly Value[])[] {
    let unpacked = 0;
    return ({ count, stored }, decompressed) =>
      decoding(location, () => {
        const block = decompressed ?? asBuffer(decompress(stored));
        ensureWithin("avroBlockBytes", block.length);
        ensureWithin("unpackedBytes", (unpacked += block.length));
        if (count > block.length) throw new DecodeError("a block's count is wrong");
        ensureWithin("avroBlockRecords", count);
        return rejecting(() => readRecords(schema, block, count));
      });
  }

  return {
    metadata: new Map([...header].filter(([key]) => !key.startsWith("avro."))),
    recordName,
    fields: decoding(location, () => {
      if (schema.type.kind !== "struct") throw new DecodeError("it does not hold records");
      return schema.type.fields;
    }),
    *records() {
      const read = blockReader();
      for (const block of storedBlocks()) yield* read(block);
    },
    async *batches() {
      const read = blockReader();
      for (const block of storedBlocks())
        yield read(block, codec === "deflate" ? await inflateAside(block.stored) : undefined);
    },
  };
}

/** `schema` goes into the header as given, field ids included. */
export function writeAvro(
  schema: Json,
  metadata: Readonly<Record<string, string>>,
  records: readonly (readonly Value[])[],
): Buffer {
  const text = printJson(schema);
  const { codec, toRaw } = compiled(text).schema;
  const header = Object.entries({ ...metadata, "avro.schema": text, "avro.codec": "deflate" });
  const sync = randomBytes(SYNC_LENGTH);
  const parts = [
    MAGIC,
    HEADER.codec.toBuffer(HEADER.toRaw(header.map(([key, text]) => [key, Buffer.from(text)]))),
    sync,
  ];
  for (let first = 0; first < records.length; first += RECORDS_PER_BLOCK) {
    const batch = records.slice(first, first + RECORDS_PER_BLOCK);
    const block = deflateRawSync(Buffer.concat(batch.map((record) => codec.toBuffer(toRaw(record)))));
    parts.push(COUNT.toBuffer(batch.length), COUNT.toBuffer(block.length), block, sync);
  }
  return Buffer.concat(parts);
}
