// write-many-files FOLDER FILES. Each commit appends one day of up to 1,000 files, in one manifest. A day's files
// are hard links to one file, under bounds that are true but loose, and different for each.
import { linkSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import { printJson } from "../../../format/base/json";
import { encodeManifest, encodeManifestList } from "../../../format/iceberg/manifests/write";
import { metadataFrom } from "../../../format/iceberg/metadata/metadata";
import { encodeBound } from "../../../format/iceberg/metadata/values";
import { COLUMNS, metadataOf, seededRandom, snapshotsOf, uuidFrom } from "./history.mjs";
import { LARGEST_VALUE, manifestOf } from "./manifest-blocks.mjs";

const FILES_PER_DAY = 1000;
const FIRST_DAY = Date.UTC(2026, 0, 1) / 86_400_000;

/** A table with more is only ever planned, which opens no data file. */
const MAX_FILES_LINKED = 100_000;

const dateText = (day) => new Date(day * 86_400_000).toISOString().slice(0, 10);

async function writeRows(connection, file, day) {
  const columns = COLUMNS.map(({ id, name, type }) => {
    const value = `(range * ${2 * id + 1}) % ${LARGEST_VALUE}`;
    const sql = {
      date: `DATE '${dateText(day)}'`,
      string: `'m-' || (${value})`,
      timestamptz: `make_timestamptz(${value})`,
    };
    return `${sql[type] ?? `(${value})::${type}`} AS ${name}`;
  });
  const ids = COLUMNS.map(({ id, name }) => `${name}: ${id}`);
  await connection.run(
    `COPY (SELECT ${columns} FROM range(${LARGEST_VALUE})) TO '${file.replaceAll("'", "''")}' (FORMAT parquet, COMPRESSION zstd, FIELD_IDS {${ids}})`,
  );
  return { day, rows: LARGEST_VALUE, bytes: statSync(file).size };
}

function listEntry(path, sizeBytes, snapshot, { day, files, rows }) {
  const sequenceNumber = BigInt(snapshot["sequence-number"]);
  const bound = encodeBound({ kind: "date" }, day);
  return {
    path,
    sizeBytes,
    specId: 0,
    content: "data",
    sequenceNumber,
    minSequenceNumber: sequenceNumber,
    addedSnapshotId: snapshot["snapshot-id"],
    files: { added: files, existing: 0, deleted: 0 },
    rows: { added: rows, existing: 0, deleted: 0 },
    partitions: [{ containsNull: false, containsNaN: false, lower: bound, upper: bound }],
  };
}

async function main(root, fileCount) {
  const database = await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false" });
  const connection = await database.connect();
  const files = Math.min(fileCount, FILES_PER_DAY);
  const appends = [];
  for (let day = FIRST_DAY; appends.length * files < fileCount; day++) {
    const folder = `${root}/data/day=${dateText(day)}`;
    mkdirSync(folder, { recursive: true });
    const each = await writeRows(connection, `${folder}/rows`, day);
    appends.push({ folder, each, day, files, rows: files * each.rows, bytes: files * each.bytes });
  }

  const snapshots = snapshotsOf(root, appends);
  const document = metadataOf(root, snapshots);
  const metadata = metadataFrom(document);
  const header = encodeManifest(metadata, metadata.spec, "data", []);
  const random = seededRandom();
  const manifests = [];
  mkdirSync(`${root}/metadata`);
  for (const [index, append] of appends.entries()) {
    const commit = uuidFrom(random);
    const added = Array.from({ length: files }, (_, task) => ({
      ...append.each,
      path: `${append.folder}/${String(task).padStart(5, "0")}-${index}-${commit}-0-00001.parquet`,
    }));
    if (fileCount <= MAX_FILES_LINKED) for (const { path } of added) linkSync(`${append.folder}/rows`, path);
    rmSync(`${append.folder}/rows`);

    const [snapshot, bytes] = [snapshots[index], manifestOf(header, added, random)];
    manifests.unshift(listEntry(`${root}/metadata/${commit}-m0.avro`, bytes.length, snapshot, append));
    writeFileSync(manifests[0].path, bytes);
    const list = encodeManifestList(2, metadata.snapshots.get(snapshot["snapshot-id"]), manifests);
    writeFileSync(snapshot["manifest-list"], list);
  }
  writeFileSync(`${root}/metadata/v1.metadata.json`, printJson(document));
  writeFileSync(`${root}/metadata/version-hint.text`, "1");
}

void main(process.argv[2], Number(process.argv[3]));
