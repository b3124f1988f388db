// Real Delta tables to break, and the means to break them.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { crc32 } from "node:zlib";
import { RoaringBitmap32 } from "roaring-wasm";
import { writeCheckpoint } from "../../../../../format/delta/commit/checkpoint";
import { loadSource } from "../../../../../format/delta/log/source";
import { deltaLinter } from "../../../../../format/delta/rules/linter";
import { localStorage } from "../../../../../format/storage/local/local";
import { commitOf, logPath, writeCommit } from "../../../../support/delta";
import { newTable, tableAt, temporaryFolder, work } from "../../../../support/tables";

const SCRIPTS = {
  // Version 1 adds three rows in the partition p=1, and version 2 one row in p=2.
  plain: `CREATE TABLE t (id INT, s STRING, p INT) USING delta PARTITIONED BY (p);
    INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 1), (3, 'c', 1); INSERT INTO t VALUES (4, 'd', 2)`,
  // Versions 1 to 5 each add a file. Versions 2 and 4 have checkpoints.
  checkpointed: `CREATE TABLE t (id INT) USING delta TBLPROPERTIES ('delta.checkpointInterval' = '2');
    ${[1, 2, 3, 4, 5].map((id) => `INSERT INTO t VALUES (${id})`).join(";")}`,
  v2: `CREATE TABLE t (id INT) USING delta
    TBLPROPERTIES ('delta.checkpointInterval' = '4', 'delta.checkpointPolicy' = 'v2');
    ${[1, 2, 3, 4, 5].map((id) => `INSERT INTO t VALUES (${id})`).join(";")}`,
  mapped: `CREATE TABLE t (id INT, n STRUCT<a: INT, b: INT>, p INT) USING delta PARTITIONED BY (p)
    TBLPROPERTIES ('delta.columnMapping.mode' = 'name'); INSERT INTO t VALUES (1, {'a': 5, 'b': 6}, 1)`,
  typed: `CREATE TABLE t (d DOUBLE, ts TIMESTAMP, s STRING) USING delta;
    INSERT INTO t VALUES ('NaN', '2026-03-01 00:00:00.0009', 'abcdef'), (1.5, NULL, NULL)`,
};

const originals = new Map();

/** A copy of a healthy table. */
export async function healthyTable(kind = "plain") {
  if (!originals.has(kind)) originals.set(kind, await newTable(SCRIPTS[kind]));
  const table = tableAt(path.join(temporaryFolder(), "t"));
  cpSync(originals.get(kind).location, table.location, { recursive: true });
  const inLog = (name) => path.join(table.location, "_delta_log", name);
  return {
    ...table,
    inLog,
    lint: (depth = "rows", storage = localStorage) =>
      deltaLinter.checkTable(storage, table.location, depth, work),
    commit: (version, ...actions) => writeCommit(table, version, ...actions),
    added: (version) => commitOf(table, version).add[0],
    dataPath: (version) => path.join(table.location, commitOf(table, version).add[0].path),
    metaData: (members) => ({ metaData: { ...commitOf(table, 0).metaData[0], ...members } }),
    logPath: (version, suffix = "json") => logPath(table, version, suffix),
    drop: (...versions) => versions.forEach((version) => rmSync(logPath(table, version))),
    checkpoint: async () => {
      const source = await loadSource(localStorage, table.location);
      await writeCheckpoint(source, source.snapshot);
    },
  };
}

export function editFile(file, edit) {
  writeFileSync(file, edit(readFileSync(file)));
}

export const replaceIn = (file, from, to) => editFile(file, (bytes) => bytes.toString().replace(from, to));

export const features = (forReaders, ...forWriters) => ({
  protocol: {
    minReaderVersion: 3,
    minWriterVersion: 7,
    readerFeatures: forReaders,
    writerFeatures: [...forReaders, ...forWriters],
  },
});

export const removal = (add, members = {}) => ({
  remove: { path: add.path, deletionVector: add.deletionVector, dataChange: true, ...members },
});

export const withStats = (add, members) => ({
  add: { ...add, stats: JSON.stringify({ ...JSON.parse(add.stats), ...members }) },
});

/** From the magic number on. Each bitmap holds the positions whose upper half is its index. */
export function vectorBody(...bitmaps) {
  const parts = bitmaps.flatMap((values, key) => {
    const bitmap = values instanceof RoaringBitmap32 ? values : new RoaringBitmap32(values);
    bitmap.runOptimize();
    return [new Uint8Array(Uint32Array.of(key).buffer), bitmap.serialize("portable")];
  });
  const count = new Uint8Array(BigUint64Array.of(BigInt(bitmaps.length)).buffer);
  return Buffer.concat([Buffer.from("d1d33964", "hex"), count, ...parts]);
}

const Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";

function z85(bytes) {
  const padded = Buffer.concat([bytes], Math.ceil(bytes.length / 4) * 4);
  return Array.from({ length: padded.length / 4 }, (_, index) => padded.readUInt32BE(index * 4))
    .flatMap((word) => [4, 3, 2, 1, 0].map((power) => Z85[Math.floor(word / 85 ** power) % 85]))
    .join("");
}

export function inlineVector(body, cardinality) {
  return { storageType: "i", pathOrInlineDv: z85(body), sizeInBytes: body.length, cardinality };
}

export const vectorPath = (table) =>
  path.join(table.location, "ab", "deletion_vector_11111111-1111-1111-1111-111111111111.bin");

/** Writes the table's one vector file, with a right length and checksum, and returns its descriptor. */
export function storedVector(table, body, cardinality) {
  const word = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  mkdirSync(path.dirname(vectorPath(table)), { recursive: true });
  writeFileSync(vectorPath(table), Buffer.concat([Buffer.of(1), word(body.length), body, word(crc32(body))]));
  const pathOrInlineDv = `ab${z85(Buffer.alloc(16, 0x11))}`;
  return { storageType: "u", pathOrInlineDv, offset: 1, sizeInBytes: body.length, cardinality };
}

/** Version 3 of the plain table, whose third line gives the first file a deletion vector. */
export function commitVector(table, deletionVector, stats = {}) {
  const add = table.added(1);
  table.commit(3, features(["deletionVectors"]), removal(add), withStats({ ...add, deletionVector }, stats));
}

/** `error 3.json 0.add.path`: a version loses its zeros, and a span shows the text that it marks. */
export function shorthand({ severity, at }) {
  const place =
    "path" in at ? at.path.join(".") : `«${readFileSync(at.file, "utf8").slice(at.span.start, at.span.end)}»`;
  return `${severity} ${path.basename(at.file).replace(/^0+(?=\d)/, "")} ${place}`;
}
