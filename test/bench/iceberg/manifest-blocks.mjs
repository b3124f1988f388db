// Manifest entries as Avro blocks of the size that Iceberg Java writes. The product's encoder would take minutes
// over a million of them.
import { deflateRawSync } from "node:zlib";
import { COLUMNS } from "./history.mjs";

const BLOCK_BYTES = 64_000;
const [NULL, PRESENT, ADDED, DATA] = [0, 1, 1, 0];

/** Every number in a data file is this close to 0, and its bounds are up to `SPREAD` further out. */
export const LARGEST_VALUE = 1000;
const SPREAD = 1_000_000;

class Block {
  bytes = Buffer.alloc(2 * BLOCK_BYTES);
  length = 0;

  /** Avro's int and long, and so also a count or a union's branch. None here is negative. */
  longs(...values) {
    for (const value of values) {
      let rest = value * 2;
      for (; rest >= 128; rest = Math.floor(rest / 128)) this.bytes[this.length++] = (rest % 128) | 128;
      this.bytes[this.length++] = rest;
    }
  }

  text(value) {
    this.longs(Buffer.byteLength(value));
    this.length += this.bytes.write(value, this.length);
  }

  bound(type, value) {
    if (type === "string") return this.text(`${value < 0 ? "a" : "z"}-${Math.abs(value)}`);
    const isShort = type === "int" || type === "date";
    this.longs(isShort ? 4 : 8);
    if (isShort) this.length = this.bytes.writeInt32LE(value, this.length);
    else if (type === "double")
      this.length = this.bytes.writeDoubleLE(value / 100 + Math.sign(value) * LARGEST_VALUE, this.length);
    else this.length = this.bytes.writeBigInt64LE(BigInt(value), this.length);
  }

  statistics(columns, writeValue) {
    this.longs(PRESENT, columns.length);
    for (const column of columns) {
      this.longs(column.id);
      writeValue(column);
    }
    this.longs(0);
  }

  written() {
    return this.bytes.subarray(0, this.length);
  }
}

const FLOATING = COLUMNS.filter(({ type }) => type === "double");

/** Follows the v2 schema of format/iceberg/manifests/write.ts, and inherits the snapshot and its sequence number. */
function writeEntry(block, { path, day, rows, bytes }, random) {
  const bounds = (sign) =>
    block.statistics(COLUMNS, ({ type }) =>
      block.bound(type, type === "date" ? day : sign * (LARGEST_VALUE + Math.floor(random() * SPREAD))),
    );
  block.longs(ADDED, NULL, NULL, NULL, DATA);
  block.text(path);
  block.text("PARQUET");
  block.longs(PRESENT, day, rows, bytes);
  block.statistics(COLUMNS, () => block.longs(Math.floor((random() * bytes) / COLUMNS.length)));
  block.statistics(COLUMNS, () => block.longs(rows));
  block.statistics(COLUMNS, () => block.longs(0));
  block.statistics(FLOATING, () => block.longs(0));
  bounds(-1);
  bounds(1);
  const splitOffsets = [PRESENT, 1, 4, 0];
  block.longs(NULL, ...splitOffsets, NULL, PRESENT, 0, NULL);
}

/** `header` is a deflated manifest with no entries, which ends with the marker that follows each block. */
export function manifestOf(header, files, random) {
  const parts = [header];
  const [block, sizes] = [new Block(), new Block()];
  let count = 0;
  for (const file of files) {
    writeEntry(block, file, random);
    count++;
    if (block.length < BLOCK_BYTES && file !== files.at(-1)) continue;
    const packed = deflateRawSync(block.written(), { level: 4 });
    sizes.longs(count, packed.length);
    parts.push(Buffer.from(sizes.written()), packed, header.subarray(-16));
    block.length = sizes.length = count = 0;
  }
  return Buffer.concat(parts);
}
