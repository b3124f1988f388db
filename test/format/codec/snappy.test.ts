import fc from "fast-check";
import { compress } from "snappyjs";
import { expect, test } from "vitest";
import { unsnappy } from "../../../format/codec/compression";
import { decodeSnappy } from "../../../format/codec/snappy";

test.each([
  ["a literal of negative length, which leads back to its own tag", "04fcfaffffff00", /is too long/],
  ["a copy from before its start", "040105", /refers outside itself/],
  ["fewer bytes than it claims", "040061", /not of the size/],
  ["one byte more than it claims", "01046162", /not of the size/],
  ["more bytes than its buffer holds", "011c6162636465666768", /refers outside itself/],
])("an Avro block in Snappy is refused for %s", (_, block, problem) => {
  expect(() => unsnappy(Buffer.from(`${block}00000000`, "hex"), "avroBlockBytes")).toThrow(problem);
});

test("Snappy gives back what was compressed, and nothing of another size", () => {
  const runs = fc.array(fc.tuple(fc.uint8Array({ minLength: 1, maxLength: 90, size: "max" }), fc.nat(40)));
  fc.assert(
    fc.property(runs, (parts) => {
      const bytes = Buffer.concat(parts.flatMap(([part, times]) => Array(times).fill(part)));
      const block = compress(bytes);
      expect(decodeSnappy(block, bytes.length).equals(bytes)).toBe(true);
      expect(() => decodeSnappy(block, bytes.length + 1)).toThrow();
      expect(() => decodeSnappy(block.subarray(0, -1), bytes.length)).toThrow();
    }),
    { seed: 1 },
  );
});
