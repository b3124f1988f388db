// The Avro container. avsc's own returns half of a truncated file without an error, and drops field ids.
import { randomBytes } from "node:crypto";
import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";
import avro from "avsc";
import { decompress as decompressZstd } from "fzstd";
import { uncompress as decompressSnappy } from "snappyjs";
import { RecentMap } from "../collections";
import { decoding, unsupported } from "../errors";
import type { Field } from "../schema";
import { type Value, asBuffer } from "../value";
import { type AvroOptions, compileAvroSchema } from "./avro-schema";
import { type Json, isObject, parseJson, printJson } from "./json";

const MAGIC = Buffer.from("Obj\x01", "latin1");
const SYNC_LENGTH = 16;
const MAX_BLOCK_BYTES = 1024 ** 3;
const RECORDS_PER_BLOCK = 256;

/** No valid block expands further, so a block that claims to is refused before memory is set aside for it. */
const [SNAPPY_BEST_RATIO, ZSTD_BEST_RATIO] = [32, 2 ** 15];
/** 128 MB, the most that zstd's own decoder accepts unasked. */
const ZSTD_MAX_WINDOW_LOG = 27;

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
}

/** fzstd allocates whatever a frame's header asks for. */
function ensureModestFrame(block: Buffer): void {
  const flags = block.readUInt8(4);
  const hasWindow = (flags & 0x20) === 0;
  const sizeAt = 5 + Number(hasWindow) + ((1 << (flags & 3)) >> 1);
  const size = flags >> 6 >= 2 ? block.readUInt32LE(sizeAt) : 0;
  const windowLog = hasWindow ? 10 + (block.readUInt8(5) >> 3) : 0;
  if (windowLog > ZSTD_MAX_WINDOW_LOG || size > Math.min(MAX_BLOCK_BYTES, block.length * ZSTD_BEST_RATIO))
    throw new Error("a block claims an impossible size");
}

function decompressor(codec: string, location: string): (block: Buffer) => Uint8Array {
  switch (codec) {
    case "null":
      return (block) => block;
    case "deflate":
      // Some writers deflate each record alone, and the default 16 KB of output for each adds up.
      return (block) =>
        inflateRawSync(block, {
          chunkSize: Math.max(256, block.length * 4),
          maxOutputLength: MAX_BLOCK_BYTES,
        });
    case "zstandard":
      return (block) => {
        ensureModestFrame(block);
        return decompressZstd(block);
      };
    case "snappy":
      return (block) => {
        const bytes = decompressSnappy(
          block.subarray(0, -4),
          Math.min(MAX_BLOCK_BYTES, block.length * SNAPPY_BEST_RATIO),
        );
        if (crc32(bytes) !== block.readUInt32BE(block.length - 4))
          throw new Error("a block's checksum is wrong");
        return bytes;
      };
    default:
      throw unsupported(
        `${location} is compressed with ${codec}, which Lakescope cannot read.`,
        "Have the engine that wrote it rewrite it with gzip, zstd or snappy.",
      );
  }
}

function decodeAt(codec: avro.Type, bytes: Buffer, offset: number): { value: unknown; offset: number } {
  const decoded = codec.decode(bytes, offset);
  if (decoded.offset < offset) throw new Error("it ends too early");
  return decoded;
}

interface Compiled {
  readonly recordName: string | undefined;
  readonly schema: ReturnType<typeof compileAvroSchema>;
}

const compilations = new RecentMap<string, Compiled>(SCHEMAS_KEPT);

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
    if (!bytes.subarray(0, MAGIC.length).equals(MAGIC)) throw new Error("it is not an Avro file");
    const { value, offset } = decodeAt(HEADER.codec, bytes, MAGIC.length);
    const pairs = HEADER.toValue(value) as readonly [string, Buffer][];
    const header = new Map(pairs.map(([key, text]) => [key, text.toString("utf8")]));
    if (offset + SYNC_LENGTH > bytes.length) throw new Error("it ends too early");
    return {
      header,
      ...compiled(header.get("avro.schema") ?? "null", options),
      sync: bytes.subarray(offset, offset + SYNC_LENGTH),
      start: offset + SYNC_LENGTH,
    };
  });
  const decompress = decompressor(header.get("avro.codec") ?? "null", location);

  function readBlock(offset: number): { records: (readonly Value[])[]; end: number } {
    const count = decodeAt(COUNT, bytes, offset);
    const size = decodeAt(COUNT, bytes, count.offset);
    const end = size.offset + Number(size.value);
    if (end < size.offset || !bytes.subarray(end, end + SYNC_LENGTH).equals(sync)) {
      throw new Error(
        end + SYNC_LENGTH > bytes.length ? "it ends too early" : "a block's end marker is wrong",
      );
    }
    const block = asBuffer(decompress(bytes.subarray(size.offset, end)));
    const records: (readonly Value[])[] = [];
    let position = 0;
    while (records.length < Math.min(Number(count.value), block.length)) {
      const decoded = decodeAt(schema.codec, block, position);
      records.push(schema.toValue(decoded.value) as readonly Value[]);
      position = decoded.offset;
    }
    if (position !== block.length || records.length !== count.value)
      throw new Error("a block's count is wrong");
    return { records, end: end + SYNC_LENGTH };
  }

  return {
    metadata: new Map([...header].filter(([key]) => !key.startsWith("avro."))),
    recordName,
    fields: decoding(location, () => {
      if (schema.type.kind !== "struct") throw new Error("it does not hold records");
      return schema.type.fields;
    }),
    *records() {
      for (let offset = start; offset < bytes.length;) {
        const { records, end } = decoding(location, () => readBlock(offset));
        yield* records;
        offset = end;
      }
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
