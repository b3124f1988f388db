import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { writeAvro } from "../../../../format/codec/avro/container";
import { localStorage } from "../../../../format/storage/local/local";
import {
  eventsAvro,
  fileAt,
  parquetFile,
  puffinBytes,
  saved,
  vectorBlob,
  vectorBody,
} from "../../../support/data-files";
import { dataFiles, deletePositions } from "../../../support/deletes";
import { newTable, temporaryFolder } from "../../../support/tables";

const pick = (lines, ...names) => lines.map((line) => names.map((name) => line[name]));

function metered() {
  const meter = { bytes: 0 };
  const counted =
    (read) =>
    async (...args) => {
      const bytes = await read(...args);
      meter.bytes += bytes.length;
      return bytes;
    };
  const storage = {
    ...localStorage,
    read: counted(localStorage.read),
    readRange: counted(localStorage.readRange),
  };
  return { meter, storage };
}

describe("the files of a table", () => {
  const CREATE = `CREATE TABLE t (id BIGINT NOT NULL, price DECIMAL(20, 2), at TIMESTAMP, place STRUCT<lat: FLOAT>, tags MAP<STRING, INT>);
    INSERT INTO t VALUES (9223372036854775807, -1.5, '2026-03-01 10:00:00', {lat: 0.1}, MAP {'a': 1}), (-5, NULL, NULL, NULL, NULL)`;

  test("a data file has its field ids, types and decoded statistics", async () => {
    const [{ path: location }] = await dataFiles(await newTable(CREATE));
    const file = fileAt(location);
    expect(pick(await file.lines("schema"), "name", "field_id", "logical_type")).toEqual(
      expect.arrayContaining([
        ["price", 2, "DECIMAL(20, 2)"],
        ["at", 3, "TIMESTAMP(MICROS, UTC)"],
        ["place.lat", 6, null],
        ["tags", 5, "MAP"],
        ["tags.key_value.key", 7, "STRING"],
      ]),
    );
    expect(pick(await file.lines("rowGroups", { limit: 4 }), "name", "min", "max", "null_count")).toEqual([
      ["id", "-5", "9223372036854775807", "0"],
      ["price", "-1.50", "-1.50", "1"],
      ["at", "2026-03-01T10:00:00.000000Z", "2026-03-01T10:00:00.000000Z", "1"],
      ["place.lat", 0.1, 0.1, "1"],
    ]);
  });

  test("a data file's rows include those that the table has deleted, and say so", async () => {
    const table = await newTable(CREATE);
    const before = await table.rows("FROM t");
    const [stored] = await dataFiles(table);
    await deletePositions(table, [[stored, 0]]);
    expect(await table.rows("FROM t")).toHaveLength(1);
    expect((await fileAt(stored.path).page("rows")).rows).toEqual(before);
    expect((await fileAt(stored.path).describe()).sections[0].note).toContain("No deletes are applied");
  });

  test("a manifest with an empty partition filters by a nested field, and keeps its snapshot id", async () => {
    const table = await newTable(CREATE);
    const file = fileAt(await table.value("SELECT path FROM t.manifests"));
    expect((await file.describe()).description).toContain("Iceberg manifest");
    expect(await file.lines("rows", { filter: "data_file.record_count = 2" })).toMatchObject([
      { snapshot_id: (await table.snapshotIds())[0], data_file: { partition: {} } },
    ]);
    expect(await file.count("rows", "data_file.record_count = 3")).toBe(0);
    expect(pick(await file.lines("schema"), "name", "field_id")).toContainEqual([
      "data_file.lower_bounds.key",
      126,
    ]);
  });
});

