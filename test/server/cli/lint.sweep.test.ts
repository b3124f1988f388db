// lakescope lint on whole tables: depth, settings and the three outputs.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { lakescope } from "../../support/bundles";
import { dataFiles } from "../../support/deletes";
import { commitOf, logPath } from "../../support/delta";
import { DELTA_SCRIPT, localPath } from "../../support/faults";
import { newTable, tableAt, temporaryFolder } from "../../support/tables";

const cwd = temporaryFolder();
const [lying, lacking] = ["lying", "lacking files"].map((name) => tableAt(path.join(cwd, "lake", name)));

const lint = (...args) => lakescope(["lint", ...args], { cwd });
async function found(...args) {
  const { status, lines } = await lint(...args, "--json");
  return [status, ...lines()[0].findings.map(({ severity, rule }) => `${severity} ${rule}`)];
}

beforeAll(async () => {
  await lying.run("CREATE TABLE t (id INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)");
  copyFileSync(...(await dataFiles(lying)).map((file) => localPath(file.path)));
  await lacking.run(DELTA_SCRIPT);
  rmSync(path.join(lacking.location, commitOf(lacking, 3).add[0].path));
});

test("a folder's files are checked, and its rows only with --deep", async () => {
  expect(await found("lake")).toEqual([1, "error delta-file-missing"]);
  expect(await found("lake", "--deep")).toEqual([1, "error delta-file-missing", "error bounds-exclude-data"]);
  expect(await found("lake/lacking files/_delta_log", "lake")).toEqual([1, "error delta-file-missing"]);
});

test("a file is checked by itself, unless --deep finds it to be a table's current version", async () => {
  expect(await found(logPath(lacking, 3))).toEqual([0]);
  expect(await found(await lying.metadataFile(), "--deep")).toEqual([1, "error bounds-exclude-data"]);
  expect(await found("lake/lying/metadata/v2.metadata.json", "--deep")).toEqual([0, "info not-checked"]);
  const binary = await lint(localPath((await dataFiles(lying))[0].path));
  expect(binary).toMatchObject({ status: 2, stderr: expect.stringContaining("only as part of its table") });
});

test("people get a compiler's lines, with the files on the way below each", async () => {
  expect((await lint("lake/lying", "--deep")).stdout).toMatch(
    /^lake\/lying\/metadata\/v3\.metadata\.json:\d+:\d+: error: .* \[bounds-exclude-data\]\n( {2}lake\/lying\/.*\n)+1 error and 0 warnings in 1 table\.\n$/,
  );
});

test("SARIF has each finding's rule, level and place, relative to the working folder", async () => {
  const { status, lines } = await lint("lake", "--sarif");
  const [{ version, runs }] = lines();
  const [{ findings }] = (await lint("lake", "--json")).lines();
  const [result, ...others] = runs[0].results;
  expect([status, version, others]).toEqual([1, "2.1.0", []]);
  expect(runs[0].tool.driver.rules[result.ruleIndex].id).toBe("delta-file-missing");
  expect(result).toMatchObject({ level: "error", message: { text: findings[0].message } });
  expect(result.locations[0].physicalLocation).toMatchObject({
    artifactLocation: { uri: "lake/lacking%20files/_delta_log/00000000000000000003.json" },
    region: {
      startLine: findings[0].line,
      startColumn: findings[0].column,
      endColumn: findings[0].endColumn,
    },
  });
});

test("the nearest lakescope.json decides severities and the exit status, unless --config names another", async () => {
  const [near, far] = [path.join(cwd, "lake/lakescope.json"), path.join(cwd, "ci/strict.json")];
  mkdirSync(path.dirname(far));
  writeFileSync(near, '\ufeff{\r\n// Known.\r\n"rules": {"delta-file-missing": "warning",}}');
  writeFileSync(far, '{"rules": {"delta-file-missing": "off"}}');
  expect(await found("lake")).toEqual([0, "warning delta-file-missing"]);
  expect(await found("lake", "--config", far)).toEqual([0]);
  rmSync(near);
});

test.each([
  ['{"rules": {"file-mising": "off"}}', /there is no rule "file-mising"\.\nDid you mean "file-missing"/],
  ['{"rules": {"file-missing": "warn"}}', /"rules.file-missing" is not a severity\.\nWrite one of/],
  ['{"rule": {}}', /there is no setting "rule"\.\nDid you mean "rules"/],
  ['{"rules": []}', /"rules" has the wrong type/],
  ['{\n"rules" {}}', /not valid JSON: colon expected on line 2/],
])("the settings %s are refused", async (text, message) => {
  const file = path.join(temporaryFolder(), "lakescope.json");
  writeFileSync(file, text);
  expect(await lint("lake", "--config", file)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});

test("a commit that is saved as engines cannot read it gets one message, with the cause", async () => {
  const file = path.join(temporaryFolder(), "commit.json");
  writeFileSync(file, `\ufeff${readFileSync(logPath(lacking, 3), "utf8")}`, "utf16le");
  expect((await lint(file, "--json")).lines()[0].findings).toMatchObject([
    { rule: "delta-action-invalid", message: expect.stringContaining("UTF-16") },
  ]);
});

test.skipIf(process.platform === "win32")("a manifest list that is a pipe is not waited for", async () => {
  const table = await newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
  const list = localPath((await table.metadata()).snapshots[0]["manifest-list"]);
  rmSync(list);
  execFileSync("mkfifo", [list]);
  await expect(table.rows("FROM t")).rejects.toThrow(/is a pipe/);
  expect((await lint(table.location)).stdout).toContain(path.basename(list));
});
