// A Python script that stays running and answers calls, one JSON line each way.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";

const LOG_LENGTH = 4000;

export function requiredSetting(name, meaning) {
  const value = process.env[name];
  if (!value) throw new Error(`The interop tests need ${name}. Set it to ${meaning}.`);
  return value;
}

export function startPython(script, folder) {
  const python = requiredSetting(
    "LAKESCOPE_PYTHON",
    "a Python that has the packages in test/interop/requirements.txt",
  );
  const child = spawn(python, ["-B", script], {
    cwd: folder,
    env: {
      ...process.env,
      PYTHONPATH: import.meta.dirname,
      PYSPARK_PYTHON: python,
      SPARK_LOCAL_IP: "127.0.0.1",
      // The JVM takes the encoding of file names from the locale.
      LC_ALL: "C.UTF-8",
      TZ: "UTC",
    },
  });
  let log = "";
  child.stderr.on("data", (text) => (log = (log + text).slice(-LOG_LENGTH)));
  // A failed start or a broken pipe is reported by the call that then gets no reply.
  child.on("error", (error) => (log += error.message));
  child.stdin.on("error", () => undefined);
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  return {
    /** Calls may overlap: they are answered in order. */
    async call(name, given = {}) {
      child.stdin.write(`${JSON.stringify({ name, given })}\n`);
      const { done, value } = await replies.next();
      if (done) throw new Error(`${path.basename(script)} ended before it answered ${name}.\n${log}`);
      const { result, error } = JSON.parse(value);
      if (error !== undefined) throw new Error(error);
      return result;
    },

    async stop() {
      child.stdin.end();
      if (child.exitCode === null && child.signalCode === null) await once(child, "exit");
    },
  };
}
