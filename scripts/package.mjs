// Packs the build into a VSIX for each platform that is named, for every one with --all, or else for this one.
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import vsce from "@vscode/vsce";
import { addBinding } from "./binding.mjs";
import { bindings, manifest, ownTarget, root, vsixFor } from "./project.mjs";

/** An extension's page can show a picture or follow a link only on the web, where vsce looks in the repository. */
function withoutRelativeLinks(page) {
  return page
    .replace(/^## Screenshots\n[^]*?(?=^## )/m, "")
    .replace(/\[([^\]]*)\]\((?!https:)[^)]*\)/g, "$1");
}

async function pack(target) {
  // vsce takes either every dependency or none, so the files are gathered in a folder of their own.
  const stage = await mkdtemp(path.join(tmpdir(), "lakescope-package-"));
  const write = (file, text) => writeFile(path.join(stage, file), text);
  try {
    for (const file of await vsce.listFiles({ cwd: root, packageManager: vsce.PackageManager.None })) {
      await cp(path.join(root, file), path.join(stage, file));
    }
    await addBinding(target, path.join(stage, "dist"));
    await write(".vscodeignore", ".vscodeignore\n");
    const forNpm = ["bin", "files", "scripts", "dependencies", "devDependencies"];
    const shipped = Object.entries(manifest).filter(([key]) => !forNpm.includes(key));
    await write("package.json", JSON.stringify(Object.fromEntries(shipped), undefined, 2));
    const isHosted = manifest.repository !== undefined;
    for (const page of isHosted ? [] : ["README.md", "CHANGELOG.md"])
      await write(page, withoutRelativeLinks(await readFile(path.join(root, page), "utf8")));

    await vsce.createVSIX({
      cwd: stage,
      packagePath: vsixFor(target),
      target,
      dependencies: false,
      allowMissingRepository: true,
      rewriteRelativeLinks: isHosted,
    });
  } finally {
    await rm(stage, { recursive: true, force: true });
  }
}

const known = [...bindings.keys()];
const named = process.argv.slice(2).flatMap((word) => (word === "--all" ? known : word));
const targets = named.length === 0 ? [ownTarget] : named;
const unknown = targets.find((target) => !known.includes(target));
if (unknown !== undefined) {
  console.error(`DuckDB has no library for ${unknown}. Give --all, or any of ${known.join(", ")}.`);
  process.exit(2);
}
for (const target of targets) await pack(target);