describe.each([
  ["Parquet", (count) => parquetFile(`SELECT range AS id FROM range(${count})`, "ROW_GROUP_SIZE 4096")],
  ["Avro", (count) => saved(eventsAvro(count))],
])("the rows of %s", (_, write) => {
  test("page, filter and sort across the whole file", async () => {
    const file = fileAt(await write(30_000));
    const ids = async (query) => (await file.lines("rows", query)).map(({ id }) => Number(id));
    const [all, count] = await Promise.all([ids({}), file.count("rows")]);
    expect(all).toEqual(Array.from({ length: 30_000 }, (_, id) => id));
    expect(count).toBe(30_000);
    expect(await ids({ offset: 29_998, limit: 5 })).toEqual([29_998, 29_999]);
    expect(await ids({ offset: 30_000 })).toEqual([]);

    const filter = "id % 10000 = 1";
    expect(await file.count("rows", filter)).toBe(3);
    expect(await ids({ filter, offset: 1 })).toEqual([10_001, 20_001]);
    expect(await ids({ filter, sort: [{ column: 0, descending: true }], limit: 2 })).toEqual([
      20_001, 10_001,
    ]);
  });

  test("open, and give a first page, from a small part of the file", async () => {
    const location = await write(200_000);
    const { meter, storage } = metered();
    expect(await fileAt(location, storage).lines("rows", { limit: 200 })).toHaveLength(200);
    expect(meter.bytes).toBeLessThan(statSync(location).size / 4);
  });

  test("may be none, and are read anew when the file changes", async () => {
    const location = await write(0);
    const file = fileAt(location);
    const empty = await file.page("rows");
    expect([empty.columns[0].name, empty.rows]).toEqual(["id", []]);
    writeFileSync(location, readFileSync(await write(2)));
    expect(await file.count("rows")).toBe(2);
    expect((await file.page("rows")).revision).not.toBe(empty.revision);
  });

  test("refuse the filters that a table refuses", async () => {
    const target = path.join(temporaryFolder(), "out.csv");
    const file = fileAt(await write(3));
    for (const [filter, cause] of [
      [`EXISTS (WITH w AS (COPY (SELECT 1) TO '${target}') FROM w)`, "can only read"],
      [`true); COPY (SELECT 1) TO '${target}'; SELECT (1`, /./],
      [`EXISTS (FROM '${target}')`, "cannot read from a table"],
      [`EXISTS (FROM read_text('${target}'))`, "read_text is not available"],
      ["id", "not true or false"],
      ["pos = 1", '"pos" not found'],
    ]) {
      await expect(file.page("rows", { filter })).rejects.toThrow(cause);
      await expect(file.count("rows", filter)).rejects.toMatchObject({ code: "invalid" });
    }
    expect(existsSync(target)).toBe(false);
  });
});

describe("Parquet", () => {
  test("keeps values that no table format has, and columns named as the engine's own are", async () => {
    const query = `SELECT 18446744073709551615::UBIGINT AS pos, 4294967295::UINTEGER AS file_row_number, 'x' AS c0`;
    const file = fileAt(saved(readFileSync(await parquetFile(query)), "[a]*.parquet"));
    expect(await file.lines("rows", { filter: "pos > 0 AND c0 = 'x'" })).toEqual([
      { pos: "18446744073709551615", file_row_number: 4294967295, c0: "x" },
    ]);
    expect(pick(await file.lines("rowGroups"), "max").flat()).toEqual([
      "18446744073709551615",
      4294967295,
      "x",
    ]);
  });

  test("its statistics filter and sort as rows do", async () => {
    const file = fileAt(
      await parquetFile("SELECT range::INT AS n, 'x' AS s FROM range(5000)", "ROW_GROUP_SIZE 2048"),
    );
    const query = { filter: "name = 'n' AND max::INT > 2047", sort: [{ column: 0, descending: true }] };
    expect(pick(await file.lines("rowGroups", query), "row_group", "row_count", "min")).toEqual([
      [2, "904", 4096],
      [1, "2048", 2048],
    ]);
  });
});

describe("Avro", () => {
  test("shows the schema and header of a file whose rows it cannot", async () => {
    const bytes = writeAvro(
      { type: "record", name: "r", fields: [{ name: "v", type: ["null", "int"] }] },
      {},
      [[1]],
    );
    const file = fileAt(saved(Buffer.from(bytes.toString("latin1").replace('"null"', '"long"'), "latin1")));
    expect(await file.lines("schema")).toMatchObject([
      { name: "v", avro_type: "long | int", nullable: false },
    ]);
    await expect(file.page("rows")).rejects.toMatchObject({ code: "unsupported" });
  });

  test("reads a header that is longer than one read", async () => {
    const long = "x".repeat(300_000);
    const bytes = writeAvro(
      { type: "record", name: "r", fields: [{ name: "v", type: "double" }] },
      { long },
      [[NaN]],
    );
    const file = fileAt(saved(bytes));
    expect(await file.lines("metadata")).toContainEqual({ kind: "property", key: "long", value: long });
    expect(await file.lines("rows")).toEqual([{ v: "NaN" }]);
  });
});

