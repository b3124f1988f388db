// DuckDB's native library for any platform, exactly as package-lock.json records it.
import { exec } from "node:child_process";
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { bindings, ownTarget, readJson, root } from "./project.mjs";

/** Installs from a lock file that has only this package, so that npm checks its integrity. */
async function install(project, name) {
  const folder = `node_modules/${name}`;
  const { version, integrity } = readJson("package-lock.json").packages[folder];
  const manifest = { dependencies: { [name]: version } };
  const lock = { lockfileVersion: 3, packages: { "": manifest, [folder]: { version, integrity } } };
  await writeFile(path.join(project, "package.json"), JSON.stringify(manifest));
  await writeFile(path.join(project, "package-lock.json"), JSON.stringify(lock));
  // Without --force, npm refuses a package for another platform.
  await promisify(exec)("npm ci --force --ignore-scripts --prefer-offline --no-audit --no-fund", {
    cwd: project,
    // Under `npm run`, this names the checkout, whose own packages must stay.
    env: { ...process.env, npm_config_local_prefix: undefined },
  });
}

/** Puts the library where the bundles in `folder` look for it. */
export async function addBinding(target, folder) {
  const name = bindings.get(target);
  const copyFrom = (project) =>
    cp(path.join(project, "node_modules", name), path.join(folder, "node_modules", name), {
      recursive: true,
      filter: (file) => path.basename(file) !== "README.md",
    });
  if (target === ownTarget) return copyFrom(root);

  const project = await mkdtemp(path.join(tmpdir(), "lakescope-binding-"));
  try {
    await install(project, name);
    await copyFrom(project);
  } finally {
    await rm(project, { recursive: true, force: true });
  }
}
