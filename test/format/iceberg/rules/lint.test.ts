import { describe, expect, test } from "vitest";
import { printJson } from "../../../../format/base/json";
import { MAX_FINDINGS_SHOWN } from "../../../../format/model/finding";
import { lintMetadata, looksLikeIcebergMetadata } from "../../../../format/iceberg/rules";
import { healthyMetadata, healthyText, snapshotId } from "../../../support/documents";

/** Each finding as its rule and the text that it marks. */
const marked = (text: string) =>
  lintMetadata(text).map(({ rule, span }) => [rule, text.slice(span.start, span.end)]);

describe.each([1, 2, 3])("a healthy v%i table", (version) => {
  test("raises nothing, formatted or on one line", () => {
    expect(lintMetadata(healthyText(version))).toEqual([]);
    expect(lintMetadata(healthyText(version, 0))).toEqual([]);
    expect(lintMetadata(`\uFEFF${healthyText(version).replaceAll("\n", "\r\n")}`)).toEqual([]);
  });

  test.each([-1, null, undefined])("raises nothing when empty, with a current id of %s", (currentId) => {
    const history = ["refs", "snapshots", "statistics", "partition-statistics", "snapshot-log"];
    const members = Object.entries(healthyMetadata(version)).filter(([key]) => !history.includes(key));
    const empty = { ...Object.fromEntries(members), "current-snapshot-id": currentId };
    expect(lintMetadata(printJson(empty))).toEqual([]);
  });

  test("raises nothing when rolled back, with no refs and a key of its writer's own", () => {
    const changes = { "current-snapshot-id": snapshotId(0), refs: undefined, vendor: { id: "x" } };
    expect(lintMetadata(printJson({ ...healthyMetadata(version), ...changes }))).toEqual([]);
  });

  test("raises nothing with snapshots from before an upgrade", () => {
    const { snapshots } = healthyMetadata(1);
    expect(lintMetadata(printJson({ ...healthyMetadata(version), snapshots }))).toEqual([]);
  });
});

describe("one fault gives one finding", () => {
  const current = String(snapshotId(1));

  test.each([
    ['"format-version":3', '"format-version":"3"', "format-version-invalid", '"3"'],
    ['"format-version":3', '"format-version":42', "format-version-invalid", "42"],
    ['"format-version":3,', "", "format-version-invalid", "{"],
    ['"schemas"', '"shemas"', "required-field-missing", "{"],
    ['"current-schema-id":1', '"current-schema-id":5', "current-id-unresolved", "5"],
    [`"current-snapshot-id":${current}`, '"current-snapshot-id":5', "current-id-unresolved", "5"],
    [
      `{"snapshot-id":${current},"parent`,
      `{"snapshot-id":"${current}","parent`,
      "field-type-invalid",
      `"${current}"`,
    ],
    [
      `{"snapshot-id":${current},"parent`,
      `{"snapshot-id":${Number(current)},"parent`,
      "snapshot-id-rounded",
      `${Number(current)}`,
    ],
    ['"last-sequence-number":2', '"last-sequence-number":0', "snapshot-sequence-invalid", "0"],
    ['"last-column-id":12', '"last-column-id":3', "id-counter-low", "3"],
    ['"type":"long"', '"type":"bigint"', "type-invalid", '"bigint"'],
    ['{"id":12,', '{"id":2147483647,', "field-id-invalid", "2147483647"],
    [
      '{"id":1,"name":"id","required":true,"type":"long"',
      '{"name":"id","required":true,"type":"long"',
      "field-id-invalid",
      "{",
    ],
    ['"bucket[16]"', '"bucket[0]"', "partition-source-invalid", '"bucket[0]"'],
  ])("%s as %s", (before, after, rule, mark) => {
    expect(marked(healthyText(3, 0).replace(before, after))).toEqual([[rule, mark]]);
  });
});

test("a file that went through JSON.parse has each snapshot flagged once", () => {
  const rounded = JSON.stringify(JSON.parse(healthyText(2)));
  expect(marked(rounded)).toEqual(
    [0, 1].map((index) => ["snapshot-id-rounded", `${Number(snapshotId(index))}`]),
  );
});

test("findings come in document order, in UTF-16 offsets", () => {
  const text = healthyText(2, 0)
    .replace("sales/orders", "sales/🧊")
    .replace('"last-column-id":12', '"last-column-id":1')
    .replace('"type":"tag"', '"type":7');
  expect(marked(text)).toEqual([
    ["id-counter-low", "1"],
    ["field-type-invalid", "7"],
  ]);
});

test("the draft version runs no further rule", () => {
  expect(lintMetadata('{"format-version": 4, "location": 7}')).toMatchObject([{ severity: "info" }]);
});

test("a flood of warnings is capped and counted, and hides no error", () => {
  const findings = lintMetadata(`{${'"a": 1, '.repeat(MAX_FINDINGS_SHOWN + 31)} "b": oops`);
  const warnings = findings.filter(({ severity }) => severity === "warning");
  expect(warnings).toHaveLength(MAX_FINDINGS_SHOWN);
  expect(warnings.at(-1).message).toContain("30 more");
  expect(findings.at(-1)).toMatchObject({ rule: "json-invalid", severity: "error" });
});

test("recognises metadata by its keys, damaged or not", () => {
  expect(looksLikeIcebergMetadata(healthyText(1))).toBe(true);
  expect(looksLikeIcebergMetadata(healthyText(2).slice(0, 100))).toBe(true);
  expect(looksLikeIcebergMetadata('{"format-version": 1, "name": "a-package"}')).toBe(false);
  expect(looksLikeIcebergMetadata('{"keywords": ["format-version", "table-uuid"]}')).toBe(false);
});