describe("Puffin", () => {
  const vectorLine = async (bitmaps) =>
    (await fileAt(saved(puffinBytes([vectorBlob(vectorBody(bitmaps))]))).lines("blobs"))[0];

  test("lists each blob with every digit of its ids", async () => {
    const sketch = {
      type: "apache-datasketches-theta-v1",
      bytes: Buffer.alloc(9),
      fields: [3, 1],
      "snapshot-id": 2n ** 63n - 1n,
      "sequence-number": 4,
      "compression-codec": "zstd",
      properties: { ndv: "12" },
    };
    const file = fileAt(saved(puffinBytes([sketch, vectorBlob(vectorBody({ 0: [[0, 4], [7]] }))])));
    expect(await file.lines("blobs")).toMatchObject([
      {
        fields: [3, 1],
        snapshot_id: "9223372036854775807",
        sequence_number: "4",
        offset: "4",
        length: "9",
        codec: "zstd",
        properties: [{ key: "ndv", value: "12" }],
        positions: null,
      },
      { offset: "13", data_file: "/t/data/a.parquet", cardinality: "6", positions: "0-4, 7" },
    ]);
    expect(await file.count("blobs", "properties['ndv'] = '12'")).toBe(1);
    expect(await file.lines("metadata")).toContainEqual({
      kind: "property",
      key: "created-by",
      value: "a test",
    });
  });

  test("gives billions of positions as ranges, joined across bitmaps", async () => {
    expect(await vectorLine({ 0: [[5, 2 ** 32 - 1]], 1: [[0, 1], [3]], 4194304: [[1]] })).toMatchObject({
      cardinality: "4294967295",
      positions: "5-4294967297, 4294967299, 18014398509481985",
    });
    expect(await vectorLine({})).toMatchObject({ cardinality: "0", positions: "" });
  });

  test("refuses a bitmap whose values are out of order, though its checksum is right", async () => {
    const body = vectorBody({ 0: [[1], [5], [9]] });
    body.writeUInt16LE(3, body.length - 2);
    const file = fileAt(saved(puffinBytes([vectorBlob(body)])));
    await expect(file.lines("blobs")).rejects.toThrow("a deletion vector's bitmap is malformed");
  });

  test("says how many positions it leaves out", async () => {
    const { positions } = await vectorLine({ 0: Array.from({ length: 2500 }, (_, index) => [index * 2]) });
    expect(positions).toMatch(/^0, 2, .*, 1998 and 1,500 more$/);
  });
});

test.each([
  ["empty", "", "corrupt", /is empty/],
  ["ORC", "ORC\x11\0\0", "unsupported", /is an ORC file/],
  ["encrypted Parquet", "PARE\0\0\0\0PARE", "unsupported", /is encrypted/],
  ["encrypted by Iceberg", "AGS1\0\0\x10\0", "unsupported", /is encrypted/],
  ["only a magic number", "PAR1", "corrupt", /is cut short/],
  ["not fetched", "version https://git-lfs.github.com/spec/v1\n", "invalid", /Git LFS pointer/],
  ["text", "id,name\n", "invalid", /does not start as a Parquet, Avro or Puffin/],
  ["Puffin with a compressed footer", puffinBytes([], 1), "unsupported", /LZ4/],
  [
    "Puffin with a blob outside it",
    puffinBytes([{ ...vectorBlob(vectorBody({})), length: 1e12 }]),
    "corrupt",
    /no room/,
  ],
])("a file that is %s is refused with its name, the cause and a remedy", async (_, bytes, code, cause) => {
  const location = saved(bytes);
  const error = await fileAt(location)
    .describe()
    .catch((thrown) => thrown);
  expect(error).toMatchObject({
    code,
    message: expect.stringMatching(cause),
    remedy: expect.stringMatching(/\.$/),
  });
  expect(error.message).toContain(location);
});

test("a missing file is told from a folder", async () => {
  const folder = temporaryFolder();
  await expect(fileAt(path.join(folder, "gone.avro")).describe()).rejects.toThrow("gone.avro does not exist");
  await expect(fileAt(folder).describe()).rejects.toThrow("is not a file");
});
