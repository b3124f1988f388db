// The built command line and language server, as users run them. `npm test` builds them first.
import { spawn } from "node:child_process";
import path from "node:path";
import { text } from "node:stream/consumers";

export const CLI = path.join(import.meta.dirname, "../../dist/cli.js");

export async function lakescope(args, { input = "", nodeArgs = [], cwd = undefined, timeout = 0 } = {}) {
  const child = spawn(process.execPath, [...nodeArgs, CLI, ...args], { cwd, timeout, killSignal: "SIGKILL" });
  child.stdin.end(input);
  const exited = new Promise((resolve) => child.on("close", resolve));
  const [stdout, stderr, status] = await Promise.all([text(child.stdout), text(child.stderr), exited]);
  return {
    stdout,
    stderr,
    status,
    lines: () =>
      stdout
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line)),
  };
}
