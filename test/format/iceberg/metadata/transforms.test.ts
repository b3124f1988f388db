import fc from "fast-check";
import { expect, test } from "vitest";
import { hashOf } from "../../../../format/codec/partition-transforms";
import {
  applyTransform,
  parseTransform,
  partitionValueText,
  resultType,
} from "../../../../format/iceberg/metadata/transforms";
import { parseLeafType } from "../../../../format/iceberg/metadata/types";
import { decodeBound, encodeBound } from "../../../../format/iceberg/metadata/values";
import { compareScalars, parseScalar, scalarText, truncateUpper } from "../../../../format/model/value";

// The values that Iceberg's specification requires of the hash.
test.each([
  ["int", "34", 2017239379],
  ["long", "34", 2017239379],
  ["decimal(9,2)", "14.20", -500754589],
  ["date", "2017-11-16", -653330422],
  ["time", "22:31:08", -662762989],
  ["timestamp", "2017-11-16T22:31:08.000001", -1207196810],
  ["timestamptz", "2017-11-16T14:31:08-08:00", -2047944441],
  ["timestamp_ns", "2017-11-16T22:31:08.000001001", -1207196810],
  ["string", "iceberg", 1210000089],
  ["uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7", 1488055340],
  ["fixed[4]", "00010203", -188683207],
  ["binary", "00010203", -188683207],
])("the %s %s hashes to %i", (name, text, hash) => {
  const type = parseLeafType(name);
  expect(hashOf(type, parseScalar(type, text))).toBe(hash);
});

test.each([
  ["truncate[10]", "int", "-1", "-10"],
  ["truncate[10]", "long", "9007199254740993", "9007199254740990"],
  ["truncate[50]", "decimal(9,2)", "10.65", "10.50"],
  ["truncate[2]", "string", "😀😁😂", "😀😁"],
  ["truncate[1]", "binary", "0102", "01"],
  ["year", "date", "1969-12-31", "1969"],
  ["month", "timestamp", "1969-12-31T23:59:59.999999", "1969-12"],
  ["month", "timestamptz", "2026-03-01T08:59:59+09:00", "2026-02"],
  ["day", "timestamp_ns", "1969-12-31T23:59:59.999999999", "1969-12-31"],
  ["hour", "timestamp", "1969-12-31T23:00:00.000001", "1969-12-31-23"],
  ["void", "int", "1", "null"],
])("%s of the %s %s is %s", (name, typeName, text, expected) => {
  const [transform, type] = [parseTransform(name), parseLeafType(typeName)];
  const value = applyTransform(transform, type, parseScalar(type, text));
  expect(partitionValueText(transform, resultType(transform, type), value)).toBe(expected);
});

test.each([
  ["int", "long", "-5", "-5"],
  ["float", "double", "1.5", "1.5"],
  ["date", "timestamp", "1969-12-31", "1969-12-31T00:00:00.000000"],
  ["decimal(4,2)", "decimal(30,2)", "-1.28", "-1.28"],
])("a bound written as %s reads after promotion to %s", (from, to, text, expected) => {
  const [before, after] = [parseLeafType(from), parseLeafType(to)];
  expect(scalarText(after, decodeBound(after, encodeBound(before, parseScalar(before, text))))).toBe(
    expected,
  );
});

test("a bound that cannot be decoded is unknown", () => {
  expect(decodeBound({ kind: "long" }, Buffer.alloc(3))).toBeUndefined();
  expect(decodeBound({ kind: "string" }, Buffer.of(0xe2, 0x82))).toBeUndefined();
});

test("a cut upper bound is valid text above its value, or absent", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "\ud7ff", "\uffff", "😀", "\u{10ffff}"),
    maxLength: 6,
  });
  fc.assert(
    fc.property(text, (value) => {
      const upper = truncateUpper(value, 3);
      if (upper === undefined) return value.startsWith("\u{10ffff}".repeat(3));
      expect(upper.isWellFormed() && [...upper].length <= 3).toBe(true);
      return Buffer.compare(Buffer.from(upper), Buffer.from(value)) >= 0;
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("strings are ordered as their UTF-8 bytes are", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\uffff", "😀", "😁", "é"), maxLength: 3 });
  fc.assert(
    fc.property(
      text,
      text,
      (left, right) =>
        Math.sign(compareScalars(left, right)) === Buffer.compare(Buffer.from(left), Buffer.from(right)),
    ),
    { seed: 1, numRuns: 500 },
  );
});

test("every timestamp's text reads back as the same value", () => {
  const type = { kind: "timestamptz" };
  fc.assert(
    fc.property(
      fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
      (micros) => parseScalar(type, scalarText(type, micros)) === micros,
    ),
    { seed: 1, numRuns: 500 },
  );
});
