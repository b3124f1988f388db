// Breaks real Iceberg tables, one field or byte at a time. Each test gets its own copy of a table that is built once.
import { cpSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { crc32 } from "node:zlib";
import avro from "avsc";
import { openAvro, writeAvro } from "../../format/codec/avro/container";
import { compileAvroSchema } from "../../format/codec/avro/schema";
import { parseJson, printJson } from "../../format/base/json";
import { icebergLinter } from "../../format/iceberg/rules/linter";
import { localStorage } from "../../format/storage/local/local";
import { dataFiles, deletePositions } from "./deletes";
import { newTable, tableAt, temporaryFolder, work } from "./tables";

const HEADER = avro.Type.forSchema({ type: "map", values: "bytes" });
const LONG = avro.Type.forSchema("long");

function toNamed(type, value) {
  if (value === null) return null;
  if (type.kind === "list") return value.map((item) => toNamed(type.element.type, item));
  if (type.kind === "map") return new Map(value);
  if (type.kind !== "struct") return value;
  return Object.fromEntries(
    type.fields.map((field, index) => [field.name, toNamed(field.type, value[index])]),
  );
}

function fromNamed(type, value = null) {
  if (value === null) return null;
  if (value instanceof Map) return [...value];
  if (type.kind === "list") return value.map((item) => fromNamed(type.element.type, item));
  return type.kind === "struct"
    ? type.fields.map((field) => fromNamed(field.type, value[field.name]))
    : value;
}

/** The schema, the header's other keys, and the records as objects. */
function readAvro(file) {
  const bytes = readFileSync(file);
  const opened = openAvro(bytes, file);
  return {
    schema: JSON.parse(HEADER.decode(bytes, 4).value["avro.schema"].toString()),
    header: Object.fromEntries(opened.metadata),
    records: [...opened.records()].map((row) => toNamed({ kind: "struct", fields: opened.fields }, row)),
  };
}

export function editAvro(file, edit) {
  const content = readAvro(file);
  edit(content);
  const { type } = compileAvroSchema(content.schema);
  writeFileSync(
    file,
    writeAvro(
      content.schema,
      content.header,
      content.records.map((record) => fromNamed(type, record)),
    ),
  );
}

/** A record's schema, or a field's, by the names that lead to it. */
export const fieldAt = (schema, ...names) =>
  names.reduce(
    (parent, name) => (parent.fields ?? parent.type.fields).find((field) => field.name === name),
    schema,
  );

export function dropField(record, name) {
  record.fields = record.fields.filter((field) => field.name !== name);
}

export const editBytes = (file, edit) => writeFileSync(file, edit(readFileSync(file)));

/** Where an Avro file's header and each of its blocks end. */
export function blockEnds(bytes) {
  const sync = bytes.subarray(-16);
  const ends = [];
  for (let at = bytes.indexOf(sync); at >= 0; at = bytes.indexOf(sync, at + 16)) ends.push(at + 16);
  return ends;
}

/** The same file with a block for each record, in a codec other than deflate, which hides most damage behind its own. */
export function reblocked(file, codec = "null", compress = (block) => block) {
  const { schema, header, records } = readAvro(file);
  const compiled = compileAvroSchema(schema);
  const keys = Object.entries({ ...header, "avro.schema": JSON.stringify(schema), "avro.codec": codec });
  const sync = Buffer.from("0123456789abcdef");
  const blocks = records.flatMap((record) => {
    const block = compress(compiled.codec.toBuffer(compiled.toRaw(fromNamed(compiled.type, record))));
    return [LONG.toBuffer(1), LONG.toBuffer(block.length), block, sync];
  });
  const head = HEADER.toBuffer(Object.fromEntries(keys.map(([key, text]) => [key, Buffer.from(text)])));
  return Buffer.concat([Buffer.from("Obj\x01"), head, sync, ...blocks]);
}

/** Snapshots go by their index, and -1 is the newest. A list's first manifest is its newest. */
export function damageable(location) {
  const folder = path.join(location, "metadata");
  const metadataFile = path.join(
    folder,
    readdirSync(folder)
      .filter((name) => name.endsWith(".metadata.json"))
      .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
      .at(-1),
  );
  const metadata = () => parseJson(readFileSync(metadataFile, "utf8"));
  const recorded = metadata().location;
  const local = (file) => file.replace(recorded, location);

  const table = {
    location,
    recorded,
    metadataFile,
    metadata,
    local,
    hint: path.join(folder, "version-hint.text"),
    list: (snapshot = -1) => local(metadata().snapshots.at(snapshot)["manifest-list"]),
    manifest: (index = 0, snapshot = -1) =>
      local(readAvro(table.list(snapshot)).records.at(index).manifest_path),
    file: (index = 0, snapshot = -1) =>
      local(readAvro(table.manifest(index, snapshot)).records[0].data_file.file_path),
    lint: (depth = "rows", storage = localStorage, given = work) =>
      icebergLinter.checkTable(storage, location, depth, given),
    rows: (query = "SELECT * FROM t") => tableAt(location).rows(query),

    editMetadata(edit) {
      const document = metadata();
      edit(document);
      writeFileSync(metadataFile, printJson(document));
    },
    editSummary: (changes) =>
      table.editMetadata(({ snapshots }) => Object.assign(snapshots.at(-1).summary, changes)),
    editList: (edit) => editAvro(table.list(), edit),
    /** Edits the list's entry for its newest manifest. */
    editListed: (edit) => table.editList(({ records }) => edit(records[0])),
    /** Keeps the length in every list right, so that the edit is the only fault. */
    editManifest(edit, index = 0) {
      const file = table.manifest(index);
      editAvro(file, edit);
      for (const { "manifest-list": list } of metadata().snapshots) {
        editAvro(local(list), ({ records }) => {
          for (const listed of records.filter(({ manifest_path }) => local(manifest_path) === file))
            listed.manifest_length = BigInt(statSync(file).size);
        });
      }
    },
    editEntry: (edit, index = 0) =>
      table.editManifest(({ records }) => edit(records[0].data_file, records[0]), index),
    /** Changes the newest manifest's first file, and keeps its recorded size right. */
    editFile(edit) {
      editBytes(table.file(), edit);
      const size = BigInt(statSync(table.file()).size);
      table.editEntry((file) => Object.assign(file, { file_size_in_bytes: size, split_offsets: null }));
    },
  };
  return table;
}

/** Returns a function that gives a fresh copy of the table. The original stays sound, so a check that strays there finds nothing. */
export function template(script, finish = async (table) => table) {
  let built;
  return async () => {
    built ??= newTable(script).then(async (table) => (await finish(table), table.location));
    const copy = path.join(temporaryFolder(), "t");
    cpSync(await built, copy, { recursive: true });
    return damageable(copy);
  };
}

const columns = "id INT NOT NULL, region STRING, amount DOUBLE, note STRING";
const inserts = `INSERT INTO t VALUES (1, 'eu', 1.5, 'a'), (2, 'eu', 2.5, 'b');
  INSERT INTO t VALUES (3, 'us', 3.5, 'c'), (4, 'us', 4.5, NULL), (5, 'us', 5.5, 'e')`;
export const ORDERS = `CREATE TABLE t (${columns}) PARTITIONED BY (region); ${inserts}`;

/** Two snapshots, each adding one manifest with one file. */
export const orders = template(ORDERS);
export const ordersV1 = template(
  `CREATE TABLE t (${columns}) PARTITIONED BY (region) TBLPROPERTIES ('format-version' = '1'); ${inserts}`,
);

/** A third snapshot deletes these positions of the file in `us`. */
export const withPositions = (positions, overrides = {}) =>
  template(ORDERS, async (table) => {
    const us = (await dataFiles(table)).find(({ partition }) => partition[0] === "us");
    await deletePositions(
      table,
      positions.map((position) => [us, position]),
      overrides,
    );
  });
export const positions = withPositions([0, 2]);

/** A framed deletion vector of ascending positions below 65,536. */
function vectorBytes(deleted) {
  const body = Buffer.alloc(32 + deleted.length * 2);
  body.writeUInt32LE(1681511377, 0);
  body.writeBigUInt64LE(1n, 4);
  // One Roaring bitmap with one array container: cookie, container count, key, cardinality less one, offset.
  body.writeUInt32LE(12346, 16);
  body.writeUInt32LE(1, 20);
  body.writeUInt16LE(deleted.length - 1, 26);
  body.writeUInt32LE(16, 28);
  deleted.forEach((position, index) => body.writeUInt16LE(position, 32 + index * 2));
  return frameVector(body);
}

export function frameVector(body) {
  const framed = Buffer.concat([Buffer.alloc(4), body, Buffer.alloc(4)]);
  framed.writeUInt32BE(body.length, 0);
  framed.writeUInt32BE(crc32(body), framed.length - 4);
  return framed;
}

export function upgradeToV3(table) {
  table.editMetadata((document) => Object.assign(document, { "format-version": 3, "next-row-id": 0 }));
}

/** A v3 table whose third snapshot adds one Puffin file. Each vector is `[region, positions]`. */
export async function vectors(...given) {
  const table = await positions();
  const wanted = given.length > 0 ? given : [["us", [0, 2]]];
  const targets = { us: table.file(1), eu: table.file(2) };
  const blobs = wanted.map(([, deleted]) => vectorBytes(deleted));
  const offsets = blobs.map((_, index) => 4 + Buffer.concat(blobs.slice(0, index)).length);
  const footer = Buffer.from(JSON.stringify({ blobs: [] }));
  const tail = Buffer.alloc(8);
  tail.writeUInt32LE(footer.length);
  const magic = Buffer.from("PFA1");
  const puffin = Buffer.concat([magic, ...blobs, magic, footer, tail, magic]);
  writeFileSync(`${table.location}/data/vectors.puffin`, puffin);

  upgradeToV3(table);
  table.editManifest((manifest) => {
    fieldAt(manifest.schema, "data_file").type.fields.push(
      { name: "content_offset", type: ["null", "long"], "field-id": 144 },
      { name: "content_size_in_bytes", type: ["null", "long"], "field-id": 145 },
    );
    const [entry] = manifest.records;
    manifest.records = wanted.map(([region, deleted], index) => ({
      ...entry,
      data_file: {
        content: 1,
        file_path: `${table.recorded}/data/vectors.puffin`,
        file_format: "PUFFIN",
        partition: { region },
        record_count: BigInt(deleted.length),
        file_size_in_bytes: BigInt(puffin.length),
        referenced_data_file: targets[region].replace(table.location, table.recorded),
        content_offset: BigInt(offsets[index]),
        content_size_in_bytes: BigInt(blobs[index].length),
      },
    }));
  });
  table.editListed((listed) =>
    Object.assign(listed, {
      added_files_count: wanted.length,
      added_rows_count: BigInt(wanted.flatMap(([, deleted]) => deleted).length),
      partitions: null,
    }),
  );
  return table;
}
