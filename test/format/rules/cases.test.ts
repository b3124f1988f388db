import { describe, expect, test } from "vitest";
import { readCase, runRules } from "../../../format/finding";
import { ICEBERG_RULES } from "../../../format/iceberg/rules";
import { readDocument } from "../../../format/iceberg/rules/document/document";

describe.each(ICEBERG_RULES)("$code", (rule) => {
  const cases = Object.entries(rule.cases).map(([name, marked]) => ({ name, ...readCase(marked) }));

  test.each(cases)("$name", ({ text, marks }) => {
    const document = readDocument(text);
    const findings = runRules([rule], document);

    expect(findings.map(({ severity, span }) => ({ severity, span }))).toEqual(
      marks.map(({ severity = rule.severity, span }) => ({ severity, span })),
    );
    for (const { message } of findings) expect(message).toMatch(/^[A-Z"].*[.?] [A-Z].*[.?]$|checked\.$/);
    // A slip in a case's JSON would hide the rest of it, and make it pass for the wrong reason.
    if (rule.code !== "json-invalid" && !text.endsWith("-")) expect(document.tree.faults).toEqual([]);
  });

  test("has both a fault and a near miss among its cases", () => {
    expect(new Set(cases.map(({ marks }) => marks.length > 0))).toEqual(new Set([true, false]));
  });
});
