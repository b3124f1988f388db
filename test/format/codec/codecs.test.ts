import { crc32 } from "node:zlib";
import avro from "avsc";
import fc from "fast-check";
import { RoaringBitmap32 } from "roaring-wasm";
import { describe, expect, test } from "vitest";
import { openAvro, writeAvro } from "../../../format/codec/avro/container";
import { loadVectorDecoder, unframeVector } from "../../../format/codec/puffin/deletion-vector";
import { parseJson, printJson } from "../../../format/base/json";
import { DecodeError, TableError } from "../../../format/base/errors";
import { normalizeLocation, relativeLocation } from "../../../format/storage/location";

describe("JSON", () => {
  test("every number is printed as it was written", () => {
    const text =
      '{"a":[9007199254740993,-9223372036854775808,1.0,1e400,0.10000000000000000001,7],"__proto__":{"b":"\\" 12345678901234567890"}}';
    expect(printJson(parseJson(text))).toBe(text);
    expect(parseJson(text).a.slice(0, 2)).toEqual([2n ** 53n + 1n, -(2n ** 63n)]);
  });

  test("it accepts what JSON.parse accepts, with the same meaning", () => {
    fc.assert(
      fc.property(
        fc.json(),
        (text) => void expect(JSON.parse(printJson(parseJson(text)))).toEqual(JSON.parse(text)),
      ),
      { seed: 1 },
    );
  });

  test.each(["{12345678901234567: 1}", "[012345678901234567]", "[1.5.5]", "[--1.5]", "[1.5"])(
    "%s is refused",
    (text) => {
      expect(() => parseJson(text)).toThrow(DecodeError);
    },
  );
});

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

describe("deletion vectors", () => {
  function vector(bitmaps) {
    const parts = bitmaps.map(([key, values]) => {
      const bitmap = new RoaringBitmap32(values);
      bitmap.runOptimize();
      return Buffer.concat([Buffer.from(Uint32Array.of(key).buffer), bitmap.serialize("portable")]);
    });
    const body = Buffer.concat([
      Buffer.from("d1d33964", "hex"),
      Buffer.from(BigUint64Array.of(BigInt(bitmaps.length)).buffer),
      ...parts,
    ]);
    const word = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
    return Buffer.concat([word(body.length), body, word(crc32(body))]);
  }

  test("positions beyond 32 bits follow a bitmap of runs", async () => {
    const run = Array.from({ length: 5000 }, (_, index) => index);
    const positions = (await loadVectorDecoder())(
      unframeVector(
        vector([
          [0, run],
          [2, [7]],
        ]),
      ),
      5001,
    );
    expect([...positions.slice(-2)]).toEqual([4999n, 2n ** 33n + 7n]);
  });

  test("a wrong checksum, length or count is an error", async () => {
    const stored = vector([[0, [1, 2]]]);
    const decode = await loadVectorDecoder();
    expect(() => unframeVector(Buffer.from(stored).fill(9, 30, 31))).toThrow("checksum");
    expect(() => unframeVector(stored.subarray(0, -1))).toThrow("length");
    expect(() => decode(unframeVector(stored), 3)).toThrow("holds 2 positions, not 3");
  });
});

describe("locations", () => {
  test.each([
    ["file:/x/a%20b/", "/x/a%20b"],
    ["file:///x//y", "/x/y"],
    ["file://localhost/x", "/x"],
    ["file:///c:/x", "C:/x"],
    ["s3a://bucket/a//b/", "s3://bucket/a//b"],
  ])("%s is %s", (given, normal) => expect(normalizeLocation(given)).toBe(normal));

  test("a neighbour or a way out is not inside", () => {
    expect(["/t/a", "/t_2/a", "/t/../a"].map((location) => relativeLocation("/t", location))).toEqual([
      "a",
      undefined,
      undefined,
    ]);
  });
});
