import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ruleReference } from "../../../../format/features/lint/rule-reference";
import { settingsJsonSchema } from "../../../../server/connections/settings";

test.each([
  ["docs/rules.md", ruleReference],
  ["syntaxes/lakescope.schema.json", settingsJsonSchema],
])("%s is current: `node scripts/rules-doc.mjs` rewrites it", (file, generate) => {
  const stored = readFileSync(new URL(`../../../../${file}`, import.meta.url), "utf8");
  expect(stored.replaceAll("\r\n", "\n")).toBe(generate());
});
