import { crc32 } from "node:zlib";
import { RoaringBitmap32 } from "roaring-wasm";
import { describe, expect, test } from "vitest";
import { loadVectorDecoder, unframeVector } from "../../../../format/codec/puffin/deletion-vector";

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
