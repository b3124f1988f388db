// The header of an Avro container, and the counts and lengths that frame its blocks.
import { DecodeError } from "../../base/errors";

export const AVRO_MAGIC = Buffer.from("Obj\x01", "latin1");
export const SYNC_BYTES = 16;
export const MAX_LONG_BYTES = 10;

export interface AvroHeader {
  readonly entries: ReadonlyMap<string, Buffer>;
  /** The whole header. It ends with the sync marker, which also follows every block. */
  readonly bytes: Buffer;
}

class EndOfBytes extends DecodeError {
  constructor() {
    super("it ends too early");
  }
}

export class ByteReader {
  constructor(
    readonly bytes: Buffer,
    public offset: number,
  ) {}

  /** Only for counts and lengths, which a `number` holds. */
  long(): number {
    let zigzag = 0;
    for (let index = 0; index < MAX_LONG_BYTES; index++) {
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

/** Undefined when the header is longer than `bytes`. The caller checks the magic. */
export function parseAvroHeader(bytes: Buffer): AvroHeader | undefined {
  const reader = new ByteReader(bytes, AVRO_MAGIC.length);
  const entries = new Map<string, Buffer>();
  try {
    for (let count = reader.long(); count !== 0; count = reader.long()) {
      // A negative count is followed by the size of its entries.
      if (count < 0) reader.long();
      for (let left = Math.abs(count); left > 0; left--)
        entries.set(reader.take(reader.length()).toString("utf8"), reader.take(reader.length()));
    }
    reader.take(SYNC_BYTES);
  } catch (error) {
    if (error instanceof EndOfBytes) return undefined;
    throw error;
  }
  return { entries, bytes: bytes.subarray(0, reader.offset) };
}
