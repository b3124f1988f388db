// An Avro file read in parts, so that its first rows cost the same however long it is.
import { LRUCache } from "lru-cache";
import { DecodeError, corrupt, decoding } from "../../base/errors";
import { openAvro } from "../../codec/avro/container";
import type { FileSource } from "../../storage/storage";
import { cutShort } from "./data-file";
import type { Line, LineSource } from "./listing";

const MAGIC_BYTES = 4;
const SYNC_BYTES = 16;
const LONGEST_LONG = 10;
const PART_BYTES = 64 * 1024;
const MOST_HEADER_BYTES = 64 * 1024 * 1024;
const PARTS_KEPT = 2;

export interface AvroHeader {
  readonly entries: ReadonlyMap<string, Buffer>;
  /** The whole header, which ends with the marker that also follows every block. */
  readonly bytes: Buffer;
}

/** Some whole blocks in a row. */
interface Part {
  readonly start: number;
  readonly end: number;
  readonly firstRow: number;
  readonly endRow: number;
}

class EndOfBytes extends DecodeError {
  constructor() {
    super("it ends too early");
  }
}

class Cursor {
  constructor(
    readonly bytes: Buffer,
    public offset: number,
  ) {}

  /** Only for counts and lengths, which a `number` holds. */
  long(): number {
    let zigzag = 0;
    for (let index = 0; index < LONGEST_LONG; index++) {
      const byte = this.bytes[this.offset++];
      if (byte === undefined) throw new EndOfBytes();
      zigzag += (byte & 0x7f) * 128 ** index;
      if (byte < 0x80) return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
    }
    throw new DecodeError("an integer is longer than 64 bits");
  }

  length(): number {
    const length = this.long();
    if (length < 0 || !Number.isSafeInteger(length))
      throw new DecodeError("a count or a length is impossible");
    return length;
  }

  take(length: number): Buffer {
    if (this.offset + length > this.bytes.length) throw new EndOfBytes();
    return this.bytes.subarray(this.offset, (this.offset += length));
  }
}

/** Undefined when the header goes on past these bytes. */
function parseHeader(bytes: Buffer): AvroHeader | undefined {
  const cursor = new Cursor(bytes, MAGIC_BYTES);
  const entries = new Map<string, Buffer>();
  try {
    for (let count = cursor.long(); count !== 0; count = cursor.long()) {
      // A negative count is followed by the size of its entries.
      if (count < 0) cursor.long();
      for (let left = Math.abs(count); left > 0; left--)
        entries.set(cursor.take(cursor.length()).toString("utf8"), cursor.take(cursor.length()));
    }
    cursor.take(SYNC_BYTES);
  } catch (error) {
    if (error instanceof EndOfBytes) return undefined;
    throw error;
  }
  return { entries, bytes: bytes.subarray(0, cursor.offset) };
}

/** Also checks the file's last bytes, which shows any cut that does not fall exactly between two blocks. */
export async function readAvroHeader({ storage, location, size }: FileSource): Promise<AvroHeader> {
  for (let length = PART_BYTES; length <= MOST_HEADER_BYTES; length *= 4) {
    const bytes = await storage.readRange(location, 0, length);
    const header = decoding(location, () => parseHeader(bytes));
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
  /** Those found so far, from the start of the file. */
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
    const cursor = new Cursor(await storage.readRange(location, origin, PART_BYTES), 0);
    const lastStart = Math.min(PART_BYTES - SYNC_BYTES - 2 * LONGEST_LONG, size - start);
    let endRow = firstRow;
    decoding(location, () => {
      while (cursor.offset < lastStart) {
        if (!cursor.take(SYNC_BYTES).equals(sync)) throw new DecodeError("a block's end marker is wrong");
        endRow += cursor.length();
        const length = cursor.length();
        cursor.offset += length;
      }
      if (start + cursor.offset > size) throw new DecodeError("a block runs past the end of the file");
    });
    const part = { start, end: start + cursor.offset, firstRow, endRow };
    // No row would ever lead here, to show that a count of 0 is wrong.
    if (endRow === firstRow) await recordsOf(part);
    return part;
  }

  /** Finds parts until they hold this many rows or the file ends, and returns how many they hold. */
  async function reach(rows: number, signal: AbortSignal): Promise<number> {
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
    count: (signal) => reach(Infinity, signal),
    async slice(offset, limit, signal) {
      const end = offset + limit;
      await reach(end, signal);
      const slices: (readonly Line[])[] = [];
      for (const part of parts.filter(({ firstRow, endRow }) => endRow > offset && firstRow < end)) {
        signal.throwIfAborted();
        slices.push((await recordsOf(part)).slice(Math.max(0, offset - part.firstRow), end - part.firstRow));
      }
      return slices.flat();
    },
  };
}
