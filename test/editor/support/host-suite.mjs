import { mkdir } from "node:fs/promises";
import path from "node:path";
import { build } from "esbuild";

/** Bundles the extension-host suite into `scratch`, since VS Code loads CommonJS, and makes its workspace. */
export async function prepareHostSuite(scratch) {
  const suite = path.join(scratch, "suite.cjs");
  const workspace = path.join(scratch, "workspace");
  await mkdir(workspace);
  await build({
    entryPoints: [path.join(import.meta.dirname, "..", "host", "suite.mjs")],
    outfile: suite,
    bundle: true,
    platform: "node",
    external: ["vscode"],
  });
  return { suite, workspace };
}
