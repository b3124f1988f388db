// Damage after which a checkpoint still decodes, and would list other files than were committed.
import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { readParquetRecords } from "../../../../format/codec/parquet/records";
import { readCheckpointColumns } from "../../../../format/delta/log/checkpoint-file";
import { readCheckpointFiles } from "../../../../format/delta/log/replay";
import { zigzag } from "../../../support/capped";
import { signal } from "../../../support/tables";

/** Thrift's type and bytes for a value: a number is an i32, a bigint an i64, and an object a struct by field id. */
function thrift(value) {
  if (typeof value === "number") return [5, ...zigzag(value)];
  if (typeof value === "bigint") return [6, ...zigzag(Number(value))];
  if (typeof value === "string") return [8, value.length, ...Buffer.from(value)];
  if (Array.isArray(value))
    return [9, value.length * 16 + thrift(value[0])[0], ...value.flatMap((item) => thrift(item).slice(1))];
  const fields = Object.entries(value).flatMap(([id, field]) => thrift(field).toSpliced(1, 0, id * 2));
  return [12, ...fields, 0];
}

const struct = (fields) => Buffer.from(thrift(fields).slice(1));

/** Two rows. A depth of 2 is a value, and 0 a row that is no `add`. None of our libraries writes checksums. */
function checkpoint(pathDepths) {
  const columns = [
    ["path", 6, pathDepths, "\x02\0\0\0f1\x02\0\0\0f2".slice(0, 6 * pathDepths.filter(Boolean).length)],
    ["size", 2, [2, 2], "\x05\0\0\0\0\0\0\0\x06\0\0\0\0\0\0\0"],
  ];
  let file = Buffer.from("PAR1");
  const chunks = columns.map(([name, type, [first, second], values]) => {
    const page = Buffer.from([4, 0, 0, 0, 2, first, 2, second, ...Buffer.from(values)]);
    const header = {
      1: 0,
      2: page.length,
      3: page.length,
      4: crc32(page) | 0,
      5: { 1: 2, 2: 0, 3: 3, 4: 3 },
    };
    const start = BigInt(file.length);
    file = Buffer.concat([file, struct(header), page]);
    const size = BigInt(file.length) - start;
    return { 2: start, 3: { 1: type, 2: [0], 3: ["add", name], 4: 0, 5: 2n, 6: size, 7: size, 9: start } };
  });
  const schema = [
    { 4: "root", 5: 1 },
    { 3: 1, 4: "add", 5: 2 },
    { 1: 6, 3: 1, 4: "path", 6: 0 },
    { 1: 2, 3: 1, 4: "size" },
  ];
  const footer = struct({ 1: 1, 2: schema, 3: 2n, 4: [{ 1: chunks, 2: 0n, 3: 2n }] });
  return Buffer.concat([file, footer, Buffer.from([footer.length, 0, 0, 0]), Buffer.from("PAR1")]);
}

test("a page is read only if it has the checksum that its writer gave it", () => {
  const bytes = checkpoint([2, 2]);
  const adds = [
    { path: "f1", size: 5 },
    { path: "f2", size: 6 },
  ];
  expect(readCheckpointColumns(bytes, "/t", "c").added.map(({ native }) => native)).toEqual(adds);
  expect(readParquetRecords(bytes, "c").map(({ add }) => add)).toEqual(adds);

  bytes.write("f3", bytes.indexOf("f2"));
  expect(readCheckpointColumns(bytes, "/t", "c")).toBeUndefined();
  expect(() => readParquetRecords(bytes, "c")).toThrow("c is damaged: a page fails its checksum.");
});

test.each([
  [2, 0],
  [0, 2],
  [0, 0],
])("a file that has a size and has lost its path is not left out (depths %i and %i)", async (...depths) => {
  const log = { root: "/t", storage: { read: () => Promise.resolve(checkpoint(depths)) } };
  for (const form of ["records", "columns"]) {
    await expect(readCheckpointFiles(log, { names: ["c.parquet"] }, signal, form)).rejects.toThrow(
      "c.parquet is damaged: its columns disagree on which rows add a file.",
    );
  }
});
