// Damaged binary files give findings and errors: never a crash, a hang, or a quietly shorter answer.
import { readFileSync, writeFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import fc from "fast-check";
import { compress } from "snappyjs";
import { describe, expect, test } from "vitest";
import { openAvro } from "../../../../format/codec/avro/container";
import { compileAvroSchema } from "../../../../format/codec/avro/schema";
import { readThrift } from "../../../../format/codec/parquet/thrift";
import { TableError } from "../../../../format/base/errors";
import { folderOperations } from "../../../../format/iceberg/folder/table-operations";
import { readManifest, readManifestList } from "../../../../format/iceberg/manifests/read";
import { localStorage } from "../../../../format/storage/local/local";
import {
  blockEnds,
  frameVector,
  orders,
  ordersV1,
  positions,
  reblocked,
  template,
  vectors,
} from "../../../support/iceberg-damage";
import { signal } from "../../../support/tables";

/** For each kind of file. Raise it for a longer search. */
const RUNS = Number(process.env.LAKESCOPE_MUTATIONS ?? 10);
const several = template("CREATE TABLE t (id INT) PARTITIONED BY (id); INSERT INTO t VALUES (1), (2), (3)");

function snappy(block) {
  const checksum = Buffer.alloc(4);
  checksum.writeUInt32BE(crc32(block));
  return Buffer.concat([compress(block), checksum]);
}

/** A frame with a four-byte size, and one block that is stored as it is. */
function zstd(block, claimed = block.length) {
  const head = Buffer.from("28b52ffda000000000000000", "hex");
  head.writeUInt32LE(claimed, 5);
  head.writeUIntLE((block.length << 3) | 1, 9, 3);
  return Buffer.concat([head, block]);
}

function inBlocks(table, file, ...codec) {
  const bytes = reblocked(file, ...codec);
  writeFileSync(file, bytes);
  if (file !== table.list()) table.editListed((listed) => (listed.manifest_length = BigInt(bytes.length)));
  return file;
}

describe("cut at any length", () => {
  const list = (table) => inBlocks(table, table.list());
  const manifest = (table) => inBlocks(table, table.manifest());
  const uncounted = (table) => {
    table.editList(({ records }) => records.forEach((listed) => (listed.added_files_count = null)));
    return list(table);
  };
  const withoutTotals = (table) => {
    table.editMetadata(
      ({ snapshots }) => (snapshots[1].summary = { operation: "append", "added-data-files": "1" }),
    );
    return list(table);
  };
  const withoutParent = (table) => {
    table.editMetadata((document) => (document.snapshots.shift(), document["snapshot-log"].shift()));
    return list(table);
  };
  // Java lists delete manifests last, and losing them brings rows back.
  const deletesLast = (table) => {
    table.editSummary({ "total-data-files": "2", "total-delete-files": "1", "added-delete-files": "1" });
    table.editList(({ records }) => records.reverse());
    return list(table);
  };

  test.each([
    ["a manifest", several, manifest],
    ["a manifest of deletes", positions, manifest],
    ["a list", orders, list],
    ["a list that ends with deletes", positions, deletesLast],
    ["a list whose parent has expired", orders, withoutParent],
    ["an append's list with no totals", orders, withoutTotals],
    ["a v1 list with no counts", ordersV1, uncounted],
  ])("%s is an error", async (_, make, prepare) => {
    const table = await make();
    const file = prepare(table);
    const whole = readFileSync(file);
    expect(await table.lint("files")).toEqual([]);

    let length = whole.length;
    const cutting = {
      ...localStorage,
      read: async (location) => (location === file ? whole.subarray(0, length) : localStorage.read(location)),
    };
    const source = await folderOperations(cutting, table.location).load();
    const readList = () => readManifestList(source, source.metadata.currentSnapshot, signal);
    const [listed] = await readList();
    const read = file === table.list() ? readList : () => readManifest(source, listed);
    const codes = new Set();
    for (length = 0; length < whole.length; length++)
      codes.add(
        await read().then(
          () => length,
          ({ code }) => code,
        ),
      );
    expect([...codes]).toEqual(["corrupt"]);

    const boundaries = blockEnds(whole).slice(0, -1);
    for (const cut of [0, 100, ...boundaries, boundaries[0] + 1, whole.length - 1]) {
      writeFileSync(file, whole.subarray(0, cut));
      expect(await table.lint("files"), `at ${cut}`).toMatchObject([
        { rule: "manifest-unreadable", severity: "error" },
      ]);
      await expect(table.rows(), `at ${cut}`).rejects.toMatchObject({ code: "corrupt" });
    }
  });

  test("totals that are merely wrong do not stop a read", async () => {
    const table = await orders();
    table.editSummary({ "total-data-files": "7", "total-records": "70" });
    expect(await table.rows()).toHaveLength(5);
  });
});

describe("a claimed size is not trusted", () => {
  const array = (items) =>
    compileAvroSchema(
      { type: "record", fields: [{ name: "a", "field-id": 1, type: { type: "array", items } }] },
      { deferred: new Set([1]) },
    ).codec;

  test("in an Avro array", () => {
    // A count of -1 whose byte size of -2 leads back to the count.
    expect(() => array("long").decode(Buffer.of(1, 3, 0, 0))).not.toThrow();
    expect(() => array("null").decode(Buffer.from("feffffffffffff0f00", "hex"))).toThrow(/past the end/);
  });

  test("in a compressed block", async () => {
    const file = (await orders()).list();
    const read = (...codec) => [...openAvro(reblocked(file, ...codec), file).records()];
    expect(read("zstandard", (block) => zstd(block))).toEqual(read());
    expect(() => read("zstandard", (block) => zstd(block, 2e9))).toThrow(/impossible size/);
    expect(() => read("snappy", () => Buffer.from("8080808002000000000000", "hex"))).toThrow(
      /impossible size/,
    );
  });

  test("in a Parquet footer", () => {
    expect(() => readThrift(Buffer.from("19fcffffff0f00", "hex"))).toThrow(/longer than the footer/);
    expect(() => readThrift(Buffer.alloc(100, 0x1c))).toThrow(/limit of 32 levels/);
  });
});

describe("seeded mutation", () => {
  const place = fc.integer({ min: 0, max: 2 ** 20 }).map((value) => Math.imul(value + 1, 2654435761) >>> 0);
  const mutation = fc.record({
    kind: fc.constantFrom("flip", "flip", "flip", "huge", "truncate", "splice"),
    at: place,
    from: place,
    length: fc.integer({ min: 1, max: 8 }),
  });

  /** Changes only bytes from `start` on. */
  function mutate(bytes, start, { kind, at, from, length }) {
    const [offset, source] = [at, from].map((value) => start + (value % (bytes.length - start)));
    const copy = Buffer.from(bytes);
    if (kind === "truncate") return copy.subarray(0, offset);
    if (kind === "flip") copy[offset] ^= 1 << (length - 1);
    else if (kind === "huge") copy.fill(0xff, offset, Math.min(copy.length, offset + length));
    else bytes.copy(copy, offset, source, source + length);
    return copy;
  }

  const anywhere = (bytes, change) => mutate(bytes, 0, change);
  const inRecords = (bytes, change) => mutate(bytes, blockEnds(bytes)[0], change);
  const inFooter = (bytes, change) =>
    mutate(bytes, bytes.length - 8 - bytes.readUInt32LE(bytes.length - 8), change);
  // With a checksum that is right, the damage reaches the bitmap's decoder.
  const inBitmap = (bytes, change) =>
    Buffer.concat([
      bytes.subarray(0, 4),
      frameVector(mutate(bytes.subarray(8, 44), 0, change)),
      bytes.subarray(48),
    ]);

  test.each([
    ["a list", positions, (t) => t.list(), anywhere],
    ["a list's records", positions, (t) => inBlocks(t, t.list()), inRecords],
    ["a manifest", orders, (t) => t.manifest(), anywhere],
    ["a manifest's records", orders, (t) => inBlocks(t, t.manifest()), inRecords],
    ["snappy blocks", orders, (t) => inBlocks(t, t.manifest(), "snappy", snappy), inRecords],
    ["zstd blocks", orders, (t) => inBlocks(t, t.manifest(), "zstandard", (block) => zstd(block)), inRecords],
    ["a vector's entry", vectors, (t) => inBlocks(t, t.manifest()), inRecords],
    ["a Puffin file", vectors, (t) => t.file(), anywhere],
    ["a vector's bitmap", vectors, (t) => t.file(), inBitmap],
    ["a data file's footer", orders, (t) => t.file(), inFooter],
    ["a delete file's footer", positions, (t) => t.file(), inFooter],
  ])("of %s", { timeout: 120_000 + RUNS * 1000 }, async (_, make, prepare, damage) => {
    const table = await make();
    const file = prepare(table);
    const whole = readFileSync(file);
    expect(await table.lint("files")).toEqual([]);
    let reported = 0;

    await fc.assert(
      fc.asyncProperty(mutation, async (change) => {
        writeFileSync(file, damage(whole, change));
        const findings = await table.lint("rows");
        reported += findings.length;
        expect(findings.filter(({ message }) => /Unexpected failure/.test(message))).toEqual([]);
        const failure = await table.rows("SELECT * FROM t WHERE id > 0 AND region > 'a'").then(
          () => undefined,
          (error) => error,
        );
        if (failure === undefined) return;
        expect(failure).toBeInstanceOf(TableError);
        expect(failure.code, failure.message).not.toBe("internal");
        expect(findings, `lint is silent, but a read says: ${failure.message}`).not.toEqual([]);
      }),
      { seed: 4, numRuns: RUNS, endOnFailure: true },
    );
    expect(reported).toBeGreaterThan(0);
    expect(process.resourceUsage().maxRSS / 1024, "MB at the peak").toBeLessThan(1024);
  });
});
