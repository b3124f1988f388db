import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ICEBERG_RULES } from "../../../format/iceberg/rules";
import { ruleReference } from "../../../format/rule-reference";

test("docs/rules.md is current: `node scripts/rules-doc.mjs` rewrites it", () => {
  const page = readFileSync(new URL("../../../docs/rules.md", import.meta.url), "utf8");
  expect(page.replaceAll("\r\n", "\n")).toBe(ruleReference(ICEBERG_RULES));
});
