// Packs the build into a VSIX for this platform.
import { cp, mkdtemp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import vsce from "@vscode/vsce";
import { duckdbBinding, manifest, readJson, root, target, vsix } from "./project.mjs";

/** Bundling leaves the libraries' licence files behind, and their terms ask that these travel along. */
async function thirdPartyNotices() {
  const notices = [];
  for (const [folder, { dev, optional, version, license }] of Object.entries(
    readJson("package-lock.json").packages,
  )) {
    if (folder === "" || dev || optional) continue;
    const files = (await readdir(path.join(root, folder))).filter((name) =>
      /^(licen[cs]e|notice)/i.test(name),
    );
    const texts = await Promise.all(files.map((name) => readFile(path.join(root, folder, name), "utf8")));
    notices.push([`${folder.split("node_modules/").at(-1)} ${version} (${license})`, ...texts].join("\n\n"));
  }
  return notices.join(`\n\n${"-".repeat(80)}\n\n`);
}

// vsce takes either every dependency or none, so the files are gathered in a folder of their own.
const stage = await mkdtemp(path.join(tmpdir(), "lakescope-package-"));
try {
  for (const file of await vsce.listFiles({ cwd: root, packageManager: vsce.PackageManager.None })) {
    await cp(path.join(root, file), path.join(stage, file));
  }
  const binding = path.join("node_modules", duckdbBinding);
  await cp(path.join(root, binding), path.join(stage, "dist", binding), { recursive: true });
  await writeFile(path.join(stage, "ThirdPartyNotices.txt"), await thirdPartyNotices());
  await writeFile(path.join(stage, ".vscodeignore"), ".vscodeignore\n");
  const shipped = { ...manifest, scripts: undefined, dependencies: undefined, devDependencies: undefined };
  await writeFile(path.join(stage, "package.json"), JSON.stringify(shipped, undefined, 2));

  await vsce.createVSIX({
    cwd: stage,
    packagePath: vsix,
    target,
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
} finally {
  await rm(stage, { recursive: true, force: true });
}
