import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseJson, printJson } from "../../../format/base/json";
import { DecodeError } from "../../../format/base/errors";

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
