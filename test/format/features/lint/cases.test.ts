import { describe, expect, test } from "vitest";
import { DELTA_RULES } from "../../../../format/delta/rules/linter";
import { readLogDocument } from "../../../../format/delta/rules/document/document";
import { readCase, runRules } from "../../../../format/model/finding";
import { ICEBERG_RULES } from "../../../../format/iceberg/rules";
import { readDocument } from "../../../../format/iceberg/rules/document/document";

const RULES = [
  ...ICEBERG_RULES.map((rule) => ({ rule, read: readDocument, treesOf: ({ tree }) => [tree] })),
  ...DELTA_RULES.map((rule) => ({
    rule,
    read: (text) => readLogDocument(text, "00000000000000000001.json"),
    treesOf: ({ lines }) => lines,
  })),
];

const ABOUT_SYNTAX = ["json-invalid", "delta-action-invalid"];

describe.each(RULES.map((each) => [each.rule.code, each]))("%s", (_code, { rule, read, treesOf }) => {
  const cases = Object.entries(rule.cases).map(([name, marked]) => ({ name, ...readCase(marked) }));

  test.each(cases)("$name", ({ text, marks }) => {
    const document = read(text);
    const findings = runRules([rule], document);

    expect(findings.map(({ severity, span }) => ({ severity, span }))).toEqual(
      marks.map(({ severity = rule.severity, span }) => ({ severity, span })),
    );
    for (const { message } of findings) expect(message).toMatch(/^[A-Z"].*[.?] [A-Z].*[.?]$|checked\.$/);
    // A slip in a case's JSON would hide the rest of it, and make it pass for the wrong reason.
    if (!ABOUT_SYNTAX.includes(rule.code) && !text.endsWith("-"))
      expect(treesOf(document).flatMap(({ faults }) => faults)).toEqual([]);
  });

  test("has both a fault and a near miss among its cases", () => {
    expect(new Set(cases.map(({ marks }) => marks.length > 0))).toEqual(new Set([true, false]));
  });
});
