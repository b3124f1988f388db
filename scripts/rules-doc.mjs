// Writes docs/rules.md, the list of functions in docs/spark.md and the schema of lakescope.json, from the source.
import { readFile, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { build } from "esbuild";
import { dist, root } from "./project.mjs";

// Node 20 cannot import TypeScript, so the rules are bundled first.
const outfile = path.join(dist, "generated.cjs");
await build({
  stdin: {
    contents: `
      export { ruleReference } from "./format/features/lint/rule-reference";
      export { withFunctionList } from "./format/sql/spark/function-list";
      export { settingsJsonSchema } from "./server/connections/settings";`,
    resolveDir: root,
  },
  outfile,
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: ["@duckdb/node-bindings-*"],
});
const { ruleReference, settingsJsonSchema, withFunctionList } = createRequire(import.meta.url)(outfile);
await rm(outfile);

await writeFile(path.join(root, "docs", "rules.md"), ruleReference());
const sparkPage = path.join(root, "docs", "spark.md");
await writeFile(sparkPage, withFunctionList(await readFile(sparkPage, "utf8")));
await writeFile(path.join(root, "syntaxes", "lakescope.schema.json"), settingsJsonSchema());
