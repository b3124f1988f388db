// Seeded damage to each kind of file in a log. Nothing may crash, hang, or spoil a decoder for the next file.
import { readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { RoaringBitmap32 } from "roaring-wasm";
import { expect, test } from "vitest";
import { loadVectorDecoder, checkedBitmaps } from "../../../../format/codec/puffin/deletion-vector";
import { readParquetRecords } from "../../../../format/codec/parquet/records";
import { loadSource } from "../../../../format/delta/log/source";
import { deltaLinter } from "../../../../format/delta/rules/linter";
import { localStorage } from "../../../../format/storage/local/local";
import { commitVector, healthyTable, removal, storedVector, vectorBody, vectorPath } from "./support/tables";

/** Flips a bit, cuts the end off, splices in a piece from elsewhere, or writes a huge count. */
function mutants(original, count, seed) {
  const place = fc.noBias(fc.nat(original.length - 1));
  const overwritten = (at, bytes) =>
    Buffer.concat(
      [original.subarray(0, at), Buffer.from(bytes), original.subarray(at + bytes.length)],
      original.length,
    );
  const mutant = fc.oneof(
    fc.tuple(place, fc.nat(7)).map(([at, bit]) => overwritten(at, [original[at] ^ (1 << bit)])),
    place.map((at) => original.subarray(0, at)),
    fc
      .tuple(place, place, fc.nat(40), fc.nat(40))
      .map(([at, from, taken, lost]) =>
        Buffer.concat([
          original.subarray(0, at),
          original.subarray(from, from + taken),
          original.subarray(at + lost),
        ]),
      ),
    fc
      .tuple(place, fc.constantFrom([0xff, 0xff], [0xff, 0xff, 0xff, 0x7f], [0xfe, 0xff, 0xff, 0xff, 0x07]))
      .map(([at, bytes]) => overwritten(at, bytes)),
  );
  return fc.sample(mutant, { numRuns: count, seed });
}

function failureOf(attempt) {
  try {
    attempt();
  } catch (error) {
    return error;
  }
}

async function expectOrderly(table) {
  const findings = await table.lint("files");
  for (const { message } of findings)
    expect(message).not.toMatch(/Unexpected failure|^The rule |undefined|\[object/);
  return findings;
}

test("the text of a commit", async () => {
  const table = await healthyTable("mapped");
  const original = Buffer.concat([0, 1].map((version) => readFileSync(table.logPath(version))));
  for (const text of mutants(original, 1000, 1).map(String)) {
    const spans = deltaLinter
      .lintText(text, "commit.json")
      .flatMap(({ span, fix }) => [span, ...(fix?.changes.map((change) => change.span) ?? [])]);
    expect(spans.filter(({ start, end }) => !(0 <= start && start <= end && end <= text.length))).toEqual([]);
  }
});

test.each([
  ["mapped", 0, "json"],
  ["mapped", 1, "json"],
  ["checkpointed", 4, "checkpoint.parquet"],
])("a %s table's %i.%s: whatever the reader refuses has a finding", async (kind, version, suffix) => {
  const table = await healthyTable(kind);
  if (kind === "checkpointed") table.drop(0, 1, 2, 3);
  const file = table.logPath(version, suffix);
  const original = readFileSync(file);
  let refusals = 0;
  for (const bytes of mutants(original, 100, 2)) {
    writeFileSync(file, bytes);
    const findings = await expectOrderly(table);
    const refusal = await loadSource(localStorage, table.location).then(
      () => undefined,
      (error) => error,
    );
    if (refusal === undefined) continue;
    refusals++;
    expect(refusal.name).toBe("TableError");
    expect(findings, refusal.message).not.toEqual([]);
  }
  expect(refusals).toBeGreaterThan(20);
  writeFileSync(file, original);
  expect(await table.lint()).toEqual([]);
});

test("a checkpoint that traps the Parquet decoder, read again and again, leaves it usable", async () => {
  // Nothing in this checkpoint is random, so the seed decides every byte.
  const table = await healthyTable();
  const adds = [1, 2].map((version) => ({
    add: { ...table.added(version), path: `${version}`, size: 1, modificationTime: 1 },
  }));
  table.commit(
    3,
    table.metaData({ id: "a", createdTime: 1 }),
    removal(table.added(1)),
    removal(table.added(2)),
    ...adds,
  );
  await table.checkpoint();
  const original = readFileSync(table.logPath(3, "checkpoint.parquet"));
  const records = readParquetRecords(original, "good");
  const memory = process.memoryUsage().rss;
  const errors = mutants(original, 1000, 3).map((bytes) => failureOf(() => readParquetRecords(bytes, "bad")));
  expect(new Set(errors.map((error) => error?.code))).toEqual(new Set(["corrupt", undefined]));
  expect(process.memoryUsage().rss - memory).toBeLessThan(500e6);

  // One instance runs out of stack after about 480 of these traps.
  const withByte = (at) => Buffer.from(original).fill(0x7f, at, at + 1);
  const traps = (at) => failureOf(() => readParquetRecords(withByte(at), "bad"))?.cause.cause !== undefined;
  const trap = [...original.keys()].find(traps);
  expect(trap).toBeDefined();
  const bytes = withByte(trap);
  for (let round = 0; round < 550; round++)
    expect(() => readParquetRecords(bytes, "bad")).toThrow("bad is damaged");
  expect(readParquetRecords(original, "good")).toEqual(records);
});

const spaced = (count, step, first = 0) => Array.from({ length: count }, (_, index) => first + index * step);

test.each([
  ["arrays", [spaced(20, 9000), [7]]],
  ["runs", [[...spaced(50, 1), ...spaced(50, 1, 65_400), ...spaced(9, 1, 70_000)]]],
  ["a bitset", [spaced(5000, 3)]],
])(
  "a vector of %s, past its checksum, decodes to ascending positions or fails plainly",
  async (_kind, bitmaps) => {
    const decode = await loadVectorDecoder();
    const body = vectorBody(...bitmaps);
    const positions = bitmaps.flatMap((values, high) =>
      values.map((low) => (BigInt(high) << 32n) | BigInt(low)),
    );
    for (const bytes of mutants(body, 1000, 4)) {
      let decoded = [];
      const error = failureOf(() => (decoded = decode(bytes, positions.length)));
      if (error !== undefined) expect(error.message).toMatch(/^a deletion vector/);
      expect(decoded.every((position, index) => position > (decoded[index - 1] ?? -1n))).toBe(true);
    }
    expect([...decode(body, positions.length)]).toEqual(positions);
  },
);

test("a huge cardinality allocates nothing, whether or not the bitmap bears it out", async () => {
  const decode = await loadVectorDecoder();
  for (const cardinality of [2 ** 31, 2 ** 53, -1])
    expect(() => decode(vectorBody([1]), cardinality)).toThrow("holds 1 positions");
  const everything = vectorBody(RoaringBitmap32.fromRange(0, 2 ** 32));
  expect(checkedBitmaps(everything, 2 ** 32)).toHaveLength(1);
  expect(() => decode(everything, 2 ** 32)).toThrow("limit of 100,000,000 rows");
});

test("a vector's file: any change after its version byte is one finding", async () => {
  const table = await healthyTable();
  commitVector(table, storedVector(table, vectorBody([0, 2]), 2));
  const original = readFileSync(vectorPath(table));
  for (const bytes of mutants(original, 50, 5)) {
    writeFileSync(vectorPath(table), bytes);
    const isSame = bytes.subarray(1, original.length).equals(original.subarray(1));
    expect((await expectOrderly(table)).map(({ rule }) => rule)).toEqual(isSame ? [] : ["delta-dv-corrupt"]);
  }
});
