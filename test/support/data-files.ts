// Single Parquet, Avro and Puffin files: writing them, and reading them through the service.
import { writeFileSync } from "node:fs";
import path from "node:path";
import { crc32 } from "node:zlib";
import { RoaringBitmap32 } from "roaring-wasm";
import { writeAvro } from "../../format/codec/avro/container";
import { printJson } from "../../format/base/json";
import { openSession } from "../../format/engine/session/session";
import { localStorage } from "../../format/storage/local/local";
import { TableService } from "../../server/service/service";
import { signal, temporaryFolder } from "./tables";

export function saved(bytes, name = "file", folder = temporaryFolder()) {
  writeFileSync(path.join(folder, name), bytes);
  return path.join(folder, name);
}

export async function parquetFile(query, options = "", location = path.join(temporaryFolder(), "file")) {
  await using session = await openSession(signal);
  await session.run(`COPY (${query}) TO '${location}' (FORMAT parquet${options && `, ${options}`})`);
  return location;
}

const EVENT_SCHEMA = {
  type: "record",
  name: "event",
  fields: [
    { name: "id", type: "long", "field-id": 1 },
    { name: "note", type: ["null", "string"], "field-id": 2, doc: "Free text" },
    { name: "counts", type: { type: "map", values: "int", "key-id": 4, "value-id": 5 }, "field-id": 3 },
  ],
};

/** Ids count from 0. The notes compress badly, so that many rows make a long file. */
export function eventsAvro(count) {
  const note = (id) => (id % 3 === 0 ? null : crc32(String(id)).toString(36));
  const records = Array.from({ length: count }, (_, id) => [BigInt(id), note(id), [["a", id % 7]]]);
  return writeAvro(EVENT_SCHEMA, { origin: "test" }, records);
}

const bigEndian = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
const littleEndian = (value) => bigEndian(value).reverse();

function framedVector(body) {
  return Buffer.concat([bigEndian(body.length), body, bigEndian(crc32(body))]);
}

/** `bitmaps` maps the high 32 bits of positions to the `[first, last]` runs of their low bits. */
export function vectorBody(bitmaps) {
  const parts = Object.entries(bitmaps).flatMap(([key, runs]) => {
    const bitmap = new RoaringBitmap32();
    for (const [first, last = first] of runs) bitmap.addRange(first, last + 1);
    bitmap.runOptimize();
    return [littleEndian(Number(key)), bitmap.serialize("portable")];
  });
  return Buffer.concat([
    Buffer.from("d1d33964", "hex"),
    littleEndian(parts.length / 2),
    littleEndian(0),
    ...parts,
  ]);
}

export function vectorBlob(body, dataFile = "/t/data/a.parquet") {
  const properties = { "referenced-data-file": dataFile };
  return { type: "deletion-vector-v1", bytes: framedVector(body), fields: [2147483645], properties };
}

/** Each blob is its `bytes` and whatever its entry in the footer should say. */
export function puffinBytes(blobs, flags = 0) {
  const magic = Buffer.from("PFA1");
  let end = magic.length;
  const entries = blobs.map(({ bytes, ...entry }) => ({
    "snapshot-id": -1,
    "sequence-number": -1,
    offset: (end += bytes.length) - bytes.length,
    length: bytes.length,
    ...entry,
  }));
  const payload = Buffer.from(printJson({ blobs: entries, properties: { "created-by": "a test" } }));
  const footer = [magic, payload, littleEndian(payload.length), littleEndian(flags), magic];
  return Buffer.concat([magic, ...blobs.map(({ bytes }) => bytes), ...footer]);
}

export function fileAt(location, storage = localStorage) {
  const service = new TableService(storage);
  const page = (section, query = {}) =>
    service.fileRows({ location, section, offset: 0, limit: 1_000_000, ...query }, signal);
  return {
    page,
    describe: () => service.describeFile(location),
    count: async (section, filter = undefined) =>
      (await service.fileCount({ location, section, filter }, signal)).rows,

    /** A section's lines as objects, by the names of its columns. */
    async lines(section, query = {}) {
      const { columns, rows } = await page(section, query);
      return rows.map((row) => Object.fromEntries(columns.map(({ name }, index) => [name, row[index]])));
    },
  };
}
