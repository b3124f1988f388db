// The general reader of checkpoints: a whole Parquet file as JSON records, through parquet-wasm and not the engine.
import { createRequire } from "node:module";
import * as arrow from "apache-arrow";
import * as bundled from "parquet-wasm/node";
import { DecodeError, decoding, runDecoder, mandatory } from "../../base/errors";
import { MICROS_PER_SECOND, dateText, timestampText } from "../../base/time";
import { asBuffer, decimalText, signedFromBytes } from "../../model/value";
import { type Json, JsonDecimal, type JsonObject, jsonNumber } from "../../base/json";
import { FIRST_AGREED_INSTANT, FIRST_GREGORIAN_DAY, calendarOf } from "./calendar";
import { decodableFooter } from "./footer";
import { storedPages } from "./pages";
import type { Struct } from "./thrift";

type Reader = (row: number) => Json | undefined;

const TICKS_PER_SECOND = new Map([
  [arrow.TimeUnit.MILLISECOND, 1000n],
  [arrow.TimeUnit.MICROSECOND, 1_000_000n],
]);

function itemsOf(data: arrow.Data, row: number): number[] {
  const [start = 0, end = 0] = (data.valueOffsets as Int32Array).subarray(row, row + 2);
  return Array.from({ length: end - start }, (_, index) => start + index);
}

function leafReader(data: arrow.Data, isLegacy: boolean): Reader {
  const { type } = data;
  if (arrow.DataType.isTimestamp(type)) {
    // INT96 arrives as nanoseconds, which wrap around outside three centuries of 1970, and so are left out.
    const unit = TICKS_PER_SECOND.get(type.unit);
    return (row) => {
      const ticks = (data.values as BigInt64Array)[row] ?? 0n;
      if (unit === undefined || (isLegacy && (ticks * MICROS_PER_SECOND) / unit < FIRST_AGREED_INSTANT))
        return undefined;
      return `${timestampText(ticks, unit)}Z`;
    };
  }
  if (arrow.DataType.isDate(type)) {
    return (row) => {
      const day = (data.values as Int32Array)[row] ?? 0;
      return isLegacy && day < FIRST_GREGORIAN_DAY ? undefined : dateText(day);
    };
  }
  if (arrow.DataType.isDecimal(type)) {
    const { buffer, byteOffset } = data.values as Uint32Array;
    const width = type.bitWidth / 8;
    const unscaled = (row: number): bigint =>
      signedFromBytes(new Uint8Array(buffer, byteOffset + row * width, width).toReversed());
    return (row) => new JsonDecimal(decimalText(unscaled(row), type.scale));
  }
  if (arrow.DataType.isUtf8(type) || arrow.DataType.isLargeUtf8(type)) {
    // Arrow's own decoder drops a U+FEFF that starts a string.
    const [text, offsets] = [
      asBuffer(data.values as Uint8Array),
      data.valueOffsets as Int32Array | BigInt64Array,
    ];
    return (row) => text.toString("utf8", Number(offsets[row]), Number(offsets[row + 1]));
  }
  const vector = new arrow.Vector([data]);
  return (row) => {
    const value: unknown = vector.get(row);
    if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
    if (typeof value === "number") return jsonNumber(value);
    return typeof value === "object" ? undefined : (value as Json);
  };
}

function presentReader(data: arrow.Data, isLegacy: boolean): Reader {
  const [child] = data.children;
  if (child === undefined) return leafReader(data, isLegacy);
  if (arrow.DataType.isMap(data.type)) {
    const [key, value] = child.children.map((part) => reader(part, isLegacy));
    return (row) =>
      Object.fromEntries(itemsOf(data, row).map((item) => [key?.(item) as string, value?.(item) ?? null]));
  }
  if (arrow.DataType.isList(data.type)) {
    const element = reader(child, isLegacy);
    return (row) => itemsOf(data, row).map((item) => element(item) ?? null);
  }
  const members = data.children.map(
    (member, index) => [data.type.children[index]?.name ?? "", reader(member, isLegacy)] as const,
  );
  return (row) =>
    Object.fromEntries(
      members.map(([name, read]) => [name, read(row)] as const).filter(([, value]) => value !== undefined),
    );
}

function reader(data: arrow.Data, isLegacy: boolean): Reader {
  const read = presentReader(data, isLegacy);
  return (row) => (data.getValid(row) ? read(row) : undefined);
}

let library: Pick<typeof bundled, "readParquet"> = bundled;

/** Loads the library's script again, which starts a new instance. The script is beside a bundle, or in its package. */
function restartLibrary(): void {
  const load = createRequire(__filename);
  for (const name of ["./parquet_wasm.js", "parquet-wasm/node"]) {
    try {
      Reflect.deleteProperty(load.cache, load.resolve(name));
      library = load(name) as typeof bundled;
      return;
    } catch {
      // Try the other location.
    }
  }
}

function arrowStreamOf(bytes: Uint8Array, footer: Struct): Uint8Array {
  const file = asBuffer(bytes);
  // The library reads a page without looking at its checksum.
  for (const group of footer.structs(4))
    for (const chunk of group.structs(1)) storedPages(file, mandatory(chunk.struct(3), "a column chunk"));
  try {
    return runDecoder(() => library.readParquet(bytes).intoIPCStream());
  } catch (error) {
    if (!(error instanceof Error) || error.name !== "RuntimeError") throw error;
    // A WebAssembly trap leaks the call's stack and heap, and after enough traps valid files fail too.
    restartLibrary();
    throw new DecodeError("its Parquet data cannot be decoded", { cause: error });
  }
}

/**
 * Null members are left out. Dates and timestamps become ISO 8601, and binary values are not read. Nor are times that
 * Spark's legacy calendar has shifted: in a checkpoint they are only statistics, or copies of partition values.
 */
export function readParquetRecords(bytes: Uint8Array, location: string): JsonObject[] {
  return decoding(location, () => {
    const footer = decodableFooter(asBuffer(bytes));
    const isLegacy = calendarOf(footer)?.dates === true;
    return arrow.tableFromIPC(arrowStreamOf(bytes, footer)).batches.flatMap(({ data, numRows }) => {
      const read = presentReader(data, isLegacy);
      return Array.from({ length: numRows }, (_, row) => read(row) as JsonObject);
    });
  });
}
