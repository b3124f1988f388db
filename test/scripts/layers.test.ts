// The check that `npm run lint` makes of the source's imports, run on small projects that each break one rule.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { root } from "../../scripts/project.mjs";

/** `imports` are `from > to`. A `to` with a slash and no `@` is a file of the project. */
function check(imports, statement = (target) => `import "${target}";`) {
  const cwd = mkdtempSync(path.join(tmpdir(), "lakescope-layers-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const append = (file, text) => {
    mkdirSync(path.join(cwd, path.dirname(file)), { recursive: true });
    writeFileSync(path.join(cwd, `${file}.ts`), text, { flag: "a" });
  };
  for (const top of ["client", "server", "format"]) mkdirSync(path.join(cwd, top));
  for (const [from, to] of imports.map((each) => each.split(" > "))) {
    const isOurs = /^\w+\//.test(to);
    if (isOurs) append(to, "");
    append(from, statement(isOurs ? `./${path.posix.relative(path.posix.dirname(from), to)}` : to));
  }
  const script = path.join(root, "scripts/layers.mjs");
  const { status, stderr } = spawnSync(process.execPath, [script], { cwd, encoding: "utf8" });
  return { status, stderr };
}

test("imports that go down the layers pass", () => {
  const imports = [
    "client/a > server/protocol/a",
    "server/cli/a > format/index",
    "format/index > format/delta/log/a",
    "format/delta/log/a > format/delta/b",
    "format/delta/b > format/engine/index",
    "format/engine/index > @duckdb/node-api",
  ];
  expect(check(imports)).toEqual({ status: 0, stderr: "" });
});

test("each kind of breach fails, and is named", () => {
  const breaches = {
    "format/base/a > format/model/a": "layers",
    "format/iceberg/a > format/delta/a": "layers",
    "server/service/a > server/cli/a": "layers",
    "format/index > format/loose": "in-a-layer",
    "format/sql/a > format/sql/b": "file-cycle",
    "format/codec/a > format/codec/avro/a": "folder-cycle",
    "format/codec/avro/b > format/codec/b": "folder-cycle",
    "format/common/a > format/engine/read/a": "engine-interface",
    "format/spark/a > @duckdb/node-api": "duckdb-in-engine",
    "format/features/a > vscode-languageserver": "format-stands-alone",
    "server/lsp/a > vscode": "server-without-editor",
    "client/a > format/base/b": "client-through-protocol",
  };
  const { status, stderr } = check([...Object.keys(breaches), "format/sql/b > format/sql/a"]);
  expect(status).toBe(1);
  for (const [each, rule] of Object.entries(breaches))
    expect(stderr).toContain(`${rule}: ${each.replace(" >", ".ts →")}`);
});

test.each([
  ["import()", (target) => `export const load = () => import("${target}");`],
  ["an import of types", (target) => `import type { A } from "${target}";`],
])("%s counts", (_, statement) => {
  expect(check(["format/base/a > format/model/a"], statement)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("layers: format/base/a.ts → format/model/a.ts"),
  });
});
