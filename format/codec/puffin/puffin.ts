// Puffin files: blobs, and a footer that lists them.
import { DecodeError, corrupt, decoding, unsupported } from "../../base/errors";
import { ensureWithin } from "../../base/limits";
import type { Storage } from "../../storage/storage";
import {
  type JsonObject,
  asArray,
  asInt,
  asLong,
  asObject,
  asObjects,
  asString,
  asStringMap,
  optional,
  parseJson,
  printJson,
  required,
} from "../../base/json";

export const PUFFIN_MAGIC = "PFA1";
export const DELETION_VECTOR_BLOB = "deletion-vector-v1";

/** After the payload: its size, the flags, and the magic. */
const TRAILER_BYTES = 12;
const COMPRESSED_FLAG = 1;

export interface PuffinBlob {
  readonly type: string;
  readonly fields: readonly number[];
  readonly snapshotId: bigint;
  readonly sequenceNumber: bigint;
  /** With `length`, checked to lie between the file's magic and its footer. */
  readonly offset: number;
  readonly length: number;
  readonly codec?: string;
  readonly properties: ReadonlyMap<string, string>;
}

export interface PuffinFooter {
  readonly blobs: readonly PuffinBlob[];
  readonly properties: ReadonlyMap<string, string>;
}

function propertiesOf(json: JsonObject): ReadonlyMap<string, string> {
  return optional(json, "properties", asStringMap) ?? new Map();
}

function blobOf(json: JsonObject, footerOffset: number): PuffinBlob {
  const [offset, length] = [required(json, "offset", asInt), required(json, "length", asInt)];
  if (offset < PUFFIN_MAGIC.length || length < 0 || offset + length > footerOffset)
    throw new DecodeError(`it has no room for the blob of ${length} bytes that it lists at offset ${offset}`);
  return {
    type: required(json, "type", asString),
    fields: required(json, "fields", asArray).map((id) => asInt(id, "a field id")),
    snapshotId: required(json, "snapshot-id", asLong),
    sequenceNumber: required(json, "sequence-number", asLong),
    offset,
    length,
    codec: optional(json, "compression-codec", asString),
    properties: propertiesOf(json),
  };
}

/** `size` is the file's real length. */
export async function readPuffinFooter(
  storage: Storage,
  location: string,
  size: number,
): Promise<PuffinFooter> {
  const trailer = await storage.readRange(location, Math.max(0, size - TRAILER_BYTES), TRAILER_BYTES);
  if (trailer.toString("latin1", 8) !== PUFFIN_MAGIC)
    throw corrupt(location, "it does not end as a Puffin file does");

  const length = trailer.readInt32LE(0);
  const footerOffset = size - TRAILER_BYTES - length - PUFFIN_MAGIC.length;
  const isMagicAt = async (offset: number): Promise<boolean> =>
    (await storage.readRange(location, offset, PUFFIN_MAGIC.length)).toString("latin1") === PUFFIN_MAGIC;
  if (length < 0 || footerOffset < PUFFIN_MAGIC.length || !(await isMagicAt(footerOffset)))
    throw corrupt(location, "its footer's length is wrong");

  const flags = trailer.readUInt32LE(4);
  if (flags !== 0) {
    throw unsupported(
      flags === COMPRESSED_FLAG
        ? `${location} has a footer compressed with LZ4, which Lakescope cannot read.`
        : `${location} sets flags (0x${flags.toString(16)}) that version 1 of Puffin reserves.`,
      "Read it with the engine that wrote it.",
    );
  }

  ensureWithin("footerBytes", length, location);
  const payload = await storage.readRange(location, footerOffset + PUFFIN_MAGIC.length, length);
  return decoding(location, () => {
    const json = asObject(parseJson(payload.toString("utf8")), "its footer");
    return {
      blobs: required(json, "blobs", asObjects).map((blob) => blobOf(blob, footerOffset)),
      properties: propertiesOf(json),
    };
  });
}

/** Blobs are stored as they are given, uncompressed. */
export function writePuffin(
  contents: readonly (Omit<PuffinBlob, "offset" | "length" | "codec"> & { readonly bytes: Buffer })[],
): { bytes: Buffer; offsets: number[] } {
  const magic = Buffer.from(PUFFIN_MAGIC, "latin1");
  let end = magic.length;
  const blobs = contents.map(
    ({ type, fields, snapshotId, sequenceNumber, properties, bytes: { length } }) => ({
      type,
      fields,
      "snapshot-id": snapshotId,
      "sequence-number": sequenceNumber,
      offset: (end += length) - length,
      length,
      properties: Object.fromEntries(properties),
    }),
  );
  const payload = Buffer.from(printJson({ blobs, properties: { "created-by": "Lakescope" } }));
  const sizeAndFlags = Buffer.alloc(8);
  sizeAndFlags.writeInt32LE(payload.length);
  return {
    bytes: Buffer.concat([magic, ...contents.map(({ bytes }) => bytes), magic, payload, sizeAndFlags, magic]),
    offsets: blobs.map(({ offset }) => offset),
  };
}
