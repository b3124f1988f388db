import { loadVectorDecoder, checkedBitmaps, unframeVector } from "../../codec/puffin/deletion-vector";
import { DecodeError, corrupt, decoding } from "../../base/errors";
import { joinLocation } from "../../storage/location";
import { scalarText } from "../../model/value";
import { type LogFile, type VectorDescriptor, resolveLogPath } from "../log/actions";
import type { Log } from "../log/replay";

const Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
const ENCODED_UUID_LENGTH = 20;
/** The length before a stored vector and the checksum after it, which `sizeInBytes` leaves out. */
export const FRAME_BYTES = 8;

function decodeZ85(text: string): Buffer {
  const words = (text.match(/.{1,5}/gs) ?? []).map((group) => {
    const digits = Array.from(group, (char) => Z85.indexOf(char));
    const value = digits.reduce((sum, digit) => sum * 85 + digit, 0);
    if (digits.length < 5 || digits.includes(-1) || value >= 2 ** 32)
      throw new DecodeError("its deletion vector is not valid Z85");
    return value.toString(16).padStart(8, "0");
  });
  return Buffer.from(words.join(""), "hex");
}

/** The length must be a multiple of four. */
export function encodeZ85(bytes: Buffer): string {
  const words = Array.from({ length: bytes.length / 4 }, (_, index) => bytes.readUInt32BE(index * 4));
  return words
    .flatMap((word) => [4, 3, 2, 1, 0].map((power) => Z85[Math.floor(word / 85 ** power) % 85]))
    .join("");
}

/** Undefined for a file with no vector, or with one that is inline. */
export function vectorLocation(root: string, { vector, location }: LogFile): string | undefined {
  if (vector === undefined || vector.storageType === "i") return undefined;
  const { storageType, pathOrInlineDv } = vector;
  if (storageType === "p") return resolveLogPath(root, pathOrInlineDv);
  return decoding(location, () => {
    if (storageType !== "u")
      throw new DecodeError(`its deletion vector has the unknown storage type ${storageType}`);
    const uuid = scalarText({ kind: "uuid" }, decodeZ85(pathOrInlineDv.slice(-ENCODED_UUID_LENGTH)));
    const prefix = pathOrInlineDv.slice(0, -ENCODED_UUID_LENGTH);
    return joinLocation(root, ...(prefix === "" ? [] : [prefix]), `deletion_vector_${uuid}.bin`);
  });
}

/** The data file, and then the file of its deletion vector if it has one. */
export function locationsOf(root: string, file: LogFile): string[] {
  return [file.location, vectorLocation(root, file) ?? []].flat();
}

/** Passes `use` the bytes from the magic number on. A decoding error names the file that holds them. */
async function withVectorBody<T>(
  { storage, root }: Pick<Log, "storage" | "root">,
  file: LogFile,
  { pathOrInlineDv, offset = 0, sizeInBytes, cardinality }: VectorDescriptor,
  use: (body: Buffer, cardinality: number) => T,
): Promise<T> {
  if (offset < 0 || sizeInBytes < 0)
    throw corrupt(file.location, "its deletion vector has a negative offset or size");
  const location = vectorLocation(root, file);
  if (location === undefined) {
    return decoding(file.location, () => {
      const padded = decodeZ85(pathOrInlineDv);
      if (padded.length !== Math.ceil(sizeInBytes / 4) * 4)
        throw new DecodeError(`its deletion vector's length is not ${sizeInBytes}`);
      return use(padded.subarray(0, sizeInBytes), cardinality);
    });
  }
  const stored = await storage.readRange(location, offset, sizeInBytes + FRAME_BYTES);
  return decoding(location, () => use(unframeVector(stored), cardinality));
}

/** The positions of a file's deleted rows. */
export async function readVector(log: Log, file: LogFile): Promise<BigInt64Array> {
  if (file.vector === undefined) return new BigInt64Array();
  return withVectorBody(log, file, file.vector, await loadVectorDecoder());
}

/** Throws as `readVector` does for a damaged vector, without listing its positions. */
export async function verifyVector(log: Pick<Log, "storage" | "root">, file: LogFile): Promise<void> {
  if (file.vector !== undefined) await withVectorBody(log, file, file.vector, checkedBitmaps);
}
