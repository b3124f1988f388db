import avro from "avsc";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openAvro, writeAvro } from "../../../../format/codec/avro/container";
import { TableError } from "../../../../format/base/errors";

describe("Avro", () => {
  const schema = {
    type: "record",
    name: "r",
    fields: [
      { name: "id", type: { type: "long", logicalType: "timestamp-micros" }, "field-id": 1 },
      {
        name: "__proto__",
        type: ["null", { type: "map", values: "long", "key-id": 3, "value-id": 4 }],
        "field-id": 2,
      },
      { name: "한글", type: { type: "array", items: "string", "element-id": 6 }, "field-id": 5 },
    ],
  };
  const records = Array.from({ length: 600 }, (_, index) => [
    BigInt(index),
    index % 2 ? null : [["__proto__", 1n]],
    ["a"],
  ]);
  const bytes = writeAvro(schema, { note: "é" }, records);
  const read = (stored) => [...openAvro(stored, "file.avro").records()];

  test("records, odd names, field ids and the header survive", () => {
    const file = openAvro(bytes, "file.avro");
    expect([...file.records()]).toEqual(records);
    expect(file.fields.map(({ id, name }) => [id, name])).toEqual([
      [1, "id"],
      [2, "__proto__"],
      [5, "한글"],
    ]);
    expect([...file.metadata]).toEqual([["note", "é"]]);
    expect(read(writeAvro(schema, {}, []))).toEqual([]);
  });

  test("every long survives", () => {
    const longs = [
      2n ** 53n + 1n,
      2n ** 63n - 1n,
      -(2n ** 63n),
      2n ** 48n,
      -(2n ** 48n) - 1n,
      ...fc.sample(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), { seed: 1 }),
    ];
    expect(
      read(
        writeAvro(
          schema,
          {},
          longs.map((long) => [long, null, []]),
        ),
      ).map(([long]) => long),
    ).toEqual(longs);
  });

  test("a file that avsc wrote is read", async () => {
    const encoder = new avro.streams.BlockEncoder(
      { type: "record", name: "r", fields: [{ name: "n", type: "long" }] },
      { codec: "deflate" },
    );
    encoder.end({ n: -1234567890123 });
    expect(read(Buffer.concat(await encoder.toArray()))).toEqual([[-1234567890123n]]);
  });

  test("a file cut anywhere but between blocks is an error", () => {
    const readable = Array.from(bytes, (_, length) => length).filter((length) => {
      try {
        return read(bytes.subarray(0, length)) !== undefined;
      } catch (error) {
        expect(error.message).toMatch(/^file\.avro is damaged/);
        return false;
      }
    });
    expect(readable.map((length) => read(bytes.subarray(0, length)).length)).toEqual([0, 256, 512]);
  });

  test("damaged bytes give an error that names the file, or records", () => {
    for (const [at, byte] of fc.sample(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), {
      seed: 1,
      numRuns: 300,
    })) {
      try {
        expect(read(Buffer.from(bytes).fill(byte, at, at + 1))).toHaveLength(records.length);
      } catch (error) {
        expect(error).toBeInstanceOf(TableError);
      }
    }
  });
});
