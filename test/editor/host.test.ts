import { readdir } from "node:fs/promises";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startEditor } from "./support/editor.mjs";
import { prepareHostSuite } from "./support/host-suite.mjs";

test("the extension-host suite passes against the installed VSIX", async () => {
  const editor = await startEditor();
  onTestFinished(editor.stop);
  const { suite, workspace } = await prepareHostSuite(editor.scratch);
  const installed = (await readdir(editor.extensions)).find((name) => name.startsWith("lakescope."));

  // The workbench reports a test run through these two functions, when its page has them.
  const page = await editor.newPage();
  const log = [];
  onTestFinished(() => {
    if (!log.some((line) => line.includes("has run every command"))) console.error(log.join("\n"));
  });
  let exit;
  const exitCode = new Promise((resolve) => (exit = resolve));
  await page.exposeFunction("codeAutomationLog", (_level, parts) => log.push(parts.join(" ")));
  await page.exposeFunction("codeAutomationExit", exit);

  const remote = (file) => `vscode-remote://${new URL(editor.url).host}${file}`;
  const payload = JSON.stringify([
    ["extensionDevelopmentPath", remote(path.join(editor.extensions, installed))],
    ["extensionTestsPath", remote(suite)],
  ]);
  await page.goto(`${editor.url}/?${new URLSearchParams({ folder: workspace, payload })}`);

  expect(await exitCode, log.join("\n")).toBe(0);
  expect(log.join("\n")).toContain("passed: has run every command");
});
