import { copyFileSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { LIMITS, limitText } from "../../../format/base/limits";
import { lakescope } from "../../support/bundles";
import {
  MB,
  avroOf,
  deflateBomb,
  expectRefusal,
  fileOf,
  gzipBomb,
  sparse,
  varint,
  zigzag,
} from "../../support/capped";
import { editedSchema, logPath, writeCommit } from "../../support/delta";
import { newTable, temporaryFolder } from "../../support/tables";

const deltaTable = () => newTable("CREATE TABLE t (id INT) USING delta");
const select = ({ location }) => ["sql", location, "SELECT * FROM t"];
const uint32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const hex = (text) => Buffer.from(text, "hex");

function parquetOf(...parts) {
  const footer = Buffer.concat(parts);
  return fileOf("a.parquet", "PAR1", footer, uint32(footer.length), "PAR1");
}

test("the manual states every limit", () => {
  const rows = readFileSync(path.join(import.meta.dirname, "../../../docs/limits.md"), "utf8")
    .toLowerCase()
    .split("\n");
  for (const [name, { of }] of Object.entries(LIMITS)) {
    const stated = rows.filter((row) => row.startsWith(`| ${of.toLowerCase()}`));
    expect(stated.join("\n"), name).toContain(`| ${limitText(name).toLowerCase()} |`);
  }
});

describe("documents", () => {
  test("a Delta commit that is too long is not read", async () => {
    const table = await deltaTable();
    const commit = sparse(logPath(table, 1), 501 * MB);
    await expectRefusal(select(table), "documentBytes", commit);
  });

  test("gzip is unpacked no further than the limit, and is not called damaged", async () => {
    const file = fileOf("v1.gz.metadata.json", gzipBomb(4000));
    await expectRefusal(["lint", file], "documentBytes", file, { peakMb: 800 });
  });

  test("a Delta schema", async () => {
    const table = await deltaTable();
    const deepen = ([column]) => {
      for (let level = 0; level < 200; level++) column.type = { type: "array", elementType: column.type };
    };
    writeCommit(table, 1, editedSchema(table, deepen));
    await expectRefusal(select(table), "schemaDepth", logPath(table, 1));
  });
});

describe("Avro blocks", () => {
  // Each block of a zstd frame stands for 128 KB of one byte.
  const zstdFrame = (blocks) => hex(`28b52ffd0088${"02001020".repeat(blocks - 1)}03001020`);

  test.each([
    ["deflate", "deflate", () => deflateBomb(4000)],
    ["one zstd frame", "zstandard", () => zstdFrame(80_000)],
    ["many zstd frames", "zstandard", () => Buffer.concat(Array(10_000).fill(zstdFrame(8)))],
    ["snappy", "snappy", () => Buffer.concat([varint(150 * MB), Buffer.alloc(5 * MB)])],
  ])("%s", async (_, codec, block) => {
    const file = avroOf("int", codec, 1, block());
    await expectRefusal(["inspect", file], "avroBlockBytes", file, { peakMb: 400 });
  });

  test("a count of records", async () => {
    const file = avroOf("int", "deflate", 20 * MB, deflateBomb(20));
    await expectRefusal(["inspect", file], "avroBlockRecords", file);
  });
});

describe("footers", () => {
  test.each([
    ["a.parquet", "PAR1", Buffer.concat([uint32(300 * MB - 12), Buffer.from("PAR1")])],
    ["a.puffin", "PFA1PFA1", Buffer.concat([uint32(300 * MB - 20), uint32(0), Buffer.from("PFA1")])],
  ])("the length of that of %s", async (name, head, tail) => {
    const file = sparse(path.join(temporaryFolder(), name), 300 * MB, head, tail);
    await expectRefusal(["inspect", file], "footerBytes", file);
  });

  test.each([
    ["footerDepth", () => parquetOf(Buffer.alloc(MB, 0x1c))],
    ["footerValues", () => parquetOf(hex("19fc"), varint(25 * MB), Buffer.alloc(25 * MB + 1))],
    // Each element of the schema has a repetition, a name and one child.
    [
      "schemaDepth",
      () => parquetOf(hex("29fc"), varint(50_000), hex(`${"3500180161150200".repeat(50_000)}00`)),
    ],
  ])("%s", async (limit, make) => {
    const file = make();
    await expectRefusal(["inspect", file], limit, file);
  });
});

describe("checkpoints", () => {
  // A schema of a root alone, and one row group.
  const claiming = (...group) => parquetOf(hex("291c00291c"), ...group, hex("0000"));

  test.each([
    ["checkpointRows", (to) => copyFileSync(claiming(hex("36"), zigzag(1e9)), to)],
    ["unpackedBytes", (to) => copyFileSync(claiming(hex("191c3c66"), zigzag(3000 * MB), hex("0000")), to)],
    ["wholeFileBytes", (to) => sparse(to, 1500 * MB)],
  ])("%s", async (limit, write) => {
    const table = await deltaTable();
    const checkpoint = logPath(table, 0, "checkpoint.parquet");
    write(checkpoint);
    await expectRefusal(select(table), limit, checkpoint);
  });
});

describe("SQL", () => {
  const run = async () => ["sql", (await deltaTable()).location, "-"];

  test("brackets", async () => {
    const input = `SELECT ${"(".repeat(50_000)}1${")".repeat(50_000)}`;
    await expectRefusal(await run(), "sqlDepth", "The statement", { input });
  });

  test.each([
    ["a type", `ALTER TABLE t ADD COLUMN a ${"ARRAY<".repeat(20_000)}INT${">".repeat(20_000)}`],
    ["operators", `SELECT * FROM t WHERE ${"NOT ".repeat(20_000)} id = 1`],
  ])("nesting without brackets: %s", async (_, input) => {
    const { status, stderr } = await lakescope(await run(), { input });
    expect(stderr).toMatch(/nested too deeply for Lakescope|past Lakescope's limit/);
    expect(status).toBe(2);
  });

  test.each([
    ["many rows", "resultRows", "SELECT 1 FROM range(50_000_000)"],
    ["wide rows", "resultBytes", "SELECT repeat('x', 10_000) FROM range(15_000)"],
    ["one long text", "resultBytes", "SELECT [repeat('x', 140_000_000)]"],
    ["one long list", "resultBytes", "SELECT list(true) FROM range(17_000_000)"],
  ])("a result of %s", async (_, limit, input) => {
    await expectRefusal(await run(), limit, "The result", { input, peakMb: 1000 });
  });

  test("a result within the limits keeps names that repeat", async () => {
    const { lines } = await lakescope([...(await run()), "--json"], {
      input: "SELECT 1 AS a, 2 AS a, 3 AS a_1",
    });
    expect(lines()).toEqual([{ columns: ["a", "a", "a_1"], rows: [[1, 2, 3]] }]);
  });

  test("a gzipped file of rows", async () => {
    const input = `SELECT * FROM '${fileOf("a.csv.gz", gzipBomb(4000))}'`;
    await expectRefusal(await run(), "importRowBytes", "a.csv.gz", { input, peakMb: 600 });
  });
});
