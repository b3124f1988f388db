// Reads and writes Avro container files. avsc's own reader accepts a truncated file, and drops field ids.
import avro from "avsc";
import { randomBytes } from "node:crypto";
import { deflateRawSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import { DecodeError, decoding, runDecoder, unsupported } from "../../base/errors";
import { type Json, isObject, parseJson, printJson } from "../../base/json";
import { ensureWithin } from "../../base/limits";
import type { Field, Value } from "../../model/schema";
import { asBuffer } from "../../model/value";
import { inflate, inflateAsync, unsnappy, unzstd } from "../compression";
import { AVRO_MAGIC, ByteReader, SYNC_BYTES, parseAvroHeader } from "./framing";
import { type AvroOptions, compileAvroSchema, readRecords } from "./schema";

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

interface StoredBlock {
  readonly count: number;
  readonly stored: Buffer;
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
  const { header, start, recordName, schema } = decoding(location, () => {
    if (!bytes.subarray(0, AVRO_MAGIC.length).equals(AVRO_MAGIC))
      throw new DecodeError("it is not an Avro file");
    const stored = parseAvroHeader(bytes);
    if (stored === undefined) throw new DecodeError("it ends too early");
    const header = new Map([...stored.entries].map(([key, text]) => [key, text.toString("utf8")]));
    return { header, start: stored.bytes.length, ...compiled(header.get("avro.schema") ?? "null", options) };
  });
  const sync = bytes.subarray(start - SYNC_BYTES, start);
  const codec = header.get("avro.codec") ?? "null";
  const decompress = decompressor(codec, location);

  function* storedBlocks(): Generator<StoredBlock> {
    const reader = new ByteReader(bytes, start);
    while (reader.offset < bytes.length) {
      yield decoding(location, () => {
        const block = { count: reader.length(), stored: reader.take(reader.length()) };
        if (!reader.take(SYNC_BYTES).equals(sync)) throw new DecodeError("a block's end marker is wrong");
        return block;
      });
    }
  }

  /** Returns a decoder for one pass over the file. It keeps the total size that the pass has decompressed. */
  function blockReader(): (block: StoredBlock, decompressed?: Buffer) => (readonly Value[])[] {
    let unpacked = 0;
    return ({ count, stored }, decompressed) =>
      decoding(location, () => {
        const block = decompressed ?? asBuffer(decompress(stored));
        ensureWithin("avroBlockBytes", block.length);
        ensureWithin("unpackedBytes", (unpacked += block.length));
        if (count > block.length) throw new DecodeError("a block's count is wrong");
        ensureWithin("avroBlockRecords", count);
        return runDecoder(() => readRecords(schema, block, count));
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
        yield read(block, codec === "deflate" ? await inflateAsync(block.stored) : undefined);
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
  const sync = randomBytes(SYNC_BYTES);
  const parts = [
    AVRO_MAGIC,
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
