// Every Parquet, Avro and Puffin file that other engines wrote opens on its own.
import { readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openAvro } from "../../format/codec/avro/container";
import { readParquetFooter } from "../../format/codec/parquet/footer";
import { localStorage } from "../../format/storage/local/local";
import { fileAt } from "../support/data-files";
import { corpusFolder } from "./support/corpus";

const KINDS = { PAR1: "parquet", "Obj\x01": "avro", PFA1: "puffin" };

const files = readdirSync(corpusFolder(), { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => path.join(entry.parentPath, entry.name))
  .map((location) => ({ location, kind: KINDS[readFileSync(location).toString("latin1", 0, 4)] }))
  .filter(({ kind }) => kind !== undefined)
  .map((file) => ({ ...file, name: path.relative(corpusFolder(), file.location) }));

/** How many lines the first section has, by another reader than the one under test. */
const COUNTS = {
  parquet: async (location) => (await readParquetFooter(localStorage, location)).rowCount,
  avro: (location) => [...openAvro(readFileSync(location), location).records()].length,
  puffin: (location) => readFileSync(location, "latin1").match(/"offset":/g).length,
};

test("the corpus has files of each kind", () => {
  expect(new Set(files.map(({ kind }) => kind))).toEqual(new Set(Object.values(KINDS)));
});

test.each(files.map((file) => [file.name, file]))("%s", async (_, { location, kind }) => {
  const file = fileAt(location);
  const summary = await file.describe();
  expect(summary.kind).toBe(kind);
  const [first] = summary.sections;
  const count = await COUNTS[kind](location);
  expect(await file.count(first.name)).toBe(count);
  for (const { name } of summary.sections)
    expect((await file.page(name)).rows).toHaveLength(await file.count(name));

  // A filter takes Avro and Puffin through the engine, which must accept all of their types.
  if (kind !== "parquet") expect(await file.count(first.name, "true")).toBe(count);
  for (const blob of kind === "puffin" ? await file.lines("blobs") : [])
    expect(blob.cardinality).toBe(blob.properties.find(({ key }) => key === "cardinality")?.value);
});
