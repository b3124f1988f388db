// Bundling leaves the libraries' licence files behind, and their terms ask that these travel along.
import { readFile, readdir } from "node:fs/promises";
import path from "node:path";
import { readJson, root } from "./project.mjs";

async function licenceInReadme(folder) {
  const readme = await readFile(path.join(root, folder, "README.md"), "utf8").catch(() => "");
  return /^#+ licen[cs]e[^]*/im.exec(readme) ?? [];
}

async function noticeOf(folder) {
  const { name, version, license } = readJson(folder, "package.json");
  const files = (await readdir(path.join(root, folder))).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = await Promise.all(files.map((file) => readFile(path.join(root, folder, file), "utf8")));
  if (texts.length === 0) texts.push(...(await licenceInReadme(folder)));
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** The licence of each package that has one of `inputs`, which are paths from the project's folder. */
export async function thirdPartyNotices(inputs) {
  const folders = inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []);
  const notices = await Promise.all([...new Set(folders)].sort().map(noticeOf));
  return notices.join(`\n\n${"-".repeat(80)}\n\n`);
}
