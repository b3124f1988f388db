// Each way of getting Lakescope, used outside the checkout, where none of its node_modules can be found.
import { exec } from "node:child_process";
import {
  appendFile,
  cp,
  mkdtemp,
  readFile,
  readdir,
  realpath,
  rm,
  symlink,
  writeFile,
} from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import which from "which";
import { bindings, dist, manifest, ownTarget, root, vsix } from "../../scripts/project.mjs";

const QUICKLY = "--prefer-offline --no-audit --no-fund";
const NOT_SOURCE = /^(\.git|\.vscode-test|node_modules|dist|demo-warehouse|.*\.(vsix|tgz))$/;

// npm and git tell the programs that they start where the checkout is.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package_|lifecycle_|command$|config_local_prefix$)|GIT_|NODE_PATH$)/i.test(name),
  ),
);

/** Through a shell, since npm and the commands that it installs are batch files on Windows. */
async function run(cwd, command) {
  return (await promisify(exec)(command, { cwd, env })).stdout;
}

async function scratch() {
  const folder = await realpath(await mkdtemp(path.join(tmpdir(), "lakescope-install-")));
  onTestFinished(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** The project's files as they are now, committed or not. */
async function copyOfSource() {
  const copy = await scratch();
  for (const name of await readdir(root))
    if (!NOT_SOURCE.test(name)) await cp(path.join(root, name), path.join(copy, name), { recursive: true });
  return copy;
}

async function expectMainJob(program) {
  const folder = await scratch();
  const lakescope = (words) => run(folder, `${program} ${words}`);
  const results = async (table, ...statements) =>
    (await lakescope(`sql ${table} "${statements.join("; ")}" --json`))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).rows[0]);

  await lakescope("demo lake");
  const count = "SELECT count(*) FROM t";
  const [before, , filesBefore, , filesAfter, after] = await results(
    "lake/sales/orders",
    count,
    "DELETE FROM t WHERE order_id <= 100010",
    `${count}.files`,
    "CALL system.rewrite_data_files('t')",
    `${count}.files`,
    count,
  );
  expect([before, after]).toEqual([["3340"], ["3330"]]);
  expect(Number(filesAfter)).toBeLessThan(Number(filesBefore));

  // A fixed column needs parquet-wasm, and a deletion vector roaring-wasm.
  const codes = await results(
    "lake/codes",
    "CREATE TABLE t (id INT, code FIXED(2)) TBLPROPERTIES ('format-version' = '3', 'write.delete.mode' = 'merge-on-read')",
    "INSERT INTO t VALUES (1, X'0AFF'), (2, X'0BFF')",
    "DELETE FROM t WHERE id = 1",
    "SELECT hex(code), (SELECT file_format FROM t.delete_files) FROM t",
  );
  expect(codes.at(-1)).toEqual(["0BFF", "PUFFIN"]);

  const { stderr } = await lakescope('sql lake/codes "SET spark.unknown=1"').catch((error) => error);
  expect(await readFile(/"Settings" in (.*sql\.md) lists/.exec(stderr)[1], "utf8")).toMatch(/^# SQL/);

  const { code, stdout } = await lakescope("lint lake --deep --json").catch((error) => error);
  const errors = JSON.parse(stdout).findings.filter(({ severity }) => severity === "error");
  expect(code).toBe(1);
  expect(new Set(errors.map((finding) => path.relative(folder, finding.path)))).toEqual(
    new Set([path.join("lake", "broken", "orders.metadata.json")]),
  );
}

/** What the main job does not load must be there too. */
async function expectWhole(installed) {
  const names = await readdir(path.join(installed, "dist"));
  const libraries = (await readdir(dist)).filter((name) => /^lib-.*\.js$/.test(name));
  expect(names).toEqual(expect.arrayContaining([...libraries, "worker.js"]));
  expect(names.filter((name) => name.endsWith(".map"))).toEqual([]);
  const loadAll = `for (const name of '${libraries}'.split(',')) for (const load of Object.values(require('./' + name))) load()`;
  await run(path.join(installed, "dist"), `node -e "${loadAll}"`);

  const notices = await readFile(path.join(installed, "dist", "ThirdPartyNotices.txt"), "utf8");
  for (const name of ["@duckdb/node-api", "@aws-sdk/client-s3", "parquet-wasm", "roaring-wasm", "preact"])
    expect(notices).toMatch(new RegExp(`^${name} \\d`, "m"));
  const pages = (await readdir(path.join(root, "docs"))).filter((name) => name.endsWith(".md"));
  expect(await readdir(path.join(installed, "docs"))).toEqual(pages);
}

async function expectInstallOf(source) {
  const project = await scratch();
  await writeFile(path.join(project, "package.json"), "{}");
  await run(project, `npm install "${source}" ${QUICKLY}`);
  const modules = path.join(project, "node_modules");
  const packages = (await readdir(modules)).filter((name) => !name.startsWith("."));
  expect(packages).toEqual(["@duckdb", "detect-libc", "lakescope"]);
  await expectWhole(path.join(modules, "lakescope"));
  await expectMainJob(`"${path.join(modules, ".bin", "lakescope")}"`);
}

test("the VSIX", async () => {
  const folder = await scratch();
  const python = which.sync("python3", { nothrow: true }) ?? "python";
  await run(folder, `"${python}" -m zipfile -e "${vsix}" .`);
  const extension = path.join(folder, "extension");
  expect(await readdir(path.join(extension, "dist", "node_modules", "@duckdb"))).toEqual([
    path.basename(bindings.get(ownTarget)),
  ]);
  await expectWhole(extension);
  await expectMainJob(`node "${path.join(extension, "dist", "cli.js")}"`);
});

test("the tarball of npm pack", async () => {
  // Packing builds first, so it is done in a copy.
  const source = await copyOfSource();
  await symlink(path.join(root, "node_modules"), path.join(source, "node_modules"), "junction");
  await run(source, "npm pack");
  await expectInstallOf(path.join(source, `${manifest.name}-${manifest.version}.tgz`));
});

test("a git URL, from which npm builds it", async () => {
  const source = await copyOfSource();
  // The build needs no install script of a tool, and that of vsce's key store would download or compile a binary.
  await appendFile(path.join(source, ".npmrc"), "ignore-scripts=true\n");
  const commit =
    "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm source";
  await run(source, `git init -q && git add -A && ${commit}`);
  await expectInstallOf(`git+${pathToFileURL(source).href}`);
});
