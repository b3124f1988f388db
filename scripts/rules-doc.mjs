// Writes docs/rules.md from the rules themselves.
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { build } from "esbuild";

const root = path.join(import.meta.dirname, "..");
const page = path.join(root, "docs", "rules.md");

// Node 20 cannot import TypeScript, so the rules are bundled in memory first.
const { outputFiles } = await build({
  stdin: {
    contents: `
      import { ICEBERG_RULES } from "./format/iceberg/rules";
      import { ruleReference } from "./format/rule-reference";
      export default ruleReference(ICEBERG_RULES);`,
    resolveDir: root,
  },
  bundle: true,
  write: false,
  platform: "node",
  format: "esm",
  mainFields: ["module", "main"],
});
const bundle = Buffer.from(outputFiles[0].contents).toString("base64");
const { default: reference } = await import(`data:text/javascript;base64,${bundle}`);

await writeFile(page, reference);
