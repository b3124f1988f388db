import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { withFunctionList } from "../../../format/sql/spark/function-list";
import { FAMILIES, FUNCTIONS } from "../../../format/sql/spark/functions";
import { parametersOf } from "../../../format/sql/spark/functions/parameters";

test("docs/spark.md lists the functions; run node scripts/rules-doc.mjs if not", () => {
  const page = readFileSync(new URL("../../../docs/spark.md", import.meta.url), "utf8").replaceAll(
    "\r\n",
    "\n",
  );
  expect(page).toBe(withFunctionList(page));
});

test("each function is defined once, with parameters that can be read", () => {
  const names = FAMILIES.flatMap((family) => Object.keys(family).flatMap((key) => key.split(", ")));
  expect(names.filter((name, at) => names.indexOf(name) < at)).toEqual([]);
  for (const [name, { takes }] of FUNCTIONS) expect(() => parametersOf(takes), name).not.toThrow();
});
