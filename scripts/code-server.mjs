// Runs code-server on 127.0.0.1 with the VSIX installed, apart from any profile that the user has.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFile, mkdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { vsix } from "./project.mjs";

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "json.schemaDownload.enable": false,
  "remote.autoForwardPorts": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** `profile` is a folder that this may fill and empty as it likes. */
export async function startCodeServer({ executable, profile, settings = {}, flags = [], variables = {} }) {
  const extensions = path.join(profile, "extensions");
  const user = path.join(profile, "data", "User");
  // An install over the same version keeps the old files until the editor has restarted.
  await rm(extensions, { recursive: true, force: true });
  await mkdir(user, { recursive: true });
  await writeFile(path.join(user, "settings.json"), JSON.stringify({ ...SETTINGS, ...settings }));
  await writeFile(path.join(profile, "config.yaml"), "auth: none\n");
  await copyFile(vsix, path.join(profile, "lakescope.vsix"));

  // Relative, because some launchers split their arguments at spaces.
  const common = ["--config", "config.yaml", "--user-data-dir", "data", "--extensions-dir", "extensions"];
  const env = {
    ...process.env,
    ...variables,
    // Some builds run whichever Node comes first, and need the one that they came with.
    PATH: [path.dirname(executable), process.env.PATH].join(path.delimiter),
    EXTENSIONS_GALLERY: "{}",
    // Each of these would override the address below, or hand the work to an editor that is running.
    PORT: undefined,
    CODE_SERVER_HOST: undefined,
    VSCODE_IPC_HOOK_CLI: undefined,
  };
  const options = { cwd: profile, env };
  await promisify(execFile)(executable, [...common, "--install-extension", "lakescope.vsix"], options);

  const serve = [
    "--bind-addr",
    "127.0.0.1:0",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-proxy",
  ];
  // In a process group of its own, because the launcher does not pass signals on.
  const child = spawn(executable, [...common, ...serve, ...flags], { ...options, detached: true });
  const exited = once(child, "exit");
  return {
    url: await listeningAddress(child),
    extensions,
    exited,
    async stop() {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGTERM");
      await exited;
    },
  };
}

function listeningAddress(child) {
  return new Promise((resolve, reject) => {
    let log = "";
    const read = (chunk) => {
      log = (log + chunk).slice(-4000);
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(log)?.[1];
      if (address !== undefined) resolve(address);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    child.on("exit", () => reject(new Error(`code-server ended before it listened:\n${log}`)));
  });
}
