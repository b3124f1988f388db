import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/** Starts a server that prints its address on 127.0.0.1 and ends with its input, so that none outlives the tests. */
export async function startListening(command, args, folder) {
  const child = spawn(command, args, { cwd: folder, env: { ...process.env, LC_ALL: "C.UTF-8" } });
  let log = "";
  child.stderr.on("data", (text) => (log = (log + text).slice(-4000)));
  const closed = once(child, "close");
  const [line] = await Promise.race([once(createInterface({ input: child.stdout }), "line"), closed]);
  const uri = /^Listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
  const stop = async () => {
    child.stdin.end();
    await closed;
  };
  if (uri !== undefined) return { uri, stop };
  await stop();
  throw new Error(`${command} did not start: ${line}\n${log}`);
}
