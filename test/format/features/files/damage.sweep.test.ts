// Seeded damage to the bytes of each format: every outcome is an answer, or a refusal that names the file.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { TableError } from "../../../../format/base/errors";
import {
  eventsAvro,
  fileAt,
  parquetFile,
  puffinBytes,
  saved,
  vectorBlob,
  vectorBody,
} from "../../../support/data-files";
import { dataFiles } from "../../../support/deletes";
import { newTable, temporaryFolder } from "../../../support/tables";

const SEED = 20_260_301;
const SLOWEST_MS = 10_000;
const MAX_MEMORY_KB = 1024 * 1024;

const folder = temporaryFolder();
const VECTOR = vectorBody({ 0: [[0, 9000], [70_000], [70_002]], 3: [[1], [5]] });

function mutations(bytes) {
  const offset = fc.noBias(fc.nat(bytes.length - 1));
  const flip = fc.array(fc.tuple(offset, fc.noBias(fc.integer({ min: 1, max: 255 }))), {
    minLength: 1,
    maxLength: 3,
  });
  return fc.oneof(
    {
      weight: 4,
      arbitrary: flip.map((flips) =>
        flips.reduce((copy, [at, mask]) => copy.fill(copy[at] ^ mask, at, at + 1), Buffer.from(bytes)),
      ),
    },
    offset.map((end) => bytes.subarray(0, end)),
    fc
      .tuple(offset, offset)
      .map(([end, resume]) => Buffer.concat([bytes.subarray(0, end), bytes.subarray(resume)])),
    // As a length or a count, these bytes are huge.
    offset.map((at) => Buffer.from(bytes).fill(0xfe, at, Math.min(at + 4, bytes.length))),
  );
}

/** Reads every section but one, and returns how many lines the first has. Undefined if refused. */
async function readAll(bytes, skipped = undefined) {
  const location = saved(bytes, "damaged", folder);
  const file = fileAt(location);
  try {
    const counts = [];
    for (const { name } of (await file.describe()).sections.filter(({ name }) => name !== skipped)) {
      counts.push((await file.page(name)).rows.length);
      expect(await file.count(name)).toBe(counts.at(-1));
    }
    return counts[0];
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
    expect(error.message).toContain(location);
    return undefined;
  }
}

/** Also fails if the damage was too mild ever to be noticed. */
async function survives(arbitrary, numRuns, skipped = undefined) {
  let refused = 0;
  const property = fc.asyncProperty(arbitrary, async (bytes) => {
    const start = Date.now();
    if ((await readAll(bytes, skipped)) === undefined) refused++;
    expect(Date.now() - start).toBeLessThan(SLOWEST_MS);
  });
  await fc.assert(property, { seed: SEED, numRuns, endOnFailure: true });
  expect(refused).toBeGreaterThan(numRuns / 4);
}

const nestedParquet = async () =>
  readFileSync(
    await parquetFile(
      "SELECT range AS id, 's' || range % 4 AS s, [range / 2] AS list, {d: 1.5, day: DATE '2026-03-01'} AS nest FROM range(60)",
      "COMPRESSION uncompressed",
    ),
  );

afterAll(() => expect(process.resourceUsage().maxRSS).toBeLessThan(MAX_MEMORY_KB));

describe("flipped, cut and spliced bytes", () => {
  test("Parquet footers", async () => survives(mutations(await nestedParquet()), 1000, "rows"));
  test("Parquet rows", async () => survives(mutations(await nestedParquet()), 150));
  test("Avro data", () => survives(mutations(eventsAvro(300)), 500));

  test("a manifest", async () => {
    const table = await newTable("CREATE TABLE t (n INT) PARTITIONED BY (n); INSERT INTO t VALUES (1), (2)");
    const manifest = readFileSync(new URL(await table.value("SELECT path FROM t.manifests")));
    expect(await readAll(manifest)).toBe((await dataFiles(table)).length);
    await survives(mutations(manifest), 300);
  });

  test("Puffin", () => survives(mutations(puffinBytes([vectorBlob(VECTOR), vectorBlob(VECTOR)])), 600));

  test("a deletion vector under a checksum that is right", () =>
    survives(
      mutations(VECTOR).map((body) => puffinBytes([vectorBlob(body)])),
      600,
    ));
});

test("a footer of lists that each claim millions of items allocates none of them", async () => {
  const footer = Buffer.from(`19${"f9ffffff0f".repeat(20)}`, "hex");
  const bytes = Buffer.concat([
    Buffer.from("PAR1"),
    footer,
    Buffer.of(footer.length, 0, 0, 0),
    Buffer.from("PAR1"),
  ]);
  await expect(fileAt(saved(bytes)).describe()).rejects.toThrow(
    "a list in its footer is longer than the footer",
  );
});

describe("a file that is cut short is refused", () => {
  async function accepted(bytes, step) {
    const lengths = [];
    for (let length = bytes.length - 1; length >= 0; length -= step)
      if ((await readAll(bytes.subarray(0, length))) !== undefined) lengths.push(length);
    return lengths;
  }

  test("Parquet", async () => expect(await accepted(await nestedParquet(), 7)).toEqual([]));
  test("Puffin", async () => expect(await accepted(puffinBytes([vectorBlob(VECTOR)]), 1)).toEqual([]));

  test("Avro, unless the cut falls between two blocks, where the format cannot tell", async () => {
    const bytes = eventsAvro(257);
    const sync = bytes.subarray(-16);
    const blockEnds = [bytes.lastIndexOf(sync, -17) + 16, bytes.indexOf(sync) + 16];
    expect(await accepted(bytes, 1)).toEqual(blockEnds);
  });

  test("Avro whose only block claims to hold no rows", async () => {
    const bytes = eventsAvro(5);
    bytes[bytes.indexOf(bytes.subarray(-16)) + 16] = 0;
    await expect(fileAt(saved(bytes)).count("rows")).rejects.toThrow("count is wrong");
  });

  test("Parquet that has lost its middle", async () => {
    const bytes = await nestedParquet();
    const spliced = Buffer.concat([bytes.subarray(0, 100), bytes.subarray(600)]);
    await expect(fileAt(saved(spliced)).describe()).rejects.toThrow("lists data past the end");
  });
});
