// Parquet files with footers that today's writers would not give them. The numbers are from parquet.thrift.
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { printSchema } from "../../format/delta/log/schema";
import { parseType } from "../../format/sql/types";
import { parquetFile } from "./data-files";
import { writeCommit } from "./delta";

// A value is `{ type, value }`, in Thrift's compact protocol. A struct's value has its fields by id.
const [TRUE, FALSE, BYTE, I32, I64, DOUBLE, BINARY, LIST, STRUCT] = [1, 2, 3, 5, 6, 7, 8, 9, 12];
export const bool = (value) => ({ type: value ? TRUE : FALSE });
export const byte = (value) => ({ type: BYTE, value: Buffer.from([value]) });
export const i32 = (value) => ({ type: I32, value: BigInt(value) });
export const i64 = (value) => ({ type: I64, value: BigInt(value) });
export const bytes = (value, encoding?) => ({ type: BINARY, value: Buffer.from(value, encoding) });
export const struct = (value = {}) => ({ type: STRUCT, value });

function decode(buffer) {
  let at = 0;
  const take = (length) => buffer.subarray(at, (at += length));
  const unsigned = () =>
    buffer[at] < 128 ? BigInt(buffer[at++]) : BigInt(buffer[at++] - 128) + 128n * unsigned();
  const signed = () => ((value) => (value >> 1n) ^ -(value & 1n))(unsigned());
  function read(type) {
    if (type === TRUE || type === FALSE) return { type };
    if (type === BYTE || type === DOUBLE) return { type, value: take(type === BYTE ? 1 : 8) };
    if (type === BINARY) return { type, value: take(Number(unsigned())) };
    if (type === LIST) {
      const head = buffer[at++];
      const length = head >> 4 === 15 ? Number(unsigned()) : head >> 4;
      return { type, of: head & 15, value: Array.from({ length }, () => read(head & 15)) };
    }
    if (type !== STRUCT) return { type, value: signed() };
    const value = {};
    for (let id = 0, head; (head = buffer[at++]) !== 0;)
      value[(id = head >> 4 ? id + (head >> 4) : Number(signed()))] = read(head & 15);
    return { type, value };
  }
  return read(STRUCT);
}

const varint = (value) =>
  value < 128n ? [Number(value)] : [Number(value % 128n) + 128, ...varint(value / 128n)];
const zigzag = (value) => varint((value << 1n) ^ (value >> 63n));

function encode({ type, of, value }) {
  if (type === TRUE || type === FALSE) return [];
  if (type === BYTE || type === DOUBLE) return [...value];
  if (type === BINARY) return [...varint(BigInt(value.length)), ...value];
  if (type === LIST) return [240 + of, ...varint(BigInt(value.length)), ...value.flatMap(encode)];
  if (type !== STRUCT) return zigzag(value);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return [...fields.flatMap(([id, field]) => [field.type, ...zigzag(BigInt(id)), ...encode(field)]), 0];
}

/** `edit` is given ways to change the footer. Elements go by name, and must be the only one of that name. */
function editFooter(location, edit) {
  const file = readFileSync(location);
  const start = file.length - 8 - file.readUInt32LE(file.length - 8);
  const footer = decode(file.subarray(start));
  const [elements, chunks] = [
    footer.value[2].value,
    footer.value[4].value.flatMap((group) => group.value[1].value),
  ];
  const pathOf = (chunk) => chunk.value[3].value[3].value;
  const indexOf = (name) => elements.findIndex(({ value }) => String(value[4].value) === name);
  const change = (name, fields) => Object.assign(elements[indexOf(name)].value, fields);
  const chunksOf = (name) =>
    chunks
      .filter((chunk) => String(pathOf(chunk).at(-1).value) === name)
      .map((chunk) => chunk.value[3].value);
  edit({
    footer: footer.value,
    change,
    chunksOf,
    annotate: (name, converted?, logical?) =>
      change(name, {
        6: converted === undefined ? undefined : i32(converted),
        10: logical && struct(logical),
      }),
    rename(name, to) {
      change(name, { 4: bytes(to) });
      for (const part of chunks.flatMap(pathOf))
        if (String(part.value) === name) part.value = Buffer.from(to);
    },
    statistics(name, fields) {
      for (const chunk of chunksOf(name)) chunk[12] = struct(fields);
    },
    keys(pairs) {
      const value = Object.entries(pairs).map(([key, text]) => struct({ 1: bytes(key), 2: bytes(text) }));
      footer.value[5] = { type: LIST, of: STRUCT, value };
    },
  });
  const tail = Buffer.from(encode(footer));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(tail.length);
  writeFileSync(location, Buffer.concat([file.subarray(0, start), tail, length, Buffer.from("PAR1")]));
  return location;
}

export async function editedParquet(location, query, edit = undefined, options = "") {
  mkdirSync(path.dirname(location), { recursive: true });
  await parquetFile(query, options, location);
  return edit === undefined ? location : editFooter(location, edit);
}

/** Makes a Delta table of files in its folder. They get no statistics, so that only their footers can mislead. */
export function deltaOver(
  table,
  names,
  columns,
  { metadata = {}, protocol = { minReaderVersion: 1, minWriterVersion: 2 } } = {},
) {
  const fields = Object.entries(columns).map(([name, type]) => ({
    name,
    type: parseType(type),
    required: false,
    native: { metadata: metadata[name] },
  }));
  const definition = {
    id: "00000000-0000-4000-8000-000000000000",
    format: { provider: "parquet", options: {} },
    partitionColumns: [],
    configuration: {},
  };
  const add = (name) => ({
    path: name,
    partitionValues: {},
    size: statSync(path.join(table.location, name)).size,
    modificationTime: 1,
    dataChange: true,
  });
  mkdirSync(path.join(table.location, "_delta_log"));
  writeCommit(
    table,
    0,
    { protocol },
    { metaData: { ...definition, schemaString: printSchema(fields) } },
    ...names.map((name) => ({ add: add(name) })),
  );
  return table;
}
