// An Avro file read in parts, so that its first rows cost the same however long it is.
import { LRUCache } from "lru-cache";
import { DecodeError, corrupt, decoding } from "../../base/errors";
import { openAvro } from "../../codec/avro/container";
import {
  type AvroHeader,
  ByteReader,
  MAX_LONG_BYTES,
  SYNC_BYTES,
  parseAvroHeader,
} from "../../codec/avro/framing";
import type { FileSource } from "../../storage/storage";
import { cutShort } from "./data-file";
import type { Line, LineSource } from "./listing";

const PART_BYTES = 64 * 1024;
const MAX_HEADER_BYTES = 64 * 1024 * 1024;
const PARTS_KEPT = 2;

/** A run of consecutive blocks. */
interface Part {
  readonly start: number;
  readonly end: number;
  readonly firstRow: number;
  readonly endRow: number;
}

/** Also checks that the file ends with the sync marker, which detects any truncation that is not between blocks. */
export async function readAvroHeader({ storage, location, size }: FileSource): Promise<AvroHeader> {
  for (let length = PART_BYTES; length <= MAX_HEADER_BYTES; length *= 4) {
    const bytes = await storage.readRange(location, 0, length);
    const header = decoding(location, () => parseAvroHeader(bytes));
    if (header !== undefined) {
      const tail = await storage.readRange(location, Math.max(0, size - SYNC_BYTES), SYNC_BYTES);
      if (tail.equals(header.bytes.subarray(-SYNC_BYTES))) return header;
      throw cutShort(location, "its last block is not whole");
    }
    if (bytes.length < length) throw cutShort(location, "its header is not whole");
  }
  throw corrupt(location, "its header has no end");
}

export function avroRecords(source: FileSource, header: AvroHeader): Pick<LineSource, "count" | "slice"> {
  const { storage, location, size } = source;
  const sync = header.bytes.subarray(-SYNC_BYTES);
  /** The parts found so far, from the start of the file. */
  const parts: Part[] = [];
  const decoded = new LRUCache<Part, readonly Line[]>({ max: PARTS_KEPT });

  async function recordsOf(part: Part): Promise<readonly Line[]> {
    let records = decoded.get(part);
    if (records === undefined) {
      const blocks = await storage.readRange(location, part.start, part.end - part.start);
      records = [...openAvro(Buffer.concat([header.bytes, blocks]), location).records()];
      if (records.length !== part.endRow - part.firstRow)
        throw cutShort(location, "it changed as it was read");
      decoded.set(part, records);
    }
    return records;
  }

  /** Reads only the counts and sizes of the blocks, each of which must come right after a marker. */
  async function partAt(start: number, firstRow: number): Promise<Part> {
    const origin = start - SYNC_BYTES;
    const reader = new ByteReader(await storage.readRange(location, origin, PART_BYTES), 0);
    const lastStart = Math.min(PART_BYTES - SYNC_BYTES - 2 * MAX_LONG_BYTES, size - start);
    let endRow = firstRow;
    decoding(location, () => {
      while (reader.offset < lastStart) {
        if (!reader.take(SYNC_BYTES).equals(sync)) throw new DecodeError("a block's end marker is wrong");
        endRow += reader.length();
        const length = reader.length();
        reader.offset += length;
      }
      if (start + reader.offset > size) throw new DecodeError("a block runs past the end of the file");
    });
    const part = { start, end: start + reader.offset, firstRow, endRow };
    // A part with no rows would never be decoded, so decode it now to check that its count of 0 is right.
    if (endRow === firstRow) await recordsOf(part);
    return part;
  }

  /** Finds parts until they hold this many rows or the file ends, and returns how many they hold. */
  async function scanTo(rows: number, signal: AbortSignal): Promise<number> {
    for (;;) {
      signal.throwIfAborted();
      const { length } = parts;
      const { end = header.bytes.length, endRow = 0 } = parts.at(-1) ?? {};
      if (end === size || endRow >= rows) return endRow;
      const part = await partAt(end, endRow);
      // Another request may have found it meanwhile.
      parts[length] ??= part;
    }
  }

  return {
    count: (signal) => scanTo(Infinity, signal),
    async slice(offset, limit, signal) {
      const end = offset + limit;
      await scanTo(end, signal);
      const slices: (readonly Line[])[] = [];
      for (const part of parts.filter(({ firstRow, endRow }) => endRow > offset && firstRow < end)) {
        signal.throwIfAborted();
        slices.push((await recordsOf(part)).slice(Math.max(0, offset - part.firstRow), end - part.firstRow));
      }
      return slices.flat();
    },
  };
}
