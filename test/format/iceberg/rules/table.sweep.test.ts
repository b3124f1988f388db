import { describe, expect, test } from "vitest";
import { icebergLinter } from "../../../../format/iceberg/rules/linter";
import { LIST } from "./support/case";
import { DELETE_CASES } from "./deletes.cases";
import { FILE_CASES } from "./files.cases";
import { FOLDER_CASES } from "./folder.cases";
import { MANIFEST_CASES } from "./manifests.cases";

const CASES = { ...MANIFEST_CASES, ...FILE_CASES, ...DELETE_CASES, ...FOLDER_CASES };

describe.each(icebergLinter.tableRules)("$code", (rule) => {
  const cases = CASES[rule.code] ?? [];

  test("has a case at each of its severities, and a near miss", () => {
    expect(new Set(cases.map(({ severity }) => severity))).toEqual(
      new Set([rule.severity, ...(rule.milder ?? []), undefined]),
    );
  });

  // Rows are always checked, so that a fault which cascades into another rule fails its case.
  test.each(cases.filter(({ severity }) => severity))(
    "$severity: $title",
    async ({ table, change, severity, message, at, depth = rule.depth }) => {
      const broken = await table();
      await change(broken);
      const place = { file: broken.metadataFile, path: at ?? LIST(broken.metadata().snapshots.length - 1) };
      const findings = await broken.lint("rows");
      expect(findings).toMatchObject([
        { rule: rule.code, severity, at: place, message: expect.stringMatching(message) },
      ]);
      const shallow = (await broken.lint("files")).filter((finding) => finding.rule === rule.code);
      expect(shallow).toEqual(depth === "files" ? findings : []);
    },
  );

  test.each(cases.filter(({ severity }) => !severity))("accepts $title", async ({ table, change }) => {
    const sound = await table();
    await change(sound);
    expect(await sound.lint("rows")).toEqual([]);
  });
});
