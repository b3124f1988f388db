import { readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { decodeText } from "../../format/codec/text";
import { lintMetadata, looksLikeIcebergMetadata } from "../../format/iceberg/rules";
import { corpusFolder, expected } from "./corpus";

const { tables, metadata } = expected();

const TRUE_WARNINGS = {
  "iceberg/pyiceberg-defaults-in-struct": ["feature-needs-v3"],
  // In these two, the manifest lists' names hold the digits that the snapshot ids have lost.
  "iceberg/spark-v3-defaults-types": ["snapshot-id-rounded"],
  "iceberg/trino-v3-variant": ["snapshot-id-rounded"],
};

/** The finding that each reason for being invalid calls for. */
const REASONS: [why: RegExp, rule: string, message: RegExp][] = [
  [/^format-version is/, "format-version-invalid", /no format version/],
  [/^current-schema-id is/, "current-id-unresolved", /no schema/],
  [/must list partition-specs/, "required-field-missing", /"partition-specs"/],
  [/must list sort-orders/, "required-field-missing", /"sort-orders"/],
  [/schema object lacks "type"/, "required-field-missing", /schema lacks "type"/],
];

function findingsIn(file: string) {
  const text = decodeText(readFileSync(path.join(corpusFolder(), file)));
  expect(looksLikeIcebergMetadata(text)).toBe(true);
  return lintMetadata(text).map((finding) => ({ file, ...finding }));
}

const errorsIn = (file: string) => findingsIn(file).filter(({ severity }) => severity === "error");

describe.each(tables.filter(({ format }) => format === "iceberg"))("$path, in every version", (table) => {
  const files = readdirSync(path.join(corpusFolder(), table.path), { recursive: true })
    .filter((name) => name.endsWith(".metadata.json"))
    .map((name) => path.join(table.path, name));

  function rulesRaisedAt(level: string) {
    expect(files).toContain(path.join(table.path, table.metadata));
    const findings = files.flatMap(findingsIn).filter(({ severity }) => severity === level);
    return [...new Set(findings.map(({ rule }) => rule))];
  }

  test("has no error", () => {
    expect(rulesRaisedAt("error")).toEqual([]);
  });

  test("has only the warnings that are true of it", () => {
    expect(rulesRaisedAt("warning")).toEqual(TRUE_WARNINGS[table.path] ?? []);
  });
});

describe("standalone metadata files", () => {
  test.each(metadata.filter(({ valid }) => valid))("$path has no error", (file) => {
    expect(errorsIn(file.path)).toEqual([]);
  });

  test.each(metadata.filter(({ valid }) => !valid))("$path has one: $why", (file) => {
    const [, rule = expect.any(String), message = /./] = REASONS.find(([why]) => why.test(file.why)) ?? [];
    expect(errorsIn(file.path)).toContainEqual(
      expect.objectContaining({ rule, message: expect.stringMatching(message) }),
    );
  });
});
