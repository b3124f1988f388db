import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseJson, printJson } from "../../../../format/base/json";
import { parseJsonTree } from "../../../../format/codec/json/tree";
import { lintMetadata } from "../../../../format/iceberg/rules";
import { healthyMetadata, healthyText } from "../../../support/documents";

const rulesOf = (text: string) => lintMetadata(text).map(({ rule }) => rule);

function isJson(text: string) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function expectSoundFindings(text: string) {
  for (const { span, message } of lintMetadata(text)) {
    expect(0 <= span.start && span.start <= span.end && span.end <= text.length).toBe(true);
    expect(message).not.toMatch(/undefined|\[object|\n/);
  }
}

describe.each([0, 1])("with an indent of %i", (indent) => {
  const text = healthyText(3, indent);
  const isOneSyntaxError = (damaged: string) => rulesOf(damaged).join() === "json-invalid";

  test("losing any one piece of punctuation gives one finding", () => {
    const cascades = [...text.matchAll(/[{}[\]:,"]/g)]
      .map(({ index }) => ({ index, damaged: text.slice(0, index) + text.slice(index + 1) }))
      .filter(({ damaged }) => !isJson(damaged) && !isOneSyntaxError(damaged))
      .map(
        ({ index, damaged }) =>
          `${text.slice(index - 25, index)}|${text.slice(index, index + 15)}: ${rulesOf(damaged)}`,
      );
    expect(cascades).toEqual([]);
  });

  test("cutting the file short anywhere gives one finding", () => {
    const lengths = Array.from({ length: text.length / 3 }, (_, index) => index * 3);
    expect(lengths.filter((length) => !isOneSyntaxError(text.slice(0, length)))).toEqual([]);
  });
});

test("faults on both sides of a lost comma are found", () => {
  const text = healthyText(2)
    .replace('"last-column-id": 12,', '"last-column-id": 1')
    .replace('"type": "tag"', '"type": "label"');
  expect(rulesOf(text)).toEqual(["id-counter-low", "json-invalid", "ref-invalid"]);
});

test("faults before the end of a file that is cut short are found", () => {
  const text = healthyText(2).replace('"current-schema-id": 1', '"current-schema-id": 9');
  expect(rulesOf(text.slice(0, text.indexOf("manifest-list")))).toEqual([
    "current-id-unresolved",
    "json-invalid",
  ]);
});

describe("seeded mutation", () => {
  const settings = { seed: 20260301, numRuns: 600 };
  const versions = fc.constantFrom(1, 2, 3);

  test("of the text never throws, and agrees with JSON.parse on what is valid", () => {
    const scrap = fc.oneof(
      fc.constantFrom(...'{}[]:,"\\/*-.e0\n\t\0 ', "null", "//", "\\u", ""),
      fc.string(),
    );
    const edit = fc.tuple(fc.noBias(fc.nat()), fc.nat(6), scrap);
    const property = fc.property(
      versions,
      fc.array(edit, { minLength: 1, maxLength: 3 }),
      (version, edits) => {
        const text = edits.reduce(
          (before, [place, length, inserted]) => {
            const at = place % before.length;
            return before.slice(0, at) + inserted + before.slice(at + length);
          },
          healthyText(version, version - 1),
        );
        expectSoundFindings(text);
        expect(parseJsonTree(text).faults.some(({ kind }) => kind === "syntax")).toBe(!isJson(text));
      },
    );
    fc.assert(property, settings);
  });

  test("of the values never throws", () => {
    const odd = fc.constantFrom(
      undefined,
      0,
      -1,
      1,
      1000,
      2n ** 63n,
      "void",
      "list",
      "decimal(9, 999999999)",
    );
    const edit = fc.tuple(fc.noBias(fc.nat()), fc.oneof(odd, fc.jsonValue({ maxDepth: 2 })));
    const property = fc.property(
      versions,
      fc.array(edit, { minLength: 1, maxLength: 12 }),
      (version, edits) => {
        const metadata = parseJson(healthyText(version));
        const slots = slotsOf(metadata);
        for (const [place, value] of edits) {
          const [holder, key] = slots[place % slots.length];
          holder[key] = value;
        }
        expectSoundFindings(printJson(metadata));
      },
    );
    fc.assert(property, settings);
  });

  function slotsOf(holder) {
    if (typeof holder !== "object") return [];
    return Object.keys(holder).flatMap((key) => [[holder, key], ...slotsOf(holder[key])]);
  }
});

test.each([
  ["open lists", "[".repeat(1_000_000)],
  ["open objects", '{"a":'.repeat(200_000)],
  ["nested structs", `{"schema":${'{"type":"struct","fields":[{"id":1,"type":'.repeat(50_000)}`],
  ["commas", `{"a":[1${",".repeat(1_000_000)}`],
  ["comments", `{${"/**/".repeat(250_000)}`],
  ["slashes", `{"a":${"/ ".repeat(250_000)}`],
  ["escapes", `{"a":"${"\\".repeat(1_000_001)}`],
])("a flood of %s is a syntax error", (_name, text) => {
  expect(rulesOf(text).filter((rule) => rule === "json-invalid")).toHaveLength(1);
});

test("70,000 snapshots in 50 MB take seconds", () => {
  const text = printJson(healthyMetadata(3, 70_000));
  expect(text.length).toBeGreaterThan(48_000_000);
  const started = performance.now();
  expect(rulesOf(text)).toEqual(["history-bloat"]);
  // Generous, for a busy machine: quadratic work on this many snapshots takes minutes.
  expect(performance.now() - started).toBeLessThan(30_000);
});
