// Real VS Code for tests: code-server with the VSIX installed, shown in Chromium.
import { execFileSync } from "node:child_process";
import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { chromium } from "playwright-core";
import which from "which";
import { startCodeServer } from "../../../scripts/code-server.mjs";
import { root } from "../../../scripts/project.mjs";

/** A busy machine may need more. */
export const PATIENCE_MS = Number(process.env.LAKESCOPE_PATIENCE_MS ?? 30_000);

/** Each file starts the editor anew, and all can share its compiled code. */
const COMPILED = path.join(root, ".vscode-test", "compiled");

const SETTINGS = {
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "workbench.colorTheme": "Dark Modern",
  "workbench.reduceMotion": "on",
  "workbench.tips.enabled": false,
  "workbench.tree.enableStickyScroll": false,
};

function find(variable, ...names) {
  const found =
    process.env[variable] ?? names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (found === undefined) throw new Error(`Put ${names[0]} on PATH, or its path in ${variable}.`);
  return found;
}

/** Keeps the connections, the credentials and the Spark of whoever runs the tests out of the editor. */
function apartFromUser(home) {
  const own = Object.keys(process.env).filter((name) =>
    /^(AWS_|PYICEBERG_|SPARK_REMOTE$|XDG_\w+_HOME$)/i.test(name),
  );
  return {
    ...Object.fromEntries(own.map((name) => [name, undefined])),
    HOME: home,
    AWS_EC2_METADATA_DISABLED: "true",
  };
}

export function launchBrowser() {
  return chromium.launch({
    executablePath: find("LAKESCOPE_CHROMIUM", "chromium", "chromium-browser", "google-chrome"),
    args: [
      "--disable-background-networking",
      // With no graphics card, emulating one costs more than drawing without.
      "--disable-gpu",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ],
    ignoreDefaultArgs: ["--hide-scrollbars"],
  });
}

/** `scratch` is an empty folder for the test's own files, which `stop` deletes. */
export async function startEditor({ settings = {}, flags = ["--disable-workspace-trust"] } = {}) {
  const executable = find("LAKESCOPE_CODE_SERVER", "code-server");
  const browser = await launchBrowser();
  const scratch = await realpath(await mkdtemp(path.join(tmpdir(), "lakescope-editor-")));
  const profile = path.join(scratch, "profile");
  const home = path.join(scratch, "home");
  await mkdir(home);
  const server = await startCodeServer({
    executable,
    profile,
    settings: { ...SETTINGS, ...settings },
    flags,
    variables: { ...apartFromUser(home), NODE_COMPILE_CACHE: COMPILED },
  });

  return {
    scratch,
    url: server.url,
    extensions: server.extensions,

    /** The ids of the processes that run this script of this editor's copy of the extension. */
    processesOf(script) {
      return execFileSync("ps", ["-A", "-ww", "-o", "pid=,args="], { encoding: "utf8" })
        .split("\n")
        .filter((line) => line.includes(server.extensions) && line.includes(script))
        .map((line) => parseInt(line));
    },

    /** A window that has not loaded anything yet. */
    async newPage(options = {}) {
      const context = await browser.newContext({
        viewport: { width: 1400, height: 900 },
        permissions: ["clipboard-read", "clipboard-write"],
        ...options,
      });
      context.setDefaultTimeout(PATIENCE_MS);
      return context.newPage();
    },

    async stop() {
      await browser.close();
      await server.stop();
      await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
