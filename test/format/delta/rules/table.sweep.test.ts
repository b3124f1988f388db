import { describe, expect, test } from "vitest";
import { deltaLinter } from "../../../../format/delta/rules/linter";
import { CASES } from "./table.cases";
import { healthyTable, shorthand } from "./support/tables";

describe.each(deltaLinter.tableRules.map((rule) => [rule.code, rule]))("%s", (code, rule) => {
  const cases = CASES[code] ?? [];

  test.each(cases.map((each) => [each.findings.length > 0 ? "flags" : "accepts", each.name, each]))(
    "%s %s",
    async (_verb, _name, { kind, change, findings: wanted }) => {
      const table = await healthyTable(kind);
      await change(table);
      // Every rule runs, so a cascade fails the case. Some cases need features that Lakescope cannot write.
      const findings = (await table.lint()).filter((finding) => finding.rule !== "delta-feature-unsupported");

      expect(
        findings.map((finding) => `${finding.rule} ${shorthand(finding)}`),
        findings.map(({ message }) => message).join("\n"),
      ).toEqual(wanted.map((finding) => `${code} ${finding}`));
      for (const { message } of findings) {
        expect(message).toMatch(/^[A-Z"].*\. [A-Z].*\. [A-Z].*\.$/);
        expect(message).not.toMatch(/undefined|NaN|\[object/);
      }
    },
  );

  test("has a near miss, and a fault of each severity that it declares", () => {
    const outcomes = cases.map(({ findings }) => findings[0]?.split(" ")[0] ?? "accepted");
    expect(new Set(outcomes)).toEqual(new Set(["accepted", rule.severity, ...(rule.milder ?? [])]));
  });
});
