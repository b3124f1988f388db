// Installs the locked dependencies, unless they are there already.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { readJson, root } from "./project.mjs";

function isInstalled([folder, { version, optional }]) {
  if (folder === "" || optional) return true;
  return (
    existsSync(path.join(root, folder, "package.json")) &&
    readJson(folder, "package.json").version === version
  );
}

if (!Object.entries(readJson("package-lock.json").packages).every(isInstalled)) {
  console.log("Installing dependencies…");
  // A shell finds npm on Windows too, where it is a batch file.
  const { status } = spawnSync("npm ci --include=dev --no-audit --no-fund", {
    cwd: root,
    stdio: "inherit",
    shell: true,
  });
  process.exitCode = status ?? 1;
}
