import { readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { decodeText } from "../../format/codec/text";
import { deltaLinter } from "../../format/delta/rules/linter";
import { localStorage } from "../../format/storage/local/local";
import { work } from "../support/tables";
import { corpusFolder, expected } from "./support/corpus";

const TRUE_OF_FILES = {
  // Its quirk: `_last_checkpoint` has no bytes.
  "delta/empty-last-checkpoint": ["warning delta-hint-mismatch"],
  // The writer features rowTracking and liquid.
  "delta/liquid-clustering": ["info delta-feature-unsupported", "info delta-feature-unsupported"],
};

const TRUE_OF_TABLE = {
  ...TRUE_OF_FILES,
  // The inCommitTimestamp of version 1 is below that of version 0.
  "delta/cdf-in-commit-timestamps": ["warning delta-commit-timestamp-invalid"],
};

describe.each(expected().tables.filter(({ format }) => format === "delta"))("$path", (table) => {
  const root = path.join(corpusFolder(), table.path);

  test("has only the findings that are true of it, rows included", async () => {
    const findings = await deltaLinter.checkTable(localStorage, root, "rows", work);
    const found = findings.map(({ severity, rule }) => `${severity} ${rule}`);
    expect(found, findings.map(({ message }) => message).join("\n")).toEqual(TRUE_OF_TABLE[table.path] ?? []);
  });

  test("its log files, each by itself, have only the findings that are true of them", () => {
    const log = path.join(root, "_delta_log");
    const names = readdirSync(log).filter((name) => /\.(json|crc)$|^_last_checkpoint$/.test(name));
    expect(names).not.toEqual([]);
    const findings = names.flatMap((name) =>
      deltaLinter
        .lintText(decodeText(readFileSync(path.join(log, name))), name)
        .map((each) => ({ name, ...each })),
    );
    const found = findings.map(({ severity, rule }) => `${severity} ${rule}`);
    expect(found, findings.map(({ name, message }) => `${name}: ${message}`).join("\n")).toEqual(
      TRUE_OF_FILES[table.path] ?? [],
    );
  });
});
