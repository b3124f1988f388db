import { readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { decodeText } from "../../format/codec/text";
import { lintMetadata, looksLikeIcebergMetadata } from "../../format/iceberg/rules";
import { icebergLinter } from "../../format/iceberg/rules/linter";
import { localStorage } from "../../format/storage/local/local";
import { work } from "../support/tables";
import { corpusFolder, expected } from "./support/corpus";

const { tables, metadata } = expected();

const TRUE_WARNINGS = {
  "iceberg/pyiceberg-defaults-in-struct": ["feature-needs-v3"],
  // In these two, the manifest lists' names hold the digits that the snapshot ids have lost.
  "iceberg/spark-v3-defaults-types": ["snapshot-id-rounded"],
  "iceberg/trino-v3-variant": ["snapshot-id-rounded"],
};

// The manifests of these tables have only Avro's own keys in their headers.
const BARE_HEADERS = "warning manifest-header-invalid";

/** What the table rules find, other than the note that a table's paths have no scheme. */
const TRUE_TABLE_FINDINGS = {
  "iceberg/hive-migrated-identity-types": [BARE_HEADERS],
  "iceberg/hive-migrated-promoted-partitions": [BARE_HEADERS],
  // Its ORC files are not opened.
  "iceberg/hive-mixed-parquet-orc": [BARE_HEADERS, "info not-checked"],
  "iceberg/trino-dangling-deletes": ["info dangling-delete"],
  // An upsert writes equality deletes even into a partition that has no older file.
  "iceberg/flink-equality-deletes-partitioned": [BARE_HEADERS, "info dangling-delete"],
  "iceberg/nifi-equality-deletes-schema-evolution": [BARE_HEADERS],
  // quirk:file-size-differs: a delete file of 351 bytes is recorded with 1,589.
  "iceberg/impala-equality-deletes-nulls": ["error file-size-mismatch", BARE_HEADERS],
  "iceberg/trino-v3-variant": [BARE_HEADERS],
  // quirk:empty-version-hint
  "iceberg/spark-v3-deletion-vectors": ["warning metadata-pointer-suspect"],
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

  test("has only the findings that are true of its files and rows", async () => {
    const root = path.join(corpusFolder(), table.path);
    const findings = await icebergLinter.checkTable(localStorage, root, "rows", work);
    const labels = findings
      .filter(({ at }) => "path" in at)
      .map(({ severity, rule }) => `${severity} ${rule}`);
    expect(labels.filter((label) => label !== "info location-hazard")).toEqual(
      TRUE_TABLE_FINDINGS[table.path] ?? [],
    );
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
